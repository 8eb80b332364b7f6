//! `POST /plan`.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use reqwest::Method;
use serde_json::{Value, json};

use crate::harness::*;

const GOALS: [&str; 3] = ["strongest", "cp_gain", "count"];

/// Sends no token.
pub fn post_plan(app: &TestApp, query: &str, request: &Value) -> TestResponse {
    app.build_anonymous_request(Method::POST, &format!("/plan?{query}"))
        .json(request)
        .send_request()
}

fn plan_family(app: &TestApp, rows: &[Value], candy: i64, goal: &str) -> Value {
    let request = json!({"box": rows, "candy": {as_str(&rows[0]["species"]): candy}, "goal": goal});
    let plan = post_plan(app, "", &request).assert_json(200);
    assert_fields(&plan, &json!({"model": "game", "goal": goal, "errors": []}));
    plan["families"][0].clone()
}

#[test]
fn plans_strongest_evolution_and_next_step() {
    let app = TestApp::start_default();
    let rows = [
        json!({"species": "Pidgey", "cp": 210, "id": "a"}),
        merge_objects(build_max_iv_request("Pidgey", 388), &json!({"id": 7})),
    ];
    let family = plan_family(&app, &rows, 70, "strongest");
    assert_fields(
        &family,
        &json!({"family": "pidgey", "candy": 70, "candy_left": 10}),
    );
    assert_eq!(
        family["steps"],
        json!([{"row": 2, "model": "game", "id": 7, "species": "pidgey", "name": "Pidgey", "cp": 388,
        "level": 20, "attack_iv": 15, "defense_iv": 15, "stamina_iv": 15,
        "evolves_to": "pidgeot", "evolves_to_name": "Pidgeot", "stage": 2, "predicted_cp": 1216, "low": 1216, "high": 1216, "candy": 62}])
    );
    assert_fields(
        &family["next"],
        &json!({"row": 1, "id": "a", "evolves_to": "pidgeotto", "candy_needed": 2}),
    );
}

#[test]
fn counts_refunded_candy_and_prefers_strong_rows() {
    let app = TestApp::start_default();
    let rows = [100, 300, 150, 388, 200, 250].map(|cp| json!({"species": "Pidgey", "cp": cp}));
    for (candy, expected) in [(11, json!([])), (22, json!([4])), (23, json!([4, 2]))] {
        let family = plan_family(&app, &rows, candy, "count");
        assert_eq!(collect_field(as_array(&family["steps"]), "row"), expected);
    }
}

#[test]
fn merges_random_branches_and_keeps_named_evolution() {
    let app = TestApp::start_default();
    let eevee = build_max_iv_request("Eevee", 612);
    let plan_step = |row: Value, goal| plan_family(&app, &[row], 25, goal)["steps"][0].clone();
    let strongest = plan_step(eevee.clone(), "strongest");
    assert_fields(
        &strongest,
        &json!({"evolves_to": "espeon", "predicted_cp": 1811}),
    );
    assert_ne!(as_array(&strongest["requirements"]).len(), 0);
    let random = plan_step(eevee.clone(), "count");
    assert_fields(
        &random,
        &json!({"evolves_to": null, "branches": ["vaporeon", "jolteon", "flareon"], "predicted_cp": 1720, "low": 1650, "high": 1779}),
    );
    assert_eq!(random.get("requirements"), None);
    let row = merge_objects(eevee.clone(), &json!({"evolves_to": "strongest"}));
    assert_eq!(plan_step(row, "count")["evolves_to"], "espeon");
    for goal in GOALS {
        let row = merge_objects(eevee.clone(), &json!({"evolves_to": "Umbreon"}));
        assert_eq!(plan_step(row, goal)["evolves_to"], "umbreon");
    }
}

#[test]
fn plans_file_with_invalid_rows_and_only_listed_families() {
    let app = TestApp::start_default();
    let csv = "Name;CP\nWeedle;200\nPidgy;300\nPidgeot;900\nPidgey;388\nPidgey;abc\nBeedrill;900\nRattata;200\nRattata;x\n";
    let parts = [
        (
            "plan",
            r#"{"candy": {"Tauboss": 12, "Eevee": 5, "Weedle": 0}}"#,
        ),
        ("data", csv),
    ];
    let plan = app.post_multipart("/plan?lang=de", &parts).assert_json(200);
    let errors = as_array(&plan["errors"])
        .iter()
        .map(|it| json!([it["row"], it["error"]["code"], it["error"]["line"]]));
    assert_eq!(
        Value::from_iter(errors),
        json!([
            [2, "unknown_species", 3],
            [3, "final_form", 4],
            [5, "invalid_value", 6],
            [6, "final_form", 7]
        ])
    );
    let families = as_array(&plan["families"]);
    assert_eq!(
        collect_field(families, "name"),
        json!(["Hornliu", "Taubsi", "Evoli"])
    );
    assert_eq!(collect_field(families, "candy_left"), json!([0, 1, 5]));
    assert_eq!(families[0]["next"]["candy_needed"], 12);
    assert_eq!(families[1]["steps"][0]["row"], 4);
    assert_eq!(
        collect_field(families, "search"),
        json!([null, "16&wp388", null])
    );
    assert_fields(&families[2], &json!({"steps": [], "next": null}));
}

