//! The API types of a plan.

use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::prediction::describe_warning;
use super::species::RequirementView;
use crate::pokemon::Evolution;
use crate::problem::{Problem, Warning};
use crate::service::input::RowErrorFormatter;
use crate::service::plan::{FamilyPlan, Goal, Plan, Step};
use crate::service::predict::PredictRequest;

/// What to evolve in each family.
#[derive(Serialize, ToSchema)]
#[schema(as = Plan)]
pub struct PlanView<'a> {
    /// The id of the requested model.
    #[schema(example = "game")]
    model: &'a str,
    goal: Goal,
    /// For a workbook: the sheet that was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    sheet: Option<&'a str>,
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
    /// The id of the model that predicted: `game`, if the default model lacks the evolution.
    #[schema(example = "game")]
    model: &'a str,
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
    pub fn new(
        plan: &Plan<'a>,
        request: &'a PredictRequest,
        formatter: &RowErrorFormatter<'a>,
    ) -> Self {
        let errors = plan.errors.iter().map(|(row, error)| RowErrorView {
            reference: RowReference::new(request, *row),
            error: formatter.describe_batch_row(error, &request.records, *row),
        });
        let families = plan
            .families
            .iter()
            .map(|family| FamilyView::new(family, request, formatter));
        Self {
            model: &request.model.id,
            goal: plan.goal,
            sheet: request.records.get_table().sheet.as_deref(),
            errors: errors.collect(),
            families: families.collect(),
        }
    }
}

impl<'a> RowReference<'a> {
    fn new(request: &'a PredictRequest, index: usize) -> Self {
        Self {
            row: index + 1,
            id: request.get_id(index),
        }
    }
}

impl<'a> FamilyView<'a> {
    fn new(
        plan: &FamilyPlan<'a>,
        request: &'a PredictRequest,
        formatter: &RowErrorFormatter<'a>,
    ) -> Self {
        let locale = formatter.locale;
        Self {
            family: &locale.game[plan.family].id,
            name: locale.name_species(locale.game[plan.family].family_namesake),
            candy: plan.stock,
            candy_left: plan.remaining_stock,
            steps: plan
                .steps
                .iter()
                .map(|step| StepView::new(step, request, formatter))
                .collect(),
            next: plan.next.as_ref().map(|step| NextStepView {
                step: StepView::new(step, request, formatter),
                candy_needed: (step.cost.required - plan.remaining_stock).max(0),
            }),
        }
    }
}

impl<'a> StepView<'a> {
    fn new(
        step: &Step<'a>,
        request: &'a PredictRequest,
        formatter: &RowErrorFormatter<'a>,
    ) -> Self {
        let locale = formatter.locale;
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
            reference: RowReference::new(request, step.row),
            model: step.source.get_model_id(&request.model),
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
            warnings: step
                .warnings
                .iter()
                .map(|warning| describe_warning(warning, formatter))
                .collect(),
        }
    }
}
