//! Selects one of several candidate specs by validation error, on the rows that all can use.

use std::rc::Rc;

use super::error::{SparseColumn, TrainingError};
use super::groups::{RowGroups, list_required_columns};
use super::trainer::{FinishedFit, FittedCandidate, Trainer};
use super::warning::{Exclusion, ExclusionReason, TrainingWarning};
use crate::config::presets::CandidateSpec;
use crate::regression::{CandidateScore, FitError, select_candidate};
use crate::service::evaluate::Score;
use crate::service::input::{CP_NEW, Grouping, KnownField, LabelledDataset};
use crate::service::model::StoredCandidate;

/// Minimum fraction of rows that must have a candidate's inputs. Its incomplete rows are removed
/// from the comparison of all candidates.
const MIN_INPUT_FRACTION: f64 = 0.9;
/// Minimum fraction of rows that must have every `group_by` column.
const MIN_GROUP_FRACTION: f64 = 0.5;
/// The same for `cp_new`, which an ungrouped curve predicts far worse.
const MIN_CP_GROUP_FRACTION: f64 = 0.2;
/// Maximum fraction of groups whose curve interpolates their rows. Validation cannot score such a
/// curve, since holding out a row drops a term.
const MAX_INTERPOLATING_FRACTION: f64 = 0.05;
/// Maximum fraction of rows that are alone in their group, if a calibrated model is available. It
/// estimates the fraction of new rows that a regression would reject (Good–Turing).
const MAX_SINGLE_ROW_FRACTION: f64 = 0.05;
/// Minimum fraction of the rows that a calibrated model leaves to the formula that agree with it.
const MIN_AGREEING_FRACTION: f64 = 0.8;

/// The selected candidate, fitted to all rows that it can use.
pub(super) struct Selection<'a> {
    pub spec: &'a CandidateSpec,
    pub fit: FinishedFit,
    pub test_score: Option<Score>,
    pub groups: Rc<RowGroups>,
    pub candidates: Vec<StoredCandidate>,
    pub warnings: Vec<TrainingWarning>,
}

/// Fits the only candidate, or the best of several. Fails with the first error if none can be fitted.
pub(super) fn select_model<'a>(
    trainer: &Trainer<'a>,
    specs: &'a [CandidateSpec],
) -> Result<Selection<'a>, TrainingError> {
    let mut selector = ModelSelector {
        trainer,
        results: Vec::new(),
        exclusions: Vec::new(),
        leader: None,
    };
    let mut comparable = match specs {
        [only] => trainer.check_cells(only).map(|()| vec![only])?,
        _ => selector.filter_candidates(specs),
    };
    let is_usable = trainer.mark_usable_rows(&comparable);
    comparable.sort_by_key(|spec| spec.validated.spec().base.is_some());
    retain_best_base(trainer, &mut comparable, &is_usable);
    for &spec in &comparable {
        selector.evaluate_candidate(spec, &is_usable)?;
    }
    let has_no_known_species = selector
        .results
        .iter()
        .any(|result| result.has_known_species == Some(false));
    let mut selection = selector.finish_selection(count_rows(&is_usable))?;
    if selection.spec.validated.spec().group_by.is_empty() {
        selection.warnings.extend(detect_missing_species(
            trainer.dataset,
            specs,
            has_no_known_species,
        ));
    }
    Ok(selection)
}

/// Keeps the calibrated candidates of the formula that most rows agree with, and none if no row does.
/// The other formula could win only by chance, and would be wrong for the species not in the data.
fn retain_best_base(trainer: &Trainer<'_>, specs: &mut Vec<&CandidateSpec>, is_usable: &[bool]) {
    if specs.len() == 1 {
        return;
    }
    let get_base = |spec: &&CandidateSpec| spec.validated.spec().base;
    let counts = (specs.iter().filter_map(get_base).rev()).map(|base| {
        (
            base,
            trainer
                .build_calibrator(base)
                .count_agreeing_rows(is_usable),
        )
    });
    let has_regression = specs.iter().any(|spec| get_base(spec).is_none());
    let best = counts
        .max_by_key(|&(_, count)| count)
        .filter(|&(_, count)| count > 0 || !has_regression);
    specs.retain(|spec| {
        get_base(spec).is_none_or(|base| best.is_some_and(|(best, _)| best == base))
    });
}

struct CandidateResult<'a> {
    spec: &'a CandidateSpec,
    score: CandidateScore,
    lambda_errors: Vec<StoredCandidate>,
    /// Whether any group is a species of the game; `None` unless it predicts CP by species.
    has_known_species: Option<bool>,
}

impl CandidateResult<'_> {
    fn is_calibrated(&self) -> bool {
        self.spec.validated.spec().base.is_some()
    }
}

