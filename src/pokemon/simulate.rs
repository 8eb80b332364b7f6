//! Simulates training data with the game's formula.
//!
//! Weight and height have a standard deviation of 1/8 of the species' mean. Up to 457 species, each
//! has a single branch; from there to all 482, the column `evolves_to` is added.

use std::io::{self, BufWriter, Write};

use rand::distr::weighted::{self, WeightedIndex};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::formula::{Ivs, Stat, StrengthTable};
use super::game::Game;
use super::ids::GameVersion;
use super::species::Species;

/// The species that are selected first: the most common, then others in ascending strength.
const PREFERRED_SPECIES: [&str; 20] = [
    "pidgey",
    "weedle",
    "caterpie",
    "rattata",
    "bulbasaur",
    "charmander",
    "squirtle",
    "pikachu",
    "magikarp",
    "dratini",
    "zubat",
    "abra",
    "machop",
    "gastly",
    "growlithe",
    "geodude",
    "haunter",
    "machoke",
    "dragonair",
    "rhydon",
];

#[derive(Debug, thiserror::Error)]
pub enum SimulationError {
    #[error("the number of species must be from 1 to {max}, the number that evolve")]
    SpeciesCount { max: usize },
    #[error("cannot sample the prior: {0}")]
    Prior(#[from] weighted::Error),
    #[error("cannot write the rows: {0}")]
    Io(#[from] io::Error),
}

#[derive(Clone, Copy)]
pub struct SimulationOptions {
    pub row_count: u64,
    pub species_count: Option<usize>,
    pub seed: u64,
}

/// Writes `row_count` evolutions as CSV, distributed uniformly over `species_count` species (default
/// 20). Species with one branch are selected first; any other adds the column `evolves_to`. The
/// output is deterministic.
///
/// # Errors
/// If `species_count` is 0 or exceeds the number of evolving species, or a write fails.
pub fn simulate_evolutions(
    game: &Game,
    SimulationOptions {
        row_count,
        species_count,
        seed,
    }: SimulationOptions,
    writer: impl Write,
) -> Result<(), SimulationError> {
    let selection = select_species(game, species_count)?;
    let has_branch_column = selection.iter().any(|species| has_branches(species));
    let all_ivs: Vec<Ivs> = Ivs::iter_all().collect();
    let iv_distribution =
        WeightedIndex::new(all_ivs.iter().map(|&ivs| game.prior.get_iv_weight(ivs)))?;
    let level_distribution = WeightedIndex::new(
        game.levels
            .iter()
            .map(|data| game.prior.get_level_weight(data.level)),
    )?;
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    let mut writer = BufWriter::with_capacity(1 << 16, writer);

    let last_header = if has_branch_column { ",evolves_to" } else { "" };
    writeln!(writer, "species,cp,hp,weight,height,cp_new{last_header}")?;
    let mut row_index = 0;
    while row_index < row_count {
        // Each species appears once before any is drawn at random.
        let species = match selection.get(row_index as usize) {
            Some(species) => species,
            None => selection[rng.random_range(0..selection.len())],
        };
        let (level, ivs) = (
            &game.levels[rng.sample(&level_distribution)],
            all_ivs[rng.sample(&iv_distribution)],
        );
        let branch = species
            .list_evolutions(GameVersion::Current)
            .choose(&mut rng);
        let branch = branch.filter(|branch| branch.allows_ivs(ivs));
        let (Some(stats), Some(branch)) = (species.get_stats(GameVersion::Current), branch) else {
            continue;
        };

        let compute_cp = |stats| level.compute_cp(StrengthTable::new(stats).get_strength(ivs));
        let [weight, height] = sample_size(species, &mut rng).map(format_size);
        let hp = level.compute_hp(stats, ivs.get_iv(Stat::Stamina));
        let [cp, cp_new] = [stats, branch.stats].map(compute_cp);
        write!(
            writer,
            "{},{cp},{hp},{weight},{height},{cp_new}",
            species.id
        )?;
        if has_branch_column {
            write!(writer, ",{}", game[branch.to].id)?;
        }
        writeln!(writer)?;
        row_index += 1;
    }
    Ok(writer.flush()?)
}

fn has_branches(species: &Species) -> bool {
    species.list_evolutions(GameVersion::Current).len() > 1
}

fn select_species(game: &Game, count: Option<usize>) -> Result<Vec<&Species>, SimulationError> {
    let mut selection: Vec<_> = game.list_evolving_species(GameVersion::Current).collect();
    selection.sort_by_key(|species| {
        let rank = PREFERRED_SPECIES.iter().position(|id| **id == *species.id);
        (
            has_branches(species),
            rank.unwrap_or(PREFERRED_SPECIES.len()),
        )
    });
    let count = count.unwrap_or(PREFERRED_SPECIES.len().min(selection.len()));
    if !(1..=selection.len()).contains(&count) {
        return Err(SimulationError::SpeciesCount {
            max: selection.len(),
        });
    }
    selection.truncate(count);
    Ok(selection)
}

/// Returns a correlated weight and height. The noise's standard deviation is 1/8 of the species' value.
fn sample_size(species: &Species, rng: &mut ChaCha8Rng) -> [f64; 2] {
    // A sum of three uniform values approximates a normal distribution, and is portable bit for bit.
    let mut sample_noise = || {
        (rng.random::<[u32; 3]>().map(f64::from).iter().sum::<f64>() / f64::from(u32::MAX) - 1.5)
            / 4.0
    };
    let height_factor = 1.0 + sample_noise();
    let weight_factor = height_factor * height_factor + sample_noise();
    [
        species.weight * weight_factor,
        species.height * height_factor,
    ]
}

/// Formats a positive number with two decimals, as the game displays it.
fn format_size(value: f64) -> impl std::fmt::Display {
    let hundredths = ((value * 100.0).round() as u32).max(1);
    std::fmt::from_fn(move |f| write!(f, "{}.{:02}", hundredths / 100, hundredths % 100))
}
