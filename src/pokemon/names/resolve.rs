//! Resolves a name to one species by exact match of its normalised key.
//!
//! A key ignores character width, and the choice of hiragana or katakana. Patterns and colours,
//! such as Vivillon's, share their species' entry. An unknown qualifier of three or more bytes may
//! be a form in another language, so it opens every form that matches the inputs.
//!
//! In `evolves_to`, a name without a form means the one form that the Pokémon can become, and an id
//! selects its form: `gourgeist` is Small, and `wormadam` is Plant. A gender there is the Pokémon's
//! gender, and `Shadow` is ignored with a warning unless the Pokémon is a shadow.

use itertools::Itertools;
use smallvec::SmallVec;

use super::index::{NameMatch, Qualifier, Variant};
use super::key::normalize_name;
use crate::pokemon::evolution::Gender;
use crate::pokemon::game::Game;
use crate::pokemon::ids::{GameVersion, SpeciesId};

/// Enough for a form, a gender and a variant.
const MAX_QUALIFIER_COUNT: usize = 3;
const MAX_QUALIFIER_BYTES: usize = 48;
/// Shorter text may be a typo in the name, as in `Porygon-Zz`.
const MIN_UNKNOWN_QUALIFIER_BYTES: usize = 3;
const SEPARATORS: [char; 8] = [' ', '-', '_', '(', ')', '\u{3000}', '（', '）'];

type Qualifiers<'g> = SmallVec<Qualifier<'g>, 4>;

/// The reason why a name does not identify one species.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NameError {
    Unknown,
    Ambiguous {
        female: SpeciesId,
        male: SpeciesId,
    },
    UnknownForm {
        species: SpeciesId,
        /// The `form` argument has it, not the name.
        is_form_argument: bool,
    },
    /// The name or the form states another gender than the `gender` argument.
    ConflictingGender,
}

/// A species, and what its name says about the individual Pokémon.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ParsedName {
    pub species: SpeciesId,
    /// From the name, the form or the `gender` argument.
    pub gender: Option<Gender>,
    pub variant: Option<Variant>,
    /// No form was given, and the name may mean any. `species` is the default form.
    pub is_form_unknown: bool,
    has_explicit_form: bool,
}

impl Game {
    /// Resolves an id, a Pokédex number such as `#016`, or a name in any language. A form, a gender
    /// and `Shadow` or `Purified` may precede or follow it, and `form` may hold one of them. The
    /// gender disambiguates `Nidoran`, and selects the female form of species that have one.
    ///
    /// # Errors
    /// If the name is unknown or ambiguous, the species has no such form, or the genders differ.
    pub fn resolve_name(
        &self,
        name: &str,
        form: Option<&str>,
        mut gender: Option<Gender>,
    ) -> Result<ParsedName, NameError> {
        let key = normalize_name(name).ok_or(NameError::Unknown)?;
        let mut qualifiers = Qualifiers::new();
        // The parse with the fewest qualifiers wins: `Superdofin` is not `Super` and `Dofin`.
        let name_match = (1..=MAX_QUALIFIER_COUNT)
            .find_map(|max_count| self.split_key(&key, name, max_count, &mut qualifiers))
            .ok_or(NameError::Unknown)?;
        let form_index = qualifiers.len();
        qualifiers.extend(form.and_then(|form| self.parse_form(form)));

        let mut variant = None;
        for &qualifier in &qualifiers {
            match qualifier {
                Qualifier::Gender(stated) if *gender.get_or_insert(stated) != stated => {
                    return Err(NameError::ConflictingGender);
                }
                Qualifier::Variant(stated) if *variant.get_or_insert(stated) != stated => {
                    return Err(NameError::Unknown);
                }
                _ => {}
            }
        }
        let mut species = match (name_match, gender) {
            (NameMatch::Species(id), _)
            | (NameMatch::ByGender { female: id, .. }, Some(Gender::Female))
            | (NameMatch::ByGender { male: id, .. }, Some(Gender::Male)) => id,
            (NameMatch::ByGender { female, male }, None) => {
                return Err(NameError::Ambiguous { female, male });
            }
        };
        let mut has_explicit_form = self[species].form.is_some();
        for (index, &qualifier) in qualifiers.iter().enumerate() {
            let form = match qualifier {
                Qualifier::Gender(_) | Qualifier::Variant(_) => continue,
                // Apps write `Normal` where they have no form, so it does not select an ambiguous one.
                Qualifier::DefaultForm if self[species].is_ambiguous => continue,
                Qualifier::DefaultForm => self[species].form.is_none().then_some(species),
                Qualifier::Form(forms) => forms
                    .iter()
                    .copied()
                    .find(|&it| self[it].dex == self[species].dex),
            };
            species = form
                .filter(|&form| !has_explicit_form || form == species)
                .ok_or(NameError::UnknownForm {
                    species,
                    is_form_argument: index == form_index,
                })?;
            has_explicit_form = true;
        }
        if gender == Some(Gender::Female) && self[species].form.is_none() {
            species = self.find_female_form(species).unwrap_or(species);
        }
        Ok(ParsedName {
            species,
            gender,
            variant,
            is_form_unknown: self[species].is_ambiguous && !has_explicit_form,
            has_explicit_form,
        })
    }

