//! A counting semaphore that is divided equally among addresses.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use foldhash::HashMap;
use itertools::Itertools;
use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};

use super::address::ClientAddress;

/// The next permit goes to the waiting address that holds the fewest units, and among those to the
/// one that has held them for the least time. An address leaves a quarter of what it holds free, so
/// a new client does not wait for the large jobs of another.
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
    /// Sorted by rank.
    waiters: VecDeque<Waiter>,
}

struct Waiter {
    rank: usize,
    unit_count: usize,
    sender: oneshot::Sender<FairPermit>,
}

pub(super) struct FairPermit {
    /// `None` if the permit was never delivered.
    semaphore: Option<Arc<FairSemaphore>>,
    address: ClientAddress,
    unit_count: usize,
    start_time: Instant,
}

impl FairSemaphore {
    pub fn new(unit_count: usize) -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::new(State {
                free_count: unit_count,
                shares: HashMap::default(),
                virtual_time: Duration::ZERO,
            }),
            has_waiters: watch::Sender::new(false),
        })
    }

    /// An address's requests are served in the order of `rank`, and then of arrival. Dropping the
    /// receiver withdraws the request.
    fn request_permit(
        self: &Arc<Self>,
        address: ClientAddress,
        unit_count: usize,
        rank: usize,
    ) -> oneshot::Receiver<FairPermit> {
        let (sender, receiver) = oneshot::channel();
        let mut state = self.state.lock();
        let held_time = state.virtual_time;
        let share = state.shares.entry(address).or_insert_with(|| Share {
            held_time,
            ..Share::default()
        });
        let index = share.waiters.partition_point(|it| it.rank <= rank);
        let waiter = Waiter {
            rank,
            unit_count,
            sender,
        };
        share.waiters.insert(index, waiter);
        self.grant_permits(&mut state);
        receiver
    }

    /// Waits for a permit, as [`Self::request_permit`] requests it.
    pub async fn acquire_permit(
        self: &Arc<Self>,
        address: ClientAddress,
        unit_count: usize,
        rank: usize,
    ) -> Option<FairPermit> {
        /// A withdrawn request may have blocked others.
        struct GrantOnDrop<'a>(&'a Arc<FairSemaphore>);
        impl Drop for GrantOnDrop<'_> {
            fn drop(&mut self) {
                self.0.grant_permits(&mut self.0.state.lock());
            }
        }
        let _guard = GrantOnDrop(self);
        let request = self.request_permit(address, unit_count, rank);
        request.await.ok()
    }

    pub async fn wait_for_contention(&self) {
        let mut receiver = self.has_waiters.subscribe();
        _ = receiver.wait_for(|&has_waiters| has_waiters).await;
    }

    fn grant_permits(self: &Arc<Self>, state: &mut State) {
        while let Some(address) = state.select_address()
            && let Some(share) = state.shares.get_mut(&address)
            && let Some(Waiter {
                unit_count, sender, ..
            }) = share.waiters.pop_front()
        {
            let permit = FairPermit {
                semaphore: Some(self.clone()),
                address,
                unit_count,
                start_time: Instant::now(),
            };
            match sender.send(permit) {
                Ok(()) => {
                    share.held_count += unit_count;
                    state.free_count -= unit_count;
                    state.virtual_time = state.virtual_time.max(share.held_time);
                }
                // Its `Drop` would take the lock that the caller holds.
                Err(mut permit) => permit.semaphore = None,
            }
        }
        let has_waiters = state.shares.values().any(|it| !it.waiters.is_empty());
        self.has_waiters.send_replace(has_waiters);
    }
}

impl State {
    /// Only a much smaller request passes one that does not fit, which would otherwise starve.
    fn select_address(&mut self) -> Option<ClientAddress> {
        self.shares.retain(|_, share| {
            while share
                .waiters
                .pop_front_if(|it| it.sender.is_closed())
                .is_some()
            {}
            share.held_count > 0 || !share.waiters.is_empty()
        });
        let requests = (self.shares.iter())
            .filter_map(|(&address, share)| {
                Some((share, address, share.waiters.front()?.unit_count))
            })
            .sorted_by_key(|(share, ..)| (share.held_count, share.held_time));
        let mut max_count = usize::MAX;
        for (share, address, count) in requests {
            if count + (share.held_count + count) / 4 > self.free_count {
                max_count = max_count.min(count / 4);
            } else if count <= max_count {
                return Some(address);
            }
        }
        None
    }
}

impl Drop for FairPermit {
    fn drop(&mut self) {
        let Some(semaphore) = &self.semaphore else {
            return;
        };
        let mut state = semaphore.state.lock();
        state.free_count += self.unit_count;
        if let Some(share) = state.shares.get_mut(&self.address) {
            share.held_count -= self.unit_count;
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
            |host| [(); 6].map(|()| semaphore.request_permit(build_address(host), 1, 0));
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
        assert_eq!(first_permits.len() + second_permits.len(), 5);
        assert_eq!(first_permits.len().abs_diff(second_permits.len()), 1);
    }

    #[test]
    fn grants_permit_to_address_with_least_held_time() {
        let semaphore = FairSemaphore::new(1);
        let mut requests =
            [1, 1, 2].map(|host| semaphore.request_permit(build_address(host), 1, 0));
        let permit = requests[0].try_recv().unwrap();
        std::thread::sleep(Duration::from_millis(1));
        drop(permit);
        assert!(requests[1].is_empty() && !requests[2].is_empty());

        drop(requests);
        let state = semaphore.state.lock();
        assert!(state.free_count == 1 && state.shares.is_empty());
    }

    #[test]
    fn serves_small_request_beside_large_one_without_starving_it() {
        let semaphore = FairSemaphore::new(100);
        let request = |host, count| semaphore.request_permit(build_address(host), count, count);
        let running = request(1, 40);
        let [large, medium, small] =
            [(2, 60), (1, 20), (1, 10)].map(|(host, count)| request(host, count));
        assert!(large.is_empty() && medium.is_empty() && !small.is_empty());

        drop(running);
        assert!(!large.is_empty());
    }

    #[test]
    fn grants_permit_that_withdrawn_request_blocked() {
        let semaphore = FairSemaphore::new(100);
        let _running = semaphore.request_permit(build_address(1), 40, 0);
        let mut large = Box::pin(semaphore.acquire_permit(build_address(2), 60, 0));
        assert!(futures_util::FutureExt::now_or_never(&mut large).is_none());
        let medium = semaphore.request_permit(build_address(1), 20, 0);
        assert!(medium.is_empty());

        drop(large);
        assert!(!medium.is_empty());
    }

    #[test]
    fn serves_requests_of_one_address_by_rank() {
        let semaphore = FairSemaphore::new(1);
        let [running, resumed, new] =
            [0, 1, 0].map(|rank| semaphore.request_permit(build_address(1), 1, rank));
        drop(running);
        assert!(resumed.is_empty() && !new.is_empty());
    }
}
