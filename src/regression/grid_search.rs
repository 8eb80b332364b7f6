//! The choice of λ: fits and cross-validates every value of the grid.

use std::sync::atomic::AtomicBool;

use itertools::{Itertools, izip};

use crate::regression::coefficients::{
    ReducedGroup, TermCoefficient, list_coefficients, list_reduced_groups,
};
use crate::regression::conformal::Calibration;
use crate::regression::data::TrainingData;
use crate::regression::design::{ActiveTerms, Basis, Design, FoldPartition, SufficientStatistics};
use crate::regression::error::FitError;
use crate::regression::metrics::{MetricsAccumulator, RegressionMetrics};
use crate::regression::model::RegressionModel;
use crate::regression::outliers::{OutlierDetector, rank_outliers};
use crate::regression::scoring::ScoredRow;
use crate::regression::selection::CandidateScore;
use crate::regression::solver::{
    AdaptiveStatistics, DescentReport, Solution, find_redundant_terms, resolve_iterations,
    solve_lambda,
};
use crate::regression::spec::{Lambda, Spec};
use crate::regression::validation::ValidatedSpec;

/// Maximum size of the calibration sample. It determines a 90% quantile to about 0.25%.
const MAX_CALIBRATION_ROWS: usize = 16_000;

/// The fit and metrics of one λ.
pub struct LambdaResult {
    pub lambda: f64,
    pub train: RegressionMetrics,
    /// `None` if every group has a single distinct row.
    pub validation: Option<RegressionMetrics>,
    solution: Solution,
}

/// A spec, fitted with each of its λ values. Owns a sorted copy of the rows.
pub struct GridSearch<'a> {
    spec: Spec,
    design: Design<'a>,
    active_terms: Vec<ActiveTerms>,
    redundant_terms: Vec<(Option<usize>, usize)>,
    results: Vec<LambdaResult>,
    /// The λ values for which the solver diverged or overflowed.
    pub failures: Vec<(f64, FitError)>,
    best_index: usize,
}

/// The model of the best λ, with its diagnostics.
pub struct FitSummary {
    pub model: RegressionModel,
    /// The spec, with the selected λ and the resolved descent settings.
    pub spec: Spec,
    pub coefficients: Vec<TermCoefficient>,
    pub descent: Option<DescentReport>,
    pub reduced_groups: Vec<ReducedGroup>,
    /// Linear combinations of earlier terms, each with its group unless it is shared.
    pub redundant_terms: Vec<(Option<usize>, String)>,
    /// Sorted by descending relative error.
    pub outliers: Vec<ScoredRow>,
    /// The calibration sample, sorted by group.
    pub sample: Vec<ScoredRow>,
    /// The number of rows that have an out-of-fold prediction.
    pub validated_row_count: usize,
    /// Rows that were held out together with the row that they duplicate.
    pub duplicate_rows: Vec<usize>,
}

impl LambdaResult {
    fn new(
        lambda: f64,
        solution: Solution,
        [train, validation]: [MetricsAccumulator; 2],
    ) -> Result<Self, FitError> {
        let is_finite = solution.raw.iter().all(|weight| weight.is_finite())
            && (validation.get_row_count() == 0 || validation.compute_metrics().is_some());
        Ok(Self {
            lambda,
            train: train
                .compute_metrics()
                .filter(|_| is_finite)
                .ok_or(FitError::Overflow)?,
            validation: validation.compute_metrics(),
            solution,
        })
    }
}

impl<'a> GridSearch<'a> {
    /// Fits and cross-validates every λ. Setting `cancelled` stops the work.
    ///
    /// # Errors
    /// Fails if the data exceeds a limit or has too few rows, or if the solver fails for every λ.
    pub fn run(
        validated: &ValidatedSpec,
        data: &TrainingData<'_>,
        cancelled: &'a AtomicBool,
    ) -> Result<Self, FitError> {
        let (mut spec, terms) = (validated.spec.clone(), &validated.terms);
        let partition = FoldPartition::new(data, cancelled);
        check_size(validated, &partition)?;
        if let Some(settings) = spec.solver.get_descent_settings_mut() {
            settings.iterations = Some(resolve_iterations(validated, settings, &partition)?);
        }
        let basis = Basis::new(terms, &partition)?;
        let design = Design { partition, basis };
        let statistics = AdaptiveStatistics::new(&design)?;
        let active_terms = statistics.run_with_fallback(
            SufficientStatistics::list_active_terms,
            SufficientStatistics::list_active_terms,
        )?;
        let redundant_terms =
            statistics.run_with_fallback(find_redundant_terms, find_redundant_terms)?;

        let row_count = design.partition.get_row_count();
        let min_rows = terms.get_shared_power_range().len() + usize::from(terms.intercept);
        let (mut lambdas, mut solutions, mut failures) = (Vec::new(), Vec::new(), Vec::new());
        for &lambda in validated
            .lambdas
            .iter()
            .filter(|&&lambda| lambda > 0.0 || row_count >= min_rows)
        {
            match solve_lambda(&statistics, &spec.solver, lambda) {
                Ok(solution) => {
                    lambdas.push(lambda);
                    solutions.push(solution);
                }
                Err(error @ (FitError::Diverged { .. } | FitError::Overflow)) => {
                    failures.push((lambda, error))
                }
                Err(error) => return Err(error),
            }
        }
        drop(statistics);
        let accumulators = design.accumulate_metrics(&solutions)?;
        let results = izip!(lambdas, solutions, accumulators)
            .map(|(lambda, solution, metrics)| LambdaResult::new(lambda, solution, metrics))
            .collect::<Result<Vec<_>, _>>()?;
        let best_index = (results.iter())
            .map(|it| it.validation.map_or(f64::INFINITY, |metrics| metrics.mae))
            .position_min_by(f64::total_cmp)
            .ok_or_else(|| match failures.first() {
                Some((_, error)) => error.clone(),
                None => FitError::TooFewRows {
                    row_count,
                    min_rows,
                },
            })?;
        Ok(Self {
            spec,
            design,
            active_terms,
            redundant_terms,
            results,
            failures,
            best_index,
        })
    }

