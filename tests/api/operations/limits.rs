//! Input past each limit is rejected, in bounded memory.

use std::io::Write;
use std::thread::scope;

use evocp::config::{Limits, SettingsBuilder};
use flate2::Compression;
use flate2::write::GzEncoder;
use reqwest::Method;
use reqwest::blocking::RequestBuilder;
use serde_json::{Value, json};

use super::support::*;
use crate::harness::{SendRequest, TestApp, TestEnvironment, TestResponse, as_str};

const MAX_PEAK_MIB: u64 = 1024;
const MAX_ANONYMOUS_MIB: u64 = 400;
const HEADER: &str = "species,cp,cp_new\n";

struct LimitedServer {
    app: TestApp,
    limits: Limits,
}

impl LimitedServer {
    /// With the default limits at full size, and otherwise with the largest ones lowered.
    fn start_server() -> Self {
        let lowered_limits = [
            ("EVOCP_LIMITS__UPLOAD_BYTES", "2000000"),
            ("EVOCP_LIMITS__UPLOAD_ROWS", "20000"),
            ("EVOCP_LIMITS__UPLOAD_CELLS", "120000"),
            ("EVOCP_LIMITS__PREDICTION_BYTES", "200000"),
            ("EVOCP_LIMITS__PREDICTION_ROWS", "1000"),
        ];
        let variables = lowered_limits.iter().filter(|_| !is_full_size());
        let environment = variables
            .clone()
            .fold(TestEnvironment::new(), |environment, (name, value)| {
                environment.with_env(name, value)
            });
        let variables = variables.map(|(name, value)| (name.into(), value.into()));
        let builder = SettingsBuilder::new()
            .unwrap()
            .with_environment(variables)
            .unwrap();
        Self {
            app: environment.start_server(),
            limits: builder.build().unwrap().limits,
        }
    }

    fn build_post(&self, path: &str, body: impl Into<Vec<u8>>) -> RequestBuilder {
        self.app
            .build_authorized_request(Method::POST, path)
            .body(body.into())
    }

    /// The body decompresses to `start`, followed by `filler` until it exceeds `limit` bytes.
    fn build_gzip_post(
        &self,
        path: &str,
        start: &str,
        filler: &str,
        limit: usize,
    ) -> RequestBuilder {
        let compress = |text: &str| {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(text.as_bytes()).unwrap();
            encoder.finish().unwrap()
        };
        let block = filler.repeat(limit / 16 / filler.len());
        let body = [compress(start), compress(&block).repeat(17)].concat();
        self.build_post(path, body)
            .header("content-encoding", "gzip")
    }

    fn build_spec_post(&self, spec: Value) -> RequestBuilder {
        let data = [10, 20, 30].map(|cp| json!({"cp": cp, "cp_new": 2 * cp}));
        self.build_post("/train", json!({"data": data, "spec": spec}).to_string())
    }

    /// `expected_value` is the limit or the word that the detail must contain.
    #[track_caller]
    fn assert_rejects(
        &self,
        case: &str,
        request: RequestBuilder,
        code: &str,
        expected_value: impl ToString,
    ) {
        let problem = request
            .send_request()
            .assert_problem(if code == "too_large" { 413 } else { 422 }, code);
        let detail = as_str(&problem["detail"]).replace(',', "");
        assert!(
            detail.contains(&expected_value.to_string()),
            "{case}: {detail}"
        );
        self.assert_healthy(case, MAX_PEAK_MIB);
    }

    #[track_caller]
    fn assert_healthy(&self, case: &str, max_peak_mib: u64) {
        let peak_mib = read_memory_mib(&self.app, "VmHWM");
        println!("{case:32} peak so far {peak_mib} MiB");
        assert!(
            peak_mib < max_peak_mib,
            "{case}: {peak_mib} MiB, over {max_peak_mib}"
        );
        predict_pidgey(&self.app, "game").assert_json(200);
    }
}

