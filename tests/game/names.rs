//! Resolving, suggesting and searching.

use evocp::pokemon::{Gender, Language, NameError, SpeciesId, Variant};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::support::{GAME, find_species, get_id};

fn resolve_to_id(name: &str, form: Option<&str>, gender: Option<Gender>) -> &'static str {
    match GAME.resolve_species(name, form, gender) {
        Ok(species) => get_id(species),
        Err(NameError::Unknown) => "unknown_species",
        Err(NameError::Ambiguous { .. }) => "ambiguous_species",
        Err(NameError::UnknownForm { .. }) => "unknown_form",
        Err(NameError::ConflictingGender) => "invalid_value",
    }
}

fn list_ids(found: Vec<SpeciesId>) -> Vec<&'static str> {
    found.into_iter().map(get_id).collect()
}

fn search_ids(query: &str, limit: usize) -> Vec<&'static str> {
    let matches = GAME.search_species(query, Language::English, limit);
    matches.iter().map(|it| get_id(it.species)).collect()
}

#[test]
fn resolves_every_id_and_display_name() {
    for species in GAME.list_species() {
        for name in Language::ALL
            .map(|it| species.get_name(it))
            .into_iter()
            .chain([&*species.id])
        {
            assert_eq!(resolve_to_id(name, None, None), &*species.id, "{name}");
        }
    }
}

#[test]
fn normalizes_spelling() {
    let spellings = [
        (
            "bulbasaur",
            "妙蛙种子|妙蛙種子|Bisasam|フシギダネ|ﾌｼｷﾞﾀﾞﾈ|ふしぎだね|이상해씨|БУЛЬБАЗАВР| ＢＵＬＢＡＳＡＵＲ ",
        ),
        (
            "flabebe",
            "Flabébé|FLABE\u{301}BE\u{301}|Flabébé Blue Flower",
        ),
        ("farfetchd", "Farfetch'd|Farfetch’d|Farfetchʼd"),
        ("mr-mime", "Mr. Mime|MR_MIME|mrmime"),
        (
            "nidoran-f",
            "Nidoran♀|Nidoran ♀\u{fe0f}|Nidoran F|Nidoran female|female Nidoran",
        ),
        (
            "meowth-alola",
            "Alolan Meowth|Meowth Alolan|Meowth (Alola Form)|Alola-Mauzi|阿罗拉喵喵",
        ),
        ("pidgey", "Pidgey Normal|Pidgey♂"),
        ("unown", "Unown Q"),
    ];
    for (expected, names) in spellings {
        for name in names.split('|') {
            assert_eq!(resolve_to_id(name, None, None), expected, "{name}");
        }
    }
}

#[test]
fn resolves_separate_form() {
    let cases = [
        ("Meowth", "Galar", "meowth-galar"),
        ("Meowth", "Galarian", "meowth-galar"),
        ("ニャース（アローラのすがた）", "", "meowth-alola"),
        ("나옹", "가라르의 모습", "meowth-galar"),
        ("喵喵（阿罗拉的样子）", "", "meowth-alola"),
        ("喵喵（伽勒爾的樣子）", "", "meowth-galar"),
        ("Mauzi (Alola-Form)", "", "meowth-alola"),
        ("Meowth", "", "meowth"),
        ("Meowth", "Normal", "meowth"),
        ("Alolan Meowth", "Alola", "meowth-alola"),
        ("Giratina", "Altered", "giratina"),
        ("Zygarde", "10%", "zygarde"),
        ("Pumpkaboo", "Small", "pumpkaboo"),
        ("Pumpkaboo", "Super Size", "pumpkaboo-super"),
        ("Shellos", "East Sea", "shellos"),
        ("Scatterbug", "Icy Snow", "scatterbug"),
        ("Gimmighoul", "Roaming", "gimmighoul"),
        ("Oricorio", "Pom-Pom", "oricorio-pompom"),
        ("Frillish", "Male", "frillish"),
        ("Frillish", "Female", "frillish-female"),
        ("Nidoran", "Male", "nidoran-m"),
        ("Meowth", "Hisui", "unknown_form"),
        ("Meowth", "Shiny", "unknown_form"),
        ("Alolan Meowth", "Galar", "unknown_form"),
        ("Alolan Meowth", "Normal", "unknown_form"),
    ];
    for (name, form, expected) in cases {
        assert_eq!(
            resolve_to_id(name, Some(form), None),
            expected,
            "{name} {form}"
        );
    }
}

#[test]
fn rejects_inexact_names() {
    for name in [
        "Pidgy",
        "Pidgeyy",
        "Pidgey x",
        "Nidorann",
        "16",
        "#0",
        "#9999",
        "Shadow Purified Zubat",
        "",
        "?",
        &"Pidgey".repeat(1000),
    ] {
        assert_eq!(resolve_to_id(name, None, None), "unknown_species", "{name}");
    }
}

#[test]
fn never_reads_typo_in_name_as_unknown_qualifier() {
    for species in GAME.list_species().iter().filter(|it| it.form.is_none()) {
        let name = species.get_name(Language::English);
        for (index, letter) in name.char_indices().filter(|it| it.1.is_alphabetic()) {
            for replacement in ["", "q", &format!("{letter}q")] {
                let mut typo = name.to_owned();
                typo.replace_range(index..index + letter.len_utf8(), replacement);
                let result = GAME.resolve_name_leniently(&typo, None, None);
                assert!(!matches!(result, Ok((_, Some(_)))), "{typo}");
            }
        }
    }
}

