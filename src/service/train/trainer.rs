//! Fits one candidate to the uploaded rows.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::AtomicBool;

use super::calibration::{
    Calibrator, MAX_CALIBRATION_ROWS, build_prior_histograms, sample_usable_rows,
};
use super::error::TrainingError;
use super::groups::{RowGroups, list_required_columns};
use super::outlier::Outlier;
use crate::config::presets::CandidateSpec;
use crate::plot::PriorHistograms;
use crate::regression::{
    BaseModel, CandidateScore, FitError, FitSummary, GridSearch, LambdaResult, MetricsAccumulator,
    RegressionModel, ScoredRow, Spec, TrainingData, sample_indices,
};
use crate::service::context::ServiceContext;
use crate::service::evaluate::{EvaluationError, Score, Scorer};
use crate::service::input::{Grouping, LabelledDataset};
use crate::service::model::{
    CalibratedPredictor, Predictor, RegressionPredictor, StoredCandidate, StoredErrors,
};

pub(super) struct Trainer<'a> {
    pub context: &'a ServiceContext,
    pub dataset: &'a LabelledDataset<'a>,
    pub test_set: Option<&'a LabelledDataset<'a>>,
    pub is_cancelled: &'a AtomicBool,
    /// The rows that no candidate is fitted to.
    pub outliers: Vec<Outlier>,
    /// The latest `group_by` and usable rows, with their groups, which the next spec often shares.
    pub last_groups: RefCell<Option<CachedGroups>>,
}

/// `None` without a test set.
type TestScore = Option<Result<Score, EvaluationError>>;
type CachedGroups = (Vec<String>, Vec<bool>, Rc<RowGroups>);

pub(super) struct FittedCandidate<'a> {
    pub groups: Rc<RowGroups>,
    pub score: CandidateScore,
    /// The errors of each λ.
    pub entries: Vec<StoredCandidate>,
    /// An error fails the training only after the selection, which the test set must not affect.
    pub test_score: TestScore,
    pub fit: CandidateFit<'a>,
}

pub(super) enum CandidateFit<'a> {
    /// Only the selected regression is finished.
    Regression(Box<GridSearch<'a>>),
    Calibrated {
        fit: Box<FinishedFit>,
        agreeing_fraction: f64,
    },
}

/// A model that can predict, with what its report needs.
pub(super) struct FinishedFit {
    pub predictor: Predictor,
    pub spec: Spec,
    pub errors: StoredErrors,
    /// Sorted by group.
    pub sample: Vec<ScoredRow>,
    /// `None` for a calibrated model that no species contradicts.
    pub regression: Option<FinishedRegression>,
    pub prior: Option<PriorHistograms>,
    /// The sampled rows that the prior ignored as copies.
    pub duplicate_rows: Vec<usize>,
}

pub(super) struct FinishedRegression {
    pub summary: FitSummary,
    pub errors: StoredErrors,
    pub row_count: usize,
    /// Empty for an ungrouped model.
    pub labels: Vec<String>,
    pub first_rows: Vec<usize>,
}

impl CandidateFit<'_> {
    /// Returns the fraction of a calibrated model's formula rows that agree with the formula.
    pub fn get_agreeing_fraction(&self) -> Option<f64> {
        match *self {
            Self::Regression(_) => None,
            Self::Calibrated {
                agreeing_fraction, ..
            } => Some(agreeing_fraction),
        }
    }

    pub fn get_lambda(&self) -> f64 {
        match self {
            Self::Regression(search) => search.best_result().lambda,
            Self::Calibrated { fit, .. } => fit.spec.lambda.as_fixed().unwrap_or_default(),
        }
    }
}

impl<'a> Trainer<'a> {
    /// Fails on the first invalid cell in a column that the candidate uses.
    pub fn check_cells(
        &self,
        CandidateSpec { validated, .. }: &CandidateSpec,
    ) -> Result<(), TrainingError> {
        let grouping = Grouping::new(&validated.spec().group_by, self.dataset.schema);
        Ok(self
            .dataset
            .check_cells(&list_required_columns(validated), &grouping)?)
    }

    /// Returns, for each row, whether it is complete and not an outlier for all of `specs`.
    pub fn mark_usable_rows(&self, specs: &[&CandidateSpec]) -> Vec<bool> {
        let mut columns: Vec<_> = specs
            .iter()
            .flat_map(|spec| list_required_columns(&spec.validated))
            .collect();
        columns.sort_unstable();
        columns.dedup();
        let mut is_usable = self.dataset.mark_complete_rows(&columns);
        for outlier in &self.outliers {
            is_usable[outlier.row] &= !specs
                .iter()
                .any(|spec| outlier.applies_to(spec.validated.spec()));
        }
        is_usable
    }

