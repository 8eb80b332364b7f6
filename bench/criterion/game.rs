//! The formula, the resolver and the simulator. Requests vary in species and CP, as real ones do.

#![allow(
    clippy::unwrap_used,
    reason = "a benchmark that cannot start should stop"
)]

use std::hint::black_box;
use std::time::Duration;

use criterion::{Criterion, criterion_group, criterion_main};
use evocp::pokemon::{
    Formula, Game, GameVersion, Language, Observation, Prior, RawObservation, SimulationOptions,
    SpeciesId, Target, simulate_evolutions,
};

/// The service's own allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn load_prior() -> Prior {
    let settings: toml::Table = include_str!("../../config/default.toml").parse().unwrap();
    settings["prior"].clone().try_into().unwrap()
}

/// Simulates Pokémon of `species_count` species. `observe` builds an observation from CP and HP.
fn simulate_requests(
    game: &Game,
    species_count: usize,
    observe: impl Fn(f64, f64) -> RawObservation,
) -> Vec<(SpeciesId, Observation)> {
    let mut csv = Vec::new();
    simulate_evolutions(
        game,
        SimulationOptions {
            row_count: 20_000,
            species_count: Some(species_count),
            seed: 1,
        },
        &mut csv,
    )
    .unwrap();
    let rows = csv::Reader::from_reader(&csv[..])
        .into_records()
        .map(Result::unwrap);
    rows.map(|row| {
        let observation = observe(row[1].parse().unwrap(), row[2].parse().unwrap());
        (
            game.resolve_species(&row[0], None, None).unwrap(),
            observation.validate().unwrap(),
        )
    })
    .collect()
}

fn bench_predictions(c: &mut Criterion) {
    let game = Game::load(None, load_prior()).unwrap();
    let species_count = game.list_evolving_species(GameVersion::Current).count();
    let from_cp = |cp, _| RawObservation {
        cp: Some(cp),
        ..RawObservation::default()
    };
    let with_hp = |cp, hp| RawObservation {
        hp: Some(hp),
        ..from_cp(cp, hp)
    };
    let with_stars = |cp, hp| RawObservation {
        stars: Some(1.0),
        ..from_cp(cp, hp)
    };
    let build_request = |name, cp| {
        vec![(
            game.resolve_species(name, None, None).unwrap(),
            from_cp(cp, 0.0).validate().unwrap(),
        )]
    };
    let magikarp = game.resolve_species("magikarp", None, None).unwrap();
    let workloads = [
        (
            "cp, every species",
            simulate_requests(&game, species_count, from_cp),
        ),
        ("cp, 20 species", simulate_requests(&game, 20, from_cp)),
        (
            "cp and hp",
            simulate_requests(&game, species_count, with_hp),
        ),
        (
            "cp and stars",
            simulate_requests(&game, species_count, with_stars),
        ),
        (
            "impossible hp",
            simulate_requests(&game, species_count, |cp, _| with_hp(cp, 999.0)),
        ),
        ("pidgey 388", build_request("pidgey", 388.0)),
        ("eevee 612", build_request("eevee", 612.0)),
        (
            "magikarp 10, hp 10",
            vec![(magikarp, with_hp(10.0, 10.0).validate().unwrap())],
        ),
        ("magikarp 10", build_request("magikarp", 10.0)),
    ];
    // A clone of the prior has an empty CP index. The IV indexes stay built.
    let cold_requests = &workloads[0].1[..10_000];
    c.bench_function("predict/10,000 rows, cold CP index", |b| {
        b.iter(|| {
            let prior = game.get_prior().clone();
            for (species, observation) in cold_requests {
                let (version, target) = (GameVersion::Current, Target::EvolveButton);
                black_box(
                    (Formula {
                        prior: &prior,
                        ..game.get_formula(version)
                    })
                    .predict(*species, target, observation),
                )
                .ok();
            }
        });
    });
    for (name, requests) in workloads {
        let mut requests = requests.iter().cycle();
        c.bench_function(&format!("predict/{name}"), |b| {
            b.iter(|| {
                requests.next().map(|(species, observation)| {
                    game.get_formula(GameVersion::Current).predict(
                        *species,
                        Target::EvolveButton,
                        observation,
                    )
                })
            });
        });
    }
}

fn bench_names_and_tables(c: &mut Criterion) {
    let game = Game::load(None, load_prior()).unwrap();
    for name in ["Pidgey", "妙蛙种子", "Sandshrew Alolan", "Pidgy"] {
        c.bench_function(&format!("resolve/{name}"), |b| {
            b.iter(|| game.resolve_species(black_box(name), None, None))
        });
    }
    c.bench_function("suggest", |b| {
        b.iter(|| game.suggest_species(black_box("Pidgy")))
    });
    c.bench_function("search", |b| {
        b.iter(|| game.search_species(black_box("char"), Language::English, 20))
    });
    c.bench_function("load", |b| b.iter(|| Game::load(None, load_prior())));
    c.bench_function("simulate 100,000 rows", |b| {
        b.iter(|| {
            simulate_evolutions(
                &game,
                SimulationOptions {
                    row_count: 100_000,
                    species_count: None,
                    seed: 1,
                },
                black_box(Vec::new()),
            )
        });
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .sample_size(10)
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_millis(700));
    targets = bench_predictions, bench_names_and_tables
}
criterion_main!(benches);
