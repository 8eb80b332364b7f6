//! Reads the tables of CP multipliers and power-up costs.

use serde::Deserialize;

use super::source::{TableError, TableFile, TableSource};
use crate::pokemon::formula::{Level, LevelData, PowerUpCost};

#[derive(Deserialize)]
struct LevelRow {
    level: f64,
    multiplier: f64,
    stardust: Option<u16>,
}

#[derive(Deserialize)]
struct PowerUpRow {
    level: f64,
    candy: u16,
    xl_candy: u16,
}

pub(super) fn read_levels(source: &TableSource) -> Result<Vec<LevelData>, TableError> {
    let mut candy_costs = Vec::new();
    source.for_each_row(TableFile::POWER_UPS, |row| {
        let PowerUpRow {
            level,
            candy,
            xl_candy,
        } = row.parse_record()?;
        parse_level(level, candy_costs.len())?;
        candy_costs.push((candy.into(), xl_candy.into()));
        Ok(())
    })?;
    if candy_costs.len() != Level::MAX_POWER_UP.to_index() {
        return Err(source.build_error(TableFile::POWER_UPS, None, "the last level must be 49.5"));
    }

    let mut levels = Vec::<LevelData>::with_capacity(Level::COUNT);
    source.for_each_row(TableFile::LEVELS, |row| {
        let LevelRow {
            level,
            multiplier,
            stardust,
        } = row.parse_record()?;
        let level = parse_level(level, levels.len())?;
        let is_increasing = levels
            .last()
            .is_none_or(|last| last.multiplier < multiplier);
        if !(0.01..=1.0).contains(&multiplier) || !is_increasing {
            return Err("`multiplier` must increase with the level, from 0.01 to 1".to_owned());
        }
        let (candy, xl_candy) = candy_costs
            .get(level.to_index())
            .copied()
            .unwrap_or_default();
        let power_up = stardust.map(|stardust| PowerUpCost {
            stardust: stardust.into(),
            candy,
            xl_candy,
        });
        levels.push(LevelData::new(level, multiplier, power_up));
        Ok(())
    })?;
    if levels.len() < Level::COUNT {
        return Err(source.build_error(TableFile::LEVELS, None, "the last level must be 51"));
    }
    Ok(levels)
}

fn parse_level(number: f64, row_index: usize) -> Result<Level, &'static str> {
    Level::new(number)
        .filter(|level| level.to_index() == row_index)
        .ok_or("`level` must ascend from 1 in steps of 0.5")
}