    pub fn build_calibrator(&self, base: BaseModel) -> Calibrator<'a> {
        Calibrator {
            game: &self.context.game,
            dataset: self.dataset,
            version: base.into(),
        }
    }

    pub fn fit_candidate(
        &self,
        spec: &CandidateSpec,
        is_usable: &[bool],
    ) -> Result<FittedCandidate<'a>, TrainingError> {
        let groups = self.group_rows(spec, is_usable)?;
        let (score, fit) = match spec.validated.spec().base {
            Some(base) => self.fit_calibrated(spec, base, &groups, is_usable)?,
            None => {
                let search = self.run_grid_search(spec, &groups)?;
                (
                    search.score_candidate(),
                    CandidateFit::Regression(Box::new(search)),
                )
            }
        };
        let (test_score, lambda_errors) = self.score_test_set(spec, &groups, &fit);
        let build_entry = |(lambda, errors)| StoredCandidate {
            preset: spec.get_unmodified_preset(),
            lambda,
            weights: score.weight_count,
            errors,
            chosen: false,
        };
        let entries = lambda_errors.into_iter().map(build_entry).collect();
        Ok(FittedCandidate {
            groups,
            score,
            entries,
            test_score,
            fit,
        })
    }

    fn group_rows(
        &self,
        CandidateSpec { validated, .. }: &CandidateSpec,
        is_usable: &[bool],
    ) -> Result<Rc<RowGroups>, TrainingError> {
        if let Some(outlier) = self.outliers.first()
            && !is_usable.contains(&true)
        {
            return Err(TrainingError::OnlyOutliers(Box::new(
                outlier.describe(self.dataset, &validated.spec().target),
            )));
        }
        self.group_rows_by(
            &validated.spec().group_by,
            &list_required_columns(validated),
            is_usable,
        )
    }

    /// Fails as [`RowGroups::new`] does.
    pub fn group_rows_by(
        &self,
        group_by: &[String],
        columns: &[&str],
        is_usable: &[bool],
    ) -> Result<Rc<RowGroups>, TrainingError> {
        let mut cache = self.last_groups.borrow_mut();
        let entry = match cache
            .take()
            .filter(|(names, mask, _)| names == group_by && mask == is_usable)
        {
            Some(entry) => entry,
            None => {
                let groups =
                    RowGroups::new(self.context, self.dataset, group_by, columns, is_usable)?;
                (group_by.to_vec(), is_usable.to_vec(), Rc::new(groups))
            }
        };
        Ok(cache.insert(entry).2.clone())
    }

    fn run_grid_search(
        &self,
        CandidateSpec { validated, .. }: &CandidateSpec,
        groups: &RowGroups,
    ) -> Result<GridSearch<'a>, FitError> {
        let data = TrainingData {
            inputs: validated
                .inputs()
                .iter()
                .map(|name| self.dataset.get_numbers(name))
                .collect(),
            target: self.dataset.get_numbers(&validated.spec().target),
            groups: &groups.group_by_row,
        };
        GridSearch::run(validated, &data, self.is_cancelled)
    }

    /// Fits the regression to the groups that contradict the formula, and the prior to the others.
    /// The errors are those of a uniform sample of both.
    fn fit_calibrated(
        &self,
        spec: &CandidateSpec,
        base: BaseModel,
        groups: &RowGroups,
        is_usable: &[bool],
    ) -> Result<(CandidateScore, CandidateFit<'a>), TrainingError> {
        let (game, calibrator) = (&self.context.game, self.build_calibrator(base));
        let is_regression_group = calibrator.mark_regression_groups(groups);
        let is_regression_row =
            |row: usize| is_regression_group.get(groups.group_by_row[row] as usize) == Some(&true);
        let (regression_rows, formula_rows): (Vec<_>, Vec<_>) =
            sample_usable_rows(is_usable, MAX_CALIBRATION_ROWS)
                .partition(|&row| is_regression_row(row));
        let learned = calibrator.learn_prior(&formula_rows, groups);
        let mut sample = learned.sample;
        let (mut predictor, mut regression) = (None, None);
        if is_regression_group.contains(&true) {
            let subset = self.group_rows(
                spec,
                &Vec::from_iter((0..is_usable.len()).map(is_regression_row)),
            )?;
            let (fitted, finished) =
                self.finish_regression(&self.run_grid_search(spec, &subset)?, &subset)?;
            let scored = &finished.summary.sample;
            sample.extend(
                sample_indices(scored.len(), regression_rows.len()).map(|index| ScoredRow {
                    group: groups.group_by_row[scored[index].row] as usize,
                    ..scored[index]
                }),
            );
            (predictor, regression) = (Some(fitted), Some(finished));
        }
        sample.sort_by_key(|row| row.group);
        let compute_metrics = |get_prediction: fn(&ScoredRow) -> Option<f64>| {
            let (actual, predicted): (Vec<_>, Vec<_>) = sample
                .iter()
                .filter_map(|row| Some((row.actual, get_prediction(row)?)))
                .unzip();
            MetricsAccumulator::from_predictions(&actual, &predicted).compute_metrics()
        };
        let train =
            compute_metrics(|row| Some(row.fitted)).ok_or(TrainingError::NoFormulaRows(base))?;
        let validation = compute_metrics(|row| row.held_out);
        let summary = regression.as_ref().map(|regression| &regression.summary);
        let score = CandidateScore {
            validation_mae: validation.map(|metrics| metrics.mae),
            weight_count: summary.map_or(0, |summary| summary.coefficients.len()),
            max_abs_target: sample
                .iter()
                .fold(0.0, |max, row| row.actual.abs().max(max)),
            ..CandidateScore::default()
        };
        let spec = summary
            .map_or(spec.validated.spec(), |summary| &summary.spec)
            .clone();
        let prior = Some(build_prior_histograms(game.get_prior(), &learned.prior));
        let predictor = Predictor::Calibrated(Box::new(CalibratedPredictor {
            base,
            prior: learned.prior,
            regression: predictor,
            columns: spec.columns.clone(),
        }));
        let errors = StoredErrors {
            train,
            validation,
            test: None,
        };
        let fit = Box::new(FinishedFit {
            predictor,
            spec,
            errors,
            sample,
            regression,
            prior,
            duplicate_rows: learned.duplicate_rows,
        });
        Ok((
            score,
            CandidateFit::Calibrated {
                fit,
                agreeing_fraction: learned.agreeing_fraction,
            },
        ))
    }

    fn finish_regression(
        &self,
        search: &GridSearch<'_>,
        groups: &RowGroups,
    ) -> Result<(RegressionPredictor, FinishedRegression), FitError> {
        let summary = search.finish()?;
        let &LambdaResult {
            train, validation, ..
        } = search.best_result();
        let keys = groups
            .keys
            .iter()
            .filter(|_| !summary.spec.group_by.is_empty());
        let predictor = self.build_predictor(summary.model.clone(), &summary.spec, groups);
        let regression = FinishedRegression {
            labels: keys.map(|key| key.to_label(&self.context.game)).collect(),
            summary,
            errors: StoredErrors {
                train,
                validation,
                test: None,
            },
            row_count: search.row_count(),
            first_rows: groups.first_rows.clone(),
        };
        Ok((predictor, regression))
    }

    /// Calibrates a regression's intervals.
    pub fn finish_fit(
        &self,
        fit: CandidateFit<'_>,
        groups: &RowGroups,
    ) -> Result<FinishedFit, FitError> {
        let search = match fit {
            CandidateFit::Calibrated { fit, .. } => return Ok(*fit),
            CandidateFit::Regression(search) => search,
        };
        let (predictor, mut regression) = self.finish_regression(&search, groups)?;
        let predictor = Predictor::Regression(Box::new(predictor));
        Ok(FinishedFit {
            predictor,
            spec: regression.summary.spec.clone(),
            errors: regression.errors,
            sample: std::mem::take(&mut regression.summary.sample),
            regression: Some(regression),
            prior: None,
            duplicate_rows: Vec::new(),
        })
    }

    /// Returns the test score of the best λ, and each λ with its errors.
    fn score_test_set(
        &self,
        spec: &CandidateSpec,
        groups: &RowGroups,
        fit: &CandidateFit<'_>,
    ) -> (TestScore, Vec<(f64, StoredErrors)>) {
        let scorer = self.test_set.map(|dataset| Scorer {
            dataset,
            game: &self.context.game,
            is_cancelled: self.is_cancelled,
        });
        let search = match fit {
            CandidateFit::Regression(search) => search,
            CandidateFit::Calibrated { fit: finished, .. } => {
                let score = scorer.map(|scorer| scorer.score_model(&finished.predictor));
                let test = score.iter().flatten().next().map(|score| score.metrics);
                return (
                    score,
                    vec![(
                        fit.get_lambda(),
                        StoredErrors {
                            test,
                            ..finished.errors
                        },
                    )],
                );
            }
        };
        let mut test_metrics = Vec::new();
        let score = scorer.map(|scorer| {
            let model = search.build_uncalibrated_model(search.best_result());
            let predictor = self.build_predictor(model, spec.validated.spec(), groups);
            let score;
            (score, test_metrics) =
                scorer.score_lambdas(&Predictor::Regression(Box::new(predictor)), search)?;
            Ok(score)
        });
        let list_errors = |(
            index,
            &LambdaResult {
                lambda,
                train,
                validation,
                ..
            },
        ): (usize, _)| {
            (
                lambda,
                StoredErrors {
                    train,
                    validation,
                    test: test_metrics.get(index).copied().flatten(),
                },
            )
        };
        (
            score,
            search
                .results()
                .iter()
                .enumerate()
                .map(list_errors)
                .collect(),
        )
    }

    fn build_predictor(
        &self,
        model: RegressionModel,
        spec: &Spec,
        groups: &RowGroups,
    ) -> RegressionPredictor {
        let mut predictor = RegressionPredictor::new(model, spec, &groups.keys);
        predictor.columns.extend(self.dataset.list_unit_columns());
        if predictor.predicts_cp() {
            groups.record_species(self.context, self.dataset, &mut predictor);
        }
        predictor
    }
}
