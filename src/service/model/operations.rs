//! Inserts, imports, activates and deletes models. A write is durable when its call returns.

use std::collections::BTreeSet;
use std::sync::Arc;

use jiff::Timestamp;

use super::entry::CatalogEntry;
use super::error::{ModelError, run_blocking};
use super::name::{ModelName, generate_id};
use super::predictor::Predictor;
use super::registry::ModelRegistry;
use super::report::ModelDetails;
use super::stored::{StoredSummary, TrainedModel};
use super::transfer::{NewModel, write_document};
use crate::pokemon::{Game, GameVersion};
use crate::service::input::Grouping;
use crate::store::StoreError;

pub struct InsertedModel {
    pub id: String,
    pub name: Option<String>,
    pub created_at: Timestamp,
    pub is_default: bool,
    pub summary: StoredSummary,
    pub details: ModelDetails,
    pub lost_species: Option<LostSpecies>,
}

pub struct ImportedModel {
    pub model: InsertedModel,
    /// Whether the model was not stored before.
    pub is_new: bool,
}

pub struct ActivatedModel {
    pub entry: Arc<CatalogEntry>,
    pub lost_species: Option<LostSpecies>,
}

/// The species that the previous default predicts, and neither the new default nor `game` does.
pub struct LostSpecies {
    pub previous_default_id: Arc<str>,
    /// Not empty.
    pub names: Vec<String>,
}

impl ModelRegistry {
    /// Stores `trained` under a new id, as the default if `activate`. Fails with
    /// [`ModelError::WrongTarget`], and stores nothing, if it cannot be the default.
    pub async fn insert_model(
        &self,
        trained: TrainedModel,
        name: Option<ModelName>,
        activate: bool,
    ) -> Result<InsertedModel, ModelError> {
        let lost_species = match activate {
            true => self.check_new_default(&trained.predictor)?,
            false => None,
        };
        let created_at = Timestamp::from_second(Timestamp::now().as_second()).unwrap_or_default();
        let model =
            run_blocking(move || Ok(NewModel::new(generate_id(), name, created_at, trained)?))
                .await?;
        self.store_model(&model, activate).await?;
        Ok(InsertedModel::new(model, activate, lost_species))
    }

    /// Stores `model` under its own id. Fails with [`ModelError::IdConflict`] if a different model
    /// has that id.
    pub async fn import_model(&self, mut model: NewModel) -> Result<ImportedModel, ModelError> {
        let id = model.serialized.id.clone();
        let is_new = match self.store_model(&model, false).await {
            Ok(()) => true,
            Err(StoreError::AlreadyExists(_)) => {
                let (stored, id) = (self.store.read_model(&id).await?, id.clone());
                let compare = move || match model.equals_stored(stored)? {
                    true => Ok(model),
                    false => Err(ModelError::IdConflict { id }),
                };
                model = run_blocking(compare).await?;
                self.refresh_after_write().await;
                false
            }
            Err(error) => return Err(error.into()),
        };
        let is_default = self.get_catalog().get_default_id() == id;
        let model = InsertedModel::new(model, is_default, None);
        Ok(ImportedModel { model, is_new })
    }

    /// Returns the JSON document that [`NewModel::parse_document`] reads.
    pub async fn export_model(&self, entry: &CatalogEntry) -> Result<Vec<u8>, ModelError> {
        entry.check_stored()?;
        let model = self.store.read_model(&entry.id).await?;
        run_blocking(move || Ok(write_document(model)?)).await
    }

    /// Makes a model the default. Fails if it is unknown or corrupt, or does not predict `cp_new`.
    pub async fn activate_model(&self, reference: &str) -> Result<ActivatedModel, ModelError> {
        self.refresh_catalog().await?;
        let entry = self.get_catalog().find_entry(reference)?.clone();
        let model = self.load_model(&entry).await?;
        let lost_species = self.check_new_default(&model.get_loaded()?.predictor)?;
        if entry.is_built_in() {
            self.store.activate_built_in_model(&entry.id).await?;
        } else {
            self.store.activate_model(&entry.id).await?;
        }
        self.refresh_after_write().await;
        tracing::info!(model = &*entry.id, "activated a model");
        Ok(ActivatedModel {
            entry,
            lost_species,
        })
    }

    /// Fails if the model is unknown, built in or the default, or if several have that name.
    pub async fn delete_model(&self, reference: &str) -> Result<(), ModelError> {
        self.refresh_catalog().await?;
        let entry = self.get_catalog().find_unique_entry(reference)?.clone();
        entry.check_stored()?;
        self.store.delete_model(&entry.id).await?;
        self.refresh_after_write().await;
        tracing::info!(model = &*entry.id, "deleted a model");
        Ok(())
    }

    async fn store_model(&self, model: &NewModel, activate: bool) -> Result<(), StoreError> {
        let (serialized, max_models) = (&model.serialized, self.context.limits.models);
        self.store
            .insert_model(serialized, activate, max_models)
            .await?;
        self.refresh_after_write().await;
        let rows = model.trained.summary.rows.map(|rows| rows.used);
        tracing::info!(
            model = serialized.id,
            name = serialized.name,
            rows,
            activate,
            "stored a model"
        );
        Ok(())
    }

    /// Fails if `predictor` cannot be the default.
    fn check_new_default(&self, predictor: &Predictor) -> Result<Option<LostSpecies>, ModelError> {
        if !predictor.predicts_cp() {
            let target = predictor.get_target().to_owned();
            return Err(ModelError::WrongTarget { target });
        }
        let (game, catalog) = (&self.context.game, self.get_catalog());
        let Some(previous) = catalog.get_default_model() else {
            return Ok(None);
        };
        let previous_names = previous
            .get_loaded()
            .map(|loaded| list_extra_species(&loaded.predictor, game));
        let names = &previous_names.unwrap_or_default() - &list_extra_species(predictor, game);
        Ok((!names.is_empty()).then(|| LostSpecies {
            previous_default_id: previous.id.clone(),
            names: names.into_iter().collect(),
        }))
    }
}

impl InsertedModel {
    fn new(model: NewModel, is_default: bool, lost_species: Option<LostSpecies>) -> Self {
        let NewModel {
            trained,
            serialized,
        } = model;
        Self {
            id: serialized.id,
            name: serialized.name,
            created_at: serialized.created_at,
            is_default,
            details: ModelDetails::new(&trained.predictor, trained.report),
            summary: trained.summary,
            lost_species,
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
