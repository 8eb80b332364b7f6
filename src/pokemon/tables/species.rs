//! Reads the tables of species and their names.

use std::array;
use std::ops::RangeInclusive;

use foldhash::HashMap;
use itertools::Itertools;
use serde::Deserialize;

use super::source::{TableError, TableFile, TableRow, TableSource};
use crate::pokemon::formula::BaseStats;
use crate::pokemon::ids::{GameVersion, SpeciesId};
use crate::pokemon::language::{Language, Translations};
use crate::pokemon::names::index::NameIndex;
use crate::pokemon::species::{Mega, Purification, Species, VersionData};

pub(in crate::pokemon) const MAX_STAT: u16 = 999;
/// Of a weight in kilograms, and of a height in metres.
pub(in crate::pokemon) const SIZE_RANGE: RangeInclusive<f64> = 0.01..=10_000.0;
/// The placeholder for the species' name in a regional form's name.
const PLACEHOLDER: &str = "{}";

#[derive(Default)]
pub(super) struct SpeciesTable {
    pub species: Vec<Species>,
    pub names: NameIndex,
    by_id: HashMap<Box<str>, SpeciesId>,
    /// Each `family_namesake` cell, which may name a later row.
    namesakes: Vec<(SpeciesId, String)>,
}

#[derive(Deserialize)]
struct SpeciesRow<'a> {
    id: &'a str,
    dex: u16,
    form: Option<&'a str>,
    weight: f64,
    height: f64,
    form_names: &'a str,
    family: &'a str,
    ambiguous: Option<bool>,
    family_namesake: Option<&'a str>,
    types: Option<&'a str>,
    purification_stardust: Option<u32>,
    purification_candy: Option<u32>,
    mega_of: Option<&'a str>,
    mega_energy: Option<u32>,
}

#[derive(Deserialize)]
struct DexRow {
    dex: u16,
}

pub(super) fn read_species(source: &TableSource) -> Result<SpeciesTable, TableError> {
    let mut names = HashMap::default();
    source.for_each_row(TableFile::NAMES, |row| {
        let DexRow { dex } = row.parse_record()?;
        let duplicate = names.insert(dex, read_translations(row)?);
        duplicate.map_or(Ok(()), |_| Err(format!("number {dex} is listed twice")))
    })?;
    let mut regions = HashMap::default();
    source.for_each_row(TableFile::REGIONS, |row| {
        let patterns = read_translations(row)?;
        if !patterns.iter().all(|pattern| pattern.contains(PLACEHOLDER)) {
            return Err(format!(
                "each name must contain the placeholder `{PLACEHOLDER}`"
            ));
        }
        regions.insert(row.get_cell("form")?.to_owned(), patterns);
        Ok(())
    })?;

    let mut table = SpeciesTable::default();
    source.for_each_row(TableFile::SPECIES, |row| {
        table.add_species(row, &names, &regions)
    })?;
    for (species, id) in &table.namesakes {
        let namesake = table
            .find_species(id)
            .map_err(|reason| source.build_error(TableFile::SPECIES, None, reason))?;
        table.species[species.to_index()].family_namesake = namesake;
    }
    source.for_each_row(TableFile::SPECIES_2016, |row| {
        // A game master can lack a species of 2016.
        let Ok(species) = table.find_species(row.get_cell("id")?) else {
            return Ok(());
        };
        let slot = &mut table.species[species.to_index()].versions[GameVersion::July2016 as usize];
        let duplicate = slot.replace(VersionData::new(read_stats(row)?));
        duplicate.map_or(Ok(()), |_| Err("this species is listed twice".to_owned()))
    })?;
    Ok(table)
}

impl SpeciesTable {
    pub fn find_species(&self, id: &str) -> Result<SpeciesId, String> {
        self.by_id
            .get(id)
            .copied()
            .ok_or_else(|| format!("species.csv has no `{id}`"))
    }

