//! The static files of the page and the API viewer. `tests/browser` runs them in Chromium.

use std::fs;
use std::path::{Path, PathBuf};

use reqwest::Method;

use crate::harness::*;

fn list_files(path: &Path) -> Vec<PathBuf> {
    if path.is_file() {
        return vec![path.to_owned()];
    }
    let entries = fs::read_dir(path).unwrap();
    entries
        .flat_map(|entry| list_files(&entry.unwrap().path()))
        .collect()
}

#[test]
fn forbids_inline_and_cross_origin_content() {
    let app = TestApp::start_default();
    for path in ["/", "/?species=pidgey&cp=388", "/docs"] {
        let response = app
            .build_anonymous_request(Method::GET, path)
            .send_request();
        assert_eq!(response.status, 200);
        assert_eq!(
            response.get_header("content-type"),
            "text/html; charset=utf-8"
        );
        let policy = response.get_header("content-security-policy");
        assert!(policy.starts_with("default-src 'none';"), "{policy}");
        for forbidden_source in ["unsafe", "http", "*"] {
            assert!(!policy.contains(forbidden_source), "{policy}");
        }
        let files: Vec<_> = response.text.split("\"assets/").skip(1).collect();
        assert!(!files.is_empty());
        for suffix in files {
            let file = suffix.split('"').next().unwrap();
            assert_eq!(
                app.send_get(&format!("/assets/{file}")).status,
                200,
                "{file}"
            );
        }
    }
}

#[test]
fn serves_scripts_and_styles_verbatim_with_etags() {
    let app = TestApp::start_default();
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("web");
    let files = list_files(&root);
    assert!(files.contains(&root.join("models/detail.js")));
    for file in files {
        let content_type = match file.extension().and_then(|it| it.to_str()) {
            Some("js") => "text/javascript; charset=utf-8",
            Some("css") => "text/css; charset=utf-8",
            _ => continue,
        };
        let path = format!("/assets/{}", file.strip_prefix(&root).unwrap().display());
        let response = app.send_get(&path);
        assert_eq!(response.text, fs::read_to_string(&file).unwrap(), "{path}");
        assert_eq!(response.get_header("content-type"), content_type);
        let revalidation = app.build_anonymous_request(Method::GET, &path);
        let revalidation = revalidation
            .header("if-none-match", response.get_header("etag"))
            .send_request();
        assert_eq!(revalidation.status, 304, "{path}");
    }
}

#[test]
fn rejects_unlisted_assets() {
    let app = TestApp::start_default();
    for name in ["index.html", "types.d.ts", "..%2Fevocp.token"] {
        app.send_get(&format!("/assets/{name}"))
            .assert_problem(404, "route_not_found");
    }
}
