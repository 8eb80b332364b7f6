//! The environment of a server, and a client of the running server.

use std::fs;
use std::net::{SocketAddr, TcpStream};
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use reqwest::Method;
use reqwest::blocking::multipart::{Form, Part};
use reqwest::blocking::{Client, RequestBuilder};
use serde_json::Value;
use tempfile::TempDir;

use super::process::{ServerProcess, TIMEOUT};
use super::response::{SendRequest, TestResponse};
use super::values::as_array;

/// The working directory, environment variables and arguments of the binary. Clones share the
/// directory.
#[derive(Clone)]
pub struct TestEnvironment {
    directory: Arc<TempDir>,
    variables: Vec<(String, String)>,
    arguments: Vec<String>,
    ulimit_options: Option<&'static str>,
}

impl TestEnvironment {
    pub fn new() -> Self {
        Self {
            directory: Arc::new(TempDir::new().unwrap()),
            variables: vec![("EVOCP_LISTEN".into(), "127.0.0.1:0".into())],
            arguments: Vec::new(),
            ulimit_options: None,
        }
    }

    pub fn with_env(mut self, name: &str, value: impl ToString) -> Self {
        self.variables.push((name.into(), value.to_string()));
        self
    }

    pub fn with_args(mut self, arguments: &[&str]) -> Self {
        self.arguments
            .extend(arguments.iter().map(ToString::to_string));
        self
    }

    /// Sets a resource limit, such as `-v 1048576`, before the process starts.
    pub fn with_ulimit(mut self, options: &'static str) -> Self {
        self.ulimit_options = Some(options);
        self
    }

    pub fn with_file(self, name: &str, contents: &str) -> Self {
        fs::write(self.get_path(name), contents).unwrap();
        self
    }

    /// Passes `toml` as the settings file.
    pub fn with_config(self, toml: &str) -> Self {
        self.with_file("evocp.toml", toml)
            .with_args(&["--config", "evocp.toml"])
    }

    pub fn get_path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    /// Starts a server, and waits until it listens.
    pub fn start_server(&self) -> TestApp {
        let process = ServerProcess::spawn(self.build_command());
        let log = process.wait_for_log("listening on http://");
        let address = log.split("listening on http://").nth(1).unwrap();
        let address = address.split(['\n', '"']).next().unwrap().parse().unwrap();
        let token = self.run_command(&["token"]).stdout;
        TestApp {
            process,
            address,
            token: String::from_utf8(token).unwrap().trim().to_owned(),
            client: Client::builder()
                .no_proxy()
                .timeout(TIMEOUT)
                .build()
                .unwrap(),
            environment: self.clone(),
        }
    }

    /// Asserts that a server does not start, and returns its log.
    pub fn assert_startup_fails(&self) -> String {
        let mut process = ServerProcess::spawn(self.build_command());
        assert_eq!(
            process.wait_for_exit().code(),
            Some(1),
            "{}",
            process.read_log()
        );
        process.read_log()
    }

    /// Runs a subcommand until it exits.
    pub fn run_command(&self, arguments: &[&str]) -> Output {
        self.build_command().args(arguments).output().unwrap()
    }

    /// Runs `evocp token add`, and returns the secret.
    pub fn add_token(&self, name: &str, scopes: &str) -> String {
        let output = self.run_command(&["token", "add", name, "--scope", scopes]);
        assert!(output.status.success(), "{output:?}");
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    }

    fn build_command(&self) -> Command {
        let binary = env!("CARGO_BIN_EXE_evocp");
        let mut command = Command::new(binary);
        if let Some(options) = self.ulimit_options {
            command = Command::new("sh");
            command.args([
                "-c",
                &format!(r#"ulimit {options} && exec "$0" "$@""#),
                binary,
            ]);
        }
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().starts_with("EVOCP_") {
                command.env_remove(name);
            }
        }
        command
            .current_dir(self.directory.path())
            .stdin(Stdio::null());
        command.envs(self.variables.clone()).args(&self.arguments);
        command
    }
}

