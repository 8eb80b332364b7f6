//! The API types of a plan.

use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use super::number::Number;
use super::prediction::{LeagueView, describe_warning};

use crate::pokemon::{Evolution, League, Requirement};
use crate::problem::message::message;
use crate::problem::{Problem, Warning, WarningCode};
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
    /// The stardust after the steps; null if the request sets no limit.
    #[schema(required = true)]
    stardust_left: Option<u32>,
    /// The rows of `families`, or of no known species, that cannot be planned. They affect no other.
    errors: Vec<RowErrorView<'a>>,
    /// The families in `candy`, or those in the box if it names none, in Pokédex order.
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
    /// The XL candy after the steps.
    xl_candy_left: u32,
    /// Text for the game's search box that finds the steps' Pokémon; null if there are no steps.
    #[schema(required = true, example = "16&cp388")]
    search: Option<String>,
    /// In an order that the stock can pay for.
    steps: Vec<StepView<'a>>,
    #[schema(required = true)]
    next: Option<NextStepView<'a>>,
}

/// The evolution of one Pokémon. Under a league goal it may have `stage` 0: only power-ups.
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
    /// Absent unless the row states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<f64>)]
    level: Option<Number>,
    /// Absent unless the row states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    attack_iv: Option<u8>,
    /// Absent unless the row states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    defense_iv: Option<u8>,
    /// Absent unless the row states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    stamina_iv: Option<u8>,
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
    /// Under a league goal: the result in that league, and the cost of the power-ups.
    #[serde(skip_serializing_if = "Option::is_none")]
    league: Option<Box<LeagueView>>,
    /// What every branch requires besides candy. Absent if nothing.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    requirements: Vec<&'a Requirement>,
    /// Those of the row's prediction, and `possible_duplicate`. Absent if there are none.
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
        let builder = ViewBuilder {
            request,
            formatter,
            league: plan.goal.get_league(),
        };
        Self {
            model: &request.model.id,
            goal: plan.goal,
            sheet: request.table.sheet.as_deref(),
            stardust_left: plan.remaining_stardust,
            errors: (plan.errors.iter())
                .map(|(row, error)| RowErrorView {
                    reference: RowReference::new(request, *row),
                    error: formatter.describe_batch_row(error, &request.table, *row),
                })
                .collect(),
            families: plan
                .families
                .iter()
                .map(|it| builder.build_family(it))
                .collect(),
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

struct ViewBuilder<'a, 'f> {
    request: &'a PredictRequest,
    formatter: &'f RowErrorFormatter<'a>,
    league: Option<League>,
}

impl<'a> ViewBuilder<'a, '_> {
    fn build_family(&self, plan: &FamilyPlan<'a>) -> FamilyView<'a> {
        let locale = self.formatter.locale;
        FamilyView {
            family: &locale.game[plan.family].id,
            name: locale.name_species(locale.game[plan.family].family_namesake),
            candy: plan.stock,
            candy_left: plan.remaining_stock,
            xl_candy_left: plan.remaining_xl_stock,
            search: plan.format_search(locale.game, locale.language),
            steps: plan.steps.iter().map(|it| self.build_step(it)).collect(),
            next: plan.next.as_ref().map(|next| NextStepView {
                step: self.build_step(next),
                candy_needed: (next.compute_total_cost().required - plan.remaining_stock).max(0),
            }),
        }
    }

    fn build_step(&self, step: &Step<'a>) -> StepView<'a> {
        let (request, locale) = (self.request, self.formatter.locale);
        let [attack_iv, defense_iv, stamina_iv] = step.observation.map_or_default(|it| it.ivs);
        let duplicate_warning = step.duplicate_row.map(|index| {
            let message = message!(
                "This may be the same Pokémon as row {row}. If it is, add one of \
                them to `exclude`.",
                row = index + 1
            );
            Warning::new(WarningCode::PossibleDuplicate, message)
        });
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
        StepView {
            reference: RowReference::new(request, step.row),
            model: step.source.get_model_id(&request.model),
            species: &locale.game[step.species].id,
            name: locale.name_species(step.species),
            cp: step.cp,
            level: (step.observation.filter(|it| it.level_min == it.level_max))
                .map(|it| Number(it.level_min.to_f64())),
            attack_iv,
            defense_iv,
            stamina_iv,
            evolves_to: only.map(get_id),
            evolves_to_name: only.map(|branch| locale.name_species(branch.to)),
            branches,
            stage: step.cost.stage_count,
            predicted_cp: step.predicted_cp.estimate,
            low: step.predicted_cp.low,
            high: step.predicted_cp.high,
            candy: step.cost.get_price(),
            league: (self.league)
                .map(|league| Box::new(LeagueView::new(league, step.league.as_deref()))),
            requirements: requirements.collect(),
            warnings: step
                .warnings
                .iter()
                .map(|warning| describe_warning(warning, self.formatter))
                .chain(duplicate_warning)
                .collect(),
        }
    }
}
