//! A directory of custom tables, and the prior's settings.

use std::fs;
use std::path::Path;

use evocp::pokemon::{Game, GameVersion, TableError, Target};

use crate::support::{GAME, find_species, load_prior, observe_cp, parse_prior};

fn copy_tables() -> tempfile::TempDir {
    let directory = tempfile::tempdir().unwrap();
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("data")).unwrap() {
        let path = entry.unwrap().path();
        if path.is_file() {
            fs::copy(&path, directory.path().join(path.file_name().unwrap())).unwrap();
        }
    }
    directory
}

/// Loads a copy of `data/` with one text replaced in one file.
fn load_edited(file: &str, old: &str, new: &str) -> Result<Game, TableError> {
    let directory = copy_tables();
    let text = fs::read_to_string(directory.path().join(file)).unwrap();
    assert!(text.contains(old), "{old}");
    fs::write(directory.path().join(file), text.replacen(old, new, 1)).unwrap();
    Game::load(Some(directory.path()), load_prior())
}

#[test]
fn uses_tables_from_directory() {
    let game = load_edited("species.csv", "pidgeotto,17,,117,", "pidgeotto,17,,234,").unwrap();
    let prediction = game.get_formula(GameVersion::Current).predict(
        find_species("pidgey"),
        Target::EvolveButton,
        &observe_cp(388).validate().unwrap(),
    );
    assert!(prediction.unwrap().cp.low > 1200);
}

#[test]
fn reports_file_and_line_of_invalid_row() {
    let cases = [
        (
            "species.csv",
            "ivysaur,2,,151",
            "ivysaur,2,,many",
            3,
            "`attack`",
        ),
        (
            "species.csv",
            "ivysaur,2,,151",
            "ivysaur,2,,0",
            3,
            "from 1 to 999",
        ),
        (
            "species.csv",
            "ivysaur,2,",
            "bulbasaur,2,",
            3,
            "listed twice",
        ),
        (
            "species.csv",
            "ivysaur,2,",
            "ivysaur,1,",
            3,
            "Pokédex order",
        ),
        (
            "species.csv",
            "ivysaur,2,",
            "bisasam,2,",
            3,
            "another species",
        ),
        ("species.csv", "ivysaur,2,", "ivysaur,2,,", 3, "fields"),
        ("species.csv", "stamina", "hp", 2, "`stamina`"),
        ("names.csv", "Bisasam", "", 2, "`de` is empty"),
        ("regions.csv", "Alolan {}", "Alolan", 2, "`{}`"),
        (
            "evolutions.csv",
            "ivysaur,venusaur",
            "ivysaur,venusaurus",
            3,
            "`venusaurus`",
        ),
        (
            "evolutions.csv",
            "ivysaur,venusaur",
            "ivysaur,bulbasaur",
            3,
            "cycle",
        ),
        (
            "evolutions.csv",
            "venusaur,100,,",
            "venusaur,100,,night",
            3,
            "`night`",
        ),
        (
            "evolutions-2016.csv",
            "ivysaur,venusaur",
            "ivysaur,crobat",
            3,
            "no stats",
        ),
        ("levels.csv", "1.5,0.1", "1.5,0.01", 3, "must increase"),
        ("levels.csv", "1.5,", "2,", 3, "steps of 0.5"),
    ];
    for (file, old, new, line, expected) in cases {
        let message = load_edited(file, old, new).unwrap_err().to_string();
        assert!(
            message.contains(&format!("{file}, line {line}: ")),
            "{message}"
        );
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn changes_tables_version_with_any_table() {
    let get_version = |file, old, new| {
        load_edited(file, old, new)
            .unwrap()
            .get_tables_version()
            .to_owned()
    };
    assert_eq!(
        get_version("levels.csv", "level", "level"),
        GAME.get_tables_version()
    );
    assert_ne!(
        get_version("power-ups.csv", "1,1,0", "1,2,0"),
        GAME.get_tables_version()
    );
}

#[test]
fn reports_missing_table() {
    let empty = tempfile::tempdir().unwrap();
    let error = Game::load(Some(empty.path()), load_prior()).unwrap_err();
    assert_eq!(error.file, empty.path().join("names.csv"));
}

#[test]
fn reports_invalid_prior_setting() {
    let cases = [
        "highest_wild_level = 99",
        "other_level_weight = 0",
        "reward_level_weight = nan",
        "reward_levels = [20.2]",
        "iv_floors = [{ floor = 4, share = 1 }]",
        "iv_floors = [{ floor = 0, share = 1 }, { floor = 16, share = 1 }]",
        "misspelt = 1",
    ];
    for setting in cases {
        let message = parse_prior(setting).unwrap_err().to_string();
        assert!(
            message.contains(setting.split(' ').next().unwrap()),
            "{message}"
        );
    }
}