#[test]
fn keeps_warnings_of_planned_row() {
    let row = json!({"species": "Pidgey", "cp": 388, "hpp": 80});
    let family = plan_family(&TestApp::start_default(), &[row], 12, "count");
    assert_eq!(
        get_warning(&family["steps"][0], "ignored_field")["field"],
        "hpp"
    );
}

#[test]
fn plans_every_family_if_candy_names_none() {
    let rows = ["Pidgey", "Weedle"].map(|species| json!({"species": species, "cp": 200}));
    let plan = post_plan(&TestApp::start_default(), "", &json!({"box": rows})).assert_json(200);
    assert_eq!(
        collect_field(as_array(&plan["families"]), "family"),
        json!(["weedle", "pidgey"])
    );
}

#[test]
fn omits_excluded_rows_and_avoided_requirements() {
    let rows = [612, 500].map(|cp| json!({"species": "Eevee", "cp": cp}));
    let request = json!({"box": rows, "candy": {"eevee": 100}, "exclude": [1], "avoid": ["buddy_km", "lure", "quest"]});
    let plan = post_plan(&TestApp::start_default(), "", &request).assert_json(200);
    let family = &plan["families"][0];
    assert_eq!(collect_field(as_array(&family["steps"]), "row"), json!([2]));
    assert_eq!(
        family["steps"][0]["branches"],
        json!(["vaporeon", "jolteon", "flareon"])
    );
    assert_eq!(family["next"], Value::Null);
}

#[test]
fn warns_of_duplicates_and_lists_each_cp_once_in_search() {
    let rows = [
        json!({"species": "Pidgey", "cp": 300, "attack_iv": 15, "gender": "male"}),
        json!({"species": "Pidgey", "cp": 300, "attack_iv": 14}),
        json!({"species": "Pidgey", "cp": 300, "attack_iv": 15, "gender": "female"}),
        json!({"species": "Pidgey", "cp": 300, "attack_iv": 14, "gender": "female"}),
        json!({"species": "Pidgeotto", "cp": 300, "attack_iv": 14}),
        json!({"species": "Pidgey", "cp": 210, "attack_iv": 14}),
    ];
    let family = plan_family(&TestApp::start_default(), &rows, 1000, "strongest");
    let duplicates = as_array(&family["steps"]).iter().filter_map(|step| {
        step.get("warnings")?;
        let warning = get_warning(step, "possible_duplicate");
        Some(json!([step["row"], warning["params"]["row"]]))
    });
    assert_eq!(Value::from_iter(duplicates), json!([[4, 2]]));
    assert_eq!(family["search"], "16,17&cp210,cp300");
}

#[test]
fn rejects_rows_with_unknown_gender_or_unbudgeted_cost() {
    let rows = [
        json!({"species": "Combee", "cp": 200}),
        json!({"species": "Kirlia", "cp": 400, "evolves_to": "Gallade"}),
        json!({"species": "Ralts", "cp": 200, "shadow": true, "purify": true}),
        json!({"species": "Ralts", "attack_iv": 1, "defense_iv": 2, "stamina_iv": 3}),
        json!({"species": "Ralts", "cp": 200, "evolves_to": "gardevoir-mega"}),
        json!({"species": "Combee", "cp": 200, "gender": "female"}),
        json!({"species": "Burmy", "cp": 200}),
        json!({"species": "Snorunt", "cp": 200}),
    ];
    let request =
        json!({"box": rows, "candy": {"combee": 500, "ralts": 500, "burmy": 500, "snorunt": 100}});
    let plan = post_plan(&TestApp::start_default(), "", &request).assert_json(200);
    let errors = as_array(&plan["errors"])
        .iter()
        .map(|it| json!([it["error"]["code"], it["error"]["field"]]));
    assert_eq!(
        Value::from_iter(errors),
        json!([
            ["missing_input", "gender"],
            ["missing_input", "gender"],
            ["invalid_value", "purify"],
            ["missing_input", "cp"],
            ["invalid_value", "evolves_to"]
        ])
    );
    let steps = as_array(&plan["families"])
        .iter()
        .flat_map(|it| as_array(&it["steps"]));
    assert_eq!(
        Value::from_iter(steps.map(|it| json!([it["row"], it["evolves_to"]]))),
        json!([[8, "glalie"], [7, null], [6, "vespiquen"]])
    );
}

