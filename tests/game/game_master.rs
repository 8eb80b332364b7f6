//! The reader of game masters.

use std::collections::BTreeSet;
use std::path::Path;

use evocp::pokemon::{
    Game, GameMasterError, GameVersion, Language, Requirement, RequirementKind, read_game_master,
};
use serde_json::{Value, json};

use crate::support::{GAME, find_species, load_prior};

/// Returns a game master with simulated settings for each number up to `last_dex`, at index `dex - 1`.
fn build_templates(last_dex: u16) -> Vec<Value> {
    let species = (1..=last_dex).map(|dex| json!({"templateId": format!("V{dex:04}_POKEMON"), "data": {"pokemonSettings": {
        "pokemonId": format!("NUMBER_{dex}"), "type": "POKEMON_TYPE_FIRE", "pokedexWeightKg": 1, "pokedexHeightM": 1,
        "stats": {"baseAttack": 100, "baseDefense": 100, "baseStamina": 100},
    }}}));
    let multipliers = Vec::from_iter((1..=51).map(|level| f64::from(level) / 60.0));
    let costs = vec![1; 50];
    species.chain([
        json!({"templateId": "PLAYER_LEVEL_SETTINGS", "data": {"playerLevel": {"cpMultiplier": multipliers}}}),
        json!({"templateId": "POKEMON_UPGRADE_SETTINGS", "data": {"pokemonUpgrades": {
            "stardustCost": costs, "candyCost": costs, "xlCandyCost": costs, "maxNormalUpgradeLevel": 50,
            "shadowStardustMultiplier": 1.2, "shadowCandyMultiplier": 1.2, "purifiedStardustMultiplier": 0.9, "purifiedCandyMultiplier": 0.9,
        }}}),
    ]).collect()
}

/// Returns the game and the skipped entries.
fn load_game(bytes: &[u8]) -> (Game, Vec<String>) {
    let tables = read_game_master(bytes).unwrap();
    let game = Game::load_files(&tables.files, None, load_prior()).unwrap();
    (
        game,
        tables.skipped.into_iter().map(|it| it.entry).collect(),
    )
}

fn load_reference(date: &str) -> Game {
    let directory =
        std::env::var_os("EVOCP_TEST_REFERENCE").expect("EVOCP_TEST_REFERENCE is not set");
    let path = Path::new(&directory).join(format!("game/game-master-{date}.json.gz"));
    let (game, skipped) = load_game(&std::fs::read(path).unwrap());
    assert_eq!(skipped, [""; 0]);
    game
}

#[test]
fn reads_new_species_and_unknown_quest_and_skips_unusable_entries() {
    let mut templates = build_templates(1100);
    templates[0]["data"]["pokemonSettings"]["stats"] = json!({});
    templates[1]["data"]["pokemonSettings"]["stats"] = json!("high");
    templates[3]["data"]["pokemonSettings"]["evolutionBranch"] = json!([
        {"evolution": "NUMBER_1"},
        {"evolution": "NUMBER_1100", "candyCost": 7, "questDisplay": [{"questRequirementTemplateId": "SING"}]},
    ]);
    templates.push(json!({"templateId": "SING", "data": {"evolutionQuestTemplate": {"questType": "QUEST_SING", "goals": [{"target": 3}]}}}));
    let (game, skipped) = load_game(format!("\u{feff}{}", json!(templates)).as_bytes());
    assert_eq!(skipped, ["NUMBER_1", "NUMBER_2", "charmander"]);
    let charmander = game.resolve_species("charmander", None, None).unwrap();
    let evolution = &game[charmander].list_evolutions(GameVersion::Current)[0];
    assert_eq!(game[evolution.to].get_name(Language::Korean), "Number 1100");
    let quest = Requirement::new(RequirementKind::Quest, Some("other"), Some(3));
    assert_eq!(
        (evolution.candy, &evolution.requirements[..]),
        (7, &[quest][..])
    );
}

#[test]
fn rejects_other_documents_and_missing_species() {
    for bytes in [&b""[..], b"{}", b"[]", b"[1]", b"\x1f\x8b\x08"] {
        assert!(matches!(
            read_game_master(bytes),
            Err(GameMasterError::Malformed(_))
        ));
    }
    let result = read_game_master(&serde_json::to_vec(&build_templates(151)).unwrap());
    assert!(matches!(
        result,
        Err(GameMasterError::MissingSpecies {
            found_count: 151,
            ..
        })
    ));
}

#[test]
fn loads_megas_family_names_and_purification_costs() {
    let charizard = find_species("charizard");
    let megas = Vec::from_iter(
        GAME.list_megas(charizard)
            .map(|it| (&*it.id, it.mega.unwrap().energy)),
    );
    assert_eq!(
        megas,
        [("charizard-mega-x", 200), ("charizard-mega-y", 200)]
    );
    assert!(GAME.list_species().iter().all(|it| it.mega.is_none()));
    assert_eq!(GAME[charizard].purification.unwrap().stardust, 3000);
    assert_eq!(
        GAME[find_species("hitmonlee")].family_namesake,
        find_species("tyrogue")
    );
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn matches_built_in_tables_with_december_game_master() {
    assert_eq!(
        load_reference("2026-12-29").get_tables_version(),
        GAME.get_tables_version()
    );
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn lists_changes_from_september_to_december() {
    let changes = load_reference("2026-09-19").list_changes(&GAME);
    let species = changes
        .iter()
        .filter(|it| !it.field.starts_with("purification_"));
    assert_eq!(
        BTreeSet::from_iter(species.filter_map(|it| it.species.as_deref())),
        BTreeSet::from([
            "type-null",
            "sliggoo-hisui",
            "bramblin",
            "pancham",
            "fomantis",
            "wimpod",
            "sandygast",
            "minior",
            "minior-meteor",
            "clefable-mega",
            "froslass-mega",
            "chandelure-mega",
        ])
    );
    let expected = json!({"species": "type-null", "evolves_to": "silvally", "field": "candy", "before": 200, "after": 50});
    assert!(changes.iter().any(|it| json!(it) == expected));
}
