//! The league goals of `POST /plan`.

use std::collections::BTreeMap;

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use crate::harness::*;
use crate::plan::post_plan;

#[test]
fn plans_best_ranked_tinkaton() {
    let rows = [
        json!({"species": "Tinkatink", "cp": 285, "attack_iv": 0, "defense_iv": 14, "stamina_iv": 9}),
        json!({"species": "Tinkatink", "cp": 690, "attack_iv": 15, "defense_iv": 3, "stamina_iv": 10}),
    ];
    let request = json!({"box": rows, "candy": {"tinkatink": 300}, "goal": "great"});
    let plan = post_plan(&TestApp::start_default(), "", &request).assert_json(200);
    assert_fields(&plan, &json!({"stardust_left": null, "errors": []}));
    let step = &plan["families"][0]["steps"][0];
    assert_fields(
        step,
        &json!({"row": 1, "evolves_to": "tinkaton", "candy": 125}),
    );
    assert_eq!(
        ["rank", "level", "stardust"].map(|key| as_f64(&step["league"][key]["estimate"])),
        [2.0, 26.0, 63_600.0]
    );
}

#[test]
fn plans_no_random_branch_and_reports_unknown_gender() {
    let request = json!({"box": [{"species": "Eevee", "cp": 300}], "candy": {"eevee": 500}, "goal": "great", "avoid": ["buddy_km", "lure", "quest"]});
    let app = TestApp::start_default();
    let plan = post_plan(&app, "", &request).assert_json(200);
    assert_fields(
        &plan["families"][0],
        &json!({"family": "eevee", "steps": [], "next": null}),
    );
    let request = json!({"box": [{"species": "Lechonk", "cp": 300}], "goal": "great"});
    let plan = post_plan(&app, "max_level=40", &request).assert_json(200);
    assert_eq!(plan["errors"][0]["error"]["field"], "gender");
}

#[test]
fn reports_unknown_form() {
    let request = json!({"box": [{"species": "Pumpkaboo", "cp": 500}], "goal": "great"});
    let plan = post_plan(&TestApp::start_default(), "", &request).assert_json(200);
    assert_eq!(plan["errors"][0]["error"]["field"], "form");
}

fn as_i64(value: &Value) -> i64 {
    value.as_i64().expect("an integer")
}

/// Takes, in order, each payable candidate of `predictions`, which must have no random branch.
/// Returns the steps of each family and the remaining budgets, with the keys of the request.
fn compute_expected_plan(
    request: &Value,
    predictions: &[Value],
) -> (BTreeMap<String, Vec<Value>>, Value) {
    let goal = as_str(&request["goal"]);
    let mut candidates = Vec::new();
    for (row, prediction) in (1..).zip(predictions) {
        for evolution in prediction["evolutions"].as_array().into_iter().flatten() {
            let entry = &evolution["leagues"][goal];
            if entry["eligible"] == 1
                && entry["reaches_cap"] == true
                && request["exclude"][0] != row
                && (goal != "master"
                    || ["tinkaton", "machamp", "medicham"].contains(&as_str(&evolution["species"])))
            {
                candidates.push((row, as_str(&prediction["family"]), evolution, entry));
            }
        }
    }
    candidates.sort_by_key(|&(row, _, _, entry)| {
        let [rank, stardust, cp] =
            ["rank", "stardust", "cp"].map(|key| as_i64(&entry[key]["estimate"]));
        (rank, stardust, row, -cp)
    });
    let (mut steps, mut budgets) = (BTreeMap::<_, Vec<Value>>::new(), request.clone());
    for (row, family, evolution, entry) in candidates {
        let [candy, xl_candy, stardust] =
            ["candy", "xl_candy", "stardust"].map(|key| as_i64(&entry[key]["high"]));
        let (price, refund) = (as_i64(&evolution["candy"]), as_i64(&evolution["stage"]));
        let remaining = [
            as_i64(&budgets["candy"][family]) - price + refund - candy,
            as_i64(&budgets["xl_candy"][family]) - xl_candy,
            as_i64(&budgets["stardust"]) - stardust,
        ];
        // The refund of the last stage can pay only for power-ups.
        let can_evolve = price - (refund - 1).max(0) <= as_i64(&budgets["candy"][family]);
        let mut earlier_steps = steps.values().flatten();
        if can_evolve
            && remaining.iter().all(|&amount| amount >= 0)
            && !earlier_steps.any(|it| it[0] == row || it[1] == evolution["species"])
        {
            budgets["candy"][family] = remaining[0].into();
            budgets["xl_candy"][family] = remaining[1].into();
            budgets["stardust"] = remaining[2].into();
            let step = json!([row, evolution["species"], entry]);
            steps.entry(family.to_owned()).or_default().push(step);
        }
    }
    (steps, budgets)
}

#[test]
fn matches_reference_selection_within_budgets() {
    let (app, mut rng) = (TestApp::start_default(), ChaCha8Rng::seed_from_u64(24));
    let species = [
        "tinkatink",
        "tinkatuff",
        "tinkaton",
        "machop",
        "machoke",
        "meditite",
        "medicham",
    ];
    let mut step_count = 0;
    for goal in ["little", "great", "ultra", "master"]
        .iter()
        .cycle()
        .take(80)
    {
        let build_row = |_| {
            let mut row =
                json!({"species": species.choose(&mut rng), "purified": rng.random_bool(0.2)});
            if rng.random_bool(0.3) {
                row["cp"] = rng.random_range(100..600).into();
            } else {
                row["level"] = rng.random_range(1..=42).into();
                for key in ["attack_iv", "defense_iv", "stamina_iv"] {
                    row[key] = rng.random_range(12..=15).into();
                }
            }
            row
        };
        let rows = Value::from_iter((0..12).map(build_row));
        let mut build_stocks = |max: u32| {
            Value::from_iter(
                ["tinkatink", "machop", "meditite"].map(|id| (id, rng.random_range(0..max))),
            )
        };
        let request = json!({"box": rows, "goal": goal, "candy": build_stocks(500), "xl_candy": build_stocks(600),
            "stardust": rng.random_range(0..900_000), "exclude": [rng.random_range(1..=12)]});
        let rules = ["max_level=50", "max_level=40&iv_floor=10"]
            .choose(&mut rng)
            .unwrap();
        let query = format!("include=current&leagues={goal}&{rules}");
        let predictions = app.post_prediction(&query, &rows).assert_json(200);
        let (mut expected_steps, budgets) = compute_expected_plan(&request, as_array(&predictions));

        let plan = post_plan(&app, rules, &request).assert_json(200);
        assert_eq!(plan["stardust_left"], budgets["stardust"], "{request}");
        assert_eq!(as_array(&plan["families"]).len(), 3);
        for family in as_array(&plan["families"]) {
            let id = as_str(&family["family"]);
            let steps = as_array(&family["steps"]).iter();
            let steps =
                Vec::from_iter(steps.map(|it| json!([it["row"], it["evolves_to"], it["league"]])));
            assert_eq!(
                steps,
                expected_steps.remove(id).unwrap_or_default(),
                "{request}"
            );
            assert_fields(
                family,
                &json!({"candy_left": budgets["candy"][id], "xl_candy_left": budgets["xl_candy"][id]}),
            );
            step_count += steps.len();
        }
    }
    assert!(step_count > 100, "{step_count}");
}
