//! Setting types that are validated on deserialization.

use std::net::IpAddr;
use std::time::Duration;

use hyper::Uri;
use hyper::header::HeaderValue;
use ipnet::IpNet;
use serde::{Deserialize, Deserializer, de};
use tracing::Level;

/// A duration from 1 ms to a day, so that adding it to an `Instant` cannot overflow.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(Duration);

impl Seconds {
    pub fn to_duration(self) -> Duration {
        self.0
    }
}

impl TryFrom<f64> for Seconds {
    type Error = &'static str;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        (0.001..=86_400.0)
            .contains(&seconds)
            .then(|| Self(Duration::from_secs_f64(seconds)))
            .ok_or("expected from 0.001 to 86400 seconds")
    }
}

/// A web origin that CORS allows, or `*`.
#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "String")]
pub struct CorsOrigin(pub HeaderValue);

impl TryFrom<String> for CorsOrigin {
    type Error = String;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text == "*" {
            return Ok(Self(HeaderValue::from_static("*")));
        }
        // Browsers send the scheme and the authority alone, in lower case; nothing else can match.
        let origin = text.parse::<Uri>().ok().and_then(|uri| {
            let origin = format!("{}://{}", uri.scheme()?, uri.authority()?);
            HeaderValue::try_from(origin.to_ascii_lowercase()).ok()
        });
        origin
            .filter(|origin| *origin == text && !text.contains('*'))
            .map(Self)
            .ok_or_else(|| format!("{text:?} is neither \"*\" nor like \"https://app.example\""))
    }
}

/// An IP network in CIDR notation, or one address.
#[derive(Debug, Clone, Copy, Deserialize)]
#[serde(try_from = "String")]
pub struct Network(pub IpNet);

impl TryFrom<String> for Network {
    type Error = String;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
            .or_else(|_| text.parse::<IpAddr>().map(IpNet::from))
            .map(Self)
            .map_err(|_| format!("{text:?} is not like \"10.0.0.0/8\" or \"::1\""))
    }
}

pub(super) fn deserialize_level<'de, D: Deserializer<'de>>(input: D) -> Result<Level, D::Error> {
    String::deserialize(input)?
        .parse()
        .map_err(de::Error::custom)
}
