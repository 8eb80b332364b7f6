//! Minimal workbooks, written here. `reference::workbooks` reads those of real spreadsheets.

use std::io::{Cursor, Write};

use evocp::dataset::is_small_archive;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::json;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::formats::post_file;
use crate::harness::*;

fn build_zip(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        writer
            .start_file(*name, SimpleFileOptions::default())
            .unwrap();
        writer.write_all(content.as_bytes()).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

/// Takes the content of each sheet's `sheetData`, which `|` and its merged range may follow.
pub fn build_xlsx(sheets: [&str; 2]) -> Vec<u8> {
    let [first, second] =
        sheets.map(|sheet| {
        let (rows, range) = sheet.split_once('|').unwrap_or((sheet, "Z1:Z1"));
        format!(r#"<worksheet><sheetData>{rows}</sheetData><mergeCells><mergeCell ref="{range}"/></mergeCells></worksheet>"#)
    });
    let relation = |id, target| {
        format!(
            r#"<Relationship Id="{id}" Target="{target}" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/worksheet"/>"#
        )
    };
    build_zip(&[
        (
            "_rels/.rels",
            r#"<Relationships><Relationship Id="w" Target="xl/workbook.xml" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/officeDocument"/></Relationships>"#,
        ),
        (
            "xl/workbook.xml",
            r#"<workbook><sheets><sheet name="A" r:id="a"/><sheet name="Box é" r:id="b"/></sheets></workbook>"#,
        ),
        (
            "xl/_rels/workbook.xml.rels",
            &format!(
                "<Relationships>{}{}</Relationships>",
                relation("a", "worksheets/a.xml"),
                relation("b", "worksheets/b.xml")
            ),
        ),
        ("xl/worksheets/a.xml", &first),
        ("xl/worksheets/b.xml", &second),
    ])
}

/// Cells are separated by `|`. One that starts with `=` is numeric.
pub fn format_xlsx_rows(rows: &[&str]) -> String {
    let format_cell = |cell: &str| match cell.strip_prefix('=') {
        Some(number) => format!("<c><v>{number}</v></c>"),
        None => format!(r#"<c t="inlineStr"><is><t>{cell}</t></is></c>"#),
    };
    rows.iter()
        .map(|row| {
            format!(
                "<row>{}</row>",
                row.split('|').map(format_cell).collect::<String>()
            )
        })
        .collect()
}

fn build_ods(rows: &str) -> Vec<u8> {
    build_zip(&[
        ("mimetype", "application/vnd.oasis.opendocument.spreadsheet"),
        ("META-INF/manifest.xml", "<manifest:manifest/>"),
        (
            "content.xml",
            &format!(r#"<table:table table:name="A">{rows}</table:table>"#),
        ),
    ])
}

/// Takes each cell's row, column and index into `strings`.
fn build_xls(strings: &[&str], cells: impl IntoIterator<Item = [u16; 3]>) -> Vec<u8> {
    let build_record = |kind: u16, data: &[u8]| {
        [
            &kind.to_le_bytes()[..],
            &(data.len() as u16).to_le_bytes(),
            data,
        ]
        .concat()
    };
    let (start, end) = (
        build_record(0x0809, &[0, 6, 5, 0, 0, 0, 0, 0]),
        build_record(0x000A, &[]),
    );
    let mut string_table = vec![0; 8];
    for text in strings {
        string_table.extend(
            [
                &(text.len() as u16).to_le_bytes()[..],
                &[0],
                text.as_bytes(),
            ]
            .concat(),
        );
    }
    let string_table = build_record(0x00FC, &string_table);
    let build_sheet_record = |offset: usize| {
        build_record(
            0x0085,
            &[&(offset as u32).to_le_bytes()[..], b"\0\0\x01\0A"].concat(),
        )
    };
    let offset = start.len() + string_table.len() + build_sheet_record(0).len() + end.len();
    let mut stream = [
        start.clone(),
        string_table,
        build_sheet_record(offset),
        end.clone(),
        start,
    ]
    .concat();
    for [row, column, index] in cells {
        stream.extend(build_record(
            0x00FD,
            [row, column, 0, index, 0]
                .map(u16::to_le_bytes)
                .as_flattened(),
        ));
    }
    let mut container = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    container
        .create_stream("Workbook")
        .unwrap()
        .write_all(&[stream, end].concat())
        .unwrap();
    container.into_inner().into_inner()
}

#[test]
fn reads_first_sheet_with_required_columns() {
    let app = TestApp::start_default();
    let notes = format_xlsx_rows(&["Name|Trainer", "Ash|=1"]);
    let rows = format_xlsx_rows(&[
        "My box",
        "",
        "Pokémon|CP|Note",
        "Pidgey|=388|a\n\"b\"",
        "Eevee|612",
        "Weedle|many",
    ]);
    let workbook = build_xlsx([&notes, &rows]);
    let response = post_file(&app, "/predict", &workbook);
    assert_eq!(
        response.get_header("content-type"),
        "text/csv; charset=utf-8"
    );
    let request = app
        .build_anonymous_request(reqwest::Method::POST, "/predict")
        .body(workbook.clone());
    assert!(
        request
            .send()
            .unwrap()
            .bytes()
            .unwrap()
            .starts_with("\u{feff}".as_bytes())
    );
    let csv = app
        .post_prediction(
            "",
            "Pokémon,CP,Note\nPidgey,388,\"a\n\"\"b\"\"\"\nEevee,612,\nWeedle,many,\n",
        )
        .text;
    assert_eq!(parse_csv(&response.text), parse_csv(&csv));

    let problem = post_file(
        &app,
        "/models/game/evaluate?columns=cp_new:CP,cp:Note",
        &workbook,
    )
    .assert_problem(422, "invalid_value");
    assert_eq!(
        collect_field(as_array(&problem["params"]["cells"]), "line"),
        json!([4, 6])
    );
    assert_eq!(
        post_file(&app, "/columns", &workbook).assert_json(200)["columns"][0]["header"],
        "Pokémon"
    );
    let problem = post_file(&app, "/predict", &build_xlsx(["", &notes]))
        .assert_problem(422, "missing_column");
    assert_eq!(problem["params"]["headers"], json!(["Name", "Trainer"]));
}

#[test]
fn reads_numeric_cells_literally_and_text_cells_by_number_rules() {
    let rows = format_xlsx_rows(&["cp|cp_new", "=600|1,200", "1.646|=3292", "=10.125|=20.25"]);
    let model = post_file(
        &TestApp::start_default(),
        "/train?preset=linear",
        &build_xlsx([&rows, ""]),
    )
    .assert_json(201);
    assert_near(get_coefficient(&model, None, "cp"), 2.0, 1e-9);
    assert_near(&model["errors"]["train"]["mae"], 0.0, 1e-6);
}

#[test]
fn reads_ods_with_repeated_rows_and_xls() {
    let app = TestApp::start_default();
    let format_row = |count: u32, cells: [&str; 2]| {
        let cells = cells.map(|text| format!(r#"<table:table-cell office:value-type="string"><text:p>{text}</text:p></table:table-cell>"#));
        format!(
            r#"<table:table-row table:number-rows-repeated="{count}">{}</table:table-row>"#,
            cells.concat()
        )
    };
    let padding = r#"<table:table-row table:number-rows-repeated="1048000"><table:table-cell table:number-columns-repeated="16384"/></table:table-row>"#;
    let ods = build_ods(
        &(format_row(1, ["species", "cp"]) + &format_row(2, ["Pidgey", "388"]) + padding),
    );
    let xls = build_xls(
        &["species", "cp", "Pidgey", "388"],
        [
            [0, 0, 0],
            [0, 1, 1],
            [1, 0, 2],
            [1, 1, 3],
            [2, 0, 2],
            [2, 1, 3],
        ],
    );
    for workbook in [ods, xls] {
        assert_eq!(
            collect_field(
                &parse_csv(&post_file(&app, "/predict", &workbook).text),
                "low"
            ),
            json!(["682", "682"])
        );
    }
}

#[test]
fn rejects_workbook_that_expands_past_limits() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__PREDICTION_BYTES", 100_000)
        .start_server();
    let build_repeated_ods = |count: u32, text: &str| {
        let cell = format!(
            r#"<table:table-cell office:value-type="string" table:number-columns-repeated="{count}">{text}</table:table-cell>"#
        );
        build_ods(&format!(
            r#"<table:table-row table:number-rows-repeated="{count}">{cell}</table:table-row>"#
        ))
    };
    for (workbook, reason) in [
        (build_xlsx([&" ".repeat(400_001), ""]), "unpacked_bytes"),
        (
            build_xlsx([r#"<row><c r="XFD1048576"><v>1</v></c></row>"#, ""]),
            "workbook_cells",
        ),
        (build_repeated_ods(9000, "x"), "workbook_cells"),
        (
            build_repeated_ods(20, r#"<text:s text:c="30000"/>"#),
            "unpacked_bytes",
        ),
        (
            build_ods(&format!(
                r#"<table:table-row><table:table-cell office:string-value="{}"/></table:table-row>"#,
                "x".repeat(100_001)
            )),
            "unpacked_bytes",
        ),
        (
            build_xls(&["x"], [[0, 0, 0], [60_000, 200, 0]]),
            "workbook_cells",
        ),
        (
            build_xls(&[&"x".repeat(5000)], [[0, 0, 0]; 100]),
            "unpacked_bytes",
        ),
    ] {
        assert_eq!(
            post_file(&app, "/predict", &workbook).assert_problem(413, "too_large")["params"]["reason"],
            reason
        );
    }
}

#[test]
fn rejects_workbook_whose_elements_exceed_memory_budget() {
    let app = TestEnvironment::new()
        .with_env("EVOCP_LIMITS__PREDICTION_BYTES", 100_000)
        .start_server();
    let long_font = format!(r#"<font><name val="{}"/></font>"#, "x".repeat(5000));
    // Each unpacks to less than the limit of 400,000 bytes.
    let workbooks = [
        ("xl/sharedStrings.xml", "<si/>".repeat(10_000)),
        ("xl/sharedStrings.xml", "<x:si/>".repeat(10_000)),
        ("xl/sharedStrings.xml", "x".repeat(100_001)),
        ("xl/styles.xml", "<xf/>".repeat(2000)),
        (
            "xl/styles.xml",
            long_font + &r#"<xf fontId="0"/>"#.repeat(100),
        ),
        ("xl/workbook.xml", "<sheet/>".repeat(2000)),
        ("xl/workbook.xml", "<definedName/>".repeat(2000)),
        ("xl/worksheets/a.xml", "<mergeCell/>".repeat(10_000)),
        ("xl/worksheets/a.xml", "<a>".repeat(30_000)),
        ("content.xml", "<table:table/>".repeat(2000)),
    ]
    .map(|(name, content)| build_zip(&[(name, &content)]));
    for workbook in workbooks.into_iter().chain([build_xls(&[""; 10_000], [])]) {
        let problem = post_file(&app, "/predict", &workbook).assert_problem(413, "too_large");
        assert_eq!(problem["params"]["reason"], "unpacked_bytes");
    }
}

#[test]
fn classifies_archive_by_expanded_size() {
    let compress_bytes = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let rows = format_xlsx_rows(&["species|cp", "Pidgey|=388"]);
    let small = build_xlsx([&rows, ""]);
    let large = build_xlsx([&rows, r#"<row><c r="A1000000"><v>1</v></c></row>"#]);
    for (file, expected) in [
        (compress_bytes(&[b'x'; 64 << 10]), true),
        (compress_bytes(&[b'x'; (64 << 10) + 1]), false),
        (compress_bytes(&small), true),
        (compress_bytes(&large), false),
        (small, true),
        (large, false),
        (b"species,cp".into(), false),
    ] {
        assert_eq!(is_small_archive(&file.into()), expected);
    }
}

#[test]
fn rejects_corrupt_workbook_and_other_archives() {
    let app = TestApp::start_default();
    for file in [
        &build_xlsx(["", ""])[..100],
        &build_zip(&[("box.csv", "species,cp\n")]),
        &build_xls(&[], [])[..600],
    ] {
        assert_eq!(
            post_file(&app, "/predict", file).assert_problem(400, "unreadable_file")["params"]["reason"],
            "invalid_workbook"
        );
    }
}

fn predict_workbook(app: &TestApp, query: &str, workbook: &[u8]) -> Vec<serde_json::Value> {
    parse_csv(&post_file(app, &format!("/predict?{query}"), workbook).text)
}

#[test]
fn reads_merged_cell_in_each_of_its_rows() {
    let app = TestApp::start_default();
    let rows = [
        "species|cp|Form",
        "Meowth|=450|Galar",
        "Meowth|=500",
        "Meowth|=400",
    ];
    let xlsx = build_xlsx([&format!("{}|C2:C3", format_xlsx_rows(&rows)), ""]);
    let format_ods_cell = |text: &str| {
        let span = if text == "Galar" { 2 } else { 1 };
        format!(
            r#"<table:table-cell office:value-type="string" table:number-rows-spanned="{span}"><text:p>{}</text:p></table:table-cell>"#,
            text.trim_start_matches('=')
        )
    };
    let format_ods_row = |row: &str| {
        format!(
            "<table:table-row>{}</table:table-row>",
            String::from_iter(row.split('|').map(format_ods_cell))
        )
    };
    for workbook in [xlsx, build_ods(&rows.map(format_ods_row).concat())] {
        let rows = predict_workbook(&app, "", &workbook);
        assert_eq!(
            collect_field(&rows, "evolves_to"),
            json!(["perrserker", "perrserker", "persian"])
        );
        assert_eq!([&rows[1]["low"], &rows[1]["high"]], ["1155", "1259"]);
    }
}

#[test]
fn rejects_row_with_unsaved_formula_by_cell_name() {
    let rows = format_xlsx_rows(&[
        "species|cp|Form",
        "Vulpix|=400|=1",
        "Vulpix|=1",
        "Pidgey|=388.00000000000006",
    ]);
    let rows = rows.replace("<v>1</v>", r#"<f>"Alola"</f><v></v>"#);
    let rows = predict_workbook(&TestApp::start_default(), "", &build_xlsx([&rows, ""]));
    for (row, cell) in rows.iter().zip(["`C2`", "`B3`"]) {
        let error = row["error"].as_str().unwrap();
        assert!(
            error.contains(&format!("{cell} has no saved value")),
            "{error}"
        );
    }
    assert_eq!([&rows[2]["cp"], &rows[2]["low"]], ["388", "682"]);
}

#[test]
fn reads_and_names_requested_sheet() {
    let app = TestApp::start_default();
    let first = format_xlsx_rows(&["species|cp|cp_new", "Weedle|=100|=106"]);
    let second = format_xlsx_rows(&["Pidgey|=388|=690", "Pidgey|=210|=375", "Pidgey|=300|=540"]);
    let workbook = build_xlsx([&first, &second]);
    assert_eq!(
        post_file(&app, "/predict", &workbook).get_header("evocp-sheet"),
        "A"
    );
    let preview = post_file(&app, "/columns", &workbook).assert_json(200);
    assert_eq!(
        [&preview["sheet"], &preview["sheets"]],
        [&json!("A"), &json!(["A", "Box é"])]
    );

    let query = "sheet=Box%20%C3%A9&header=false&columns=species:%231,cp:%232,cp_new:%233";
    let response = post_file(&app, &format!("/predict?{query}"), &workbook);
    assert_eq!(response.get_header("evocp-sheet"), "Box%20%C3%A9");
    assert_eq!(
        collect_field(&parse_csv(&response.text), "#2"),
        json!(["388", "210", "300"])
    );
    for (route, status) in [
        ("/train?preset=linear&", 201),
        ("/models/game/evaluate?", 200),
    ] {
        let result = post_file(&app, &format!("{route}{query}"), &workbook).assert_json(status);
        assert_eq!(
            [&result["sheet"], &result["rows"]["used"]],
            [&json!("Box é"), &json!(3)]
        );
    }
    let problem =
        post_file(&app, "/predict?sheet=C", &workbook).assert_problem(422, "invalid_parameter");
    assert_eq!(problem["params"]["sheets"], json!(["A", "Box é"]));
}