    fn add_species(
        &mut self,
        row: TableRow,
        names: &HashMap<u16, Translations>,
        regions: &HashMap<String, Translations>,
    ) -> Result<(), String> {
        let record: SpeciesRow = row.parse_record()?;
        record.validate_fields(self.species.last())?;
        let SpeciesRow { id, dex, form, .. } = record;
        let index = u16::try_from(self.species.len())
            .map(SpeciesId)
            .map_err(|_| "too many species")?;
        if self.by_id.insert(id.into(), index).is_some() {
            return Err(format!("`{id}` is listed twice"));
        }

        let base_names = names.get(&dex).cloned().unwrap_or_else(|| {
            let default_form = self.species.iter().find(|species| species.dex == dex);
            array::from_fn(|_| convert_to_title(default_form.map_or(id, |it| &it.id)).into())
        });
        let form_names = record.form_names.split_terminator('|');
        let region = form.and_then(|form| regions.get(form));
        let names: Translations = match (form, region) {
            (None, _) => base_names,
            (_, Some(patterns)) => {
                array::from_fn(|i| patterns[i].replace(PLACEHOLDER, &base_names[i]).into())
            }
            (Some(form), None) => {
                let label = form_names.clone().next().unwrap_or(form);
                base_names
                    .each_ref()
                    .map(|name| format!("{name} ({label})").into())
            }
        };

        // A form's names in other languages resolve as a species name plus a qualifier.
        let indexed_names = if form.is_none() {
            &names[..]
        } else {
            &names[..1]
        };
        for name in indexed_names.iter().map(|name| &**name).chain([id]) {
            self.names.add_name(name, index)?;
        }
        let region_names = region.into_iter().flatten().map(|pattern| &**pattern);
        for name in form_names.chain(form).chain(region_names) {
            self.names.add_form_name(name, index)?;
        }
        if form.is_some_and(|form| form.starts_with("mega-")) {
            // As in `Mega Charizard X`.
            self.names
                .add_name(&format!("mega {}", id.replace("-mega-", " ")), index)?;
        }
        let mega = match record.mega_of.zip(record.mega_energy) {
            Some((base, energy)) => Some(Mega {
                base: self.find_species(base)?,
                energy,
            }),
            None => None,
        };
        self.namesakes
            .extend(record.family_namesake.map(|id| (index, id.to_owned())));

        let family = (self.find_species(record.family))
            .map_err(|_| "`family` must be the id of this row or an earlier one")?;
        let versions = [Some(VersionData::new(read_stats(row)?)), None];
        let (id, form) = (id.into(), form.map(Into::into));
        self.species.push(Species {
            index,
            id,
            dex,
            form,
            weight: record.weight,
            height: record.height,
            family,
            family_namesake: family,
            types: record
                .types
                .unwrap_or_default()
                .split_terminator('|')
                .map(Into::into)
                .collect(),
            purification: record
                .purification_stardust
                .zip(record.purification_candy)
                .map(|(stardust, candy)| Purification { stardust, candy }),
            mega,
            is_ambiguous: record.ambiguous == Some(true),
            names,
            versions,
        });
        Ok(())
    }
}

impl SpeciesRow<'_> {
    fn validate_fields(&self, previous: Option<&Species>) -> Result<(), &'static str> {
        let previous_dex = previous.map_or(0, |species| species.dex);
        let is_in_order = match self.form {
            _ if self.mega_of.is_some() => true,
            _ if previous.is_some_and(|species| species.mega.is_some()) => false,
            None => self.dex > previous_dex,
            Some(_) => self.dex == previous_dex && previous.is_some(),
        };
        let is_id_byte = |byte: u8| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-');
        if !is_in_order {
            Err(
                "rows must be in Pokédex order, each number starting with its one row of empty `form`, and those with `mega_of` last",
            )
        } else if self.mega_of.is_some() != self.mega_energy.is_some() {
            Err("`mega_of` and `mega_energy` require each other")
        } else if !self.id.bytes().all(is_id_byte) {
            Err("an `id` may contain only a to z, digits and hyphens")
        } else if ![self.weight, self.height]
            .iter()
            .all(|size| SIZE_RANGE.contains(size))
        {
            Err("`weight` and `height` must be from 0.01 to 10000")
        } else {
            Ok(())
        }
    }
}

/// Converts `iron-hands` or `IRON_HANDS` to `Iron Hands`.
pub(in crate::pokemon) fn convert_to_title(id: &str) -> String {
    let mut words = id.split(['-', '_']).map(|word| {
        let (initial, rest) = word.split_at_checked(1).unwrap_or_default();
        initial.to_uppercase() + &rest.to_lowercase()
    });
    words.join(" ")
}

fn read_stats(row: TableRow) -> Result<BaseStats, String> {
    let stats: BaseStats = row.parse_record()?;
    let is_valid = [stats.attack, stats.defense, stats.stamina]
        .iter()
        .all(|stat| (1..=MAX_STAT).contains(stat));
    is_valid
        .then_some(stats)
        .ok_or_else(|| format!("`attack`, `defense` and `stamina` must be from 1 to {MAX_STAT}"))
}

fn read_translations(row: TableRow) -> Result<Translations, String> {
    let mut translations = Translations::default();
    for language in Language::ALL {
        translations[language as usize] = match row.get_cell(language.to_tag())? {
            "" => return Err(format!("`{}` is empty", language.to_tag())),
            text => text.into(),
        };
    }
    Ok(translations)
}
