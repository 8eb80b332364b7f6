//! Bounds the bytes that are buffered for connections.

use std::sync::Arc;

use bytes::Bytes;
use foldhash::HashMap;
use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::address::ClientAddress;
use super::client::Peer;

/// Past its capacity, it evicts the largest connection of the address that holds the most bytes.
/// A reservation therefore never waits, and small requests succeed beside any large ones.
pub(super) struct BufferBudget {
    capacity: usize,
    ledger: Mutex<Ledger>,
}

#[derive(Default)]
struct Ledger {
    total_bytes: usize,
    /// By connection id.
    accounts: HashMap<u64, Account>,
}

struct Account {
    /// The client of the connection's latest request.
    address: ClientAddress,
    byte_count: usize,
    eviction_token: CancellationToken,
}

impl BufferBudget {
    pub fn new(capacity: usize) -> Self {
        let ledger = Mutex::default();
        Self { capacity, ledger }
    }

    pub fn reserve_bytes(
        self: &Arc<Self>,
        peer: &Peer,
        address: ClientAddress,
        byte_count: usize,
    ) -> Reservation {
        let (connection_id, eviction_token) = (peer.id, &peer.eviction_token);
        let mut ledger = self.ledger.lock();
        // An evicted connection has no account: its buffers are about to be freed.
        if !eviction_token.is_cancelled() {
            let account = ledger
                .accounts
                .entry(connection_id)
                .or_insert_with(|| Account {
                    address,
                    byte_count: 0,
                    eviction_token: eviction_token.clone(),
                });
            // A proxy's read buffer stays with the client whose request fills it.
            if address != peer.address.into() {
                account.address = address;
            }
            account.byte_count += byte_count;
            ledger.total_bytes += byte_count;
            while ledger.total_bytes > self.capacity {
                ledger.evict_largest_account();
            }
        }
        Reservation {
            budget: self.clone(),
            connection_id,
            // Nothing is released for what was not added.
            byte_count: if eviction_token.is_cancelled() {
                0
            } else {
                byte_count
            },
        }
    }
}

impl Ledger {
    fn evict_largest_account(&mut self) {
        let mut address_bytes = HashMap::<_, usize>::default();
        for account in self.accounts.values() {
            *address_bytes.entry(account.address).or_default() += account.byte_count;
        }
        let largest_id = self
            .accounts
            .iter()
            .max_by_key(|(_, account)| (address_bytes[&account.address], account.byte_count))
            .map(|(&id, _)| id);
        if let Some(account) = largest_id.and_then(|id| self.accounts.remove(&id)) {
            self.total_bytes -= account.byte_count;
            account.eviction_token.cancel();
        }
    }
}

/// Bytes that count against `limits.buffer_bytes` until this is dropped.
pub struct Reservation {
    budget: Arc<BufferBudget>,
    connection_id: u64,
    byte_count: usize,
}

impl Reservation {
    /// Returns `bytes`, which now hold this reservation until their last clone is dropped.
    pub fn attach_to(self, bytes: Bytes) -> Bytes {
        struct ReservedBytes(
            Bytes,
            #[expect(dead_code, reason = "held for its `Drop`")] Reservation,
        );

        impl AsRef<[u8]> for ReservedBytes {
            fn as_ref(&self) -> &[u8] {
                &self.0
            }
        }

        Bytes::from_owner(ReservedBytes(bytes, self))
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        let ledger = &mut *self.budget.ledger.lock();
        if let Some(account) = ledger.accounts.get_mut(&self.connection_id) {
            account.byte_count -= self.byte_count;
            ledger.total_bytes -= self.byte_count;
            if account.byte_count == 0 {
                ledger.accounts.remove(&self.connection_id);
            }
        }
    }
}
