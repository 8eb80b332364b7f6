//! The result of fitting one candidate, and the fit of a regression.

use std::rc::Rc;

use super::diagnostics::describe_fit_defects;
use super::groups::RowGroups;
use super::outlier::Outlier;
use super::trainer::Trainer;
use crate::config::presets::CandidateSpec;
use crate::plot::PriorHistograms;
use crate::problem::{Problem, Warning};
use crate::regression::{
    CandidateScore, DescentReport, GridSearch, LambdaResult, ScoredRow, Spec, TrainingData,
};
use crate::service::input::CP_NEW;
use crate::service::model::{
    Predictor, RegressionPredictor, StoredCandidate, StoredCoefficient, StoredErrors,
};

/// A fitted candidate, with what model selection and the report need.
pub(super) struct Fit<'a> {
    pub candidate: &'a CandidateSpec,
    /// The candidate's spec, with the selected λ and the resolved descent settings.
    pub spec: Spec,
    pub groups: Rc<RowGroups>,
    pub predictor: Predictor,
    pub score: CandidateScore,
    /// The errors of the selected λ. The report sets `test`.
    pub errors: StoredErrors,
    /// The errors of each λ.
    pub errors_by_lambda: Vec<(f64, StoredErrors)>,
    /// Sorted by group.
    pub sample: Vec<ScoredRow>,
    pub coefficients: Vec<StoredCoefficient>,
    pub descent: Option<DescentReport>,
    /// The fitted rows that are far from the regression.
    pub outliers: Vec<Outlier>,
    pub warnings: Vec<Warning>,
    /// `None` unless the model is calibrated.
    pub prior: Option<PriorHistograms>,
}

impl Fit<'_> {
    /// Returns an entry for each λ, of which none is `chosen`.
    pub fn list_candidates(&self) -> impl Iterator<Item = StoredCandidate> {
        self.errors_by_lambda
            .iter()
            .map(|&(lambda, errors)| StoredCandidate {
                preset: self.candidate.get_unmodified_preset(),
                lambda,
                weights: self.score.weight_count,
                errors,
                chosen: false,
            })
    }
}

/// Fits the candidate's terms to the usable rows.
pub(super) fn fit_regression<'a>(
    trainer: &Trainer<'_>,
    candidate: &'a CandidateSpec,
    is_usable: &[bool],
) -> Result<Fit<'a>, Problem> {
    let (dataset, game, validated) = (trainer.dataset, trainer.game, &candidate.validated);
    let (spec, groups) = (
        validated.get_spec(),
        trainer.group_rows(candidate, is_usable)?,
    );
    let data = TrainingData {
        inputs: validated
            .get_inputs()
            .iter()
            .map(|name| dataset.get_numbers(name))
            .collect(),
        target: dataset.get_numbers(&spec.target),
        groups: &groups.group_by_row,
    };
    let search = GridSearch::run(validated, &data, trainer.is_cancelled)?;
    let summary = search.finish()?;
    let (species, species_above_max_cp) = match spec.target == CP_NEW {
        true => groups.find_trained_species(game, dataset),
        false => (None, None),
    };
    let build_predictor = |fit| {
        let mut columns = spec.columns.clone();
        columns.extend(dataset.list_unit_columns());
        Predictor::Regression(Box::new(RegressionPredictor {
            fit,
            target: spec.target.clone(),
            group_by: spec.group_by.clone(),
            groups: groups.keys.clone(),
            columns,
            species: species.clone(),
            species_above_max_cp: species_above_max_cp.clone(),
        }))
    };
    let build_errors = |result: &LambdaResult, test| StoredErrors {
        train: result.train,
        validation: result.validation,
        test,
    };
    let errors_by_lambda = search.list_results().iter().map(|result| {
        let test = trainer.test_set.and_then(|_| {
            trainer.compute_test_metrics(&build_predictor(search.build_uncalibrated_model(result)))
        });
        (result.lambda, build_errors(result, test))
    });
    let labels = groups.list_labels(game);
    let coefficients = summary
        .coefficients
        .iter()
        .map(|coefficient| StoredCoefficient {
            group: coefficient
                .group
                .and_then(|group| labels.get(group))
                .cloned(),
            term: coefficient.term.clone(),
            value: coefficient.value,
        });
    Ok(Fit {
        candidate,
        score: search.score_candidate(),
        errors: build_errors(search.get_best_result(), None),
        errors_by_lambda: errors_by_lambda.collect(),
        coefficients: coefficients.collect(),
        outliers: summary.outliers.iter().map(Outlier::from).collect(),
        warnings: describe_fit_defects(trainer, &groups, &search, &summary),
        predictor: build_predictor(summary.model),
        spec: summary.spec,
        sample: summary.sample,
        descent: summary.descent,
        groups,
        prior: None,
    })
}