struct ModelSelector<'t, 'a> {
    trainer: &'t Trainer<'a>,
    results: Vec<CandidateResult<'a>>,
    exclusions: Vec<Exclusion>,
    /// The best fit so far, with its index in `results`. The others are dropped, as each holds a
    /// copy of the rows.
    leader: Option<(usize, FittedCandidate<'a>)>,
}

impl<'a> ModelSelector<'_, 'a> {
    /// Returns the candidates whose columns are valid and complete enough. Skips a candidate with
    /// an absent column without a warning.
    fn filter_candidates(&mut self, specs: &'a [CandidateSpec]) -> Vec<&'a CandidateSpec> {
        let dataset = self.trainer.dataset;
        let count_complete_rows = |spec: &'a CandidateSpec| {
            let columns = list_required_columns(&spec.validated);
            let group_column_count =
                Grouping::list_required_columns(&spec.validated.spec().group_by).count();
            let count = |columns| count_rows(&dataset.mark_complete_rows(columns)) as f64;
            let is_present = columns
                .iter()
                .all(|name| dataset.get_column(name).is_some());
            is_present.then(|| (spec, count(&columns[group_column_count..]), count(&columns)))
        };
        let present: Vec<_> = specs.iter().filter_map(count_complete_rows).collect();
        let max_rows = present.iter().map(|&(.., count)| count).fold(0.0, f64::max);
        let mut comparable = Vec::new();
        for (spec, rows_with_inputs, complete_rows) in present {
            let min_fraction = match spec.validated.spec().target == CP_NEW {
                true => MIN_CP_GROUP_FRACTION,
                false => MIN_GROUP_FRACTION,
            };
            let is_sparse = rows_with_inputs < MIN_INPUT_FRACTION * max_rows
                || complete_rows < min_fraction * max_rows;
            let error = self.trainer.check_cells(spec).err().or_else(|| {
                let columns = list_required_columns(&spec.validated);
                is_sparse.then(|| {
                    TrainingError::TooFewCompleteRows(SparseColumn::find(dataset, &columns))
                })
            });
            match error {
                Some(error) => self.exclude_failed(spec, error),
                None => comparable.push(spec),
            }
        }
        comparable
    }

    /// Fails if the selection cannot continue without this candidate.
    fn evaluate_candidate(
        &mut self,
        spec: &'a CandidateSpec,
        is_usable: &[bool],
    ) -> Result<(), TrainingError> {
        let fitted = match self.trainer.fit_candidate(spec, is_usable) {
            Ok(fitted) => fitted,
            Err(
                error @ TrainingError::Fit(FitError::TooManyGroups { .. } | FitError::Cancelled),
            ) => return Err(error),
            Err(error) => {
                self.exclude_failed(spec, error);
                return Ok(());
            }
        };
        let has_alternative = self.results.iter().any(|result| !result.is_calibrated());
        if has_alternative
            && fitted
                .fit
                .get_agreeing_fraction()
                .is_some_and(|fraction| fraction < MIN_AGREEING_FRACTION)
        {
            return Ok(());
        }
        let model_spec = spec.validated.spec();
        let is_by_species =
            model_spec.target == CP_NEW && Grouping::is_by_species(&model_spec.group_by);
        let index = self.results.len();
        self.results.push(CandidateResult {
            spec,
            score: fitted.score,
            lambda_errors: fitted.entries.clone(),
            has_known_species: is_by_species
                .then(|| fitted.groups.has_known_species(&self.trainer.context.game)),
        });
        if Ranking::new(&self.results).find_best_index() == Some(index) {
            self.leader = Some((index, fitted));
        }
        Ok(())
    }

    fn exclude_failed(&mut self, spec: &CandidateSpec, error: TrainingError) {
        self.exclusions.push(Exclusion {
            presets: Vec::from_iter(spec.preset.clone()),
            reason: ExclusionReason::Failed(error),
        });
    }

