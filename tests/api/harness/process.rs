//! A server process and its log.

use std::fs;
use std::process::{Child, Command, ExitStatus};
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::NamedTempFile;

/// Upper bound on every wait, so that a failing test does not hang.
pub const TIMEOUT: Duration = Duration::from_secs(60);

pub struct ServerProcess {
    child: Child,
    log: NamedTempFile,
}

impl ServerProcess {
    pub fn spawn(mut command: Command) -> Self {
        let log = NamedTempFile::new().unwrap();
        let output = || log.as_file().try_clone().unwrap();
        let child = command.stdout(output()).stderr(output()).spawn().unwrap();
        Self { child, log }
    }

    pub fn get_id(&self) -> u32 {
        self.child.id()
    }

    pub fn read_log(&self) -> String {
        fs::read_to_string(&self.log).unwrap()
    }

    /// Returns the log once it contains `text` and ends with a newline.
    pub fn wait_for_log(&self, text: &str) -> String {
        poll_until(|| Some(self.read_log()).filter(|log| log.contains(text) && log.ends_with('\n')))
            .unwrap_or_else(|| panic!("{text:?} did not appear in the log:\n{}", self.read_log()))
    }

    /// Sends a signal such as `TERM`.
    pub fn send_signal(&self, name: &str) {
        let kill = format!("kill -s {name} {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn wait_for_exit(&mut self) -> ExitStatus {
        poll_until(|| self.child.try_wait().unwrap())
            .unwrap_or_else(|| panic!("the server is still running:\n{}", self.read_log()))
    }
}

impl Drop for ServerProcess {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        Child::wait(&mut self.child).unwrap();
        // The test runner shows this only for a test that failed.
        eprint!("{}", self.read_log());
    }
}

/// Calls `probe` until it returns `Some`. Returns `None` after [`TIMEOUT`].
pub fn poll_until<T>(mut probe: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + TIMEOUT;
    loop {
        match probe() {
            None if Instant::now() < deadline => sleep(Duration::from_millis(5)),
            outcome => return outcome,
        }
    }
}
