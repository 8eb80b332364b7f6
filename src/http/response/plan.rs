//! The API types of a plan, and the messages of its errors.

use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::prediction::describe_warning;
use super::species::RequirementView;
use super::warning::Warning;
use crate::pokemon::Evolution;
use crate::problem::message::{Quoted, message, truncate_text};
use crate::problem::{Code, Locale, Problem, RowErrorFormatter};
use crate::service::plan::{
    FamilyPlan, Goal, MAX_ROWS, MAX_STOCK, Plan, PlanError, Step, StockError,
};
use crate::service::predict::Batch;

/// What to evolve in each family.
#[derive(Serialize, ToSchema)]
#[schema(as = Plan)]
pub struct PlanView<'a> {
    /// The id of the requested model.
    #[schema(example = "game")]
    model: &'a str,
    goal: Goal,
    /// The rows that have no prediction, such as final forms. They affect no other row.
    errors: Vec<RowErrorView<'a>>,
    /// The families in the box or in `candy`, in Pokédex order.
    families: Vec<FamilyView<'a>>,
}

/// A row that cannot be planned.
#[derive(Serialize, ToSchema)]
#[schema(as = PlanRowError)]
struct RowErrorView<'a> {
    #[serde(flatten)]
    #[schema(inline)]
    reference: RowReference<'a>,
    error: Problem,
}

#[derive(Serialize, ToSchema)]
struct RowReference<'a> {
    /// The 1-based position of the row in the box.
    #[schema(example = 1)]
    row: usize,
    /// The row's `id`, a string or an integer. Absent if it has none.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<serde_json::Value>)]
    id: Option<&'a RawValue>,
}

/// The plan for the species that share one kind of candy.
#[derive(Serialize, ToSchema)]
#[schema(as = PlanFamily)]
struct FamilyView<'a> {
    /// The id of the family's lowest-numbered species.
    #[schema(example = "pidgey")]
    family: &'a str,
    /// Its name in the requested language.
    #[schema(example = "Pidgey")]
    name: &'a str,
    /// The stock before the steps.
    #[schema(example = 70)]
    candy: u32,
    /// The stock after the steps. Each evolution stage returns one candy after it is paid for.
    #[schema(example = 10)]
    candy_left: i64,
    /// In an order that the stock can pay for.
    steps: Vec<StepView<'a>>,
    #[schema(required = true)]
    next: Option<NextStepView<'a>>,
}

/// The evolution of one Pokémon, through one or more stages.
#[derive(Serialize, ToSchema)]
#[schema(as = PlanStep)]
struct StepView<'a> {
    #[serde(flatten)]
    #[schema(inline)]
    reference: RowReference<'a>,
    /// The species' id.
    #[schema(example = "pidgey")]
    species: &'a str,
    /// Its name in the requested language.
    #[schema(example = "Pidgey")]
    name: &'a str,
    /// The current CP.
    #[schema(example = 388)]
    cp: u32,
    /// The id of the result; null if the game picks one of `branches`.
    #[schema(required = true, example = "pidgeot")]
    evolves_to: Option<&'a str>,
    /// Its name in the requested language.
    #[schema(required = true, example = "Pidgeot")]
    evolves_to_name: Option<&'a str>,
    /// The ids of the possible results. Absent unless `evolves_to` is null.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    branches: Vec<&'a str>,
    /// The number of evolution stages.
    #[schema(example = 2)]
    stage: i64,
    /// The estimated CP; the expected value if there are several `branches`.
    #[schema(example = 1296)]
    predicted_cp: u32,
    /// The lower bound of the range.
    #[schema(example = 1216)]
    low: u32,
    /// The upper bound of the range.
    #[schema(example = 1396)]
    high: u32,
    /// The price of all stages.
    #[schema(example = 62)]
    candy: i64,
    /// What every branch requires besides candy. Absent if nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    requirements: Vec<RequirementView<'a>>,
    /// Those of the row's prediction. Absent if there are none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    warnings: Vec<Warning>,
}

/// The cheapest step of a Pokémon that the plan leaves as it is; null if there is none.
#[derive(Serialize, ToSchema)]
#[schema(as = PlanNextStep)]
struct NextStepView<'a> {
    #[serde(flatten)]
    step: StepView<'a>,
    /// The candy that it needs beyond `candy_left`.
    #[schema(example = 2)]
    candy_needed: i64,
}

