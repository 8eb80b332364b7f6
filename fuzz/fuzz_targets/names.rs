//! Resolves any text as a species, a form and a search query. Each result's id must resolve to it.

#![no_main]

use std::sync::LazyLock;

use evocp::pokemon::{Game, Gender, Language};
use evocp_fuzz::SETTINGS;

static GAME: LazyLock<Game> = LazyLock::new(|| SETTINGS.load_game().unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (name, form) = match text.split_once('\n') {
        Some((name, form)) => (name, Some(form)),
        None => (text, None),
    };
    let gender = [None, Some(Gender::Female), Some(Gender::Male)][text.len() % 3];
    let mut results = Vec::from_iter(
        GAME.search_species(name, Language::default(), 5)
            .into_iter()
            .map(|result| result.species),
    );
    assert!(results.len() <= 5);
    match GAME.resolve_species(name, form, gender) {
        Ok(species) => {
            results.push(species);
            results.extend(GAME.resolve_evolution(species, form.unwrap_or(name), gender));
        }
        Err(_) => results.extend(GAME.suggest_species(name)),
    }
    for species in results {
        assert_eq!(
            GAME.resolve_species(&GAME[species].id, None, None).ok(),
            Some(species)
        );
    }
});
