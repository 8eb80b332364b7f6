//! What an anonymous client can learn about an upload.

use reqwest::Method;
use serde_json::json;

use crate::harness::{SendRequest, TestApp, as_str};

#[test]
fn hides_uploaded_text_weights_and_warnings_from_anonymous_clients() {
    let app = TestApp::start_default();
    let build_row = |species, cp: u32| json!({"species": species, "trainer": "secret-trainer", "cp": cp, "secret-header": f64::from(cp) * 1.87654321, "secret-note": "secret-cell"});
    let mut data = vec![build_row("secret-nickname", 317), build_row("Weedle", 211)];
    data.extend([101, 203, 307, 409].map(|cp| build_row("Pidgey", cp)));
    for group_by in [
        json!(["species"]),
        json!(["trainer"]),
        json!(["species", "trainer"]),
    ] {
        let spec = json!({"group_by": group_by, "per_group": {"cp": 1}, "columns": {"cp_new": "secret-header"}});
        let model = app
            .send_post("/train?activate=true", json!({"data": data, "spec": spec}))
            .assert_json(201);
        let warnings = model["warnings"].as_array().unwrap();
        let mut secrets: Vec<_> = warnings
            .iter()
            .map(|warning| as_str(&warning["detail"]).to_owned())
            .collect();
        secrets.extend(["secret", "1.876543"].map(String::from));
        assert!(
            secrets.len() > 2 && model.to_string().contains("1.876543"),
            "{model}"
        );

        let send_get = |path| {
            app.build_anonymous_request(Method::GET, path)
                .send_request()
        };
        let predict = |body: String| {
            app.build_anonymous_request(Method::POST, "/predict")
                .body(body)
                .send_request()
        };
        let mut responses =
            Vec::from(["/models", "/presets", "/metrics", "/species?q=secr"].map(send_get));
        responses.push(predict("trainer\nguess\n".into()));
        for species in ["Pidgey", "Weedle", "Zubat", "secre-nickname", ""] {
            for trainer in ["secre-trainer", ""] {
                let request = json!({"species": species, "trainer": trainer, "cp": 5000});
                responses.push(predict(request.to_string()));
                responses.push(predict(format!(
                    "species,trainer,cp\n{species},{trainer},5000\n"
                )));
            }
        }
        for response in responses {
            let output = format!("{:?} {}", response.headers, response.text);
            assert!(
                response.status < 500 && !secrets.iter().any(|item| output.contains(item)),
                "{output}"
            );
        }
    }
    assert!(!app.process.read_log().contains("secret"));
}
