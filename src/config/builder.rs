//! Merges the defaults, a file, variables and flags into [`Settings`].
//!
//! The merge stops at a table's entries: an operator's preset replaces the whole built-in preset
//! of the same name, and keys keep their case and their order.

use std::ffi::OsString;
use std::fs;
use std::net::SocketAddr;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use toml::{Table, Value};

use super::memory::SCALED_SETTINGS;
use super::settings::Settings;

const DEFAULTS: &str = include_str!("../../config/default.toml");
const DEFAULTS_ORIGIN: &str = "config/default.toml";
const DEFAULT_DATABASE_PATH: &str = "evocp.db";
const PREFIX: &str = "EVOCP_";
/// Kubernetes sets variables with these infixes for each service named evocp or evocp-something.
const KUBERNETES_INFIXES: [&str; 2] = ["_PORT", "_SERVICE_"];
const TEST_PREFIX: &str = "TEST_";

/// Each added source overrides the earlier ones.
#[derive(Default)]
pub struct SettingsBuilder {
    values: Table,
    /// Each assigned key with its source, oldest first.
    origins: Vec<(String, String)>,
}

impl SettingsBuilder {
    /// Starts from `config/default.toml`. Fails only if that is invalid TOML.
    pub fn new() -> Result<Self> {
        Self::default().with_toml(DEFAULTS, DEFAULTS_ORIGIN)
    }

    /// Adds a file. Fails if it cannot be read or is not TOML.
    pub fn with_file(self, path: &Path) -> Result<Self> {
        let text = fs::read_to_string(path)
            .with_context(|| format!("cannot read the settings file {}", path.display()))?;
        self.with_toml(&text, &path.display().to_string())
    }

    /// Adds the `EVOCP_*` variables, `PORT` and `DATABASE_URL`. Fails on one that is not Unicode.
    pub fn with_environment(
        mut self,
        variables: impl IntoIterator<Item = (OsString, OsString)>,
    ) -> Result<Self> {
        let (mut port, mut database_url) = (None, None);
        for (name, value) in variables {
            let name = name.to_string_lossy();
            match &*name {
                "PORT" if !value.is_empty() => port = Some(value.display().to_string()),
                "DATABASE_URL" if !value.is_empty() => {
                    database_url = Some(value.display().to_string())
                }
                _ => {}
            }
            let Some(key) = name.strip_prefix(PREFIX) else {
                continue;
            };
            if key.starts_with(TEST_PREFIX)
                || KUBERNETES_INFIXES.iter().any(|infix| name.contains(infix))
            {
                continue;
            }
            let key = key.to_lowercase().replace("__", ".");
            let value = value
                .to_str()
                .with_context(|| format!("bad setting `{key}` (from {name}): it is not UTF-8"))?;
            self = match key.as_str() {
                "default_listen" if !self.has_default("listen") => self,
                "default_listen" => self.with_value("listen", value, &name),
                _ => self.with_value(&key, value, &name),
            };
        }
        // Without `PORT`, the variable is probably another application's, in a developer's shell.
        if let (Some(_), Some(url)) = (&port, database_url)
            && self.has_default("database_url")
            && !Path::new(DEFAULT_DATABASE_PATH).exists()
        {
            self = self.with_value("database_url", &url, "DATABASE_URL");
        }
        Ok(match port {
            Some(port) if self.find_origin("listen") != Some("EVOCP_LISTEN") => {
                self.with_port(&port)
            }
            _ => self,
        })
    }

    /// Replaces the port of `listen`. [`Self::build`] reports an invalid address or port.
    fn with_port(self, port: &str) -> Self {
        let listen = self.values.get("listen").and_then(Value::as_str);
        match listen
            .filter(|it| it.parse::<SocketAddr>().is_ok())
            .and_then(|it| it.rsplit_once(':'))
        {
            Some((host, _)) => {
                let address = format!("{host}:{port}");
                self.with_value("listen", &address, "PORT")
            }
            None => self,
        }
    }

    /// Lowers the default of each limit that assumes more memory than `limits.memory_bytes`, or
    /// without that setting than `detected_bytes`. Add it after all other sources.
    #[must_use]
    pub fn with_memory(mut self, detected_bytes: Option<u64>) -> Self {
        let configured_bytes = self.get_integer("limits", "memory_bytes");
        let Some(memory_bytes) = configured_bytes.or(detected_bytes) else {
            return self;
        };
        for (table, entry, assumed_bytes) in SCALED_SETTINGS {
            let key = format!("{table}.{entry}");
            if self.has_default(&key)
                && let Some(default) = self.get_integer(table, entry)
            {
                let value = default * memory_bytes.min(assumed_bytes) / assumed_bytes;
                self = self.with_value(&key, &value.to_string(), "limits.memory_bytes");
            }
        }
        if let Some(Value::Table(limits)) = self.values.get_mut("limits") {
            let value = i64::try_from(memory_bytes).unwrap_or(i64::MAX);
            limits.entry("memory_bytes").or_insert(value.into());
        }
        self
    }

