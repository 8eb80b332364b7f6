//! Derives the rows of `levels.csv` and `power-ups.csv`.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::templates::Templates;
use super::{DerivedRow, GameMasterError, SkippedEntry, format_option};
use crate::pokemon::formula::Level;

const UPGRADES: &str = "POKEMON_UPGRADE_SETTINGS";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct PlayerLevel {
    /// The game stores these in 32 bits.
    cp_multiplier: Vec<f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct UpgradeSettings {
    stardust_cost: Vec<u16>,
    candy_cost: Vec<u16>,
    xl_candy_cost: Vec<u16>,
    xl_candy_min_pokemon_level: Option<usize>,
    shadow_stardust_multiplier: f32,
    shadow_candy_multiplier: f32,
    purified_stardust_multiplier: f32,
    purified_candy_multiplier: f32,
    max_normal_upgrade_level: f32,
}

/// Returns the levels and the power-ups. A missing value is an empty cell, which loading rejects.
pub(super) fn derive_levels(
    templates: &Templates,
    skipped: &mut Vec<SkippedEntry>,
) -> Result<[Vec<DerivedRow>; 2], GameMasterError> {
    let PlayerLevel { cp_multiplier } =
        parse_template("PLAYER_LEVEL_SETTINGS", templates.player_level)?;
    let upgrades: UpgradeSettings = parse_template(UPGRADES, templates.upgrades)?;
    let rules = [
        upgrades.shadow_stardust_multiplier,
        upgrades.shadow_candy_multiplier,
        upgrades.purified_stardust_multiplier,
        upgrades.purified_candy_multiplier,
        upgrades.max_normal_upgrade_level,
    ];
    if rules != [1.2, 1.2, 0.9, 0.9, 50.0] {
        skipped.push(SkippedEntry::new(
            UPGRADES,
            "the shadow factor stays 1.2, the purified factor 0.9, and the maximum level 50",
        ));
    }
    let get_multiplier = |index: usize| cp_multiplier.get(index).copied().map(f64::from);
    let (mut levels, mut power_ups) = (Vec::new(), Vec::new());
    for (index, level) in Level::list_all().iter().enumerate() {
        let level = ("level", level.to_string());
        let lower = index / 2;
        // A half level has the root mean square of its neighbours.
        let multiplier = get_multiplier(lower)
            .zip(get_multiplier(index.div_ceil(2)))
            .map(|(low, high)| ((low * low + high * high) / 2.0).sqrt());
        let has_power_up = index < Level::MAX_POWER_UP.to_index();
        let stardust = upgrades.stardust_cost.get(lower).filter(|_| has_power_up);
        levels.push(vec![
            level.clone(),
            ("multiplier", format_option(multiplier)),
            ("stardust", format_option(stardust)),
        ]);
        if has_power_up {
            let xl_index =
                (lower + 1).checked_sub(upgrades.xl_candy_min_pokemon_level.unwrap_or(40));
            let xl_candy = xl_index.map_or(Some(&0), |it| upgrades.xl_candy_cost.get(it));
            power_ups.push(vec![
                level,
                ("candy", format_option(upgrades.candy_cost.get(lower))),
                ("xl_candy", format_option(xl_candy)),
            ]);
        }
    }
    Ok([levels, power_ups])
}

fn parse_template<'a, T: Deserialize<'a>>(
    id: &str,
    json: Option<&'a RawValue>,
) -> Result<T, GameMasterError> {
    let json = json.ok_or_else(|| GameMasterError::Malformed(format!("it has no {id}")))?;
    serde_json::from_str(json.get())
        .map_err(|error| GameMasterError::Malformed(format!("{id}: {error}")))
}
