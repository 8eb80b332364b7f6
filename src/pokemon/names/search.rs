//! Incremental search, and suggestions for a misspelt name.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use itertools::Itertools;

use super::key::{Key, normalize_name};
use crate::pokemon::game::Game;
use crate::pokemon::ids::SpeciesId;
use crate::pokemon::language::Language;
use crate::pokemon::species::Species;

const MAX_SUGGESTIONS: usize = 5;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SearchMatch {
    pub species: SpeciesId,
    /// The language of the matching name, unless it is the requested one.
    pub other_language: Option<Language>,
}

/// One distinct normalised name of one species. An id counts as an English name.
#[derive(Debug)]
pub(in crate::pokemon) struct SearchEntry {
    key: SearchKey,
    species: SpeciesId,
    /// The first language with this name.
    language: Language,
    /// One bit for each language with this name.
    language_mask: u16,
}

#[derive(Debug, PartialEq, Eq)]
struct SearchKey {
    key: Box<str>,
    length: usize,
    /// A 64-bit Bloom filter of the letters, which excludes most names without a comparison.
    letters: u64,
    sound: Option<u64>,
}

/// Ordered from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum MatchKind {
    Exact,
    Prefix,
    Substring,
    Fuzzy { edits: usize },
}

impl SearchKey {
    fn new(text: &str) -> Option<Self> {
        let key: Box<str> = str::from_utf8(&normalize_name(text)?).ok()?.into();
        let letters = key
            .chars()
            .fold(0, |bits, letter| bits | 1 << (u32::from(letter) % 64));
        Some(Self {
            length: key.chars().count(),
            letters,
            sound: hash_phonemes(&key),
            key,
        })
    }

    fn match_substring(&self, query: &Self) -> Option<MatchKind> {
        if query.letters & !self.letters != 0 {
            return None;
        }
        Some(match self.key.find(&*query.key)? {
            0 if self.length == query.length => MatchKind::Exact,
            0 => MatchKind::Prefix,
            _ => MatchKind::Substring,
        })
    }

    fn match_fuzzy(&self, query: &Self) -> Option<MatchKind> {
        let max_edits = match query.length {
            0..=1 => return None,
            2..=4 => 1,
            5..=9 => 2,
            _ => 3,
        };
        // One edit changes the length by one at most, and adds or drops one letter at most.
        let is_within_distance =
            |a: &Self, b: &Self| (a.letters & !b.letters).count_ones() as usize <= max_edits;
        if self.length.abs_diff(query.length) > max_edits
            || !is_within_distance(self, query)
            || !is_within_distance(query, self)
        {
            return None;
        }
        let edits = strsim::osa_distance(&self.key, &query.key);
        (edits <= max_edits).then_some(MatchKind::Fuzzy { edits })
    }

    /// Matches a name that sounds like `query`, as `Geodood` does `Geodude`.
    fn match_phonetic(&self, query: &Self) -> Option<MatchKind> {
        let is_similar = self.sound.is_some()
            && self.sound == query.sound
            && self.length.abs_diff(query.length) <= 3;
        is_similar.then(|| MatchKind::Fuzzy {
            edits: strsim::osa_distance(&self.key, &query.key),
        })
    }
}

/// Hashes the letters of `key`, counting each run of vowels or equal consonants as one phoneme and
/// ignoring trailing vowels. Returns `None` unless `key` is ASCII and has two phonemes.
fn hash_phonemes(key: &str) -> Option<u64> {
    const VOWELS: [char; 6] = ['a', 'e', 'i', 'o', 'u', 'y'];
    let letters = key.trim_end_matches(VOWELS).bytes();
    let mut phonemes: Key = letters
        .filter(|&letter| letter != b'h')
        .map(|letter| match letter {
            _ if VOWELS.contains(&letter.into()) => b'a',
            b'c' | b'q' => b'k',
            b'z' => b's',
            _ => letter,
        })
        .collect();
    phonemes.dedup();
    (key.is_ascii() && phonemes.len() > 1).then(|| FixedState::default().hash_one(&phonemes[..]))
}

