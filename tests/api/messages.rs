//! A snapshot of the wording of problems and warnings. Other tests assert only codes and values.
//! After an intended change, run `INSTA_UPDATE=always cargo test --test api messages`.

use std::fmt::Write;

use serde_json::{Value, json};

use crate::harness::*;

/// Each case is `METHOD TARGET BODY`. The models are those of [`start_app_with_models`].
const PREDICTION_CASES: &[&str] = &[
    r#"POST /predict {"species": "Pidgey""#,
    r#"POST /predict {"cp": 388}"#,
    r#"POST /predict {"species": "Pidgey"}"#,
    r#"POST /predict {"data": [{"species": "Pidgey", "cp": 388}]}"#,
    r#"POST /predict {"species": "Pidgy", "cp": 388}"#,
    r#"POST /predict {"species": "qqqqqqqq", "cp": 388}"#,
    r#"POST /predict {"species": "Nidoran", "cp": 388}"#,
    r#"POST /predict {"species": "Meowth", "form": "Hisui", "cp": 388}"#,
    r#"POST /predict {"species": "Pidgeot", "cp": 900}"#,
    r#"POST /predict {"species": "Combee", "cp": 200, "gender": "male"}"#,
    r#"POST /predict {"species": "Eevee", "cp": 612, "evolves_to": "Raichu"}"#,
    r#"POST /predict {"species": "Eevee", "cp": 612, "evolves_to": "Vaporon"}"#,
    r#"POST /predict {"species": "Kirlia", "cp": 400, "gender": "female", "evolves_to": "Gallade"}"#,
    r#"POST /predict {"species": "Tyrogue", "cp": 246, "attack_iv": 15, "defense_iv": 3, "stamina_iv": 3, "evolves_to": "Hitmontop"}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 9}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388.5}"#,
    r#"POST /predict {"species": "Pidgey", "cp": "many"}"#,
    r#"POST /predict {"species": "Pidgey", "cp": [388]}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "cp": 389}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 5000}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 384, "hp": 56}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "hpp": 80}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "level": 20.25}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "level": 3}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "level_min": 30, "level_max": 20}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "attack_iv": 16}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "level": 20, "attack_iv": 0}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "level": 20, "stars": 0}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "stars": 5}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "stardust": 1234}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "level": 20, "stardust": 1250}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "gender": "both"}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "lucky": "very"}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "shadow": true, "purified": true}"#,
    r#"POST /predict {"species": "Meowth", "cp": 591, "level": 20, "stars": 4}"#,
    r#"POST /predict {"species": "Pidgey", "cp": 388, "model": "absent"}"#,
    r#"POST /predict?model=game {"species": "Pidgey", "cp": 388, "model": "grouped"}"#,
    r#"POST /predict?model=game-2016 {"species": "Starly", "cp": 96}"#,
    r#"POST /predict?model=game-2016 {"species": "Pidgey", "cp": 600, "level": 41}"#,
    r#"POST /predict?model=grouped {"species": "Zubat", "cp": 200}"#,
    r#"POST /predict?model=grouped {"species": "Pidgey", "cp": 900}"#,
    r#"POST /predict?model=grouped {"species": "Pidgey", "cp": 200, "evolves_to": "Pidgeot"}"#,
    r#"POST /predict?model=small {"cp": 250}"#,
    r#"POST /predict?model=pooled {"species": "Eevee", "cp": 200}"#,
    r#"POST /predict?model=pooled {"species": "Eevee", "cp": 200, "evolves_to": "Jolteon"}"#,
    r#"POST /predict?model=branches {"species": "Eevee", "cp": 200}"#,
    r#"POST /predict?model=branches {"species": "Eevee", "cp": 200, "evolves_to": "Flareon"}"#,
    r#"POST /predict?sort=name []"#,
    r#"POST /predict?lang=xx []"#,
    r#"POST /predict?unknown=1 []"#,
    r#"POST /predict?model=game&model=game []"#,
    r#"POST /predict?columns=species []"#,
    r#"POST /predict [7, {"species": "Pidgy", "cp": 388}]"#,
    "POST /predict species,cp\nPidgey,12,5\nPidgey,abc\nPidgey,\n",
    "POST /predict Art,Vorher\nPidgey,388\n",
    "POST /predict species,cpPidgey,388Weedle,200",
];

