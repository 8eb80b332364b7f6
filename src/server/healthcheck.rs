//! Probes a running service, for a container that has no curl.

use std::fs;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, ensure};
use hyper::client::conn::http1;
use hyper::header::HOST;
use hyper::{Request, StatusCode};
use hyper_util::rt::TokioIo;
use tokio::net::TcpStream;
use tokio::time::timeout;

use crate::config::Settings;

const TIMEOUT: Duration = Duration::from_secs(3);

/// Table the bound address for [`check_health`], which does not see the service's flags.
pub fn write_address_file(path: &Path, address: SocketAddr) {
    if let Err(error) = fs::write(path, format!("{address}\n")) {
        tracing::warn!(%error, "cannot write {} (the setting address_file)", path.display());
    }
}

/// Fails unless `GET /health` returns 200 within [`TIMEOUT`], at the address in `address_file` or
/// else at `listen`.
pub async fn check_health(settings: &Settings) -> anyhow::Result<()> {
    let read_address = |path| fs::read_to_string(path).ok()?.trim().parse().ok();
    let mut address = settings
        .address_file
        .as_ref()
        .and_then(read_address)
        .unwrap_or(settings.listen);
    if address.ip().is_unspecified() {
        address.set_ip(match address {
            SocketAddr::V4(_) => Ipv4Addr::LOCALHOST.into(),
            SocketAddr::V6(_) => Ipv6Addr::LOCALHOST.into(),
        });
    }
    let status = timeout(TIMEOUT, fetch_health_status(address))
        .await
        .unwrap_or_else(|elapsed| Err(elapsed.into()))
        .with_context(|| format!("no response from http://{address}/health"))?;
    ensure!(
        status == StatusCode::OK,
        "http://{address}/health returned {status}"
    );
    Ok(())
}

async fn fetch_health_status(address: SocketAddr) -> anyhow::Result<StatusCode> {
    let stream = TcpStream::connect(address).await?;
    let (mut sender, connection) = http1::handshake(TokioIo::new(stream)).await?;
    tokio::spawn(connection);
    let request = Request::get("/health")
        .header(HOST, address.to_string())
        .body(String::new())?;
    Ok(sender.send_request(request).await?.status())
}
