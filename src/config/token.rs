//! Bearer tokens and their scopes.

use std::fmt;
use std::str::FromStr;

use rand::distr::{Alphanumeric, SampleString};
use serde::{Deserialize, Deserializer, de};
use subtle::ConstantTimeEq;

const MIN_LENGTH: usize = 12;
/// 43 letters and digits hold 256 bits.
const GENERATED_LENGTH: usize = 43;
/// Below [`GENERATED_LENGTH`], so that a misplaced secret is not logged as a name.
const MAX_NAME_LENGTH: usize = 40;

/// At least [`MIN_LENGTH`] printable ASCII characters.
#[derive(Clone)]
pub struct Secret(Box<str>);

/// What a token may do. `Admin` includes the others.
#[derive(Clone, Copy, PartialEq, strum::Display, strum::EnumString, clap::ValueEnum)]
#[strum(serialize_all = "lowercase")]
pub enum Scope {
    Observe,
    Train,
    Admin,
}

pub struct Token {
    pub secret: Secret,
    /// Identifies the token in the log.
    pub name: String,
    scopes: Vec<Scope>,
}

/// The messages quote no input, which may be a secret.
#[derive(Debug, thiserror::Error)]
pub enum InvalidToken {
    #[error("a token must be text of {MIN_LENGTH} or more ASCII characters, without spaces")]
    Secret,
    #[error("a token's name must be 1 to {MAX_NAME_LENGTH} letters, digits or `-_.@`")]
    Name,
    #[error("a token named `observe` or `train` must list its scopes, or it would have all")]
    ScopeAsName,
    #[error("scopes must be `observe`, `train` or `admin`, separated by commas without spaces")]
    Scopes,
}

impl Token {
    /// Empty `scopes` grant all. Fails if `name` is invalid.
    pub fn new(secret: Secret, name: &str, scopes: Vec<Scope>) -> Result<Self, InvalidToken> {
        let is_allowed = |it: char| it.is_alphanumeric() || "-_.@".contains(it);
        if !(1..=MAX_NAME_LENGTH).contains(&name.chars().count()) || !name.chars().all(is_allowed) {
            return Err(InvalidToken::Name);
        }
        if scopes.is_empty() && name.parse().is_ok_and(|it: Scope| it != Scope::Admin) {
            return Err(InvalidToken::ScopeAsName);
        }
        let name = name.to_owned();
        Ok(Self {
            secret,
            name,
            scopes,
        })
    }

    /// Parses `SECRET [NAME [SCOPE,…]]`. Returns `None` for a blank line or a comment.
    pub(super) fn parse_line(line: &str, line_number: usize) -> Result<Option<Self>, InvalidToken> {
        let mut fields = line.split_whitespace();
        let Some(secret) = fields.next().filter(|field| !field.starts_with('#')) else {
            return Ok(None);
        };
        let default_name = format!("line-{line_number}");
        let name = fields.next().unwrap_or(&default_name);
        let scopes = fields.next().into_iter().flat_map(|list| list.split(','));
        match (
            secret.parse()?,
            scopes.map(str::parse).collect(),
            fields.next(),
        ) {
            (secret, Ok(scopes), None) => Self::new(secret, name, scopes).map(Some),
            _ => Err(InvalidToken::Scopes),
        }
    }

    pub(super) fn format_line(&self) -> String {
        let scopes: Vec<_> = self.scopes.iter().map(Scope::to_string).collect();
        let line = [self.secret.expose_secret(), &self.name, &scopes.join(",")].join(" ");
        line.trim_end().to_owned()
    }

    pub fn has_scope(&self, scope: Scope) -> bool {
        self.scopes.is_empty()
            || self
                .scopes
                .iter()
                .any(|&it| it == scope || it == Scope::Admin)
    }
}

impl Secret {
    pub fn generate_random() -> Self {
        Self(
            Alphanumeric
                .sample_string(&mut rand::rng(), GENERATED_LENGTH)
                .into(),
        )
    }

    /// Compares in constant time.
    pub(super) fn matches_text(&self, candidate: &str) -> bool {
        self.0.as_bytes().ct_eq(candidate.as_bytes()).into()
    }

    pub fn expose_secret(&self) -> &str {
        &self.0
    }
}

impl FromStr for Secret {
    type Err = InvalidToken;

    fn from_str(text: &str) -> Result<Self, InvalidToken> {
        let text = text.trim();
        (text.len() >= MIN_LENGTH && text.bytes().all(|byte| byte.is_ascii_graphic()))
            .then(|| Self(text.into()))
            .ok_or(InvalidToken::Secret)
    }
}

impl<'de> Deserialize<'de> for Secret {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Serde's error for a wrong type would quote the value.
        let text = String::deserialize(deserializer).map_err(|_| InvalidToken::Secret);
        text.and_then(|text| text.parse())
            .map_err(de::Error::custom)
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Secret(..)")
    }
}
