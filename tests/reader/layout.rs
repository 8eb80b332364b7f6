//! Files without a header row.

use evocp::dataset::{FileLayout, HeaderMode, OutputCell};

use crate::support::*;

#[test]
fn reads_and_returns_every_row_of_headerless_file() {
    let layout = FileLayout {
        header: HeaderMode::Absent,
        ..FileLayout::default()
    };
    let schema = build_custom_schema(list_fields(), &[("species", "#1"), ("cp", "#2")], LIMITS)
        .with_layout(layout);
    let file = "\r\nPidgey;388;2,31\r\nWeedle;20;\r\n";
    let records = stream_csv(file, 7, None).read_batch(&schema).unwrap();
    assert_eq!(get_numbers(&records, CP), [388.0, 20.0]);
    assert_eq!(list_lines(&records), [2, 3]);

    let (writer, mut output) = (records.build_csv_writer(&["gain"]).unwrap(), String::new());
    writer.write_header(&mut output);
    writer.write_row(&mut output, 0, &[OutputCell::Integer(9)]);
    assert_eq!(output, "#1;#2;#3;gain\r\nPidgey;388;2,31;9\r\n");
}
