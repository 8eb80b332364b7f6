//! Inserts, imports, activates and deletes models, and replaces the game tables. A write is durable
//! when its call returns.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;

use super::entry::CatalogEntry;
use super::name::{ModelName, generate_id};
use super::predictor::Predictor;
use super::registry::ModelRegistry;
use super::report::ModelDetails;
use super::run_blocking;
use super::stored::TrainedModel;
use super::transfer::{NewModel, write_document};
use crate::pokemon::{Game, GameVersion};
use crate::problem::message::{List, Quoted, message};
use crate::problem::{Code, Problem, Warning, WarningCode};
use crate::service::input::Grouping;
use crate::store::{DefaultPolicy, StoreError, TablesRecord};

pub struct InsertedModel {
    pub entry: CatalogEntry,
    pub details: ModelDetails,
    /// The id of the default model after the insertion.
    pub default_id: Arc<str>,
}

impl ModelRegistry {
    /// Stores `trained` under a new id. Fails, and stores nothing, if it is to be the default and
    /// does not predict `cp_new`.
    pub async fn insert_model(
        &self,
        trained: TrainedModel,
        name: Option<ModelName>,
        policy: DefaultPolicy,
    ) -> Result<InsertedModel, Problem> {
        let warning = match policy {
            DefaultPolicy::Replace => self.check_new_default(&trained.predictor)?,
            DefaultPolicy::Keep => None,
        };
        let created_at = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        let serialize = move || {
            NewModel::new(generate_id(), name, created_at, trained).map_err(Problem::log_internal)
        };
        let model = run_blocking(serialize).await?;
        self.store_model(&model, policy).await?;
        let mut inserted = self.describe_insertion(model, policy);
        inserted.details.stored.warnings.extend(warning);
        Ok(inserted)
    }

    /// Stores `model` under its own id, and returns whether it is new. Fails if a different model
    /// has that id.
    pub async fn import_model(
        &self,
        mut model: NewModel,
    ) -> Result<(InsertedModel, bool), Problem> {
        let is_new = match self.store_model(&model, DefaultPolicy::Keep).await {
            Ok(()) => true,
            Err(StoreError::AlreadyExists(id)) => {
                let stored = self.store.read_model(&id).await?;
                let compare = move || {
                    if model.equals_stored(stored).map_err(Problem::log_internal)? {
                        return Ok(model);
                    }
                    let message = message!(
                        "A different model has the id {model}. Delete it, or change the document's `id`.",
                        model = Quoted(&id)
                    );
                    Err(Problem::new(Code::ModelIdConflict, message).with_field("id"))
                };
                model = run_blocking(compare).await?;
                self.refresh_after_write().await;
                false
            }
            Err(error) => return Err(error.into()),
        };
        Ok((self.describe_insertion(model, DefaultPolicy::Keep), is_new))
    }

    /// Returns the JSON document that [`NewModel::parse_document`] reads.
    pub async fn export_model(&self, entry: &CatalogEntry) -> Result<Vec<u8>, Problem> {
        entry.check_stored()?;
        let model = self.store.read_model(&entry.id).await?;
        run_blocking(move || write_document(model).map_err(Problem::log_internal)).await
    }

    /// Makes a model the default. Fails if it is unknown or corrupt, or does not predict `cp_new`.
    pub async fn activate_model(
        &self,
        reference: &str,
    ) -> Result<(Arc<CatalogEntry>, Option<Warning>), Problem> {
        self.refresh_catalog().await?;
        let entry = self.get_catalog().find_entry(reference)?.clone();
        let model = self.load_model(&entry).await?;
        let warning = self.check_new_default(&model.get_loaded()?.predictor)?;
        if entry.is_built_in() {
            self.store.activate_built_in_model(&entry.id).await?;
        } else {
            self.store.activate_model(&entry.id).await?;
        }
        self.refresh_after_write().await;
        tracing::info!(model = &*entry.id, "activated a model");
        Ok((entry, warning))
    }

