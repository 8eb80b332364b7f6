//! Derives the rows of `evolutions.csv`.

use std::collections::{BTreeMap, BTreeSet};

use super::species::{Form, REGIONS};
use super::supplement::Supplement;
use super::templates::{EvolutionBranch, QuestTemplate};
use super::{DerivedRow, SkippedEntry, format_flag, format_option};

type Quests = BTreeMap<String, QuestTemplate>;

#[derive(Clone, Copy)]
struct DerivedStep<'a> {
    from: &'a Form,
    to: &'a Form,
    branch: &'a EvolutionBranch,
    is_event_only: bool,
}

#[derive(Default)]
struct Quest<'a> {
    id: &'a str,
    count: Option<u32>,
    types: String,
}

pub(super) fn derive_evolutions(
    forms: &[Form],
    quests: &Quests,
    supplement: &Supplement,
    skipped: &mut Vec<SkippedEntry>,
) -> Vec<DerivedRow> {
    let mut steps = Vec::new();
    for from in forms {
        for branch in &from.settings.evolution_branch {
            // A Mega Evolution has no `evolution`.
            let Some(pokemon) = &branch.evolution else {
                continue;
            };
            let mut targets = forms.iter().filter(|it| it.pokemon == *pokemon);
            let named = targets
                .clone()
                .find(|it| it.constants.contains(&branch.form.0));
            let is_skipped = skipped.iter().any(|it| it.entry == branch.form.0);
            match named.or(targets.next().filter(|_| !is_skipped)) {
                // Zygarde's form changes are listed as evolutions.
                Some(to) if to.dex == from.dex => {}
                Some(to) => steps.push(DerivedStep {
                    from,
                    to,
                    branch,
                    is_event_only: false,
                }),
                None => skipped.push(SkippedEntry::new(
                    &from.id,
                    format!("it evolves into {}, which is missing or skipped", pokemon.0),
                )),
            }
        }
    }
    let get_index = |form| forms.element_offset(form);
    steps.sort_by_key(|step| (get_index(step.from), get_index(step.to)));
    steps.dedup_by_key(|step| (get_index(step.from), get_index(step.to)));

    // A regional form that no step leads to is reached from the ordinary species, in events only.
    let targets: BTreeSet<_> = steps.iter().map(|step| &step.to.id).collect();
    let event_targets: Vec<_> = forms
        .iter()
        .filter(|it| {
            REGIONS.contains(&it.form.as_str())
                && !targets.contains(&it.id)
                && !it
                    .constants
                    .iter()
                    .any(|it| supplement.unlisted_forms.contains_key(it))
        })
        .collect();
    let mut records = Vec::new();
    for step in steps {
        records.push(step.to_record(quests, supplement));
        for &to in &event_targets {
            if step.from.form.is_empty() && to.dex == step.to.dex {
                records.push(
                    DerivedStep {
                        to,
                        is_event_only: true,
                        ..step
                    }
                    .to_record(quests, supplement),
                );
            }
        }
    }
    records
}

impl DerivedStep<'_> {
    fn to_record(self, quests: &Quests, supplement: &Supplement) -> DerivedRow {
        let branch = self.branch;
        let item = branch.evolution_item_requirement.to_id("ITEM_");
        let gender = branch.gender_requirement.to_id("");
        let quest = derive_quest(branch, quests, supplement).unwrap_or_default();
        let times = [
            (branch.only_full_moon, "full-moon"),
            (branch.only_dusk_period, "dusk"),
            (branch.only_nighttime, "night"),
            (branch.only_daytime, "day"),
        ];
        vec![
            ("from", self.from.id.clone()),
            ("to", self.to.id.clone()),
            ("candy", branch.candy_cost.to_string()),
            (
                "item",
                supplement.item_ids.get(&item).unwrap_or(&item).clone(),
            ),
            (
                "condition",
                supplement
                    .conditions
                    .get(&self.to.id)
                    .unwrap_or(&gender)
                    .clone(),
            ),
            ("purified_candy", format_option(branch.candy_cost_purified)),
            (
                "free_after_trade",
                format_flag(branch.no_candy_cost_via_trade),
            ),
            (
                "item_count",
                format_option(branch.evolution_item_requirement_cost),
            ),
            (
                "lure",
                branch.lure_item_requirement.to_id("ITEM_TROY_DISK_"),
            ),
            (
                "time",
                format_option(times.iter().find(|it| it.0).map(|it| it.1)),
            ),
            (
                "buddy_km",
                format_option(branch.km_buddy_distance_requirement.map(f64::ceil)),
            ),
            ("buddy", format_flag(branch.must_be_buddy)),
            ("upside_down", format_flag(branch.only_upside_down)),
            ("quest", quest.id.to_owned()),
            ("quest_count", format_option(quest.count)),
            ("quest_types", quest.types),
            ("weight", format_option(branch.evolution_likelihood_weight)),
            ("event_only", format_flag(self.is_event_only)),
        ]
    }
}

fn derive_quest<'a>(
    branch: &EvolutionBranch,
    quests: &Quests,
    supplement: &'a Supplement,
) -> Option<Quest<'a>> {
    let template = quests.get(&branch.quest_display.first()?.quest_requirement_template_id);
    let goal = template.and_then(|it| it.goals.first());
    let conditions = goal
        .and_then(|it| it.condition.as_ref())
        .map_or("", |it| it.get());
    let known = supplement.quests.iter().find(|(quest_type, text, _)| {
        template.is_some_and(|it| it.quest_type.0 == *quest_type) && conditions.contains(text)
    });
    let id = known.map_or("other", |(_, _, id)| id);
    let types = conditions
        .split('"')
        .filter_map(|it| it.strip_prefix("POKEMON_TYPE_"));
    // The game master states most walks twice: as a quest and as a distance.
    (id != "walk" || branch.km_buddy_distance_requirement.is_none()).then(|| Quest {
        id,
        count: goal.and_then(|it| it.target),
        types: types.collect::<Vec<_>>().join("|").to_lowercase(),
    })
}