#[test]
fn rejects_oversized_body_in_every_format() {
    let server = LimitedServer::start_server();
    let Limits {
        upload_bytes,
        prediction_bytes,
        ..
    } = server.limits;
    let padding = " ".repeat(300);
    let (csv, json) = (
        format!("Pidgey,100,200{padding}\n"),
        format!("{{\"cp\":100}},{padding}"),
    );
    let part = format!("--cut\r\nContent-Disposition: form-data; name=\"data\"\r\n\r\n{HEADER}");
    for (path, limit) in [
        ("/predict", prediction_bytes.get()),
        ("/train", upload_bytes.get()),
    ] {
        let (mut stream, token, length) = (server.app.connect_tcp(), &server.app.token, limit + 1);
        write!(stream, "POST {path} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {token}\r\nContent-Length: {length}\r\n\r\n").unwrap();
        TestResponse::read_from(&mut stream).assert_problem(413, "too_large");
        server.assert_healthy(&format!("{path} Content-Length"), MAX_PEAK_MIB);

        for (content_type, start, filler) in [
            ("text/csv", HEADER, &csv),
            ("application/json", "[", &json),
            ("multipart/form-data; boundary=cut", part.as_str(), &csv),
        ] {
            let request = server
                .build_gzip_post(path, start, filler, limit)
                .header("content-type", content_type);
            server.assert_rejects(
                &format!("{path} gzip {content_type:.16}"),
                request,
                "too_large",
                limit,
            );
        }
    }
}

#[test]
fn rejects_oversized_table() {
    let server = LimitedServer::start_server();
    let limits = server.limits;
    let build_rows = |limit: usize| format!("{HEADER}{}", "Mew,10,20\n".repeat(limit + 1));
    for (path, limit) in [
        ("/predict", limits.prediction_rows),
        ("/train", limits.upload_rows),
    ] {
        server.assert_rejects(
            &format!("{path} rows"),
            server.build_post(path, build_rows(limit.get())),
            "too_large",
            limit,
        );
        let objects = format!("[{}{{}}]", "{},".repeat(limit.get()));
        server.assert_rejects(
            &format!("{path} JSON rows"),
            server.build_post(path, objects),
            "too_large",
            "rows",
        );
        let wide = format!("{}{}", "x,".repeat(limits.columns.get()), build_rows(0));
        server.assert_rejects(
            &format!("{path} columns"),
            server.build_post(path, wide),
            "too_large",
            limits.columns,
        );
    }
    let keys = Value::from_iter((0..=limits.columns.get()).map(|key| (key.to_string(), 1)));
    server.assert_rejects(
        "keys",
        server.build_post("/predict", keys.to_string()),
        "too_large",
        limits.columns,
    );
    let deep = format!("{{\"cp\":{0}1{1}}}", "[".repeat(50_000), "]".repeat(50_000));
    let deep = deep.replace("{\"cp", "{\"species\":\"Pidgey\",\"cp");
    server.assert_rejects(
        "nesting",
        server.build_post("/predict", deep),
        "invalid_value",
        "array",
    );

    let max_rows = limits.upload_cells.get() / 7;
    let cells = format!(
        "species,form,cp,hp,weight,height,cp_new\n{}",
        "a,a,10,1,1,1,10\n".repeat(max_rows + 1)
    );
    server.assert_rejects(
        "cells",
        server.build_post("/train", cells),
        "too_large",
        max_rows,
    );
    let build_long_row = |bytes: usize| format!("{HEADER}{},10,20\n", "a".repeat(bytes + 1));
    let cell = server.build_post("/train", build_long_row(limits.cell_bytes.get()));
    server.assert_rejects("cell bytes", cell, "invalid_value", limits.cell_bytes);
    let row = server.build_post("/train", build_long_row(limits.row_bytes.get()));
    server.assert_rejects("row bytes", row, "too_large", limits.row_bytes);
}