#[test]
fn plans_with_regression() {
    let app = TestApp::start_default();
    let model = app.train_model("preset=species&name=fit", TRAINING_CSV);
    let request = json!({"box": [{"species": "Pidgey", "cp": 200}], "candy": {"pidgey": 100}});
    let plan = post_plan(&app, "model=fit", &request).assert_json(200);
    assert_eq!(plan["model"], model["id"]);
    let prediction = app
        .post_prediction("model=fit", &request["box"][0])
        .assert_json(200);
    assert_fields(
        &plan["families"][0]["steps"][0],
        &json!({"evolves_to": "pidgeotto", "predicted_cp": prediction["predicted_cp"]}),
    );

    app.send_post("/models/fit/activate", "").assert_json(200);
    let plan = post_plan(&app, "", &request).assert_json(200);
    assert_fields(
        &plan["families"][0]["steps"][0],
        &json!({"evolves_to": "pidgeot", "model": "game"}),
    );

    app.train_model("preset=linear&name=line", TRAINING_CSV);
    let plan = post_plan(&app, "model=line", &json!({"box": [{"cp": 200}]})).assert_json(200);
    assert_eq!(plan["errors"][0]["error"]["code"], "not_in_model");
    app.post_training(
        "name=other",
        "x,y\n1,2\n2,4\n3,7\n",
        &json!({"target": "y", "shared": {"x": 1}}),
    )
    .assert_json(201);
    post_plan(&app, "model=other", &request).assert_problem(422, "invalid_parameter");
}

#[test]
fn rejects_invalid_requests() {
    let app = TestApp::start_default();
    for (request, code, field) in [
        (json!({"candy": {}}), "missing_input", "box"),
        (
            json!({"box": [], "stardust": 1}),
            "invalid_value",
            "stardust",
        ),
        (
            json!({"box": [], "xl_candy": {}}),
            "invalid_value",
            "xl_candy",
        ),
        (
            json!({"box": [{}], "exclude": [0]}),
            "invalid_value",
            "exclude",
        ),
        (
            json!({"box": [{}], "exclude": [2]}),
            "invalid_value",
            "exclude",
        ),
        (
            json!({"box": [], "goal": "great", "candy": {"eevee": 1}, "xl_candy": {"abra": 1}}),
            "invalid_value",
            "xl_candy",
        ),
        (json!({"box": [], "goal": "best"}), "invalid_value", "goal"),
        (
            json!({"box": [], "candies": {}}),
            "invalid_value",
            "candies",
        ),
        (
            json!({"box": [], "candy": {"pidgey": -1}}),
            "invalid_value",
            "candy.pidgey",
        ),
        (
            json!({"box": [], "candy": {"pidgey": 100_001}}),
            "invalid_value",
            "candy.pidgey",
        ),
        (
            json!({"box": [], "candy": {"pidgy": 1}}),
            "unknown_species",
            "candy.pidgy",
        ),
        (
            json!({"box": [], "candy": {"pidgeot": 1, "pidgey": 1}}),
            "invalid_value",
            "candy.pidgey",
        ),
    ] {
        assert_eq!(
            post_plan(&app, "", &request).assert_problem(422, code)["field"],
            field
        );
    }
    for query in ["max_level=40", "iv_floor=10"] {
        post_plan(&app, query, &json!({"box": []})).assert_problem(422, "invalid_parameter");
    }
    let problem = post_plan(&app, "", &json!({"box": [], "avoid": ["walk"]}))
        .assert_problem(422, "invalid_value");
    assert_detail_contains(&problem, &["walk", "buddy_km", "highest_iv"]);
    app.send_post("/plan", "species,cp\nPidgey,388\n")
        .assert_problem(422, "missing_input");
    app.send_post("/plan", "{")
        .assert_problem(400, "invalid_json");
    let rows = vec![json!({}); 20_001];
    let problem = post_plan(&app, "", &json!({"box": rows})).assert_problem(413, "too_large");
    assert_eq!(problem["params"]["max"], 20_000);
}

