//! The JSON format of a value that is usually an integer.

use serde::{Serialize, Serializer};

/// Has no decimal point if it is an integer.
#[derive(Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 as i64 {
            integer if integer as f64 == self.0 => serializer.serialize_i64(integer),
            _ => serializer.serialize_f64(self.0),
        }
    }
}