/// A running server, which is killed when this is dropped.
pub struct TestApp {
    pub process: ServerProcess,
    pub address: SocketAddr,
    pub token: String,
    pub environment: TestEnvironment,
    client: Client,
}

impl TestApp {
    /// Use [`TestEnvironment`] for other settings.
    pub fn start_default() -> Self {
        TestEnvironment::new().start_server()
    }

    /// Sends SIGKILL, and starts a new server in the same directory.
    pub fn restart_server(self) -> Self {
        drop(self.process);
        self.environment.start_server()
    }

    pub fn build_anonymous_request(&self, method: Method, path: &str) -> RequestBuilder {
        self.client
            .request(method, format!("http://{}{path}", self.address))
    }

    pub fn build_authorized_request(&self, method: Method, path: &str) -> RequestBuilder {
        self.build_anonymous_request(method, path)
            .bearer_auth(&self.token)
    }

    pub fn send_get(&self, path: &str) -> TestResponse {
        self.build_authorized_request(Method::GET, path)
            .send_request()
    }

    /// Sends no `Content-Type`.
    pub fn send_post(&self, path: &str, body: impl ToString) -> TestResponse {
        self.build_authorized_request(Method::POST, path)
            .body(body.to_string())
            .send_request()
    }

    pub fn send_delete(&self, path: &str) -> TestResponse {
        self.build_authorized_request(Method::DELETE, path)
            .send_request()
    }

    /// For requests that an HTTP client cannot produce.
    pub fn connect_tcp(&self) -> TcpStream {
        let stream = TcpStream::connect(self.address).unwrap();
        stream.set_read_timeout(Some(TIMEOUT)).unwrap();
        stream
    }

    /// Asserts status 201, and returns the model.
    #[track_caller]
    pub fn train_model(&self, query: &str, body: impl ToString) -> Value {
        self.send_post(&format!("/train?{query}"), body)
            .assert_json(201)
    }

    /// Posts `data` and `spec` to `/train` as multipart.
    pub fn post_training(&self, query: &str, data: &str, spec: &Value) -> TestResponse {
        self.post_multipart(
            &format!("/train?{query}"),
            &[("data", data), ("spec", &spec.to_string())],
        )
    }

    /// Posts multipart, as `curl -F name=@file` does.
    pub fn post_multipart(&self, path: &str, parts: &[(&str, &str)]) -> TestResponse {
        let form = parts.iter().fold(Form::new(), |form, &(name, text)| {
            form.part(
                name.to_owned(),
                Part::text(text.to_owned()).file_name("file"),
            )
        });
        self.build_authorized_request(Method::POST, path)
            .multipart(form)
            .send_request()
    }

    /// Sends no token.
    pub fn post_prediction(&self, query: &str, body: impl ToString) -> TestResponse {
        self.build_anonymous_request(Method::POST, &format!("/predict?{query}"))
            .body(body.to_string())
            .send_request()
    }

    /// Returns the JSON predictions for a CSV batch.
    #[track_caller]
    pub fn predict_rows(&self, query: &str, csv: &str) -> Vec<Value> {
        let request = self.build_anonymous_request(Method::POST, &format!("/predict?{query}"));
        let response = request
            .header("accept", "application/json")
            .body(csv.to_owned())
            .send_request();
        as_array(&response.assert_json(200)).to_vec()
    }

    #[track_caller]
    pub fn evaluate_model(&self, model: &str, body: impl ToString) -> Value {
        self.send_post(&format!("/models/{model}/evaluate"), body)
            .assert_json(200)
    }

    pub fn count_stored_models(&self) -> usize {
        let list = self.send_get("/models").assert_json(200);
        as_array(&list["models"])
            .iter()
            .filter(|model| model["kind"] == "fit")
            .count()
    }
}
