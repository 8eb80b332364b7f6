//! The open connections, and which of them to close at the limit.

use std::collections::hash_map::Entry;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::state::ConnectionState;
use crate::http::fairness::ClientAddress;

/// A connection with a more recent transfer is active.
const MIN_INACTIVITY: Duration = Duration::from_millis(100);

/// By address, then by id.
type Connections = HashMap<ClientAddress, HashMap<u64, Arc<ConnectionState>>>;

pub(super) struct ConnectionRegistry {
    capacity: usize,
    connections: Mutex<Connections>,
}

/// Removes its connection from the registry when dropped.
pub(super) struct Registration {
    registry: Arc<ConnectionRegistry>,
    pub state: Arc<ConnectionState>,
}

impl ConnectionRegistry {
    pub fn new(capacity: usize) -> Arc<Self> {
        let connections = Mutex::default();
        Arc::new(Self {
            capacity,
            connections,
        })
    }

    /// At the limit, evicts the least recently active connection of the address that has the most.
    /// An active one is evicted only for an address that has fewer, and one that waits for its
    /// handler never. Returns `None` if that leaves no candidate.
    pub fn register_connection(self: &Arc<Self>, state: ConnectionState) -> Option<Registration> {
        let address = state.peer.address.into();
        let mut connections = self.connections.lock();
        if connections.values().map(HashMap::len).sum::<usize>() >= self.capacity {
            let (own_count, now) = (
                connections.get(&address).map_or(0, HashMap::len),
                Instant::now(),
            );
            let (_, evicted) = connections
                .values()
                .flat_map(|group| group.values().map(|state| (group.len(), state)))
                .filter_map(|(count, state)| Some(((count, state.measure_inactivity(now)?), state)))
                .filter(|&((count, inactivity), _)| {
                    inactivity >= MIN_INACTIVITY || count > own_count + 1
                })
                .max_by_key(|&(rank, _)| rank)?;
            let evicted = evicted.clone();
            evicted.close_token.cancel();
            remove_connection(&mut connections, &evicted);
        }
        let state = Arc::new(state);
        connections
            .entry(address)
            .or_default()
            .insert(state.peer.id, state.clone());
        Some(Registration {
            registry: self.clone(),
            state,
        })
    }
}

fn remove_connection(connections: &mut Connections, state: &ConnectionState) {
    if let Entry::Occupied(mut group) = connections.entry(state.peer.address.into()) {
        group.get_mut().remove(&state.peer.id);
        if group.get().is_empty() {
            group.remove();
        }
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        remove_connection(&mut self.registry.connections.lock(), &self.state);
    }
}
