//! Parses, validates and displays the database URL.

use std::fmt::{self, Debug, Display, Formatter};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use form_urlencoded::byte_serialize;
use serde::{Deserialize, Deserializer, de};
use sqlx::any::AnyConnectOptions;
use sqlx::postgres::{PgConnectOptions, PgSslMode};
use sqlx::sqlite::SqliteConnectOptions;

use super::backend::Backend;

/// The environment variable and the URL parameters of each TLS file. The first is the root certificate.
const TLS_FILES: [(&str, &[&str]); 3] = [
    ("PGSSLROOTCERT", &["sslrootcert", "ssl-root-cert", "ssl-ca"]),
    ("PGSSLCERT", &["sslcert", "ssl-cert"]),
    ("PGSSLKEY", &["sslkey", "ssl-key"]),
];
/// The other parameters that sqlx reads. It would ignore any else, such as a misspelt `sslmode`.
const POSTGRES_PARAMETERS: [&str; 11] = [
    "sslmode",
    "ssl-mode",
    "host",
    "hostaddr",
    "port",
    "dbname",
    "user",
    "password",
    "application_name",
    "options",
    "statement-cache-capacity",
];

/// Parameters of libpq and of hosting providers that sqlx lacks, with the supported values; none
/// means any. A server that is read-only fails the migrations.
const FOREIGN_PARAMETERS: [(&str, &[&str]); 6] = [
    ("connect_timeout", &[]),
    ("pgbouncer", &[]),
    ("supa", &[]),
    ("channel_binding", &["disable", "prefer", "require"]),
    ("gssencmode", &["disable", "prefer"]),
    ("target_session_attrs", &["any", "read-write", "primary"]),
];

/// The URL of a SQLite file or a PostgreSQL database. `Display` and `Debug` omit the credentials.
#[derive(Clone)]
pub struct DatabaseUrl {
    pub(super) options: AnyConnectOptions,
    pub(super) backend: Backend,
    /// `None` for PostgreSQL.
    path: Option<PathBuf>,
}

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum UrlError {
    #[error(
        "expected sqlite://FILE or postgres://USER:PASSWORD@HOST/DATABASE, \
         with any special characters percent-encoded"
    )]
    InvalidSyntax,
    #[error("SQLite needs a file path, such as sqlite://evocp.db")]
    MissingPath,
    #[error(
        "unknown URL parameter {0:?}; expected sslmode, sslrootcert, sslcert, sslkey, host, \
         hostaddr, port, dbname, user, password, application_name or options"
    )]
    UnknownParameter(String),
    #[error("the URL parameter {name} supports only {values:?}; change or remove it")]
    UnsupportedValue {
        name: &'static str,
        values: &'static [&'static str],
    },
    #[error("invalid URL parameter: {0}")]
    InvalidParameter(String),
}

impl FromStr for DatabaseUrl {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        match text.split_once(':') {
            Some(("sqlite", _)) => Self::parse_sqlite(text),
            Some(("postgres" | "postgresql", _)) => Self::parse_postgres(text),
            _ => Err(UrlError::InvalidSyntax),
        }
    }
}

impl DatabaseUrl {
    fn parse_sqlite(text: &str) -> Result<Self, UrlError> {
        if text.contains(":memory:") || text.contains("mode=memory") {
            return Err(UrlError::MissingPath);
        }
        let parsed: SqliteConnectOptions = text.parse().map_err(to_parameter_error)?;
        if parsed.get_filename().as_os_str().is_empty() {
            return Err(UrlError::MissingPath);
        }
        let mut url = Self::from_path(parsed.get_filename()).map_err(to_parameter_error)?;
        let query = text.split_once('?').map(|(_, query)| query);
        url.options.database_url.set_query(query);
        if url.find_parameter(&["mode"]).is_none() {
            url.set_parameter("mode", "rwc");
        }
        Ok(url)
    }

    fn parse_postgres(text: &str) -> Result<Self, UrlError> {
        // libpq allows credentials before an empty host, which the parameter `host` then supplies.
        let options = text.parse().or_else(|error| match text.contains("host=") {
            true => text.replacen("@/", "@localhost/", 1).parse(),
            false => Err(error),
        });
        let mut url = Self {
            options: options.map_err(|_| UrlError::InvalidSyntax)?,
            backend: Backend::Postgres,
            path: None,
        };
        let mut parameters = url.options.database_url.query_pairs();
        match parameters.try_for_each(|(key, value)| check_parameter(&key, &value)) {
            Err(_) if url.has_unescaped_password() => return Err(UrlError::InvalidSyntax),
            result => result?,
        }
        let has_root = url.find_tls_setting(TLS_FILES[0]).is_some();
        let has_system_root = url.has_parameter("sslrootcert", "system");
        let requires_binding = (url.find_tls_setting(("PGCHANNELBINDING", &["channel_binding"])))
            .is_some_and(|it| it == "require");
        for (name, _) in FOREIGN_PARAMETERS {
            url.remove_parameter(name);
        }
        if has_system_root {
            match std::env::var("SSL_CERT_FILE") {
                Ok(path) => url.set_parameter("sslrootcert", &path),
                Err(_) => url.remove_parameter("sslrootcert"),
            }
        }
        // sqlx always trusts the public roots, so only the host name identifies the server. That
        // also replaces channel binding, which sqlx lacks.
        let parsed = PgConnectOptions::try_from(&url.options).map_err(to_parameter_error)?;
        let requires_verification = match parsed.get_ssl_mode() {
            PgSslMode::Disable => has_system_root,
            PgSslMode::VerifyCa => true,
            _ => has_root && parsed.get_socket().is_none(),
        };
        if requires_verification || requires_binding {
            url.remove_parameter("ssl-mode");
            url.set_parameter("sslmode", "verify-full");
        }
        // A named prepared statement is session state.
        url.set_parameter("statement-cache-capacity", "0");
        Ok(url)
    }