    /// Refits the best candidate only if it can use more rows than were compared, or was dropped.
    fn finish_selection(
        mut self,
        compared_row_count: usize,
    ) -> Result<Selection<'a>, TrainingError> {
        let ranking = Ranking::new(&self.results);
        let Some(best_index) = ranking.find_best_index() else {
            return Err(match self.exclusions.into_iter().next() {
                Some(Exclusion {
                    reason: ExclusionReason::Failed(error),
                    ..
                }) => error,
                _ => FitError::NoRows.into(),
            });
        };
        let spec = self.results[best_index].spec;
        let is_usable = self.trainer.mark_usable_rows(&[spec]);
        let has_more_rows = count_rows(&is_usable) > compared_row_count;
        let winner = match self
            .leader
            .filter(|&(index, _)| index == best_index && !has_more_rows)
        {
            Some((_, fitted)) => fitted,
            None => self.trainer.fit_candidate(spec, &is_usable)?,
        };
        let lambda = winner.fit.get_lambda();
        let mut candidates = Vec::new();
        for &index in &ranking.eligible_indices {
            let errors = &self.results[index].lambda_errors;
            let chosen_index = errors
                .iter()
                .position(|entry| index == best_index && entry.lambda == lambda);
            candidates.extend(
                errors
                    .iter()
                    .enumerate()
                    .map(|(index, entry)| StoredCandidate {
                        chosen: chosen_index == Some(index),
                        ..entry.clone()
                    }),
            );
        }
        self.exclusions.extend(ranking.exclusions);
        let warnings = has_more_rows
            .then_some(TrainingWarning::ComparedOnFewerRows {
                row_count: compared_row_count,
            })
            .into_iter()
            .chain([TrainingWarning::ExcludedPresets(self.exclusions)])
            .collect();
        Ok(Selection {
            spec,
            test_score: winner
                .test_score
                .transpose()
                .map_err(TrainingError::TestSet)?,
            fit: self.trainer.finish_fit(winner.fit, &winner.groups)?,
            groups: winner.groups,
            candidates,
            warnings,
        })
    }
}

/// Partitions fitted candidates by whether their validation error is reliable.
struct Ranking<'r, 'a> {
    results: &'r [CandidateResult<'a>],
    eligible_indices: Vec<usize>,
    exclusions: Vec<Exclusion>,
}

impl<'r, 'a> Ranking<'r, 'a> {
    fn new(results: &'r [CandidateResult<'a>]) -> Self {
        let mut ranking = Self {
            results,
            eligible_indices: (0..results.len()).collect(),
            exclusions: Vec::new(),
        };
        ranking.exclude_candidates(ExclusionReason::Interpolating, |result| {
            result.score.interpolating_fraction > MAX_INTERPOLATING_FRACTION
        });
        if results.iter().any(CandidateResult::is_calibrated) {
            ranking.exclude_candidates(ExclusionReason::ManySingleRowGroups, |result| {
                result.score.unvalidated_fraction > MAX_SINGLE_ROW_FRACTION
            });
        }
        // An ungrouped curve can win on a single species, or where no group can be validated. It
        // would then predict all other species, with errors of several hundred percent.
        let ignores_species = |result: &CandidateResult<'_>| result.has_known_species != Some(true);
        if ranking
            .find_best_index()
            .is_some_and(|index| ignores_species(&results[index]))
        {
            ranking.exclude_candidates(ExclusionReason::IgnoresSpecies, ignores_species);
        }
        ranking.exclude_candidates(ExclusionReason::NotValidated, |result| {
            result.score.validation_mae.is_none()
        });
        ranking
    }

    /// Does nothing if no candidate would remain.
    fn exclude_candidates(
        &mut self,
        reason: ExclusionReason,
        is_excluded: impl Fn(&CandidateResult<'_>) -> bool,
    ) {
        let (excluded, remaining): (Vec<usize>, Vec<_>) = self
            .eligible_indices
            .iter()
            .partition(|&&index| is_excluded(&self.results[index]));
        if !excluded.is_empty() && !remaining.is_empty() {
            self.eligible_indices = remaining;
            let presets = excluded
                .iter()
                .filter_map(|&index| self.results[index].spec.preset.clone());
            self.exclusions.push(Exclusion {
                presets: presets.collect(),
                reason,
            });
        }
    }

    fn find_best_index(&self) -> Option<usize> {
        let scores: Vec<_> = self
            .eligible_indices
            .iter()
            .map(|&index| self.results[index].score)
            .collect();
        select_candidate(&scores).map(|position| self.eligible_indices[position])
    }
}

fn detect_missing_species(
    dataset: &LabelledDataset<'_>,
    specs: &[CandidateSpec],
    has_no_known_species: bool,
) -> Option<TrainingWarning> {
    let is_expected = specs
        .iter()
        .any(|spec| Grouping::is_by_species(&spec.validated.spec().group_by));
    let unmapped_header = dataset
        .table
        .iter_unmatched_headers()
        .next()
        .map(str::to_owned);
    let header = match dataset.get_column(KnownField::Species.as_str()) {
        None if is_expected && unmapped_header.is_some() => None,
        Some(column) if has_no_known_species => Some(column.get_header().to_owned()),
        _ => return None,
    };
    Some(TrainingWarning::SpeciesNotFound {
        header,
        unmapped_header,
    })
}

fn count_rows(is_usable: &[bool]) -> usize {
    is_usable.iter().filter(|&&is_usable| is_usable).count()
}
