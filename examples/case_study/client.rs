//! An in-process server on a free loopback port, and a client for it.

use anyhow::{Context, anyhow};
use evocp::config::SettingsBuilder;
use evocp::{app, server};
use serde_json::Value;
use tempfile::TempDir;
use tokio::net::TcpListener;
use tokio::runtime::Runtime;
use uuid::Uuid;

pub struct Client {
    http: reqwest::blocking::Client,
    url: String,
    token: String,
    /// Dropping it stops the service.
    _runtime: Runtime,
    /// Contains the database.
    _directory: TempDir,
}

impl Client {
    /// Fails if a temporary directory or a port is unavailable.
    pub fn start_server() -> anyhow::Result<Self> {
        let (directory, runtime) = (TempDir::new()?, Runtime::new()?);
        let database_url = format!("sqlite://{}", directory.path().join("evocp.db").display());
        let token = Uuid::new_v4().to_string();
        let settings = SettingsBuilder::new()?
            .with_value("database_url", &database_url, "the case study")
            .with_value("token", &token, "the case study")
            .build()?;
        let address = runtime.block_on(async {
            let (application, _) = app::build_application(settings.clone()).await?;
            let listener = TcpListener::bind("127.0.0.1:0").await?;
            let address = listener.local_addr()?;
            tokio::spawn(async move {
                let shutdown = std::future::pending();
                server::serve_connections(listener, application, &settings, shutdown).await;
            });
            anyhow::Ok(address)
        })?;
        Ok(Self {
            http: reqwest::blocking::Client::builder().no_proxy().build()?,
            url: format!("http://{address}"),
            token,
            _runtime: runtime,
            _directory: directory,
        })
    }

    /// Fails with the problem's `detail` if the service rejects the request.
    pub fn post_json(&self, path: &str, body: &Value) -> anyhow::Result<Value> {
        let request = self.http.post(format!("{}{path}", self.url));
        let response: Value = request.bearer_auth(&self.token).json(body).send()?.json()?;
        match response["detail"].as_str() {
            Some(detail) => Err(anyhow!("{detail}")),
            None => Ok(response),
        }
    }

    /// Fails if the model has no such plot.
    pub fn fetch_plot(&self, model: &str, plot: &str) -> reqwest::Result<String> {
        let request = self
            .http
            .get(format!("{}/models/{model}/plots/{plot}.svg", self.url));
        request
            .bearer_auth(&self.token)
            .send()?
            .error_for_status()?
            .text()
    }
}

/// Returns the number at the JSON `pointer`, or fails if there is none.
pub fn get_number(response: &Value, pointer: &str) -> anyhow::Result<f64> {
    response
        .pointer(pointer)
        .and_then(Value::as_f64)
        .with_context(|| format!("the response has no number at {pointer}"))
}