    /// Fails if the model is unknown, built in or the default, or if several have that name.
    pub async fn delete_model(&self, reference: &str) -> Result<(), Problem> {
        self.refresh_catalog().await?;
        let entry = self.get_catalog().find_unique_entry(reference)?.clone();
        entry.check_stored()?;
        self.store.delete_model(&entry.id).await?;
        self.refresh_after_write().await;
        tracing::info!(model = &*entry.id, "deleted a model");
        Ok(())
    }

    pub async fn store_tables(&self, record: &TablesRecord) -> Result<(), StoreError> {
        self.store.write_tables(record).await?;
        self.refresh_after_write().await;
        tracing::info!("stored uploaded game tables");
        Ok(())
    }

    pub async fn delete_tables(&self) -> Result<(), StoreError> {
        self.store.delete_tables().await?;
        self.refresh_after_write().await;
        tracing::info!("deleted the uploaded game tables");
        Ok(())
    }

    async fn store_model(&self, model: &NewModel, policy: DefaultPolicy) -> Result<(), StoreError> {
        let (serialized, max_models) = (&model.serialized, self.configured_context.limits.models);
        self.store
            .insert_model(serialized, policy, max_models)
            .await?;
        self.refresh_after_write().await;
        let rows = model.trained.summary.rows.map(|rows| rows.used);
        tracing::info!(
            model = serialized.id,
            name = serialized.name,
            rows,
            activate = policy == DefaultPolicy::Replace,
            "stored a model"
        );
        Ok(())
    }

    /// Fails if `predictor` cannot be the default. Warns of the species that the previous default
    /// predicts, and neither `predictor` nor `game` does.
    fn check_new_default(&self, predictor: &Predictor) -> Result<Option<Warning>, Problem> {
        if !predictor.predicts_cp() {
            let message = message!(
                "The default model must predict `cp_new`; this one predicts {target}. Select it \
                 with the `model` parameter instead.",
                target = Quoted(predictor.get_target())
            );
            return Err(Problem::new(Code::WrongTarget, message));
        }
        let (game, catalog) = (&self.get_context().game, self.get_catalog());
        let Some(previous) = &catalog.default_model else {
            return Ok(None);
        };
        let previous_names = previous
            .get_loaded()
            .map(|loaded| list_extra_species(&loaded.predictor, game));
        let names = &previous_names.unwrap_or_default() - &list_extra_species(predictor, game);
        Ok((!names.is_empty()).then(|| {
            let message = message!(
                "The default no longer predicts {count} species: {species}. Activate {model} to undo this.",
                count = names.len(),
                species = List::with_and(&names),
                model = Quoted(&previous.id)
            );
            Warning::new(WarningCode::SpeciesLost, message)
        }))
    }

    /// Does not read the model from the catalog, whose refresh can have failed.
    fn describe_insertion(&self, model: NewModel, policy: DefaultPolicy) -> InsertedModel {
        let NewModel {
            trained,
            serialized,
        } = model;
        let mut entry = CatalogEntry::new_stored(serialized.id, serialized.name);
        entry.created_at = Some(serialized.created_at);
        entry.summary = trained.summary;
        InsertedModel {
            default_id: match policy {
                DefaultPolicy::Replace => entry.id.clone(),
                DefaultPolicy::Keep => self.get_catalog().default_id.clone(),
            },
            entry,
            details: ModelDetails::new(
                &trained.predictor,
                trained.report,
                &self.get_context().game,
            ),
        }
    }
}

/// Returns the names of the species that `predictor` has a group for and `game` does not predict,
/// such as those that are newer than the game tables.
fn list_extra_species(predictor: &Predictor, game: &Game) -> BTreeSet<String> {
    let regression = predictor.as_regression();
    let regression =
        regression.filter(|it| it.predicts_cp() && Grouping::is_by_species(&it.group_by));
    let groups = regression.iter().flat_map(|regression| &regression.groups);
    let names = groups.filter_map(|group| match group.find_species(game) {
        Some(species) if species.list_evolutions(GameVersion::Current).is_empty() => {
            Some(&*species.id)
        }
        Some(_) => None,
        None => Some(&*group.values),
    });
    names.map(str::to_owned).collect()
}
