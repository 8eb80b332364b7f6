//! Validation of a [`Spec`] against the limits.

use std::num::{NonZeroU32, NonZeroU64, NonZeroUsize};

use crate::regression::design::Terms;
use crate::regression::error::SpecError;
use crate::regression::spec::{DescentSettings, Lambda, Spec};

/// The λ grid of `"auto"` for standardised terms.
const STANDARDIZED_GRID: [f64; 9] = [0.0, 1e-4, 1e-3, 1e-2, 0.1, 1.0, 10.0, 1e2, 1e3];
/// The λ grid of `"auto"` for raw terms. It is wider, because the best λ depends on their units.
const RAW_GRID: [f64; 14] = [
    0.0, 1e-2, 0.1, 1.0, 10.0, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10,
];

/// Limits on the time and memory of one grid search.
#[derive(Clone, Copy, Debug)]
pub struct FitLimits {
    pub max_degree: NonZeroU32,
    pub max_terms: NonZeroUsize,
    pub max_lambdas: NonZeroUsize,
    /// Maximum number of floats stored for all groups, folds and λ values.
    pub max_sums: NonZeroUsize,
    /// Maximum number of multiplications over all steps, folds and λ values.
    pub max_descent_work: NonZeroU64,
}

impl FitLimits {
    pub const UNLIMITED: Self = Self {
        max_degree: NonZeroU32::MAX,
        max_terms: NonZeroUsize::MAX,
        max_lambdas: NonZeroUsize::MAX,
        max_sums: NonZeroUsize::MAX,
        max_descent_work: NonZeroU64::MAX,
    };
}

/// A [`Spec`] that passed validation, with its terms and λ grid.
#[derive(Clone, Debug)]
pub struct ValidatedSpec {
    pub(super) spec: Spec,
    pub(super) terms: Terms,
    pub(super) lambdas: Vec<f64>,
    pub(super) limits: FitLimits,
}

impl ValidatedSpec {
    /// # Errors
    /// Returns the first invalid key of `spec`.
    pub fn new(spec: Spec, limits: FitLimits) -> Result<Self, SpecError> {
        validate_columns(&spec, &limits)?;
        let terms = Terms::new(&spec);
        if let Some(settings) = spec.solver.get_descent_settings() {
            validate_descent(settings, &terms)?;
        }
        let lambdas = build_lambda_grid(&spec, &limits)?;
        Ok(Self {
            spec,
            terms,
            lambdas,
            limits,
        })
    }

    pub fn get_spec(&self) -> &Spec {
        &self.spec
    }

    /// The numeric input columns, in the order that the training data must have.
    pub fn get_inputs(&self) -> &[String] {
        &self.terms.inputs
    }
}

fn validate_columns(spec: &Spec, limits: &FitLimits) -> Result<(), SpecError> {
    let mut term_count = spec.group_by.len();
    for (key, degrees) in [("per_group", &spec.per_group), ("shared", &spec.shared)] {
        for (column, &degree) in degrees {
            let (field, max) = (format!("{key}.{column}"), limits.max_degree.get());
            if !(1..=max).contains(&degree) {
                return Err(SpecError::DegreeOutOfRange { field, degree, max });
            }
            if *column == spec.target {
                return Err(SpecError::TargetAsInput { field });
            }
            if column == "intercept" {
                return Err(SpecError::ReservedName { field });
            }
            term_count += degree as usize;
        }
    }
    let max = limits.max_terms.get();
    if term_count > max {
        return Err(SpecError::TooManyTerms { term_count, max });
    }
    if !spec.intercept && spec.per_group.is_empty() && spec.shared.is_empty() {
        return Err(SpecError::NoTerms);
    }
    for (index, column) in spec.group_by.iter().enumerate() {
        let is_numeric = *column == spec.target
            || spec.per_group.contains_key(column)
            || spec.shared.contains_key(column);
        if is_numeric || spec.group_by[..index].contains(column) {
            return Err(SpecError::DuplicateColumn(column.clone()));
        }
    }
    Ok(())
}

fn validate_descent(settings: &DescentSettings, terms: &Terms) -> Result<(), SpecError> {
    if let Some(rate) = settings.learning_rate
        && !(rate.is_finite() && rate > 0.0)
    {
        return Err(SpecError::InvalidLearningRate(rate));
    }
    if settings.iterations == Some(0) {
        return Err(SpecError::ZeroIterations);
    }
    let terms: Vec<_> = terms
        .get_weighted_range()
        .map(|term| terms.format_name(term))
        .collect();
    match settings
        .start
        .keys()
        .find(|name| !terms.contains(name))
        .cloned()
    {
        Some(name) => Err(SpecError::UnknownTerm { name, terms }),
        None => Ok(()),
    }
}

fn build_lambda_grid(spec: &Spec, limits: &FitLimits) -> Result<Vec<f64>, SpecError> {
    let lambdas = match &spec.lambda {
        Lambda::Fixed(lambda) => vec![*lambda],
        Lambda::Listed(lambdas) => lambdas.clone(),
        Lambda::Auto(_) if spec.standardize => return Ok(STANDARDIZED_GRID.to_vec()),
        Lambda::Auto(_) => return Ok(RAW_GRID.to_vec()),
    };
    let (count, max) = (lambdas.len(), limits.max_lambdas.get());
    if !(1..=max).contains(&count) {
        return Err(SpecError::LambdaCountOutOfRange { count, max });
    }
    match lambdas
        .iter()
        .find(|lambda| !(lambda.is_finite() && **lambda >= 0.0))
    {
        Some(&lambda) => Err(SpecError::InvalidLambda(lambda)),
        None => Ok(lambdas),
    }
}
