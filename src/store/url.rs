//! Parses, validates and displays the database URL.

use std::fmt::{self, Debug, Display, Formatter};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::{Deserialize, Deserializer, de};
use sqlx::ConnectOptions;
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

/// Parameters of libpq that sqlx lacks, with the values that require nothing of it; none means any.
/// A server that is read-only fails the migrations.
const IGNORED_PARAMETERS: [(&str, &[&str]); 4] = [
    ("connect_timeout", &[]),
    ("channel_binding", &["disable", "prefer"]),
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
        let options: AnyConnectOptions = text.parse().map_err(|_| UrlError::InvalidSyntax)?;
        match options.database_url.scheme() {
            "sqlite" => Self::from_sqlite_options(options),
            "postgres" | "postgresql" => Self::from_postgres_options(options),
            _ => Err(UrlError::InvalidSyntax),
        }
    }
}

impl DatabaseUrl {
    fn from_sqlite_options(mut options: AnyConnectOptions) -> Result<Self, UrlError> {
        let url = &mut options.database_url;
        let has_path = url.has_host() || !url.path().is_empty();
        if !has_path || url.as_str().contains(":memory:") || url.as_str().contains("mode=memory") {
            return Err(UrlError::MissingPath);
        }
        if !url.query_pairs().any(|(key, _)| key == "mode") {
            url.query_pairs_mut().append_pair("mode", "rwc");
        }
        let parsed = SqliteConnectOptions::try_from(&options).map_err(to_parameter_error)?;
        Ok(Self {
            options,
            backend: Backend::Sqlite,
            path: Some(parsed.get_filename().to_owned()),
        })
    }

    fn from_postgres_options(options: AnyConnectOptions) -> Result<Self, UrlError> {
        let mut url = Self {
            options,
            backend: Backend::Postgres,
            path: None,
        };
        for (name, values) in IGNORED_PARAMETERS {
            let is_supported = |value: &str| values.is_empty() || values.contains(&value);
            let mut parameters = url.options.database_url.query_pairs();
            if parameters.any(|(key, value)| key == name && !is_supported(&value)) {
                return Err(UrlError::UnsupportedValue { name, values });
            }
            url.remove_parameter(name);
        }
        let is_known = |key: &str| {
            let is_option = key.starts_with("options[") && key.ends_with(']');
            is_option
                || POSTGRES_PARAMETERS.contains(&key)
                || TLS_FILES.iter().any(|(_, keys)| keys.contains(&key))
        };
        if let Some((key, _)) = url
            .options
            .database_url
            .query_pairs()
            .find(|(key, _)| !is_known(key))
        {
            return Err(match url.has_unescaped_password() {
                true => UrlError::InvalidSyntax,
                false => UrlError::UnknownParameter(key.into_owned()),
            });
        }
        let parsed = PgConnectOptions::try_from(&url.options).map_err(to_parameter_error)?;
        // libpq verifies the chain under `require` if it has a root certificate; sqlx does not.
        if matches!(parsed.get_ssl_mode(), PgSslMode::Require)
            && url.find_tls_setting(TLS_FILES[0]).is_some()
        {
            url.set_parameter("sslmode", "verify-ca");
        }
        // A named prepared statement is session state.
        url.set_parameter("statement-cache-capacity", "0");
        Ok(url)
    }

    /// Returns the URL of the existing SQLite file at the absolute `path`.
    pub(super) fn from_path(path: &Path) -> sqlx::Result<Self> {
        let url = SqliteConnectOptions::new().filename(path).to_url_lossy();
        Ok(Self {
            options: AnyConnectOptions::from_url(&url)?,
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
        let mut parameters = self.options.database_url.query_pairs();
        parameters.any(|(key, value)| key == "mode" && value == "rwc")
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
        let parameters = self.options.database_url.query_pairs();
        let value = parameters.filter(|(key, _)| keys.contains(&&**key)).last();
        value
            .map(|(_, value)| value.into_owned())
            .or_else(|| std::env::var(variable).ok())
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
