//! Rows that are likely mistyped, and the reason for each.

use crate::pokemon::SpeciesId;
use crate::regression::{ScoredRow, Spec};
use crate::service::input::{KnownField, LabelledDataset};

/// A row that is likely mistyped.
pub(super) struct Outlier {
    pub row: usize,
    pub reason: OutlierReason,
}

#[derive(Clone, Copy, Debug)]
pub enum OutlierReason {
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

/// An outlier with its cells.
#[derive(Debug)]
pub struct OutlierRow {
    pub line: u64,
    pub reason: OutlierReason,
    pub species: Option<String>,
    pub cp: Option<f64>,
    pub target: String,
    pub actual: f64,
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

    pub fn describe(&self, dataset: &LabelledDataset<'_>, target: &str) -> OutlierRow {
        let get_number = |name| dataset.get_numbers(name).get(self.row).copied();
        let species = dataset
            .get_column(KnownField::Species.as_str())
            .and_then(|column| column.as_texts()?.get(self.row));
        OutlierRow {
            line: dataset.get_line(self.row),
            reason: self.reason,
            species: species.map(str::to_owned),
            cp: get_number(KnownField::Cp.as_str()),
            target: target.to_owned(),
            actual: get_number(target).unwrap_or_default(),
        }
    }
}
