//! Maps normalised names to species, and qualifiers to forms.

use std::collections::hash_map::Entry;
use std::sync::LazyLock;

use foldhash::HashMap;

use super::key::{Key, normalize_name};
use crate::pokemon::evolution::Gender;
use crate::pokemon::ids::SpeciesId;

/// The keys of ignored suffixes of a form name, as in `Sandy Cloak` or `アローラのすがた`.
static FORM_SUFFIXES: LazyLock<Vec<Key>> = LazyLock::new(|| {
    let words = "form forme cloak size style sea flower pattern mode trim drive breed plumage \
                 のすがた 의모습 的样子 的樣子";
    words.split(' ').filter_map(normalize_name).collect()
});

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum NameMatch {
    Species(SpeciesId),
    /// `Nidoran`: two species whose names differ by a gender sign alone.
    ByGender {
        female: SpeciesId,
        male: SpeciesId,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Variant {
    Shadow,
    Purified,
}

/// The meaning of a word before or after a name.
#[derive(Debug, Clone, Copy)]
pub(super) enum Qualifier<'g> {
    DefaultForm,
    Gender(Gender),
    Variant(Variant),
    /// The species that have a form of this name.
    Form(&'g [SpeciesId]),
}

#[derive(Debug, Default)]
pub(in crate::pokemon) struct NameIndex {
    species: HashMap<Box<[u8]>, NameMatch>,
    forms: HashMap<Box<[u8]>, Vec<SpeciesId>>,
}

impl NameIndex {
    /// # Errors
    /// If `name` has no letters, is too long, or belongs to another species.
    pub fn add_name(&mut self, name: &str, species: SpeciesId) -> Result<(), String> {
        let key = parse_key(name)?;
        if let Some(stem) = key.strip_suffix(b"male") {
            let stem = stem.strip_suffix(b"fe").unwrap_or(stem);
            self.add_gender_pair(stem, &key, species);
        }
        match self.species.entry(key) {
            Entry::Occupied(entry) if *entry.get() != NameMatch::Species(species) => {
                Err(format!("`{name}` is already the name of another species"))
            }
            entry => {
                entry.or_insert(NameMatch::Species(species));
                Ok(())
            }
        }
    }

    /// Maps a `stem` such as `nidoran` to both species when the second is added as `key`.
    fn add_gender_pair(&mut self, stem: &[u8], key: &[u8], species: SpeciesId) {
        let find_gendered = |suffix: &[u8]| match [stem, suffix].concat() {
            gendered if gendered == key => Some(NameMatch::Species(species)),
            gendered => self.find_name(&gendered),
        };
        if let (Some(NameMatch::Species(female)), Some(NameMatch::Species(male))) =
            (find_gendered(b"female"), find_gendered(b"male"))
        {
            self.species
                .entry(stem.into())
                .or_insert(NameMatch::ByGender { female, male });
        }
    }

    /// # Errors
    /// If `name` has no letters or is too long.
    pub fn add_form_name(&mut self, name: &str, species: SpeciesId) -> Result<(), String> {
        let forms = self.forms.entry(parse_key(name)?).or_default();
        if forms.last() != Some(&species) {
            forms.push(species);
        }
        Ok(())
    }

    pub(super) fn find_name(&self, key: &[u8]) -> Option<NameMatch> {
        self.species.get(key).copied()
    }

    pub(super) fn find_qualifier(&self, key: &[u8]) -> Option<Qualifier<'_>> {
        self.find_exact_qualifier(key).or_else(|| {
            FORM_SUFFIXES
                .iter()
                .filter(|suffix| suffix.last() == key.last())
                .find_map(|suffix| self.find_exact_qualifier(key.strip_suffix(suffix.as_slice())?))
        })
    }

    fn find_exact_qualifier(&self, key: &[u8]) -> Option<Qualifier<'_>> {
        match key {
            b"normal" => Some(Qualifier::DefaultForm),
            b"shadow" => Some(Qualifier::Variant(Variant::Shadow)),
            b"purified" => Some(Qualifier::Variant(Variant::Purified)),
            b"male" => Some(Qualifier::Gender(Gender::Male)),
            b"female" => Some(Qualifier::Gender(Gender::Female)),
            _ => self.forms.get(key).map(|forms| Qualifier::Form(forms)),
        }
    }
}

fn parse_key(name: &str) -> Result<Box<[u8]>, String> {
    match normalize_name(name) {
        Some(key) if !key.is_empty() => Ok(key.as_slice().into()),
        _ => Err("a name is empty or too long".to_owned()),
    }
}
