//! Compares a league's cut-offs with a brute-force enumeration of levels and IVs.

use evocp::pokemon::{Condition, Cutoffs, Evolution, GameVersion, League};

use crate::brute_force::LEVELS;
use crate::support::{GAME, compute_exact_cp, find_species, get_base_stats, round_cp};

/// Returns the CP before and after `evolution`, for every level and set of IVs that can take it.
fn list_cp_pairs(evolution: &Evolution) -> Vec<[u32; 2]> {
    let stats = [evolution.from, evolution.to].map(|it| get_base_stats(GameVersion::Current, it));
    let highest_stat = evolution.condition.and_then(Condition::get_highest_stat);
    (0..4096_u16)
        .map(|index| [index % 16, index / 16 % 16, index / 256].map(|iv| iv as u8))
        .filter(|ivs| {
            highest_stat.is_none_or(|stat| ivs.iter().all(|&iv| iv <= ivs[stat as usize]))
        })
        .flat_map(|ivs| {
            (LEVELS.iter()).map(move |it| {
                stats.map(|stats| round_cp(compute_exact_cp(stats, ivs, it.multiplier)))
            })
        })
        .collect()
}

#[test]
fn cutoffs_equal_brute_force() {
    for name in ["tinkatink", "tyrogue", "caterpie", "feebas", "nincada"] {
        for evolution in GAME[find_species(name)].list_descendants(GameVersion::Current) {
            let pairs = list_cp_pairs(evolution);
            for league in League::ALL {
                let expected = league.get_cap().map_or_default(|cap| {
                    let (within, exceeding): (Vec<[u32; 2]>, Vec<_>) =
                        pairs.iter().partition(|pair| pair[1] <= cap);
                    let max_cp = within.iter().map(|pair| pair[0]).max();
                    let min_exceeding_cp = exceeding.iter().map(|pair| pair[0]).min();
                    let safe_cp = (10..=max_cp.unwrap_or(0))
                        .take_while(|&cp| Some(cp) != min_exceeding_cp)
                        .last();
                    Cutoffs { safe_cp, max_cp }
                });
                let actual = GAME.compute_cutoffs(evolution, league);
                assert_eq!(actual, expected, "{name} in {league:?}");
            }
        }
    }
}