const TRAINING_CASES: &[&str] = &[
    "POST /train ",
    "POST /train {}",
    r#"POST /train {"data": ["#,
    r#"POST /train {"data": [7]}"#,
    r#"POST /train {"data": 7}"#,
    r#"POST /train {"rows": []}"#,
    "POST /train cp,cp_new\n",
    "POST /train Art,Vorher,Nachher\nPidgey,100,190\n",
    "POST /train cp,cp,cp_new\n100,200,190\n",
    "POST /train species,cp,cp_new\nPidgey,300,\nPidgey,200,\n",
    "POST /train species,cp,cp_new\nPidgey,100,190\nPidgey,12,5,210\n",
    "POST /train species,cp,cp_new\n\"Pidgey,120,210\n",
    "POST /train species,cp,cp_new\nPidgey,abc,210\n",
    "POST /train PK\u{3}\u{4}\u{14}\0\u{6}\0",
    "POST /train?name=default $CSV",
    "POST /train?name=a/b $CSV",
    "POST /train?lambda=much $CSV",
    "POST /train?preset=septic $CSV",
    "POST /train?preset=linear&columns=Vorher:cp $CSV",
    "POST /train?preset=linear&columns=cp:Absent $CSV",
    "POST /train?preset=quintic cp,cp_new\n10,20\n20,50\n30,70\n",
    "POST /train?preset=species $CSVPidgey,NA,200\nPidgy,100,190\nPidgeot,200,380\n",
    "POST /train?preset=species $CSVPidgey,220,0\n",
    "POST /train?preset=species $CSVPidgey,220,4180\n",
    "POST /train?preset=species $CSVPidgey,100,191\nPidgey,150,283\n",
    "POST /train?preset=species&activate=true $CSV",
    "POST /train?preset=quintic cp,cp_new\n10,20\n20,50\n30,60\n40,90\n50,95\n60,130\n70,135\n",
    "POST /train species,cp,cp_new\nPidgey,100,190\nWeedle,200,220\nZubat,300,900\n",
    "POST /train Name,Kind,CP,CP after\nAl,Pidgey,100,190\nBo,Pidgey,200,370\nCy,Pidgey,300,560\n",
    "POST /train?preset=proportional Pokemon,CP,Evolution,New CP\nEevee,200,Vaporeon,600\n",
    "POST /train?preset=proportional species,evolves_to,cp,cp_new\nWeedle,Raichu,100,110\nEevee,,100,270\n",
    r#"POST /train {"data": $ROWS, "spec": {"lamda": 1}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"lambda": -1}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"lambda": []}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"target": "cp"}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"shared": {"cp": 99}}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"shared": {"cp_new": 1}}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"per_group": {"cp": 1}}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"solver": {"method": "newton"}}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"preset": "linear", "solver": {"method": "gradient_descent", "learning_rate": 5}}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"preset": "linear", "solver": {"method": "adagrad", "learning_rate": -1}}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"preset": "linear", "solver": {"method": "adagrad", "iterations": 2}}}"#,
    r#"POST /train {"data": $ROWS, "spec": {"preset": "linear", "solver": {"method": "adagrad", "start": {"hp": 1}}}}"#,
    r#"POST /train?preset=species {"data": $ROWS, "test": [{"species": "Zubat", "cp": 200, "cp_new": 300}]}"#,
    r#"POST /train {"data": [{"x": 1, "k": 7, "y": 2}, {"x": 2, "k": 7, "y": 4}, {"x": 3, "k": 7, "y": 6}], "spec": {"target": "y", "shared": {"x": 1, "k": 1}}}"#,
    r#"POST /train {"data": [{"x": 1e300, "y": 1e300}, {"x": 2, "y": -1e300}, {"x": 3, "y": 6}], "spec": {"target": "y", "shared": {"x": 2}}}"#,
];

const MODEL_CASES: &[&str] = &[
    "GET /absent ",
    "DELETE /health ",
    "GET /species/pidgy ",
    "GET /species?limit=many ",
    "GET /models?sort=name ",
    "GET /models/absent ",
    "DELETE /models/game ",
    "GET /models/game/plots/fit.svg ",
    "GET /models/small/plots/pie.svg ",
    "GET /models/small/plots/candidates.svg ",
    "GET /models/small/plots/lambda.svg ",
    "GET /models/small/plots/descent.svg ",
    "POST /models/game/evaluate species,cp\nPidgey,200\n",
    "POST /models/game/evaluate species,cp,cp_new\nPidgeot,900,1000\n",
    "POST /models/grouped/evaluate $CSVPidgey,200,\nZubat,200,600\nPidgey,5,10\nPidgey,100,0\n",
    "POST /models/grouped/activate ",
    "DELETE /models/grouped ",
];

