//! A model's catalog entry, which is always in memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use jiff::Timestamp;

use super::resident::Model;
use super::stored::StoredSummary;
use crate::pokemon::GameVersion;
use crate::problem::message::{Quoted, message};
use crate::problem::{Code, Problem};
use crate::service::context::ServiceContext;
use crate::service::input::{CP_NEW, KnownField};
use crate::store::{ModelCorruption, ModelRecord, StoreError};

pub struct CatalogEntry {
    pub id: Arc<str>,
    pub name: Option<Arc<str>>,
    /// `None` for a built-in or corrupt model.
    pub created_at: Option<Timestamp>,
    /// Empty for a corrupt model.
    pub summary: StoredSummary,
    /// `Some` for a built-in model.
    pub tables_version: Option<String>,
    corruption: Option<ModelCorruption>,
    pub(super) source: ModelSource,
}

pub(super) enum ModelSource {
    BuiltIn(Arc<Model>),
    /// The key is unique to this entry. An id is not: it can be deleted and imported again.
    Stored {
        cache_key: u64,
    },
}

impl CatalogEntry {
    pub(super) fn new_built_in(version: GameVersion, context: &Arc<ServiceContext>) -> Self {
        let inputs = [KnownField::Species, KnownField::Cp].map(|field| field.as_str().to_owned());
        let summary = StoredSummary {
            target: Some(CP_NEW.to_owned()),
            inputs: inputs.to_vec(),
            groups: context.game.list_evolving_species(version).count(),
            ..StoredSummary::default()
        };
        let model = Arc::new(Model::new_built_in(version, context));
        Self {
            id: model.id.clone(),
            name: model.name.clone(),
            created_at: None,
            summary,
            tables_version: Some(context.game.get_tables_version().to_owned()),
            corruption: None,
            source: ModelSource::BuiltIn(model),
        }
    }

    /// Returns the entry, and the JSON of the predictor if `record` has it.
    pub(super) fn from_record(record: ModelRecord) -> (Self, Option<String>) {
        let mut entry = Self::new_stored(record.id, record.name);
        let predictor = record.payload.and_then(|payload| {
            entry.summary =
                serde_json::from_str(&payload.summary).map_err(|_| ModelCorruption::InvalidData)?;
            entry.created_at = Some(payload.created_at);
            Ok(payload.predictor)
        });
        if let Err(corruption) = predictor {
            tracing::error!(model = &*entry.id, "a model cannot be read: {corruption}");
            entry.corruption = Some(corruption);
        }
        (entry, predictor.unwrap_or_default())
    }

    pub(super) fn new_stored(id: String, name: Option<String>) -> Self {
        static NEXT_CACHE_KEY: AtomicU64 = AtomicU64::new(0);
        let cache_key = NEXT_CACHE_KEY.fetch_add(1, Ordering::Relaxed);
        Self {
            id: id.into(),
            name: name.map(Arc::from),
            created_at: None,
            summary: StoredSummary::default(),
            tables_version: None,
            corruption: None,
            source: ModelSource::Stored { cache_key },
        }
    }

    /// Fails if the stored model is corrupt.
    pub fn check_integrity(&self) -> Result<(), StoreError> {
        self.corruption.map_or(Ok(()), |cause| {
            Err(StoreError::CorruptModel(self.id.to_string(), cause))
        })
    }

    pub fn is_built_in(&self) -> bool {
        matches!(self.source, ModelSource::BuiltIn(_))
    }

    /// Fails if the model is built in.
    pub(super) fn check_stored(&self) -> Result<(), Problem> {
        if self.is_built_in() {
            let message = message!(
                "{model} is built in. Only trained models can be deleted or exported.",
                model = Quoted(&self.id)
            );
            return Err(Problem::new(Code::ModelIsBuiltIn, message));
        }
        Ok(())
    }
}
