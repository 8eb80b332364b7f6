//! Maps a row to a group of a regression. Training and prediction share this rule.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::error::RowError;
use super::field::KnownField;
use super::identity::{Identity, NameCell, resolve_identity};
use super::row::Row;
use super::schema::RowSchema;
use crate::pokemon::{Evolution, Game, GameVersion, Species};

/// One group of a regression, as it is stored.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct GroupKey {
    /// The values of the `group_by` columns, species first, joined by slashes.
    pub values: String,
    /// The evolved species; `None` if there are several branches and the rows named none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
}

impl GroupKey {
    /// Returns `None` unless the first value is the id of a species.
    pub fn find_species<'g>(&self, game: &'g Game) -> Option<&'g Species> {
        let id = self.values.split('/').next()?;
        Some(&game[game.resolve_species(id, None, None).ok()?]).filter(|species| *species.id == *id)
    }

    /// Returns the named evolution of `species`, or else each first-stage one.
    pub fn list_branches<'g>(
        &self,
        game: &Game,
        version: GameVersion,
        species: &'g Species,
    ) -> &'g [Evolution] {
        match &self.branch {
            Some(id) => (game.resolve_species(id, None, None).ok())
                .and_then(|to| species.find_evolution(version, to))
                .map_or_default(std::slice::from_ref),
            None => species.list_evolutions(version),
        }
    }

    /// Returns `pidgey`, or `eevee/vaporeon` if the species does not imply the branch.
    pub fn to_label(&self, game: &Game) -> String {
        let implied = self
            .find_species(game)
            .and_then(|species| find_only_branch(game, species));
        match self.branch.as_deref() {
            Some(branch) if Some(branch) != implied => format!("{}/{branch}", self.values),
            _ => self.values.clone(),
        }
    }
}

fn find_only_branch<'g>(game: &'g Game, species: &Species) -> Option<&'g str> {
    match species.list_evolutions(GameVersion::Current) {
        [only] => Some(&game[only.to].id),
        _ => None,
    }
}

/// Composes `é`, whose two encodings must not make two groups.
fn normalize_text(text: &str) -> Cow<'_, str> {
    if is_nfc(text) {
        text.into()
    } else {
        text.nfc().collect()
    }
}

impl NameCell<'_> {
    /// Returns the species' id, or the normalized text of a name that is no species.
    pub fn to_group_value<'g>(self, game: &'g Game) -> Cow<'g, str> {
        match (self.result, self.form) {
            (Ok(id), _) => Cow::Borrowed(&game[id].id),
            (Err(_), None) => normalize_text(self.text).to_lowercase().into(),
            (Err(_), Some(form)) => normalize_text(&format!("{} ({form})", self.text))
                .to_lowercase()
                .into(),
        }
    }
}

/// The `group_by` columns of a regression, located in one schema.
#[derive(Debug)]
pub struct Grouping {
    pub has_species: bool,
    other_indices: Vec<usize>,
}

impl Grouping {
    pub fn new(group_by: &[String], schema: &RowSchema) -> Self {
        let others = Self::list_required_columns(group_by)
            .filter(|&name| name != KnownField::Species.as_str());
        Self {
            has_species: Self::is_by_species(group_by),
            other_indices: others
                .filter_map(|name| schema.schema.find_field(name))
                .collect(),
        }
    }

    pub fn is_by_species(group_by: &[String]) -> bool {
        group_by
            .iter()
            .any(|name| name == KnownField::Species.as_str())
    }

    /// `evolves_to` is optional if `group_by` has `species`.
    pub fn list_required_columns(group_by: &[String]) -> impl Iterator<Item = &str> {
        let has_species = Self::is_by_species(group_by);
        let names = group_by.iter().map(String::as_str);
        names.filter(move |&name| !(has_species && name == KnownField::EvolvesTo.as_str()))
    }

    /// Returns the indices of all fields that affect a row's group.
    pub fn list_field_indices(&self, schema: &RowSchema) -> impl Iterator<Item = usize> {
        let identity = schema.list_identity_indices().filter(|_| self.has_species);
        identity.chain(self.other_indices.iter().copied())
    }

    /// Returns a training row's group. Its branch is the requested or the only evolution.
    pub fn read_group_key(&self, row: Row<'_>, game: &Game) -> Result<GroupKey, RowError> {
        let identity = if self.has_species {
            resolve_identity(row, game)?
        } else {
            Identity::default()
        };
        let requested = identity
            .evolves_to
            .map(|name| name.to_group_value(game).into_owned());
        Ok(GroupKey {
            values: self.read_values(row, &identity, game)?.into_owned(),
            branch: requested
                .or_else(|| Some(find_only_branch(game, identity.get_species(game)?)?.to_owned())),
        })
    }

    /// Returns the row's [`GroupKey::values`]. Fails if one is missing.
    pub fn read_values<'a>(
        &self,
        row: Row<'a>,
        identity: &Identity<'_>,
        game: &'a Game,
    ) -> Result<Cow<'a, str>, RowError> {
        let species = self.has_species.then(|| {
            Ok(identity
                .species
                .ok_or(KnownField::Species)?
                .to_group_value(game))
        });
        let others = self.other_indices.iter().map(|&index| {
            row.get_text_at(index)?
                .map(normalize_text)
                .ok_or_else(|| row.build_missing_error(index))
        });
        let mut values = species.into_iter().chain(others);
        if usize::from(self.has_species) + self.other_indices.len() <= 1 {
            return values.next().unwrap_or(Ok(Cow::Borrowed("")));
        }
        let escaped = values.map(|value| Ok(value?.replace('\\', "\\\\").replace('/', "\\/")));
        Ok(escaped
            .collect::<Result<Vec<_>, RowError>>()?
            .join("/")
            .into())
    }
}