fn start_app_with_models() -> TestApp {
    let app = TestApp::start_default();
    let eevee_csv = "species,evolves_to,cp,cp_new\nEevee,Vaporeon,100,300\nEevee,Vaporeon,200,610
Eevee,Vaporeon,300,900\nEevee,Jolteon,100,200\nEevee,Jolteon,200,410\nEevee,Jolteon,300,600\n";
    app.train_model("name=grouped&preset=species", TRAINING_CSV);
    app.train_model(
        "name=small&preset=linear",
        "cp,cp_new\n100,190\n200,385\n300,565\n400,770\n",
    );
    app.train_model("name=branches&preset=proportional", eevee_csv);
    app.train_model(
        "name=pooled&preset=proportional",
        eevee_csv.replace("evolves_to", "notes"),
    );
    app
}

/// Appends one line for each problem or warning in `value`, at any depth.
fn write_messages(output: &mut String, value: &Value) {
    match value {
        Value::Object(message) if message.contains_key("detail") => {
            let attributes = ["field", "line", "params"].into_iter();
            let attributes =
                attributes.filter_map(|key| Some(format!(" {key}={}", message.get(key)?)));
            let (code, detail) = (as_str(&value["code"]), as_str(&value["detail"]));
            writeln!(
                output,
                "  {code}{}\n    {detail}",
                String::from_iter(attributes)
            )
            .unwrap();
        }
        Value::Object(object) => object.values().for_each(|it| write_messages(output, it)),
        Value::Array(array) => array.iter().for_each(|it| write_messages(output, it)),
        _ => {}
    }
}

/// Sends `cases` in order, and returns the status and messages of each, with model ids redacted.
/// In a body, `$CSV` and `$ROWS` stand for [`TRAINING_CSV`] as CSV and as JSON.
fn collect_messages(app: &TestApp, cases: &[&str]) -> String {
    let json_rows = json!(parse_csv(TRAINING_CSV)).to_string();
    let mut output = String::new();
    for case in cases {
        let [method, target, body] = *case.splitn(3, ' ').collect::<Vec<_>>() else {
            panic!("expected `METHOD TARGET BODY`: {case}")
        };
        let response = app
            .build_authorized_request(method.parse().unwrap(), target)
            .header("accept", "application/json")
            .body(
                body.replace("$CSV", TRAINING_CSV)
                    .replace("$ROWS", &json_rows),
            )
            .send_request();
        let label = case
            .trim_end_matches(' ')
            .replace('\n', "\\n")
            .replace(char::is_control, "?");
        writeln!(output, "{label} -> {}", response.status).unwrap();
        write_messages(&mut output, &serde_json::from_str(&response.text).unwrap());
    }
    let list = app.send_get("/models").assert_json(200);
    let fits = as_array(&list["models"])
        .iter()
        .filter(|it| it["kind"] == "fit");
    fits.fold(output, |output, model| {
        output.replace(as_str(&model["id"]), "[id]")
    })
}

#[test]
fn matches_snapshot_of_prediction_messages() {
    insta::assert_snapshot!(
        "prediction",
        collect_messages(&start_app_with_models(), PREDICTION_CASES)
    );
}

#[test]
fn matches_snapshot_of_training_messages() {
    insta::assert_snapshot!(
        "training",
        collect_messages(&TestApp::start_default(), TRAINING_CASES)
    );
}

#[test]
fn matches_snapshot_of_model_messages() {
    insta::assert_snapshot!(
        "models",
        collect_messages(&start_app_with_models(), MODEL_CASES)
    );
}

#[test]
fn matches_snapshot_of_limit_messages() {
    let three_rows = "species,cp,cp_new\nPidgey,100,190\nWeedle,200,220\nZubat,300,900\n";
    let mut output = String::new();
    for (limit, value, target) in [
        ("upload_bytes", 20, "/train"),
        ("upload_rows", 2, "/train"),
        ("upload_cells", 4, "/train"),
        ("columns", 2, "/train"),
        ("cell_bytes", 5, "/train"),
        ("groups", 2, "/train?preset=proportional"),
        ("prediction_bytes", 20, "/predict"),
        ("prediction_rows", 2, "/predict"),
    ] {
        let app = TestEnvironment::new()
            .with_config(&format!("[limits]\n{limit} = {value}"))
            .start_server();
        output += &format!("{limit} = {value}: ");
        output += &collect_messages(&app, &[&format!("POST {target} {three_rows}")]);
    }
    insta::assert_snapshot!("limits", output);
}
