//! Group commit: the insertions that arrive during one transaction share the next.

use std::num::NonZeroU32;
use std::sync::Arc;

use tokio::sync::{mpsc, oneshot};

use crate::problem::Problem;
use crate::store::{ObservationRecord, Store, StoreError};

const QUEUE_LENGTH: usize = 1024;
/// A group with this many rows takes no further insertion.
const GROUP_ROWS: usize = 4096;

struct Insertion {
    records: Vec<ObservationRecord>,
    reply: oneshot::Sender<Result<Vec<bool>, Problem>>,
}

pub(super) struct GroupWriter(mpsc::Sender<Insertion>);

impl GroupWriter {
    /// The task ends when the writer is dropped.
    pub fn spawn(store: Arc<Store>, max_count: NonZeroU32) -> Self {
        let (sender, mut receiver) = mpsc::channel::<Insertion>(QUEUE_LENGTH);
        tokio::spawn(async move {
            while let Some(first) = receiver.recv().await {
                let (mut row_count, mut group) = (first.records.len(), vec![first]);
                while row_count < GROUP_ROWS
                    && let Ok(next) = receiver.try_recv()
                {
                    row_count += next.records.len();
                    group.push(next);
                }
                commit_group(&store, group, max_count).await;
            }
        });
        Self(sender)
    }

    /// Returns once `records` are durable, with a flag for each that is false for a duplicate.
    pub async fn insert_records(
        &self,
        records: Vec<ObservationRecord>,
    ) -> Result<Vec<bool>, Problem> {
        if records.is_empty() {
            return Ok(Vec::new());
        }
        let (reply, response) = oneshot::channel();
        _ = self.0.send(Insertion { records, reply }).await;
        response.await.map_err(Problem::log_internal)?
    }
}

async fn commit_group(store: &Store, group: Vec<Insertion>, max_count: NonZeroU32) {
    let records = Vec::from_iter(group.iter().flat_map(|it| &it.records));
    match store.insert_observations(&records, max_count).await {
        // Some of them may fit, or have only duplicates.
        Err(StoreError::TooManyObservations(_)) if group.len() > 1 => {
            for insertion in group {
                Box::pin(commit_group(store, vec![insertion], max_count)).await;
            }
        }
        result => {
            let mut flags = result.map(Vec::into_iter).map_err(Problem::from);
            for Insertion { records, reply } in group {
                _ = reply.send(match &mut flags {
                    Ok(flags) => Ok(flags.take(records.len()).collect()),
                    Err(problem) => Err(problem.clone()),
                });
            }
        }
    }
}
