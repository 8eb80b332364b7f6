//! Problems for invalid specs and failed fits.

use super::{Code, Problem};

use crate::problem::message::{Count, List, Quoted, message};
use crate::regression::{FitError, SpecError};

impl From<SpecError> for Problem {
    fn from(error: SpecError) -> Self {
        let path = error.get_field();
        let field = Quoted(&path);
        let message = match error {
            SpecError::DegreeOutOfRange { degree, max, .. } => message!(
                degree_out_of_range: "{field} is {degree}; a degree must be from 1 to {max}.",
                field, degree, max
            ),
            SpecError::TargetAsInput { .. } => message!(
                target_as_input: "{field} is the target, so it cannot also be an input.", field
            ),
            SpecError::ReservedName { .. } => message!(
                reserved_name: "{field} is a reserved name. Rename the column with `columns`.", field
            ),
            SpecError::TooManyTerms { term_count, max } => message!(
                too_many_terms: "`spec` has {term_count} terms; the limit is {max}.", term_count, max
            ),
            SpecError::NoTerms => message!(
                no_terms: "`spec` has no terms. Add `per_group` or `shared` columns, or an intercept."
            ),
            SpecError::DuplicateColumn(column) => message!(
                duplicate_column: "`group_by` has {column}, which the spec already uses.",
                column = Quoted(&column)
            ),
            SpecError::InvalidLearningRate(value) => message!(
                not_positive: "{field} is {value}; it must be greater than 0.", field, value
            ),
            SpecError::ZeroIterations => message!(
                not_positive: "{field} is {value}; it must be greater than 0.", field, value = 0
            ),
            SpecError::UnknownTerm { terms, .. } => message!(
                unknown_term: "{field} is not a term of this model, whose terms are {terms}.",
                field, terms = List::with_and(terms.iter().map(|term| Quoted(term)))
            ),
            SpecError::LambdaCountOutOfRange { count, max } => message!(
                lambda_count: "`lambda` has {count} values; it must have from 1 to {max}.", count, max
            ),
            SpecError::InvalidLambda(value) => message!(
                negative: "{field} is {value}; it must be 0 or more.", field, value
            ),
            SpecError::IncompatibleBase => message!(
                incompatible_base: "A spec with `base` must have the target `cp_new`, `group_by` \
                [\"species\"], `cp` as its only `per_group` input, and no `shared` input."
            ),
        };
        Self::new(Code::InvalidSpec, message).with_field(&path)
    }
}

impl From<FitError> for Problem {
    fn from(error: FitError) -> Self {
        match error {
            FitError::NoRows => Self::new(
                Code::TooFewRows,
                message!(no_complete_rows: "No row has a value in every column that the model uses."),
            ),
            FitError::TooFewRows {
                row_count,
                min_rows,
            } => Self::new(
                Code::TooFewRows,
                message!(
                    underdetermined: "The model requires {min_rows}, and the data has {row_count}. \
                     Add rows, lower the degrees, or set `lambda` above 0.",
                    min_rows = Count(min_rows, "row"), row_count
                ),
            ),
            FitError::TooManySums { sum_count, limit } => Self::new(
                Code::ModelTooLarge,
                message!(
                    too_many_sums: "The fit requires {sum_count} sums; `limits.sums` is {limit}. \
                     Use fewer groups, terms or λ values.",
                    sum_count, limit
                ),
            ),
            FitError::TooManyIterations { iterations, limit } => Self::new(
                Code::ModelTooLarge,
                message!(
                    too_many_iterations: "{iterations} iterations for every fold and λ exceed \
                     `limits.descent_work`. Request at most {limit}, or use the solver `exact`.",
                    iterations, limit
                ),
            )
            .with_field("solver.iterations"),
            FitError::Diverged {
                learning_rate,
                stable_rate,
            } => Self::new(
                Code::Diverged,
                message!(
                    "The descent diverges at a learning rate of {learning_rate:e}. \
                     Use {stable_rate:e}, or omit `learning_rate`.",
                    learning_rate,
                    stable_rate
                ),
            )
            .with_field("solver.learning_rate"),
            FitError::Overflow => Self::new(
                Code::Overflow,
                message!(
                    "The fit overflows the floating-point range. Check the data and `start` for \
                     very large values, rescale the column, or lower the degree."
                ),
            ),
            FitError::Cancelled => Self::new(
                Code::BadRequest,
                message!(cancelled: "The training was cancelled."),
            ),
        }
    }
}
