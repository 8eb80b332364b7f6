//! A connection's and a request's access to the shared resources.

use std::net::IpAddr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;
use bytes::Bytes;
use ipnet::IpNet;
use tokio_util::sync::CancellationToken;

use super::address::ClientAddress;
use super::buffers::{BufferBudget, Reservation};
use crate::config::Settings;
use crate::problem::Problem;

pub struct SharedResources {
    buffers: Arc<BufferBudget>,
    trusted_proxies: Vec<IpNet>,
    next_connection_id: AtomicU64,
}

impl SharedResources {
    pub fn new(settings: &Settings) -> Arc<Self> {
        let limits = &settings.limits;
        Arc::new(Self {
            buffers: Arc::new(BufferBudget::new(limits.buffer_bytes.get())),
            trusted_proxies: settings.trusted_proxies.iter().map(|it| it.0).collect(),
            next_connection_id: AtomicU64::new(0),
        })
    }

    pub fn register_peer(
        self: &Arc<Self>,
        address: IpAddr,
        eviction_token: CancellationToken,
    ) -> Arc<Peer> {
        Arc::new(Peer {
            id: self.next_connection_id.fetch_add(1, Ordering::Relaxed),
            address,
            eviction_token,
            resources: self.clone(),
        })
    }
}

/// The remote end of a connection: a client or a proxy.
pub struct Peer {
    pub id: u64,
    pub address: IpAddr,
    /// Cancelled when the connection must close to free its resources for others.
    pub eviction_token: CancellationToken,
    resources: Arc<SharedResources>,
}

/// The sender of a request. The server adds it to the request's extensions.
#[derive(Clone)]
pub struct Client {
    pub(super) address: ClientAddress,
    peer: Arc<Peer>,
}

impl Client {
    pub fn new(peer: Arc<Peer>, headers: &HeaderMap) -> Self {
        let trusted_proxies = &peer.resources.trusted_proxies;
        let address = ClientAddress::resolve_forwarded(peer.address, headers, trusted_proxies);
        Self { address, peer }
    }

    /// May evict any connection, including this client's.
    pub fn reserve_bytes(&self, byte_count: usize) -> Reservation {
        (self.peer.resources.buffers).reserve_bytes(&self.peer, self.address, byte_count)
    }

    /// Returns `bytes`, reserved until they are dropped.
    pub fn track_bytes(&self, bytes: Bytes) -> Bytes {
        self.reserve_bytes(bytes.len()).attach_to(bytes)
    }
}

impl<S: Sync> FromRequestParts<S> for Client {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let client = parts.extensions.get().cloned();
        client.ok_or_else(|| Problem::log_internal("the request has no `Client` extension"))
    }
}