impl<'a> PlanView<'a> {
    pub fn new(plan: &Plan<'a>, goal: Goal, batch: &Batch<'a>, locale: Locale<'a>) -> Self {
        let formatter = RowErrorFormatter::with_similar_names(locale, batch.find_similar_names());
        let errors = plan.errors.iter().map(|(row, error)| RowErrorView {
            reference: RowReference::new(batch, *row),
            error: formatter.describe_batch_row(error, batch.records, *row),
        });
        let families = plan
            .families
            .iter()
            .map(|family| FamilyView::new(family, batch, &formatter));
        Self {
            model: &batch.model.id,
            goal,
            errors: errors.collect(),
            families: families.collect(),
        }
    }
}

impl<'a> RowReference<'a> {
    fn new(batch: &Batch<'a>, index: usize) -> Self {
        let id = batch
            .get_id(index)
            .and_then(|json| serde_json::from_str(json).ok());
        Self { row: index + 1, id }
    }
}

impl<'a> FamilyView<'a> {
    fn new(plan: &FamilyPlan<'a>, batch: &Batch<'a>, formatter: &RowErrorFormatter<'a>) -> Self {
        let locale = formatter.locale;
        Self {
            family: &locale.game[plan.family].id,
            name: locale.name_species(plan.family),
            candy: plan.stock,
            candy_left: plan.remaining_stock,
            steps: plan
                .steps
                .iter()
                .map(|step| StepView::new(step, batch, formatter))
                .collect(),
            next: plan.next.as_ref().map(|step| NextStepView {
                step: StepView::new(step, batch, formatter),
                candy_needed: (step.cost.required - plan.remaining_stock).max(0),
            }),
        }
    }
}

impl<'a> StepView<'a> {
    fn new(step: &Step<'a>, batch: &Batch<'a>, formatter: &RowErrorFormatter<'a>) -> Self {
        let locale = formatter.locale;
        let warnings = match step.has_warnings {
            true => batch
                .predict_row(step.row)
                .map_or_default(|prediction| prediction.warnings),
            false => Vec::new(),
        };
        let get_id = |branch: &&Evolution| &*locale.game[branch.to].id;
        let (only, branches) = match &step.branches[..] {
            [only] => (Some(only), Vec::new()),
            several => (None, several.iter().map(get_id).collect()),
        };
        let requirements = step.branches[0].requirements.iter().filter(|requirement| {
            step.branches
                .iter()
                .all(|branch| branch.requirements.contains(requirement))
        });
        Self {
            reference: RowReference::new(batch, step.row),
            species: &locale.game[step.species].id,
            name: locale.name_species(step.species),
            cp: step.cp,
            evolves_to: only.map(get_id),
            evolves_to_name: only.map(|branch| locale.name_species(branch.to)),
            branches,
            stage: step.cost.stage_count,
            predicted_cp: step.predicted_cp.estimate,
            low: step.predicted_cp.low,
            high: step.predicted_cp.high,
            candy: step.cost.get_price(),
            requirements: requirements.map(RequirementView::new).collect(),
            warnings: warnings
                .iter()
                .map(|warning| describe_warning(warning, formatter))
                .collect(),
        }
    }
}

pub fn describe_stock_error(error: StockError<'_>, locale: Locale<'_>) -> Problem {
    let (key, problem) = match error {
        StockError::UnknownName(key, error) => {
            let similar = locale.game.suggest_species(key);
            (
                key,
                locale.describe_name_error("candy", key, &error, &similar),
            )
        }
        StockError::TooLarge(key) => {
            let message = message!(stock_too_large: "The candy of {key} must be at most {max}.",
                key = Quoted(key), max = MAX_STOCK);
            (key, Problem::new(Code::InvalidValue, message))
        }
        StockError::DuplicateFamily(key, family) => {
            let message = message!(duplicate_family: "{key} and another key of `candy` both name the \
                {name} family. Give its candy once.", key = Quoted(key), name = locale.name_species(family));
            (key, Problem::new(Code::InvalidValue, message))
        }
    };
    problem.with_field(format!("candy.{}", truncate_text(key)))
}

impl From<PlanError> for Problem {
    fn from(error: PlanError) -> Self {
        match error {
            PlanError::TooManyRows(row_count) => Self::new(
                Code::TooLarge,
                message!(rows: "The box has {row_count} rows; a plan takes at most {max}. Plan \
                    fewer families per request.", row_count, max = MAX_ROWS),
            ),

            PlanError::Cancelled => Self::new(
                Code::BadRequest,
                message!(cancelled: "The request was cancelled."),
            ),
        }
    }
}
