//! Reads any bytes in every format, and writes the CSV back. The chunk size must not matter.

#![no_main]

use evocp::dataset::{Cell, FileFormat, OutputCell, Record, RowSource, Table};
use evocp_fuzz::{SCHEMA, stream_csv};

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    let table = stream_csv(file, usize::MAX).read_table(&SCHEMA).ok();
    let records = stream_csv(file, 1 + file.len() % 13)
        .read_batch(&SCHEMA)
        .ok();
    assert_eq!(
        records.as_ref().map(format_rows),
        table.as_ref().map(format_rows)
    );
    if let Some(records) = records {
        let (writer, mut output) = (
            records.build_csv_writer(&["error", "raw"]).unwrap(),
            String::new(),
        );
        writer.write_header(&mut output);
        for row in 0..records.get_row_count() {
            writer.write_row(
                &mut output,
                row,
                &[OutputCell::Text("=♀"), OutputCell::Decimal(0.5)],
            );
        }
        writer.encode(output);
    }

    let text = &*String::from_utf8_lossy(file);
    _ = RowSource::Json(text.into())
        .read_table(&SCHEMA)
        .map(|table| format_rows(&table));
    _ = RowSource::Json(text.into())
        .read_batch(&SCHEMA)
        .map(|records| format_rows(&records));
    for format in [
        FileFormat::JsonLines,
        FileFormat::Workbook,
        FileFormat::Gzip,
    ] {
        let build_source = || RowSource::File {
            bytes: file.to_vec().into(),
            format,
            charset: None,
        };
        _ = build_source().read_preview(&SCHEMA);
        _ = build_source()
            .read_batch(&SCHEMA)
            .map(|records| format_rows(&records));
    }
    _ = Table::from_json_object(text, &SCHEMA).map(|object| format_rows(&object));
});

fn format_rows(table: &Table) -> Vec<(u64, Result<Vec<String>, String>)> {
    let format_row = |row| {
        let cells = table.get_record(row).map(format_cells);
        (
            table.get_line(row),
            cells.map_err(|error| format!("{error:?}")),
        )
    };
    (0..table.get_row_count()).map(format_row).collect()
}

fn format_cells(record: Record<'_>) -> Vec<String> {
    let format_cell = |field| match record.get_cell(field) {
        Cell::Number(number) if !number.is_finite() => panic!("{number} was read as a number"),
        Cell::Text("") => panic!("empty text was not read as missing"),
        cell => format!("{cell:?}"),
    };
    (0..SCHEMA.get_fields().len()).map(format_cell).collect()
}