#[test]
fn rejects_oversized_fit() {
    let server = LimitedServer::start_server();
    let Limits {
        degree,
        terms,
        lambdas,
        groups,
        spec_bytes,
        ..
    } = server.limits;
    let excess_terms = Value::from_iter((0..=terms.get()).map(|column| (format!("x{column}"), 1)));
    let descent = json!({"method": "adagrad", "iterations": u64::MAX});
    for (case, spec, code, expected_value) in [
        (
            "degree",
            json!({"shared": {"cp": degree.get() + 1}}),
            "invalid_spec",
            degree.to_string(),
        ),
        (
            "terms",
            json!({"shared": excess_terms}),
            "invalid_spec",
            terms.to_string(),
        ),
        (
            "lambdas",
            json!({"lambda": vec![1; lambdas.get() + 1]}),
            "invalid_spec",
            lambdas.to_string(),
        ),
        (
            "spec bytes",
            json!({"target": "a".repeat(spec_bytes.get())}),
            "too_large",
            spec_bytes.to_string(),
        ),
        (
            "descent",
            json!({"shared": {"cp": 1}, "solver": descent}),
            "model_too_large",
            "iterations".into(),
        ),
    ] {
        server.assert_rejects(case, server.build_spec_post(spec), code, expected_value);
    }

    let build_rows = |count| {
        build_csv("species,cp,hp,cp_new", count, |row| {
            format!("s{row},10,10,20")
        })
    };
    let request = server.build_post("/train?preset=species", build_rows(groups.get() + 1));
    server.assert_rejects("groups", request, "model_too_large", groups);
    let spec = json!({"group_by": ["species"], "per_group": {"cp": degree, "hp": degree}});
    let form = reqwest::blocking::multipart::Form::new().text("data", build_rows(groups.get()));
    let request = server
        .app
        .build_authorized_request(Method::POST, "/train")
        .multipart(form.text("spec", spec.to_string()));
    server.assert_rejects("sums", request, "model_too_large", server.limits.sums);
}

#[test]
fn rejects_excess_model_until_one_is_deleted() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__MODELS", 1)
        .start_server();
    let id = train_multiplier(&app, "", 2);
    post_multiplier_training(&app, "", 3).assert_problem(409, "too_many_models");
    assert_eq!(app.send_delete(&format!("/models/{id}")).status, 204);
    train_multiplier(&app, "", 3);
}

#[test]
fn limits_suggestions_per_batch() {
    let LimitedServer { app, limits } = LimitedServer::start_server();
    let build_row = |letter| json!({"species": format!("Pidgey{letter}"), "cp": 100});
    let predictions = app
        .send_post("/predict", Value::from_iter(('a'..='z').map(build_row)))
        .assert_json(200);
    let has_suggestions = predictions
        .as_array()
        .unwrap()
        .iter()
        .map(|item| item["error"]["suggestions"][0].is_object());
    assert!(has_suggestions.eq((0..26).map(|row| row < limits.suggestions)));
}

/// Anonymous clients may send these, several at once.
#[test]
fn bounds_memory_of_concurrent_maximum_batches() {
    let server = LimitedServer::start_server();
    let row_count = server.limits.prediction_rows.get();
    let wide_header = format!("species,{}cp", "x,".repeat(server.limits.columns.get() - 2));
    let misspelt_header =
        "species,cp,hpp,levl,stardus,luckyy,shadoww,purifie,genderr,starss,wieght,hieght,formm";
    let padding = "é".repeat(server.limits.prediction_bytes.get() / row_count / 2 - 7);
    let encode_utf16 = |text: String| {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let batches: [(_, Vec<u8>); _] = [
        (
            "long rows",
            build_csv("species,cp,x", row_count, |_| {
                format!("Eevee,500,{padding}")
            })
            .into(),
        ),
        (
            "branches as JSON",
            json!(vec![json!({"species": "Eevee", "cp": 500}); row_count])
                .to_string()
                .into(),
        ),
        (
            "short rows, wide header",
            encode_utf16(build_csv(&wide_header, row_count, |_| "a".into())),
        ),
        (
            "misspelt headers",
            encode_utf16(build_csv(misspelt_header, row_count, |_| {
                "Eevee,500,,,,,,,,,,,".into()
            })),
        ),
    ];
    // The bound scales with the size of the batches, so that it also binds at the lowered limits.
    let max_growth_mib = 48 + 16 * row_count as u64 * 3 / 30_000;
    let max_peak_mib =
        (read_memory_mib(&server.app, "VmHWM") + max_growth_mib).min(MAX_ANONYMOUS_MIB);
    for (case, batch) in batches {
        let send_batch = || {
            let mut response = server.build_post("/predict", batch.clone()).send().unwrap();
            response.copy_to(&mut std::io::sink()).unwrap();
            response.status().as_u16()
        };
        let statuses: Vec<_> = scope(|scope| {
            let clients: Vec<_> = (0..4).map(|_| scope.spawn(send_batch)).collect();
            clients
                .into_iter()
                .map(|client| client.join().unwrap())
                .collect()
        });
        assert!(
            statuses.iter().all(|&status| status == 200),
            "{case}: {statuses:?}"
        );
        server.assert_healthy(case, max_peak_mib);
    }
}
