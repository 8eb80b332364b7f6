//! Starts the built binary on a free loopback port, in a temporary directory, and sends it requests.

mod app;
mod fixtures;
mod process;
mod response;
mod values;

pub use self::app::{TestApp, TestEnvironment};
pub use self::fixtures::*;
pub use self::process::*;
pub use self::response::{SendRequest, TestResponse};
pub use self::values::*;
