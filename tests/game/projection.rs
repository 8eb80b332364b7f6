//! Compares matches, HP, power-ups and league entries with a brute-force enumeration.

use std::sync::LazyLock;

use evocp::pokemon::{
    CostRanges, Evolution, Formula, FormulaOptions, GameVersion, League, LeagueRules, Level,
    Projector, RawObservation, Target, ValueRange,
};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::brute_force::{
    Candidate, LEVELS, compute_hp, compute_prior_weight, compute_stardust, find_unboosted,
    list_candidates, list_levels, meets_condition, observe_candidate,
};
use crate::support::{
    GAME, compute_exact_cp, find_species, get_base_stats, load_prior, observe_cp, round_cp,
};

/// The level, candy and XL candy of each power-up.
static CANDY_COSTS: LazyLock<Vec<(f64, f32, f32)>> = LazyLock::new(|| {
    let table = csv::Reader::from_reader(&include_bytes!("../../data/power-ups.csv")[..]);
    table.into_deserialize().map(Result::unwrap).collect()
});

/// A match, with its level as an index in `LEVELS` and without the boost.
#[derive(Clone, Copy)]
struct Match {
    candidate: Candidate,
    ivs: [u8; 3],
    level_index: usize,
    weight: f64,
}

fn to_level_index(level: f64) -> usize {
    (level * 2.0 - 2.0) as usize
}

#[track_caller]
fn assert_range<T: Into<f64>>(
    range: ValueRange<T>,
    matches: &[Match],
    get_value: impl Fn(&Match) -> f64,
) {
    let [estimate, low, high] = [range.estimate, range.low, range.high].map(Into::<f64>::into);
    let values: Vec<_> = matches
        .iter()
        .map(|it| (get_value(it), it.weight))
        .collect();
    let sum_weights = |filter: &dyn Fn(f64) -> bool| -> f64 {
        values.iter().filter(|it| filter(it.0)).map(|it| it.1).sum()
    };
    for bound in [estimate, low, high] {
        assert!(
            values.iter().any(|it| (it.0 - bound).abs() < 1e-9),
            "no match has {bound}"
        );
    }
    assert!(
        values
            .iter()
            .all(|it| (low - 1e-9..=high + 1e-9).contains(&it.0))
    );
    // The library rounds its weights, which can change the median in a near tie.
    let half = 0.5005 * sum_weights(&|_| true);
    assert!(sum_weights(&|value| value < estimate - 1e-9) <= half);
    assert!(sum_weights(&|value| value > estimate + 1e-9) <= half);
}

#[track_caller]
fn assert_costs(
    ranges: CostRanges,
    matches: &[Match],
    observation: &RawObservation,
    get_target_index: impl Fn(&Match) -> usize,
) {
    let factor = match (observation.shadow, observation.purified) {
        (true, _) => 1.2,
        (_, true) => 0.9,
        _ => 1.0,
    };
    let sum_costs = |it: &Match, get_cost: &dyn Fn(usize) -> f64| {
        (it.level_index..get_target_index(it)).map(get_cost).sum()
    };
    let get_stardust = |index: usize| compute_stardust(&LEVELS[index], observation).unwrap();
    let get_candy = |index: usize| (CANDY_COSTS[index].1 * factor).ceil().into();
    let get_xl_candy = |index: usize| (CANDY_COSTS[index].2 * factor).ceil().into();
    assert_range(ranges.stardust, matches, |it| sum_costs(it, &get_stardust));
    assert_range(ranges.candy, matches, |it| sum_costs(it, &get_candy));
    assert_range(ranges.xl_candy, matches, |it| sum_costs(it, &get_xl_candy));
}

fn build_formula(version: GameVersion, league_rules: LeagueRules) -> Formula<'static> {
    Formula {
        options: FormulaOptions {
            includes_current: true,
            includes_mega: true,
            league_rules,
        },
        ..GAME.get_formula(version)
    }
}