    fn get_integer(&self, table: &str, entry: &str) -> Option<u64> {
        self.values
            .get(table)?
            .get(entry)?
            .as_integer()?
            .try_into()
            .ok()
    }

    fn has_default(&self, key: &str) -> bool {
        self.find_origin(key) == Some(DEFAULTS_ORIGIN)
    }

    /// Returns the last source that set `key` or its table.
    fn find_origin(&self, key: &str) -> Option<&str> {
        let (_, origin) = self.origins.iter().rfind(|(set, _)| is_within(key, set))?;
        Some(origin)
    }

    /// Sets `key`, or `table.key`, from text. `origin` names the variable or flag in errors.
    #[must_use]
    pub fn with_value(mut self, key: &str, text: &str, origin: &str) -> Self {
        let current = match key.split_once('.') {
            Some((table, entry)) => self.values.get(table).and_then(|table| table.get(entry)),
            None => self.values.get(key),
        };
        // A string setting is not parsed, so that a token of digits does not become a number.
        let is_text = current.map_or(!key.contains('.'), Value::is_str);
        let parsed = text.parse().ok().filter(|_| !is_text);
        let value = parsed.unwrap_or_else(|| Value::from(text));
        match key.split_once('.') {
            Some((table, entry)) => {
                let entries = Table::from_iter([(entry.to_owned(), value)]);
                self.merge_value(table.to_owned(), entries.into(), origin);
            }
            None => self.merge_value(key.to_owned(), value, origin),
        }
        self
    }

    /// Fails on an unknown or invalid setting, naming its key and its source.
    pub fn build(self) -> Result<Settings> {
        serde_path_to_error::deserialize(self.values.clone()).map_err(|error| {
            let key = error.path().to_string();
            let origin = self.find_origin(&key).unwrap_or("the settings");
            anyhow!(
                "bad setting `{key}` (from {origin}): {}",
                error.inner().message()
            )
        })
    }

    fn with_toml(mut self, text: &str, origin: &str) -> Result<Self> {
        // The parser's own message quotes the line, which may contain a secret.
        let layer = text.parse::<Table>().map_err(|error| {
            let before = text.bytes().take(error.span().map_or(0, |span| span.start));
            let line = 1 + before.filter(|&byte| byte == b'\n').count();
            anyhow!("{origin}, line {line}: {}", error.message())
        })?;
        for (key, value) in layer {
            self.merge_value(key, value, origin);
        }
        Ok(self)
    }

    fn merge_value(&mut self, key: String, value: Value, origin: &str) {
        match (self.values.get_mut(&key), value) {
            (Some(Value::Table(table)), Value::Table(entries)) => {
                for (entry, value) in entries {
                    self.origins
                        .push((format!("{key}.{entry}"), origin.to_owned()));
                    table.insert(entry, value);
                }
            }
            (_, value) => {
                self.origins.push((key.clone(), origin.to_owned()));
                self.values.insert(key, value);
            }
        }
    }
}

/// Whether `key` is `ancestor` or nested in it.
fn is_within(key: &str, ancestor: &str) -> bool {
    key.strip_prefix(ancestor)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replaces_whole_entry_and_keeps_case_and_order() {
        let base = "[t]\nZeta = { a = 1 }\n'Mr. Mime' = { a = 1 }";
        let overrides = "[t]\nAlpha = 3\nZeta = { b = 2 }";
        let builder = SettingsBuilder::default().with_toml(base, "base").unwrap();
        let values = builder.with_toml(overrides, "overrides").unwrap().values;
        assert_eq!(
            serde_json::to_string(&values).unwrap(),
            r#"{"t":{"Zeta":{"b":2},"Mr. Mime":{"a":1},"Alpha":3}}"#
        );
    }

    #[test]
    fn omits_secrets_from_debug_output() {
        let builder = SettingsBuilder::new()
            .unwrap()
            .with_value("token", "hunter2-hunter2", "test")
            .with_value(
                "database_url",
                "postgres://me:hunter2@db/x?password=hunter2",
                "test",
            );
        let output = format!("{:?}", builder.build().unwrap());
        assert!(
            output.contains("db/x") && !output.contains("hunter2"),
            "{output}"
        );
    }
}