/// What the player can choose for one row.
#[derive(Clone, Debug)]
struct Choice {
    predicted_cp: i64,
    gain: i64,
    stage_prices: Vec<i64>,
}

/// Supports families whose second stages follow first stages of one price, and whose random
/// branches are equally likely.
fn list_choices(prediction: &Value) -> Vec<Choice> {
    let evolutions = as_array(&prediction["evolutions"]);
    let is_same_choice = |a: &Value, b: &Value| {
        a.get("chance").is_some() && b.get("chance").is_some() && a["stage"] == b["stage"]
    };
    let build_choice = |branches: &[Value]| {
        let total_cp: f64 = branches.iter().map(|it| as_f64(&it["predicted_cp"])).sum();
        let predicted_cp = (total_cp / branches.len() as f64).round() as i64;
        let [first_price, price] =
            [&evolutions[0], &branches[0]].map(|it| as_f64(&it["candy"]) as i64);
        Choice {
            predicted_cp,
            gain: predicted_cp - as_f64(&prediction["cp"]) as i64,
            stage_prices: if branches[0]["stage"] == 1 {
                vec![price]
            } else {
                vec![first_price, price - first_price]
            },
        }
    };
    evolutions
        .chunk_by(is_same_choice)
        .map(build_choice)
        .collect()
}

/// Returns the remaining candy, or `None` if a stage is unaffordable.
fn pay_for_choice(choice: &Choice, candy: i64) -> Option<i64> {
    choice.stage_prices.iter().try_fold(candy, |candy, &price| {
        (price <= candy).then_some(candy - price + 1)
    })
}

/// Returns a key that is higher for a better plan.
fn score_plan(goal: &str, plan: &[&Choice]) -> Vec<i64> {
    let prices = || plan.iter().flat_map(|choice| &choice.stage_prices);
    match goal {
        "cp_gain" => vec![plan.iter().map(|choice| choice.gain).sum()],
        "count" => vec![prices().count() as i64, -prices().sum::<i64>()],
        _ => {
            let mut cps: Vec<_> = plan.iter().map(|choice| choice.predicted_cp).collect();
            cps.sort_by(|a, b| b.cmp(a));
            cps
        }
    }
}

/// Tries every order of every choice of the remaining rows.
fn find_best_score<'a>(
    goal: &str,
    rows: &[&'a [Choice]],
    candy: i64,
    plan: &mut Vec<&'a Choice>,
) -> Vec<i64> {
    let mut best = score_plan(goal, plan);
    for (index, &choices) in rows.iter().enumerate() {
        let other_rows = [&rows[..index], &rows[index + 1..]].concat();
        for choice in choices {
            if let Some(candy) = pay_for_choice(choice, candy) {
                plan.push(choice);
                best = best.max(find_best_score(goal, &other_rows, candy, plan));
                plan.pop();
            }
        }
    }
    best
}

/// Returns the choice of each step, and asserts that the steps are payable in order.
fn replay_steps<'a>(goal: &str, family: &Value, choices: &'a [Vec<Choice>]) -> Vec<&'a Choice> {
    let mut candy = as_f64(&family["candy"]) as i64;
    let mut rows: Vec<_> = choices.iter().map(Some).collect();
    let plan = as_array(&family["steps"]).iter().map(|step| {
        let choices = rows[as_f64(&step["row"]) as usize - 1]
            .take()
            .expect("a row is planned once");
        let is_step = |it: &&Choice| {
            step["predicted_cp"] == it.predicted_cp
                && step["candy"] == it.stage_prices.iter().sum::<i64>()
        };
        let choice = choices.iter().find(is_step).expect("the step is a choice");
        candy = pay_for_choice(choice, candy).expect("the step is affordable");
        choice
    });
    let plan = plan.collect();
    assert_eq!(family["candy_left"], candy);
    let unplanned = rows
        .into_iter()
        .flatten()
        .flatten()
        .filter(|choice| goal != "cp_gain" || choice.gain > 0);
    let shortfalls = unplanned
        .filter_map(|choice| (0..).find(|extra| pay_for_choice(choice, candy + extra).is_some()));
    assert_eq!(family["next"]["candy_needed"].as_i64(), shortfalls.min());
    plan
}