fn list_entries(all: &[Species]) -> Vec<SearchEntry> {
    let mut entries = Vec::<SearchEntry>::new();
    for species in all {
        let start = entries.len();
        let names = Language::ALL.map(|language| (language, species.get_name(language)));
        for (language, name) in names.into_iter().chain([(Language::English, &*species.id)]) {
            let Some(key) = SearchKey::new(name) else {
                continue;
            };
            let language_mask = 1 << language as u16;
            match entries[start..].iter_mut().find(|entry| entry.key == key) {
                Some(entry) => entry.language_mask |= language_mask,
                None => entries.push(SearchEntry {
                    key,
                    species: species.index,
                    language,
                    language_mask,
                }),
            }
        }
    }
    entries
}

impl Game {
    /// Appends the matching species that are not in `found`, until its length is `limit`. Names in
    /// `language` rank first.
    fn append_matches(
        &self,
        found: &mut Vec<SearchMatch>,
        language: Language,
        limit: usize,
        match_key: impl Fn(&SearchKey) -> Option<MatchKind>,
    ) {
        if found.len() >= limit {
            return;
        }
        let entries = self
            .search_entries
            .get_or_init(|| list_entries(self.list_species()));
        let matches = entries.iter().filter_map(|entry| {
            let is_other_language = entry.language_mask & 1 << language as u16 == 0;
            let rank = (is_other_language, match_key(&entry.key)?);
            let other_language = is_other_language.then_some(entry.language);
            Some((
                rank,
                SearchMatch {
                    species: entry.species,
                    other_language,
                },
            ))
        });
        // Among fuzzy matches, the edit distance takes precedence over the language.
        let ranked =
            matches.sorted_by_key(|&(rank @ (_, kind), _)| (kind.max(MatchKind::Substring), rank));
        let all = found.iter().copied().chain(ranked.map(|(_, it)| it));
        *found = all.unique_by(|it| it.species).take(limit).collect();
    }

    /// Searches by Pokédex number, or by name in any language. Names in `language` rank before
    /// others, prefix matches before substring matches, and fuzzy matches last. An empty `query`
    /// matches every species.
    pub fn search_species(
        &self,
        query: &str,
        language: Language,
        limit: usize,
    ) -> Vec<SearchMatch> {
        let Some(query) = SearchKey::new(query) else {
            return Vec::new();
        };
        let dex = query.key.parse::<u16>().ok();
        let mut found = Vec::new();
        if dex.is_some() || query.length == 0 {
            let matches =
                (self.list_species().iter()).filter(|it| dex.is_none_or(|dex| it.dex == dex));
            found.extend(matches.take(limit).map(|it| SearchMatch {
                species: it.index,
                other_language: None,
            }));
        } else {
            self.append_matches(&mut found, language, limit, |name| {
                name.match_substring(&query)
            });
            self.append_matches(&mut found, language, limit, |name| name.match_fuzzy(&query));
        }
        if found.is_empty() {
            self.append_matches(&mut found, language, limit, |name| {
                name.match_phonetic(&query)
            });
        }
        found
    }

    /// Returns up to five species whose names resemble `name`, best first. It scans every name, so
    /// a batch should limit the number of calls.
    pub fn suggest_species(&self, name: &str) -> Vec<SpeciesId> {
        let Some(query) = SearchKey::new(name).filter(|query| query.length > 0) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        if query.key.parse::<u16>().is_err() {
            // A single edit is more probable than a truncated name.
            self.append_matches(&mut found, Language::English, MAX_SUGGESTIONS, |name| {
                name.match_fuzzy(&query)
                    .filter(|&it| it <= MatchKind::Fuzzy { edits: 1 })
            });
        }
        if found.is_empty() {
            found = self.search_species(name, Language::English, MAX_SUGGESTIONS);
        }
        found.iter().map(|it| it.species).collect()
    }
}
