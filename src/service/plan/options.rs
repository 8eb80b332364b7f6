//! The goal, the budgets and the restrictions of a plan.

use std::collections::{BTreeMap, BTreeSet};

use super::goal::Goal;
use crate::pokemon::{RequirementKind, SpeciesId};
use crate::problem::message::{Quoted, message, truncate_text};
use crate::problem::{Code, Locale, Problem};

const MAX_ROWS: usize = 20_000;
const MAX_STOCK: u32 = 100_000;

pub struct PlanOptions {
    pub goal: Goal,
    /// The candy of each family.
    pub stocks: BTreeMap<SpeciesId, u32>,
    /// The XL candy of each family.
    pub xl_stocks: BTreeMap<SpeciesId, u32>,
    /// Shared by all families; `None` is no limit.
    pub stardust: Option<u32>,
    /// 1-based row numbers.
    pub excluded_rows: BTreeSet<usize>,
    pub avoided_requirements: BTreeSet<RequirementKind>,
}

impl PlanOptions {
    pub(super) fn includes_family(&self, family: SpeciesId) -> bool {
        self.stocks.is_empty() || self.stocks.contains_key(&family)
    }

    /// Fails if the box is too large, or if an option refers to a row or a family outside the plan.
    pub(super) fn validate(&self, locale: Locale<'_>, row_count: usize) -> Result<(), Problem> {
        if row_count > MAX_ROWS {
            let message = message!(rows: "The box has {row_count} rows; a plan takes at most {max}. Plan \
                fewer families per request.", row_count, max = MAX_ROWS);
            return Err(Problem::new(Code::TooLarge, message));
        }
        if let Some(row) = (self.excluded_rows.iter()).find(|row| !(1..=row_count).contains(row)) {
            let message = message!(unknown_row: "`exclude` has row {row}, but the rows of the box are \
                numbered from 1 to {row_count}.", row, row_count);
            return Err(Problem::new(Code::InvalidValue, message).with_field("exclude"));
        }
        if let Some(&family) = (self.xl_stocks.keys()).find(|&&it| !self.includes_family(it)) {
            let message = message!(unplanned_family: "`xl_candy` names the {name} family, which is not \
                planned. Add it to `candy`.", name = locale.name_species(locale.game[family].family_namesake));
            return Err(Problem::new(Code::InvalidValue, message).with_field("xl_candy"));
        }
        Ok(())
    }
}

/// Resolves each key of the request's `field`, which may name any member of a family.
pub fn resolve_stocks(
    locale: Locale<'_>,
    field: &'static str,
    candy_by_name: &BTreeMap<String, u32>,
) -> Result<BTreeMap<SpeciesId, u32>, Problem> {
    let (game, mut stocks) = (locale.game, BTreeMap::new());
    let mut add_stock = |key: &str, stock| {
        let species = game.resolve_species(key, None, None).map_err(|error| {
            locale.describe_name_error(field, key, &error, &game.suggest_species(key))
        })?;
        let family = game[species].family;
        let message = if stock > MAX_STOCK {
            message!(stock_too_large: "The candy of {key} must be at most {max}.",
                key = Quoted(key), max = MAX_STOCK)
        } else if stocks.insert(family, stock).is_some() {
            message!(duplicate_family: "{key} and another key of `{field}` both name the {name} \
                family. Give its candy once.", key = Quoted(key), field, name = locale.name_species(game[family].family_namesake))
        } else {
            return Ok(());
        };
        Err(Problem::new(Code::InvalidValue, message))
    };
    for (key, &stock) in candy_by_name {
        add_stock(key, stock)
            .map_err(|it| it.with_field(format!("{field}.{}", truncate_text(key))))?;
    }
    Ok(stocks)
}
