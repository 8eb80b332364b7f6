//! A semaphore that divides its permits' time equally among addresses.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

use super::address::ClientAddress;

/// A free permit goes to the waiting address that holds the fewest, and among those to the one that
/// has held them for the least time. The last permit goes only to an address that holds none, so a
/// new client does not wait for the long jobs of another.
pub(super) struct FairSemaphore {
    state: Mutex<State>,
    has_waiters: watch::Sender<bool>,
}

struct State {
    free_count: usize,
    /// The addresses that hold a permit or wait for one.
    shares: HashMap<ClientAddress, Share>,
    /// The `held_time` of the latest grantee. New addresses start there, so idling earns no credit.
    virtual_time: Duration,
}

#[derive(Default)]
struct Share {
    held_count: usize,
    held_time: Duration,
    waiters: VecDeque<oneshot::Sender<FairPermit>>,
}

pub(super) struct FairPermit {
    /// `None` if the permit was never delivered.
    semaphore: Option<Arc<FairSemaphore>>,
    address: ClientAddress,
    start_time: Instant,
}

impl FairSemaphore {
    pub fn new(permit_count: usize) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::new(State {
                free_count: permit_count,
                shares: HashMap::default(),
                virtual_time: Duration::ZERO,
            }),
            has_waiters: watch::Sender::new(false),
        })
    }

    /// Dropping the receiver withdraws the request.
    pub fn request_permit(
        self: &Arc<Self>,
        address: ClientAddress,
    ) -> oneshot::Receiver<FairPermit> {
        let (sender, receiver) = oneshot::channel();
        let mut state = self.state.lock();
        let held_time = state.virtual_time;
        let share = state.shares.entry(address).or_insert_with(|| Share {
            held_time,
            ..Share::default()
        });
        share.waiters.push_back(sender);
        self.grant_permits(&mut state);
        receiver
    }

    pub async fn wait_for_contention(&self) {
        _ = self
            .has_waiters
            .subscribe()
            .wait_for(|&has_waiters| has_waiters)
            .await;
    }

    fn grant_permits(self: &Arc<Self>, state: &mut State) {
        while let Some((&address, share)) = state
            .shares
            .iter_mut()
            .filter(|(_, share)| !share.waiters.is_empty())
            .min_by_key(|(_, share)| (share.held_count, share.held_time))
            && state.free_count > share.held_count.min(1)
            && let Some(waiter) = share.waiters.pop_front()
        {
            let permit = FairPermit {
                semaphore: Some(self.clone()),
                address,
                start_time: Instant::now(),
            };
            match waiter.send(permit) {
                Ok(()) => {
                    share.held_count += 1;
                    state.free_count -= 1;
                    state.virtual_time = state.virtual_time.max(share.held_time);
                }
                // Its `Drop` would take the lock that the caller holds.
                Err(mut permit) => permit.semaphore = None,
            }
        }
        let mut has_waiters = false;
        state.shares.retain(|_, share| {
            while share
                .waiters
                .pop_front_if(|waiter| waiter.is_closed())
                .is_some()
            {}
            has_waiters |= !share.waiters.is_empty();
            share.held_count > 0 || !share.waiters.is_empty()
        });
        self.has_waiters.send_replace(has_waiters);
    }
}

impl Drop for FairPermit {
    fn drop(&mut self) {
        let Some(semaphore) = &self.semaphore else {
            return;
        };
        let mut state = semaphore.state.lock();
        state.free_count += 1;
        if let Some(share) = state.shares.get_mut(&self.address) {
            share.held_count -= 1;
            share.held_time += self.start_time.elapsed();
        }
        semaphore.grant_permits(&mut state);
    }
}

#[cfg(test)]
mod tests {
    use std::net::IpAddr;

    use super::*;

    fn build_address(host: u8) -> ClientAddress {
        IpAddr::from([192, 0, 2, host]).into()
    }

    #[test]
    fn converges_to_equal_shares() {
        let semaphore = FairSemaphore::new(5);
        let request_permits =
            |host| [(); 6].map(|()| semaphore.request_permit(build_address(host)));
        let receive_permits = |requests: &mut [oneshot::Receiver<_>]| -> Vec<FairPermit> {
            let results = requests.iter_mut().map(|request| request.try_recv());
            results.flatten().collect()
        };
        let mut first_requests = request_permits(1);
        let mut first_permits = receive_permits(&mut first_requests);
        assert_eq!(first_permits.len(), 4);

        let mut second_requests = request_permits(2);
        let mut second_permits = receive_permits(&mut second_requests);
        assert_eq!(second_permits.len(), 1);

        first_permits.truncate(2);
        first_permits.extend(receive_permits(&mut first_requests));
        second_permits.extend(receive_permits(&mut second_requests));
        assert_eq!((first_permits.len(), second_permits.len()), (2, 2));
    }

    #[test]
    fn grants_permit_to_address_with_least_held_time() {
        let semaphore = FairSemaphore::new(1);
        let mut requests = [1, 1, 2].map(|host| semaphore.request_permit(build_address(host)));
        let permit = requests[0].try_recv().unwrap();
        std::thread::sleep(Duration::from_millis(1));
        drop(permit);
        assert!(requests[1].is_empty() && !requests[2].is_empty());

        drop(requests);
        let state = semaphore.state.lock();
        assert!(state.free_count == 1 && state.shares.is_empty());
    }
}