fn generate_box(
    app: &TestApp,
    rng: &mut ChaCha8Rng,
    members: &[&str],
    row_count: usize,
) -> (Vec<Value>, Vec<Vec<Choice>>) {
    let traded_fraction = rng.random::<f64>();
    let build_row = |_| {
        json!({"species": members.choose(rng), "cp": rng.random_range(100..400),
        "traded": rng.random_bool(traded_fraction), "purified": rng.random_bool(0.2)})
    };
    let rows: Vec<_> = (0..row_count).map(build_row).collect();
    let predictions = app.post_prediction("", json!(rows)).assert_json(200);
    let (rows, choices) = rows
        .into_iter()
        .zip(as_array(&predictions))
        .filter(|(_, it)| it.get("error").is_none())
        .map(|(row, prediction)| (row, list_choices(prediction)))
        .unzip();
    (rows, choices)
}

#[test]
fn matches_brute_force_for_every_goal() {
    let (app, mut rng) = (TestApp::start_default(), ChaCha8Rng::seed_from_u64(13));
    let families: [&[&str]; 6] = [
        &["pidgey", "pidgeotto"],
        &["weedle", "kakuna"],
        &["abra", "abra", "abra", "kadabra"],
        &["poliwag", "poliwhirl"],
        &["wurmple", "silcoon"],
        &["eevee"],
    ];
    for members in families.iter().cycle().take(120) {
        let (rows, choices) = generate_box(
            &app,
            &mut rng,
            members,
            if members.len() == 1 { 3 } else { 5 },
        );
        let all_rows: Vec<_> = choices.iter().map(Vec::as_slice).collect();
        // Close to the cost of some plan, where a single candy decides.
        let net_costs = choices.iter().filter_map(|it| {
            Some(1000 - pay_for_choice(it.get(rng.random_range(0..=it.len()))?, 1000)?)
        });
        let candy = (net_costs.sum::<i64>() + rng.random_range(0..=2)).max(0);
        let mut cps: Vec<_> = choices
            .iter()
            .flatten()
            .map(|choice| choice.predicted_cp)
            .collect();
        cps.sort_unstable();
        // `strongest` leaves the order of equal CPs open.
        let has_ties = cps.array_windows().any(|[a, b]| a == b);
        for goal in GOALS.into_iter().skip(usize::from(has_ties)) {
            let family = plan_family(&app, &rows, candy, goal);
            let expected = find_best_score(goal, &all_rows, candy, &mut Vec::new());
            assert_eq!(
                score_plan(goal, &replay_steps(goal, &family, &choices)),
                expected,
                "{rows:?}: {family}"
            );
        }
    }
}

#[test]
fn matches_dynamic_programming_for_large_box() {
    let (app, mut rng) = (TestApp::start_default(), ChaCha8Rng::seed_from_u64(13));
    let (rows, choices) = generate_box(&app, &mut rng, &["pidgey", "pidgeotto"], 400);
    // The best gain by net cost. The last refund arrives too late to be spent.
    let mut gains = vec![0; 3000];
    for choices in &choices {
        for budget in (0..gains.len()).rev() {
            let options = choices.iter().filter_map(|choice| {
                let remaining = pay_for_choice(choice, budget as i64 + 1)? - 1;
                Some(gains[remaining as usize] + choice.gain)
            });
            gains[budget] = options.fold(gains[budget], i64::max);
        }
    }
    for candy in (1..3000).step_by(271) {
        let family = plan_family(&app, &rows, candy, "cp_gain");
        assert_eq!(
            score_plan("cp_gain", &replay_steps("cp_gain", &family, &choices)),
            [gains[candy as usize - 1]]
        );
    }
}

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE"]
fn plans_unedited_poke_genie_export() {
    let app = TestApp::start_default();
    let export = read_reference("scans/poke-genie-export.csv");
    let parts = [
        ("data", &*export),
        ("plan", r#"{"candy": {"tyrogue": 60, "fennekin": 125}}"#),
    ];
    let plan = app.post_multipart("/plan", &parts).assert_json(200);
    let steps: Vec<_> = as_array(&plan["families"])
        .iter()
        .flat_map(|it| as_array(&it["steps"]))
        .filter(|it| it["candy"] != 0)
        .cloned()
        .collect();
    assert_eq!(
        collect_field(&steps, "species"),
        json!(["tyrogue", "tyrogue", "fennekin"])
    );
    assert_eq!(steps[2]["evolves_to"], "delphox");
    let rejected_count = app
        .predict_rows("", &export)
        .iter()
        .filter(|it| it.get("error").is_some())
        .count();
    let plan = app.post_multipart("/plan", &parts[..1]).assert_json(200);
    let errors = as_array(&plan["errors"])
        .iter()
        .filter(|it| it["error"]["params"]["reason"] != "unknown_gender");
    assert_eq!(errors.count(), rejected_count);
}
