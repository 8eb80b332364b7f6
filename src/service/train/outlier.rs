//! Rows that are likely mistyped, and the reason for each.

use super::diagnostics::round_significant;
use super::selector::select_model;
use super::trainer::Trainer;
use super::{report, typos};
use crate::config::presets::CandidateSpec;
use crate::pokemon::SpeciesId;
use crate::problem::Problem;
use crate::problem::message::{Message, Quoted, message, truncate_text};
use crate::regression::{OutlierPolicy, ScoredRow, Spec};
use crate::service::input::{CP_NEW, Grouping, KnownField};
use crate::service::model::TrainedModel;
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

/// Drops the typos in `cp` and `cp_new` before the selection. For other columns nothing is known in
/// advance, so it drops the outliers of the selected fit and selects again.
pub(super) fn fit_without_outliers(
    mut trainer: Trainer<'_>,
    candidates: &[CandidateSpec],
) -> Result<TrainedModel, Problem> {
    let specs = || {
        candidates
            .iter()
            .map(|candidate| candidate.validated.spec())
    };
    let drops_outliers = specs().all(|spec| spec.outliers == OutlierPolicy::Drop);
    let cp = KnownField::Cp.as_str();
    let predicts_from_cp = specs().all(|spec| {
        spec.target == CP_NEW && (spec.per_group.contains_key(cp) || spec.shared.contains_key(cp))
    });
    if drops_outliers && predicts_from_cp {
        trainer.outliers = find_cp_typos(&trainer, specs())?;
    }
    let mut selection = select_model(&trainer, candidates)?;
    if drops_outliers && !predicts_from_cp && !selection.fit.outliers.is_empty() {
        trainer.outliers = selection.fit.outliers;
        selection = select_model(&trainer, candidates)?;
    }
    report::build_model(&trainer, selection)
}

/// Compares rows within the finest groups of any spec, and within species if there is that column.
fn find_cp_typos<'a>(
    trainer: &Trainer<'_>,
    specs: impl Iterator<Item = &'a Spec>,
) -> Result<Vec<Outlier>, Problem> {
    let dataset = trainer.dataset;
    let mut group_by: Vec<_> = specs.flat_map(|spec| spec.group_by.clone()).collect();
    group_by.push(KnownField::Species.as_str().to_owned());
    group_by.retain(|name| {
        dataset
            .get_column(name)
            .is_some_and(|column| column.as_texts().is_some())
    });
    group_by.sort_unstable();
    group_by.dedup();
    let cp_columns = [KnownField::Cp.as_str(), CP_NEW];
    let columns: Vec<_> = Grouping::list_required_columns(&group_by)
        .chain(cp_columns)
        .collect();
    let is_complete = dataset.mark_complete_rows(&columns);
    // A candidate that needs these groups reports the error itself.
    let Ok(groups) = trainer.group_rows_by(&group_by, &is_complete) else {
        return Ok(Vec::new());
    };
    let cps = cp_columns.map(|name| dataset.get_numbers(name));
    typos::find_typos(trainer.game, &groups, cps)
}