    /// Like [`Self::resolve_name`], but ignores and returns an unknown qualifier, such as a costume
    /// or a form in another language. The form is then unknown, unless another qualifier states it.
    ///
    /// # Errors
    /// As for `resolve_name`.
    pub fn resolve_name_leniently<'t>(
        &self,
        name: &'t str,
        mut form: Option<&'t str>,
        gender: Option<Gender>,
    ) -> Result<(ParsedName, Option<&'t str>), NameError> {
        let unknown_form = form.take_if(|form| self.is_unknown_qualifier(form));
        let (mut parsed, ignored) = match self.resolve_name(name, form, gender) {
            Err(error @ NameError::Unknown) => {
                let (name, qualifier) = self.split_unknown_qualifier(name).ok_or(error)?;
                (self.resolve_name(name, form, gender)?, Some(qualifier))
            }
            result => (result?, unknown_form),
        };
        parsed.is_form_unknown |=
            ignored.is_some() && !parsed.has_explicit_form && self[parsed.species].form.is_none();
        Ok((parsed, ignored))
    }

    /// Returns only the species of [`Self::resolve_name`].
    ///
    /// # Errors
    /// As for `resolve_name`.
    pub fn resolve_species(
        &self,
        name: &str,
        form: Option<&str>,
        gender: Option<Gender>,
    ) -> Result<SpeciesId, NameError> {
        Ok(self.resolve_name(name, form, gender)?.species)
    }

    /// Like [`Self::resolve_species`], but a name without a form means the form that `from` evolves
    /// into: an Alolan Meowth's `Persian` is Alolan. The result need not be a descendant of `from`.
    ///
    /// # Errors
    /// As for `resolve_name`.
    pub fn resolve_evolution(
        &self,
        from: SpeciesId,
        name: &str,
        gender: Option<Gender>,
    ) -> Result<SpeciesId, NameError> {
        let ParsedName {
            species,
            has_explicit_form,
            ..
        } = self.resolve_name(name, None, gender)?;
        let descendants = self[from].list_descendants(GameVersion::Current).iter();
        let forms = descendants
            .map(|it| it.to)
            .filter(|&to| self[to].dex == self[species].dex);
        Ok(match forms.exactly_one() {
            Ok(only) if !has_explicit_form => only,
            _ => species,
        })
    }

    /// Returns the form of `species` that evolves into `target`, if `target_text` determines a form.
    /// A default form's id does, and its name does only with the form's word.
    pub fn infer_form(
        &self,
        species: SpeciesId,
        target: SpeciesId,
        target_text: &str,
    ) -> Option<SpeciesId> {
        let names_form =
            (self.resolve_name(target_text, None, None)).is_ok_and(|name| name.has_explicit_form);
        if self[target].form.is_none() && !names_form && *self[target].id != *target_text {
            return None;
        }
        let mut forms = self.list_forms(species).iter();
        Some(
            forms
                .find_map(|form| form.find_evolution(GameVersion::Current, target))?
                .from,
        )
    }

    /// Splits `text` into the longest name at its start or end, and an unknown qualifier.
    fn split_unknown_qualifier<'t>(&self, text: &'t str) -> Option<(&'t str, &'t str)> {
        normalize_name(text)?;
        let is_name = |part| self.resolve_name(part, None, None) != Err(NameError::Unknown);
        let splits = (text.match_indices(SEPARATORS)).map(|(index, _)| text.split_at(index));
        let name_first = splits.clone().rev().take(4);
        let name_last = splits.take(4).map(|(qualifier, name)| (name, qualifier));
        let (name, qualifier) = name_first
            .chain(name_last)
            .find(|&(name, _)| is_name(name))?;
        let qualifier = qualifier.trim_matches(SEPARATORS);
        (self.is_unknown_qualifier(qualifier) && !is_name(qualifier)).then_some((name, qualifier))
    }

    fn is_unknown_qualifier(&self, text: &str) -> bool {
        text.len() >= MIN_UNKNOWN_QUALIFIER_BYTES
            && matches!(self.parse_form(text), Some(Qualifier::Form([])))
    }

    /// Returns `None` if `form` is blank. An unknown word is a form that no species has.
    fn parse_form(&self, form: &str) -> Option<Qualifier<'_>> {
        let key = normalize_name(form);
        if key.as_ref().is_some_and(|key| key.is_empty()) {
            return None;
        }
        Some(
            key.and_then(|key| self.names.find_qualifier(&key))
                .unwrap_or(Qualifier::Form(&[])),
        )
    }

    /// Splits `key`, a normalized part of `name`, into a name and up to `max_count` qualifiers before
    /// and after it, the longest first.
    fn split_key<'g>(
        &'g self,
        key: &[u8],
        name: &str,
        max_count: usize,
        qualifiers: &mut Qualifiers<'g>,
    ) -> Option<NameMatch> {
        let allows_number = name.starts_with('#');
        let name_match = self
            .names
            .find_name(key)
            .or_else(|| allows_number.then(|| self.find_dex_number(key))?);
        if name_match.is_some() || qualifiers.len() == max_count {
            return name_match;
        }
        let splits = (1..key.len().min(MAX_QUALIFIER_BYTES))
            .rev()
            .flat_map(|length| {
                let (rest, suffix) = key.split_at(key.len() - length);
                [(suffix, rest), key.split_at(length)]
            });
        let is_last = qualifiers.len() + 1 == max_count && !allows_number;
        for (word, rest) in splits {
            // A name lookup is faster than a qualifier lookup.
            if is_last && self.names.find_name(rest).is_none() {
                continue;
            }
            let Some(qualifier) = self.names.find_qualifier(word) else {
                continue;
            };
            qualifiers.push(qualifier);
            let name_match = match qualifier {
                // A single letter is a typo, unless it is a form of that species, as in `Unown Q`.
                Qualifier::Form(forms) if word.len() == 1 => self
                    .names
                    .find_name(rest)
                    .filter(|it| matches!(it, NameMatch::Species(id) if forms.iter().any(|&form| self[form].dex == self[*id].dex))),
                _ => self.split_key(rest, name, max_count, qualifiers),
            };
            if name_match.is_some() {
                return name_match;
            }
            qualifiers.pop();
        }
        None
    }

    fn find_dex_number(&self, key: &[u8]) -> Option<NameMatch> {
        let dex: u16 = str::from_utf8(key).ok()?.parse().ok()?;
        let all = self.list_species();
        let species = all.get(all.partition_point(|species| species.dex < dex))?;
        (species.dex == dex).then_some(NameMatch::Species(species.index))
    }

    fn find_female_form(&self, default: SpeciesId) -> Option<SpeciesId> {
        let later = self.list_species()[default.to_index()..].iter();
        let mut forms = later.take_while(|form| form.dex == self[default].dex);
        Some(
            forms
                .find(|form| form.form.as_deref() == Some("female"))?
                .index,
        )
    }
}
