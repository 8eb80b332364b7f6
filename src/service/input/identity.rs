//! Resolves a row's species, and the evolution that it requests.

use super::error::{RowError, UnresolvedName};
use super::field::KnownField;
use super::row::Row;
use super::schema::RowSchema;
use super::words::{is_calcy_row, read_gender};
use crate::dataset::Table;
use crate::pokemon::{Game, Gender, NameError, Species, SpeciesId, Variant};

#[derive(Clone, Copy)]
pub struct NameCell<'r> {
    pub text: &'r str,
    pub form: Option<&'r str>,
    pub result: Result<SpeciesId, NameError>,
}

impl NameCell<'_> {
    pub fn to_species_id(self, field: KnownField) -> Result<SpeciesId, UnresolvedName> {
        self.result.map_err(|error| {
            let (field, text) = match (error, self.form) {
                (
                    NameError::UnknownForm {
                        is_form_argument: true,
                        ..
                    },
                    Some(form),
                ) => (KnownField::Form, form),
                _ => (field, self.text),
            };
            UnresolvedName {
                field,
                text: text.to_owned(),
                error,
            }
        })
    }
}

#[derive(Clone, Copy, Default)]
pub struct Identity<'r> {
    pub species: Option<NameCell<'r>>,
    pub evolves_to: Option<NameCell<'r>>,
    pub gender: Option<Gender>,
    /// A `Shadow` or `Purified` in the name or the form.
    pub variant: Option<Variant>,
    /// A `Shadow` or `Purified` in `evolves_to`.
    pub target_variant: Option<Variant>,
    /// The row may be any form of the species.
    pub is_form_unknown: bool,
    /// The ignored part of the name, or the ignored form.
    pub unknown_qualifier: Option<&'r str>,
}

impl Identity<'_> {
    pub fn get_species<'g>(&self, game: &'g Game) -> Option<&'g Species> {
        Some(&game[self.species?.result.ok()?])
    }
}

/// Reads only [`KnownField::IDENTITY`]. Fails on an invalid cell, but not on an unknown name,
/// since a regression may be about something other than Pokémon.
pub fn resolve_identity<'r>(row: Row<'r>, game: &Game) -> Result<Identity<'r>, RowError> {
    // An invalid gender is an error only in an observation.
    let gender = read_gender(row).unwrap_or_default();
    let mut identity = Identity {
        gender,
        ..Identity::default()
    };
    if let Some(text) = row.get_text(KnownField::Species)? {
        let form = read_form(row)?;
        let resolved = game.resolve_name_leniently(text, form, gender);
        if let Ok((resolved, unknown_qualifier)) = resolved {
            identity.unknown_qualifier = unknown_qualifier;
            identity.gender = resolved.gender;
            identity.variant = resolved.variant;
            identity.is_form_unknown = resolved.is_form_unknown;
        }
        identity.species = Some(NameCell {
            text,
            form,
            result: resolved.map(|(resolved, _)| resolved.species),
        });
    }
    identity.evolves_to = row.get_text(KnownField::EvolvesTo)?.map(|text| {
        if let Ok(target) = game.resolve_name(text, None, identity.gender) {
            // An evolution keeps the gender, so the target's is also the row's.
            (identity.gender, identity.target_variant) = (target.gender, target.variant);
        }
        let result = match identity.get_species(game) {
            Some(species) => game.resolve_evolution(species.index, text, identity.gender),
            None => game.resolve_species(text, None, gender),
        };
        NameCell {
            text,
            form: None,
            result,
        }
    });
    if identity.is_form_unknown
        && let (Some(name), Some(target)) = (&mut identity.species, identity.evolves_to)
        && let (Ok(species), Ok(to)) = (name.result, target.result)
        && let Some(form) = game.infer_form(species, to, target.text)
    {
        (name.result, identity.is_form_unknown) = (Ok(form), false);
    }
    Ok(identity)
}

/// Calcy IV's `Form` is an internal number, which is ignored: its names include the form.
fn read_form(row: Row<'_>) -> Result<Option<&str>, RowError> {
    let is_calcy_code = |form: &str| form.bytes().all(|b| b.is_ascii_digit()) && is_calcy_row(row);
    Ok(row
        .get_text(KnownField::Form)?
        .filter(|form| !is_calcy_code(form)))
}

/// Unknown name → the species with a similar name.
pub type SimilarNames<'a> = foldhash::HashMap<&'a str, Vec<SpeciesId>>;

/// Searches for the first `max_searches` distinct unknown names only, since a search is slow.
pub fn find_similar_names<'a>(
    table: &'a Table,
    schema: &RowSchema,
    game: &Game,
    max_searches: usize,
) -> SimilarNames<'a> {
    [KnownField::Species, KnownField::EvolvesTo]
        .into_iter()
        .filter_map(|field| table.get_column(schema.get_index(field)?)?.as_texts())
        .flat_map(|column| &column.values)
        .map(|text| &**text)
        .filter(|name| {
            matches!(
                game.resolve_species(name, None, None),
                Err(NameError::Unknown)
            )
        })
        .take(max_searches)
        .map(|name| (name, game.suggest_species(name)))
        .collect()
}
