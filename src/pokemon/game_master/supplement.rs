//! What the game master does not state: `data/supplement.toml`, and the ids already in use.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::templates::{PokemonSettings, Stats};
use crate::pokemon::tables::TableFile;

/// `data/supplement.toml` describes the fields.
#[derive(Deserialize)]
pub(super) struct Supplement {
    pub cosmetic_species: Vec<String>,
    pub ambiguous_species: Vec<String>,
    pub omitted_forms: Vec<String>,
    pub origin_regions: Vec<(u16, String)>,
    pub quests: Vec<(String, String, String)>,
    pub item_ids: BTreeMap<String, String>,
    pub conditions: BTreeMap<String, String>,
    pub unlisted_forms: BTreeMap<String, UnlistedForm>,
    pub missing_settings: BTreeMap<String, PokemonSettings>,
    pub form_names: BTreeMap<String, String>,
    /// The built-in rows of each Pokédex number.
    #[serde(skip)]
    pub built_in: BTreeMap<u16, Vec<BuiltInRow>>,
}

#[derive(Deserialize)]
pub(super) struct UnlistedForm {
    pub stats: Option<Stats>,
    pub types: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct BuiltInRow {
    dex: u16,
    pub id: String,
    pub form_names: String,
}

impl Supplement {
    #[expect(clippy::expect_used, reason = "both files are compiled in")]
    pub fn load() -> Self {
        let mut supplement: Self = toml::from_str(include_str!("../../../data/supplement.toml"))
            .expect("supplement.toml is valid");
        for row in csv::Reader::from_reader(TableFile::SPECIES.built_in.as_bytes()).deserialize() {
            let row: BuiltInRow = row.expect("species.csv is valid");
            supplement.built_in.entry(row.dex).or_default().push(row);
        }
        supplement
    }
}