fn assert_projections(
    formula: Formula<'_>,
    evolution: &Evolution,
    observation: RawObservation,
    (league, target_level): (League, f64),
) {
    let (version, rules) = (formula.version, formula.options.league_rules);
    let get_displayed = |index: usize| &LEVELS[index + 2 * usize::from(observation.best_buddy)];
    let to_match = |(displayed, ivs): Candidate| {
        let row = find_unboosted(displayed, observation.best_buddy).unwrap();
        let weight = compute_prior_weight((row, ivs));
        let (level, ivs) = match observation.purify {
            true => (row.level.max(25.0), ivs.map(|iv| (iv + 2).min(15))),
            false => (row.level, ivs),
        };
        let level_index = to_level_index(level);
        Match {
            candidate: (get_displayed(level_index), ivs),
            ivs,
            level_index,
            weight,
        }
    };
    let mut matches: Vec<_> = list_candidates(version, evolution.from, &observation)
        .into_iter()
        .map(to_match)
        .collect();
    let validated = observation.validate().unwrap();
    let mut projector = Projector::new(formula, evolution.from, &validated);
    let observation = RawObservation {
        shadow: observation.shadow && !observation.purify,
        purified: observation.purified || observation.purify,
        ..observation
    };
    let summary = projector.summarize_matches().unwrap();
    assert_eq!(summary.count, matches.len());
    assert_range(summary.level, &matches, |it| LEVELS[it.level_index].level);
    for stat in 0..3 {
        assert_range(summary.ivs[stat], &matches, |it| it.ivs[stat].into());
    }
    assert_range(summary.iv_percent, &matches, |it| {
        f64::from(it.ivs.iter().sum::<u8>()) / 0.45
    });

    matches.retain(|it| meets_condition(evolution, None, it.ivs));
    let stats = get_base_stats(version, evolution.to);
    let Some(hp) = projector.project_hp(evolution) else {
        return assert!(matches.is_empty());
    };
    assert_range(hp, &matches, |it| compute_hp(stats, it.candidate));

    let compute_cp = |ivs, index| {
        round_cp(compute_exact_cp(
            stats,
            ivs,
            get_displayed(index).multiplier,
        ))
    };
    let is_open = evolution.allows_gender(observation.gender)
        && !(observation.shadow && evolution.mega_energy.is_some());
    let prediction = formula.predict(evolution.from, Target::Species(evolution.to), &validated);
    assert_eq!(prediction.is_ok(), is_open);
    if let Ok(prediction) = prediction {
        // The bounds are wider by 1 if a CP at a half level is within 0.001 of an integer.
        let cps = matches.iter().map(|it| compute_cp(it.ivs, it.level_index));
        let (low, high) = (cps.clone().min().unwrap(), cps.max().unwrap());
        assert!(prediction.cp.low.abs_diff(low) <= 1 && prediction.cp.high.abs_diff(high) <= 1);
        if !evolution.is_current() {
            assert_range(
                ValueRange {
                    low,
                    high,
                    ..prediction.cp
                },
                &matches,
                |it| compute_cp(it.ivs, it.level_index).into(),
            );
        }
    }
    let max_index = to_level_index(50.0).min(list_levels(version).len() - 1);
    let target_index = to_level_index(target_level).min(max_index);
    let power_up = projector
        .project_power_up(evolution, Level::new(target_level).unwrap())
        .unwrap();
    assert_eq!(power_up.level.to_f64(), LEVELS[target_index].level);
    assert_range(power_up.cp, &matches, |it| {
        compute_cp(it.ivs, target_index.max(it.level_index)).into()
    });
    assert_costs(power_up.cost, &matches, &observation, |_| target_index);

    let max_index = max_index.min(to_level_index(rules.max_level.to_f64()));
    let cap = league.get_cap().unwrap_or(u32::MAX);
    let sum_weights = |matches: &[Match]| matches.iter().map(|it| it.weight).sum::<f64>();
    let total_weight = sum_weights(&matches);
    matches.retain(|it| compute_cp(it.ivs, it.level_index) <= cap);
    matches.retain(|it| it.level_index.min(to_level_index(50.0)) <= max_index);
    let Some(entry) = projector.project_league(evolution, league) else {
        return assert!(matches.is_empty());
    };
    let indices = Vec::from_iter(0..=max_index);
    let find_index = |ivs| indices.partition_point(|&index| compute_cp(ivs, index) <= cap) - 1;
    let compute_product = |ivs: [u8; 3]| {
        let row = get_displayed(find_index(ivs));
        let [attack, defense] =
            [0, 1].map(|stat| f64::from(stats[stat] + u16::from(ivs[stat])) * row.multiplier);
        attack * defense * compute_hp(stats, (row, ivs))
    };
    let mut products: Vec<_> = (0..4096_u16)
        .map(|n| [n / 256, n / 16 % 16, n % 16].map(|iv| iv as u8))
        .filter(|ivs| ivs.iter().all(|&iv| iv >= rules.iv_floor))
        .map(compute_product)
        .collect();
    products.sort_by(|a, b| b.total_cmp(a));
    let compute_rank = |it: &Match| {
        let product = compute_product(it.ivs) * (1.0 + 1e-13);
        1.0 + products.partition_point(|&other| other > product) as f64
    };
    assert!((entry.probability - sum_weights(&matches) / total_weight).abs() < 1e-3);
    assert_range(entry.level, &matches, |it| LEVELS[find_index(it.ivs)].level);
    assert_range(entry.cp, &matches, |it| {
        compute_cp(it.ivs, find_index(it.ivs)).into()
    });
    assert_eq!(
        entry.reaches_cap,
        league == League::Master || f64::from(entry.cp.estimate) >= 0.9 * f64::from(cap)
    );
    assert_range(entry.rank, &matches, compute_rank);
    assert_range(entry.stat_product_percent, &matches, |it| {
        100.0 * compute_product(it.ivs) / products[0]
    });
    assert_costs(entry.cost, &matches, &observation, |it| find_index(it.ivs));
}