    /// Returns the URL of the existing SQLite file at `path`. The driver accepts only a URL, so the
    /// path is escaped entirely, and no part of it is parsed as a host, a port or an escape.
    pub(super) fn from_path(path: &Path) -> sqlx::Result<Self> {
        let escaped = String::from_iter(byte_serialize(path.as_os_str().as_encoded_bytes()));
        Ok(Self {
            options: format!("sqlite:{}", escaped.replace('+', "%20")).parse()?,
            backend: Backend::Sqlite,
            path: Some(path.to_owned()),
        })
    }

    /// Returns the path of a SQLite file.
    pub(super) fn get_path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Returns whether a missing SQLite file is to be created.
    pub(super) fn creates_file(&self) -> bool {
        self.has_parameter("mode", "rwc")
    }

    /// Returns a URL that does not create a missing SQLite file.
    pub(super) fn to_existing(&self) -> Self {
        let mut url = self.clone();
        if url.creates_file() {
            url.set_parameter("mode", "rw");
        }
        url
    }

    /// Returns the paths of the certificates and the key that a connection reads.
    pub(super) fn list_tls_files(&self) -> Vec<PathBuf> {
        let settings = TLS_FILES
            .into_iter()
            .filter(|_| self.backend == Backend::Postgres);
        // sqlx accepts the PEM text in place of a path.
        let paths = settings
            .filter_map(|file| self.find_tls_setting(file))
            .filter(|value| !value.contains("-----BEGIN"));
        paths.map(PathBuf::from).collect()
    }

    fn find_tls_setting(&self, (variable, keys): (&str, &[&str])) -> Option<String> {
        (self.find_parameter(keys)).or_else(|| std::env::var(variable).ok())
    }

    fn find_parameter(&self, keys: &[&str]) -> Option<String> {
        let parameters = self.options.database_url.query_pairs().into_owned();
        let (_, value) = parameters
            .filter(|(key, _)| keys.contains(&&**key))
            .last()?;
        Some(value)
    }

    fn has_parameter(&self, name: &str, value: &str) -> bool {
        self.find_parameter(&[name]).as_deref() == Some(value)
    }

    fn set_parameter(&mut self, name: &str, value: &str) {
        self.remove_parameter(name);
        self.options
            .database_url
            .query_pairs_mut()
            .append_pair(name, value);
    }

    fn remove_parameter(&mut self, name: &str) {
        let url = &mut self.options.database_url;
        let (removed, others): (Vec<_>, Vec<_>) = url
            .query_pairs()
            .into_owned()
            .partition(|(key, _)| key == name);
        // Rewriting the query escapes `@`, which `has_unescaped_password` looks for.
        if !removed.is_empty() {
            url.query_pairs_mut().clear().extend_pairs(others);
        }
    }

    /// A password with an unescaped `/`, `?` or `#` is parsed as host, path, query or fragment.
    fn has_unescaped_password(&self) -> bool {
        let url = &self.options.database_url;
        let after_host = [Some(url.path()), url.query(), url.fragment()];
        after_host.iter().flatten().any(|part| part.contains('@'))
    }
}

fn check_parameter(key: &str, value: &str) -> Result<(), UrlError> {
    let is_known = key.starts_with("options[") && key.ends_with(']')
        || POSTGRES_PARAMETERS.contains(&key)
        || TLS_FILES.iter().any(|(_, keys)| keys.contains(&key));
    match FOREIGN_PARAMETERS
        .into_iter()
        .find(|(name, _)| *name == key)
    {
        Some((name, values)) if !values.is_empty() && !values.contains(&value) => {
            Err(UrlError::UnsupportedValue { name, values })
        }
        None if !is_known => Err(UrlError::UnknownParameter(key.to_owned())),
        _ => Ok(()),
    }
}

fn to_parameter_error(error: sqlx::Error) -> UrlError {
    let cause = std::iter::successors(Some(&error as &dyn std::error::Error), |error| {
        error.source()
    })
    .last();
    UrlError::InvalidParameter(cause.map(ToString::to_string).unwrap_or_default())
}

impl<'de> Deserialize<'de> for DatabaseUrl {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = String::deserialize(deserializer)?;
        text.parse().map_err(de::Error::custom)
    }
}

impl Display for DatabaseUrl {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            return write!(f, "sqlite://{}", path.display());
        }
        let url = &self.options.database_url;
        if self.has_unescaped_password() {
            return write!(f, "{}://…", url.scheme());
        }
        let host_and_port = url.authority().rsplit('@').next().unwrap_or_default();
        write!(f, "{}://{host_and_port}{}", url.scheme(), url.path())
    }
}

impl Debug for DatabaseUrl {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}
