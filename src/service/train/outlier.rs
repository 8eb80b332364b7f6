//! Rows that are likely mistyped, and the reason for each.

use super::diagnostics::round_significant;
use super::trainer::Trainer;
use crate::pokemon::SpeciesId;
use crate::problem::message::{Message, Quoted, message, truncate_text};
use crate::regression::{ScoredRow, Spec};
use crate::service::input::KnownField;
use crate::service::warning::build_english_formatter;

/// A row that is likely mistyped.
pub(super) struct Outlier {
    pub row: usize,
    pub reason: OutlierReason,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum OutlierReason {
    /// The CPs agree neither with the formula nor with the other rows of the group.
    ContradictsFormula,
    /// There is no formula for the group, and the CPs disagree with its other rows.
    ContradictsGroup,
    /// The CPs are those of an evolution into this other descendant.
    OtherEvolution(SpeciesId),
    /// `cp` is 10, which stands for any lower value, and too few other rows fix the multiplier.
    MinimumCp,
    /// The target is far from this prediction of the other rows.
    LargeResidual(f64),
}

impl From<&ScoredRow> for Outlier {
    fn from(scored: &ScoredRow) -> Self {
        Self {
            row: scored.row,
            reason: OutlierReason::LargeResidual(scored.held_out.unwrap_or(scored.fitted)),
        }
    }
}

impl Outlier {
    /// The formula accounts for the minimum CP, so such a row is no outlier to a calibrated model.
    pub fn applies_to(&self, spec: &Spec) -> bool {
        spec.base.is_none() || !matches!(self.reason, OutlierReason::MinimumCp)
    }

    pub fn describe(&self, &Trainer { game, dataset, .. }: &Trainer<'_>, target: &str) -> Message {
        let get_number = |name| {
            dataset
                .get_numbers(name)
                .get(self.row)
                .copied()
                .unwrap_or_default()
        };
        let (line, actual) = (dataset.get_line(self.row), get_number(target));
        let species = dataset
            .get_column(KnownField::Species.as_str())
            .and_then(|column| column.as_texts()?.get(self.row));
        let cause = match self.reason {
            OutlierReason::LargeResidual(predicted) => {
                return message!(
                    large_residual: "Line {line} has {target} {actual}, but the other rows predict {predicted}.",
                    line, target = Quoted(target), actual, predicted = round_significant(predicted),
                );
            }
            OutlierReason::ContradictsFormula => {
                message!(contradicts_formula: "Neither the game's \
            formula nor the other rows of its species give that.")
            }
            OutlierReason::ContradictsGroup => {
                message!(contradicts_group: "The other rows of its group do not give that.")
            }
            OutlierReason::OtherEvolution(species) => message!(
                other_evolution: "That is an evolution into {evolves_to}; name it in `evolves_to`.",
                evolves_to = build_english_formatter(game).locale.name_species(species),
            ),
            OutlierReason::MinimumCp => {
                message!(minimum_cp: "The game shows any lower CP as 10, so \
            the row cannot set a multiplier.")
            }
        };
        message!(
            "Line {line} has `cp` {cp} and `cp_new` {cp_new}.",
            line,
            cp = get_number(KnownField::Cp.as_str()),
            cp_new = actual
        )
        .with_sentence(cause)
        .with_param(
            "species",
            species.map(|name| truncate_text(name).to_string()),
        )
    }
}