#[test]
fn requires_gender_for_nidoran() {
    for name in ["Nidoran", "ニドラン"] {
        let [female, male] = ["nidoran-f", "nidoran-m"].map(find_species);
        assert_eq!(
            GAME.resolve_species(name, None, None),
            Err(NameError::Ambiguous { female, male })
        );
        assert_eq!(resolve_to_id(name, None, Some(Gender::Female)), "nidoran-f");
        assert_eq!(resolve_to_id(name, None, Some(Gender::Male)), "nidoran-m");
    }
}

#[test]
fn resolves_target_to_descendant_form() {
    let into = |from, name, gender| {
        get_id(
            GAME.resolve_evolution(find_species(from), name, gender)
                .unwrap(),
        )
    };
    assert_eq!(into("meowth-alola", "Persian", None), "persian-alola");
    assert_eq!(into("meowth-alola", "Kantonian Persian", None), "persian");
    assert_eq!(into("meowth", "Alolan Persian", None), "persian-alola");
    assert_eq!(into("rockruff", "Lycanroc", None), "lycanroc");
    assert_eq!(
        into("espurr", "Meowstic", Some(Gender::Female)),
        "meowstic-female"
    );
}

#[test]
fn reads_variant_and_gender_anywhere_in_name() {
    let (shadow, purified) = (Some(Variant::Shadow), Some(Variant::Purified));
    let cases = [
        (
            "Sandshrew Alolan Shadow",
            None,
            ("sandshrew-alola", shadow, None),
        ),
        ("Alolan Shadow Vulpix", None, ("vulpix-alola", shadow, None)),
        ("Purified Mr. Mime", None, ("mr-mime", purified, None)),
        ("Zubat", Some("purified "), ("zubat", purified, None)),
        ("Marshadow", None, ("marshadow", None, None)),
        (
            "Calyrex Shadow Rider",
            None,
            ("calyrex-shadow-rider", None, None),
        ),
        ("Combee♂", None, ("combee", None, Some(Gender::Male))),
        ("Combee", Some("Male"), ("combee", None, Some(Gender::Male))),
        (
            "Shadow Hisuian Sneasel ♀",
            None,
            ("sneasel-hisui", shadow, Some(Gender::Female)),
        ),
        ("#052 Galar (Shadow)", None, ("meowth-galar", shadow, None)),
    ];
    for (name, form, expected) in cases {
        let resolved = GAME.resolve_name(name, form, None).unwrap();
        assert_eq!(
            (get_id(resolved.species), resolved.variant, resolved.gender),
            expected,
            "{name}"
        );
    }
    assert_eq!(
        resolve_to_id("Combee♂", None, Some(Gender::Female)),
        "invalid_value"
    );
}

#[test]
fn suggests_nearest_name_first() {
    let cases = [
        ("Pidgy", "pidgey"),
        ("Bisasm", "bulbasaur"),
        ("妙蛙种了", "bulbasaur"),
        ("Alolan Meowht", "meowth-alola"),
        ("Evie", "eevee"),
        ("Bulbasore", "bulbasaur"),
        ("Geodood", "geodude"),
        ("Charm", "charmander"),
        ("16", "pidgey"),
    ];
    for (name, expected) in cases {
        assert_eq!(list_ids(GAME.suggest_species(name))[0], expected, "{name}");
    }
    assert_eq!(GAME.suggest_species("qqqqqqqq"), []);
    assert_eq!(GAME.suggest_species(""), []);
}

#[test]
fn ranks_prefix_then_substring_then_fuzzy() {
    assert_eq!(search_ids("pidg", 3), ["pidgey", "pidgeotto", "pidgeot"]);
    assert_eq!(search_ids("pidgeot", 3), ["pidgeot", "pidgeotto", "pidgey"]);
    assert_eq!(
        search_ids("喵喵", 3),
        ["meowth", "meowth-alola", "meowth-galar"]
    );
    assert_eq!(search_ids("#052", 2), ["meowth", "meowth-alola"]);
    assert_eq!(search_ids("이상해", 1), ["bulbasaur"]);
    assert_eq!(search_ids("", 2), ["bulbasaur", "ivysaur"]);
    assert_eq!(search_ids("pidg", 0), [""; 0]);
}

#[test]
fn parses_language_tags() {
    for language in Language::ALL {
        assert_eq!(Language::from_tag(language.to_tag()), Some(language));
    }
    let cases = [
        ("de-AT", Some("de")),
        ("zh", Some("zh-Hans")),
        ("zh-CN", Some("zh-Hans")),
        ("ZH_tw", Some("zh-Hant")),
        ("zh-Hans-HK", Some("zh-Hans")),
        ("pt-BR", None),
    ];
    for (tag, expected) in cases {
        assert_eq!(
            Language::from_tag(tag).map(Language::to_tag),
            expected,
            "{tag}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(151),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    /// The prefilters of the edit distance must have no false negatives.
    #[test]
    fn finds_name_with_one_edit(species_index: prop::sample::Index, position: prop::sample::Index, letter in "[a-z]?") {
        let species = species_index.get(GAME.list_species());
        let mut name = species.id.to_string();
        let position = position.index(name.len());
        name.replace_range(position..=position, &letter);
        prop_assert!(search_ids(&name, usize::MAX).contains(&&*species.id), "{name}");
    }
}