/// A copy of the default prior bypasses the cache. The first pass fills it, and the second reads it.
#[test]
fn returns_same_projections_with_and_without_cache() {
    let prior = load_prior();
    for _ in 0..2 {
        for (version, name, cp) in GameVersion::ALL.into_iter().flat_map(|version| {
            [
                ("pidgey", 200),
                ("pidgey", 201),
                ("pidgeotto", 200),
                ("eevee", 200),
            ]
            .map(|(name, cp)| (version, name, cp))
        }) {
            let species = find_species(name);
            for shadow in [false, true] {
                let observation = RawObservation {
                    shadow,
                    ..observe_cp(cp)
                }
                .validate()
                .unwrap();
                let [mut cached, mut direct] = [GAME.get_prior(), &prior].map(|prior| {
                    Projector::new(
                        Formula {
                            prior,
                            ..GAME.get_formula(version)
                        },
                        species,
                        &observation,
                    )
                });
                let matches = direct.summarize_matches().unwrap();
                assert_eq!(cached.summarize_matches(), Some(matches));
                for evolution in GAME[species].list_descendants(version) {
                    let [actual, expected] = [&mut cached, &mut direct].map(|it| {
                        (
                            League::ALL.map(|league| it.project_league(evolution, league)),
                            it.project_hp(evolution).unwrap(),
                            [Level::MIN, Level::FORTY, Level::MAX_POWER_UP]
                                .map(|level| it.project_power_up(evolution, level).unwrap()),
                        )
                    });
                    assert!(expected.0[3].is_some());
                    assert_eq!(actual, expected);
                }
            }
        }
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        max_shrink_iters: 20,
        rng_seed: RngSeed::Fixed(1500),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn matches_brute_force_for_any_inputs(
        version in prop_oneof![4 => Just(GameVersion::Current), 1 => Just(GameVersion::July2016)],
        (species_index, evolution_index, level) in any::<(Index, Index, Index)>(),
        is_tyrogue in prop::bool::weighted(0.1),
        ivs in prop::array::uniform3(0..=15_u8),
        // Sparse masks leave many matches. Bits 10 and 11 select a best buddy.
        given in prop_oneof![any::<u16>(), any::<(u16, u16)>().prop_map(|(a, b)| a & (b & b >> 8 | 0xc00))],
        kind in prop_oneof![3 => 0..8_u8, 1 => Just(2)],
        (purify, omits_cp) in (any::<bool>(), prop::bool::weighted(0.2)),
        (max_half_level, iv_floor) in prop_oneof![Just((100, 0)), (80..=100_u8, 0..=15_u8)],
        league in select(&League::ALL[..]),
        target_half_level in 2..=100_u8,
    ) {
        let pool: Vec<_> = GAME.list_evolving_species(version).collect();
        let species = match is_tyrogue && version == GameVersion::Current {
            true => &GAME[find_species("tyrogue")],
            false => species_index.get(&pool),
        };
        let ivs = if kind < 2 { ivs.map(|iv| 12 + iv % 4) } else { ivs };
        let candidate = (level.get(list_levels(version)), ivs);
        // Bits 4 to 6 select the IVs.
        let given = if omits_cp { given | 0x70 } else { given };
        let mut observation = observe_candidate(get_base_stats(version, species.index), candidate, given, kind);
        observation.purify = purify && observation.shadow;
        observation.cp.take_if(|_| omits_cp);
        let descendants = species.list_descendants(version);
        let megas = descendants.iter().flat_map(|it| GAME.list_megas(it.to));
        let optional = megas.chain([species]).filter_map(|it| species.find_optional_evolution(version, it.index));
        let evolutions = Vec::from_iter(descendants.iter().chain(optional));
        let max_level = Level::new(f64::from(max_half_level) / 2.0).unwrap();
        let formula = build_formula(version, LeagueRules { max_level, iv_floor });
        let targets = (league, f64::from(target_half_level) / 2.0);
        assert_projections(formula, evolutions[evolution_index.index(evolutions.len())], observation, targets);
    }

    #[test]
    fn selects_best_rank_that_reaches_cap(
        name in select(&["machop", "marill", "poliwag", "eevee", "medicham"][..]),
        level in 0..70_usize,
        ivs in prop::array::uniform3(0..=15_u8),
        league in select(&League::ALL[..]),
    ) {
        let (version, species) = (GameVersion::Current, find_species(name));
        let formula = build_formula(version, LeagueRules::default());
        let observation = observe_candidate(get_base_stats(version, species), (&LEVELS[level], ivs), 0x7c, 7);
        let observation = observation.validate().unwrap();
        let prediction = formula.predict(species, Target::BestRank(league), &observation).unwrap();
        let mut projector = Projector::new(formula, species, &observation);
        // Eevee's random branches are one choice, which has no single species.
        let choices = prediction.evolutions.iter().map(|it| it.evolution);
        let expected = choices.filter(|it| it.chance.is_none() && it.mega_energy.is_none()).min_by_key(|it| {
            let is_dominated = league.get_cap().is_none() && !GAME[it.to].list_descendants(version).is_empty();
            let entry = projector.project_league(it, league).filter(|it| it.probability >= 0.5 && !is_dominated);
            entry.map_or((true, u32::MAX), |entry| (!entry.reaches_cap, entry.rank.estimate))
        });
        match prediction.evolves_to {
            None => assert_eq!((name, prediction.choice.iter_indices().count()), ("eevee", 3)),
            selected => assert_eq!(selected, expected.map(|it| it.to)),
        }
    }
}
