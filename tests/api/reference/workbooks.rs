//! A real export, saved as workbooks by LibreOffice and by openpyxl.

use std::fs;
use std::process::Command;

use reqwest::Method;

use crate::harness::*;

/// Writes a sheet of notes, then a sheet with a title row and every cell stored as text.
const OPENPYXL_SCRIPT: &str = "
import csv, openpyxl
workbook = openpyxl.Workbook()
workbook.active.append(['Name', 'Notes'])
sheet = workbook.create_sheet('Box')
sheet.append(['My box'])
sheet.append([])
for row in csv.reader(open('export.csv', encoding='utf-8', newline='')):
    sheet.append([cell or None for cell in row])
workbook.save('openpyxl.xlsx')
";

#[test]
#[ignore = "needs EVOCP_TEST_REFERENCE, LibreOffice and openpyxl"]
fn predicts_workbooks_like_their_csv() {
    let export = read_reference("scans/poke-genie-export.csv");
    let app = TestEnvironment::new()
        .with_file("export.csv", &export)
        .start_server();
    let directory = app.environment.get_path("");
    let run_program = |program: &str, arguments: &[&str]| {
        let output = Command::new(program)
            .args(arguments)
            .current_dir(&directory)
            .output()
            .unwrap();
        assert!(output.status.success(), "{output:?}");
    };
    run_program("/usr/bin/python3", &["-c", OPENPYXL_SCRIPT]);
    let profile = format!(
        "-env:UserInstallation=file://{}profile",
        directory.display()
    );
    for extension in ["xlsx", "xls", "ods"] {
        // The filter options are comma, double quote and UTF-8.
        run_program(
            "soffice",
            &[
                &profile,
                "--headless",
                "--infilter=CSV:44,34,76",
                "--convert-to",
                extension,
                "export.csv",
            ],
        );
    }
    let remove_lines = |mut rows: Vec<serde_json::Value>| {
        for error in rows.iter_mut().filter_map(|row| row.get_mut("error")) {
            error["line"].take();
        }
        rows
    };
    let expected = remove_lines(app.predict_rows("", &export));
    assert!(
        expected
            .iter()
            .filter(|row| row["predicted_cp"].is_number())
            .count()
            > 1000
    );
    for name in ["export.xlsx", "export.xls", "export.ods", "openpyxl.xlsx"] {
        let request = app
            .build_anonymous_request(Method::POST, "/predict")
            .header("accept", "application/json");
        let rows = request
            .body(fs::read(directory.join(name)).unwrap())
            .send_request()
            .assert_json(200);
        assert!(remove_lines(as_array(&rows).to_vec()) == expected, "{name}");
    }
}