    pub fn get_row_count(&self) -> usize {
        self.design.partition.get_row_count()
    }

    pub fn list_results(&self) -> &[LambdaResult] {
        &self.results
    }

    /// Returns the result with the minimum validation MAE.
    pub fn get_best_result(&self) -> &LambdaResult {
        &self.results[self.best_index]
    }

    /// Returns what model selection compares of the best result.
    pub fn score_candidate(&self) -> CandidateScore {
        let FoldPartition { groups, target, .. } = &self.design.partition;
        let terms = &self.design.basis.terms;
        let weight_counts = self
            .active_terms
            .iter()
            .map(|active| active.filter_active(0..terms.group_term_count).count());
        let interpolating = weight_counts
            .clone()
            .zip(groups)
            .filter(|&(weight_count, group)| {
                weight_count > 1 && group.distinct_count <= weight_count
            });
        CandidateScore {
            interpolating_fraction: interpolating.count() as f64 / groups.len() as f64,
            validation_mae: self.get_best_result().validation.map(|metrics| metrics.mae),
            weight_count: weight_counts.sum::<usize>() + terms.get_shared_power_range().len(),
            max_abs_target: target.iter().fold(0.0, |max, y| y.abs().max(max)),
        }
    }

    /// Returns the model of `result`, with intervals of zero width.
    pub fn build_uncalibrated_model(&self, result: &LambdaResult) -> RegressionModel {
        self.build_model(
            result,
            &Calibration::new_zero_width(self.active_terms.len()),
        )
    }

    fn build_model(&self, result: &LambdaResult, calibration: &Calibration) -> RegressionModel {
        RegressionModel::new(
            &self.design,
            &self.active_terms,
            &result.solution.fitted,
            calibration,
        )
    }

    /// Calibrates the intervals of the best result, and finds its outliers.
    ///
    /// # Errors
    /// [`FitError::Cancelled`].
    pub fn finish(&self) -> Result<FitSummary, FitError> {
        let (design, active_terms) = (&self.design, &self.active_terms);
        let (best, terms, partition) = (
            self.get_best_result(),
            &design.basis.terms,
            &design.partition,
        );
        let sample = design.score_sample(&best.solution, MAX_CALIBRATION_ROWS)?;
        let (calibration, detector) = rayon::join(
            || Calibration::new(&sample, active_terms.len()),
            || OutlierDetector::new(&sample, active_terms.len()),
        );
        let outliers = design.find_outliers(&best.solution, |group, actual, held_out| {
            detector.is_outlier(group, actual, held_out)
        })?;

        let descent = best.solution.descent.clone();
        let mut spec = self.spec.clone();
        spec.lambda = Lambda::Fixed(best.lambda);
        if let Some(settings) = spec.solver.get_descent_settings_mut() {
            settings.learning_rate = descent.as_ref().map(|descent| descent.learning_rate);
        }
        Ok(FitSummary {
            model: self.build_model(best, &calibration),
            spec,
            coefficients: list_coefficients(terms, active_terms, &best.solution.raw),
            descent,
            reduced_groups: list_reduced_groups(terms, active_terms, partition),
            redundant_terms: (self.redundant_terms.iter())
                .map(|&(group, term)| (group, terms.format_name(term)))
                .collect(),
            outliers: rank_outliers(outliers, partition.get_row_count()),
            sample,

            validated_row_count: partition.count_validated_rows(),
            duplicate_rows: (partition.duplicates.iter())
                .map(|&position| partition.source_rows[position] as usize)
                .collect(),
        })
    }
}

fn check_size(validated: &ValidatedSpec, partition: &FoldPartition<'_>) -> Result<(), FitError> {
    let (group_count, size) = (partition.groups.len(), validated.terms.count + 1);
    let sum_count =
        (partition.cells.len() + 3 * group_count) * size * (size + validated.lambdas.len());
    let limit = validated.limits.max_sums.get();
    if group_count == 0 {
        Err(FitError::NoRows)
    } else if sum_count > limit {
        Err(FitError::TooManySums { sum_count, limit })
    } else {
        Ok(())
    }
}
