//! An immutable snapshot of all catalog entries and the game tables, which is read without a lock.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde::Deserialize;
use utoipa::ToSchema;

use super::cache::ModelCache;
use super::entry::CatalogEntry;
use super::name::{DEFAULT_REFERENCE, PREVIOUS_REFERENCE};
use super::resident::Model;
use crate::pokemon::GameVersion;
use crate::problem::message::{List, Quoted, message};
use crate::problem::{Code, Problem};
use crate::service::context::ServiceContext;
use crate::store::DefaultIds;

/// The sort order of a list of entries.
#[derive(Clone, Copy, Debug, Default, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum ModelOrder {
    /// Newest first, and the built-in models last.
    #[default]
    Created,
    /// Lowest validation MAE first. Fits of under 20 rows follow, then those of other targets than
    /// `cp_new`, and models without one last.
    Error,
}

pub struct Catalog {
    /// Newest first.
    entries: Vec<Arc<CatalogEntry>>,
    entries_by_error: OnceLock<Vec<Arc<CatalogEntry>>>,
    /// By id and by name.
    entries_by_reference: HashMap<Arc<str>, Arc<CatalogEntry>>,
    pub default_id: Arc<str>,
    previous_id: Option<String>,
    /// Never evicted. `None` if the default is corrupt.
    pub(super) default_model: Option<Arc<Model>>,
    /// Shared by the catalogs that have the same context.
    pub(super) cache: Arc<ModelCache>,
}

impl Catalog {
    /// Returns a catalog of only the built-in models, with an empty cache.
    pub(super) fn new_built_in(context: Arc<ServiceContext>) -> Self {
        let entries =
            GameVersion::ALL.map(|version| Arc::new(CatalogEntry::new_built_in(version, &context)));
        Self::new(
            entries.into(),
            DefaultIds::default(),
            Arc::new(ModelCache::new(context)),
        )
    }

    /// `entries` must be sorted newest first. The default is `game` until one is set.
    pub(super) fn new(
        entries: Vec<Arc<CatalogEntry>>,
        default_ids: DefaultIds,
        cache: Arc<ModelCache>,
    ) -> Self {
        let references = entries.iter().rev().flat_map(|entry| {
            let references = entry.name.iter().chain([&entry.id]);
            references.map(|reference| (reference.clone(), entry.clone()))
        });
        Self {
            entries_by_reference: references.collect(),
            entries,
            entries_by_error: OnceLock::new(),
            previous_id: default_ids.previous,
            default_id: default_ids
                .current
                .as_deref()
                .unwrap_or(GameVersion::Current.get_model_id())
                .into(),
            default_model: None,
            cache,
        }
    }

    /// Returns the model if it is in memory.
    pub(super) fn get_resident_model(&self, entry: &CatalogEntry) -> Option<Arc<Model>> {
        // Each entry has its own allocation of its id.
        let default =
            (self.default_model.as_ref()).filter(|model| Arc::ptr_eq(&model.id, &entry.id));
        default.cloned().or_else(|| self.cache.get_model(entry))
    }

    pub fn list_entries(&self, order: ModelOrder) -> &[Arc<CatalogEntry>] {
        match order {
            ModelOrder::Created => &self.entries,
            ModelOrder::Error => self.entries_by_error.get_or_init(|| {
                let mut entries = self.entries.clone();
                entries.sort_by_cached_key(|entry| entry.summary.get_sort_key());
                entries
            }),
        }
    }

    /// Returns the model with this id, the newest with this name, the default or the previous one.
    pub fn find_entry(&self, reference: &str) -> Result<&Arc<CatalogEntry>, Problem> {
        let reference = match reference {
            DEFAULT_REFERENCE => &self.default_id,
            PREVIOUS_REFERENCE => self.previous_id.as_deref().ok_or_else(|| {
                let message = message!(no_previous: "No model was the default before this one.");
                Problem::new(Code::ModelNotFound, message).with_field("model")
            })?,
            _ => reference,
        };
        self.entries_by_reference.get(reference).ok_or_else(|| {
            let message = message!(
                "No model has the id or name {model}. GET /models lists them.",
                model = Quoted(reference)
            );
            Problem::new(Code::ModelNotFound, message).with_field("model")
        })
    }

    /// Like [`Self::find_entry`], but rejects a name that several models have.
    pub(super) fn find_unique_entry(&self, reference: &str) -> Result<&Arc<CatalogEntry>, Problem> {
        let ids: Vec<_> = (self.entries.iter())
            .filter(|entry| entry.name.as_deref() == Some(reference))
            .map(|entry| entry.id.clone())
            .collect();
        if ids.len() > 1 {
            let message = message!(
                "Several models are named {name}: {ids}. Use one of their ids.",
                name = Quoted(reference),
                ids = List::with_and(ids)
            );
            return Err(Problem::new(Code::AmbiguousModel, message));
        }
        self.find_entry(reference)
    }
}
