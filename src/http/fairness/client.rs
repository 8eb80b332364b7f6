//! A connection's and a request's access to the shared resources.

use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::available_parallelism;
use std::time::Duration;

use axum::extract::FromRequestParts;
use axum::http::HeaderMap;
use axum::http::request::Parts;
use bytes::Bytes;
use ipnet::IpNet;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

use super::address::ClientAddress;
use super::buffers::{BufferBudget, Reservation};
use super::scheduler::FairSemaphore;
use crate::config::Settings;
use crate::http::limiter::{Permit, build_busy_problem};
use crate::problem::Problem;

const MAX_SMALL_JOB_BYTES: usize = 64 * 1024;
const MAX_MEDIUM_JOB_BYTES: usize = 1024 * 1024;
const MAX_INLINE_ITEMS: usize = 100;
const QUEUE_TIMEOUT: Duration = Duration::from_secs(10);

/// Each size has its own permits, so a job never waits for a larger one. A job can take tens of
/// times its body in memory, so the larger the size, the fewer the permits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JobSize {
    Small,
    Medium,
    Large,
}

impl JobSize {
    pub fn from_byte_count(byte_count: usize) -> Self {
        match byte_count {
            0..=MAX_SMALL_JOB_BYTES => Self::Small,
            _ if byte_count <= MAX_MEDIUM_JOB_BYTES => Self::Medium,
            _ => Self::Large,
        }
    }
}

pub struct SharedResources {
    buffers: Arc<BufferBudget>,
    /// Indexed by [`JobSize`].
    semaphores: [Arc<FairSemaphore>; 3],
    trusted_proxies: Vec<IpNet>,
    next_connection_id: AtomicU64,
}

impl SharedResources {
    pub fn new(settings: &Settings) -> Arc<Self> {
        let limits = &settings.limits;
        let core_count = available_parallelism().map_or(1, NonZeroUsize::get);
        Arc::new(Self {
            buffers: Arc::new(BufferBudget::new(limits.buffer_bytes.get())),
            semaphores: [
                core_count + 1,
                limits.batches.get().into(),
                limits.large_batches.get().into(),
            ]
            .map(FairSemaphore::new),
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
    address: ClientAddress,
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
        let Peer {
            id,
            eviction_token,
            resources,
            ..
        } = &*self.peer;
        resources
            .buffers
            .reserve_bytes(*id, self.address, eviction_token, byte_count)
    }

    /// Returns `bytes`, reserved until they are dropped.
    pub fn track_bytes(&self, bytes: Bytes) -> Bytes {
        self.reserve_bytes(bytes.len()).attach_to(bytes)
    }

    /// Fails with `busy` after [`QUEUE_TIMEOUT`].
    pub async fn acquire_permit(&self, size: JobSize) -> Result<Permit, Problem> {
        let request = self.get_semaphore(size).request_permit(self.address);
        match timeout(QUEUE_TIMEOUT, request).await {
            Ok(Ok(permit)) => Ok(Permit::new(permit)),
            _ if size == JobSize::Large => Err(build_busy_problem("large_batches")),
            _ => Err(build_busy_problem("batches")),
        }
    }

    /// Acquires a permit, and calls [`Permit::run_blocking`].
    pub async fn run_blocking<T: Send + 'static>(
        &self,
        size: JobSize,
        work: impl FnOnce(&AtomicBool) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.acquire_permit(size).await?.run_blocking(work).await
    }

    /// Returns the result of `render`, which builds a list of `item_count` items. A long list is
    /// built in a job.
    pub async fn render_list<T: Send + 'static>(
        &self,
        item_count: usize,
        render: impl FnOnce() -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        match item_count <= MAX_INLINE_ITEMS {
            true => render(),
            false => self.run_blocking(JobSize::Medium, |_| render()).await,
        }
    }

    /// Completes once a job of any client waits for a permit of this `size`.
    pub async fn wait_for_contention(&self, size: JobSize) {
        self.get_semaphore(size).wait_for_contention().await;
    }

    fn get_semaphore(&self, size: JobSize) -> &Arc<FairSemaphore> {
        &self.peer.resources.semaphores[size as usize]
    }
}

impl<S: Sync> FromRequestParts<S> for Client {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Problem> {
        let client = parts.extensions.get().cloned();
        client.ok_or_else(|| Problem::log_internal("the request has no `Client` extension"))
    }
}
