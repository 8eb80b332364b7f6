//! Writing rows back in the file's dialect.

use evocp::dataset::OutputCell;

use crate::support::*;

/// Returns the file with its rows reversed and the column `gain` added, and its charset.
fn write_bytes(
    file: impl AsRef<[u8]>,
    charset: Option<&str>,
    cell: OutputCell,
) -> (Vec<u8>, &'static str) {
    let records = stream_csv(file, 7000, charset)
        .read_batch(&build_schema())
        .unwrap();
    let (writer, mut output) = (records.build_csv_writer(&["gain"]).unwrap(), String::new());
    writer.write_header(&mut output);
    for row in (0..records.get_row_count()).rev() {
        writer.write_row(&mut output, row, &[cell]);
    }
    (writer.encode(output), writer.get_charset())
}

fn write_text(file: &str, cell: OutputCell) -> String {
    String::from_utf8(write_bytes(file, None, cell).0).unwrap()
}

#[test]
fn preserves_dialect() {
    for (file, expected) in [
        (
            "species,cp\n\"A\",1\n\nB,\"1,646\"",
            "species,cp,gain\nB,\"1,646\",-24.5\n\"A\",1,-24.5\n",
        ),
        (
            "\u{feff}sep=;\r\nspecies;cp\r\nA;1\r\n",
            "\u{feff}sep=;\r\nspecies;cp;gain\r\nA;1;-24,5\r\n",
        ),
        (
            "Title\nspecies;cp;x\nA;1;2.5\n",
            "species;cp;x;gain\nA;1;2.5;-24.5\n",
        ),
        (
            "species\tcp\tx\rA\t1\t2,5kg\r",
            "species\tcp\tx\tgain\rA\t1\t\"2,5kg\"\t-24,5\r",
        ),
        (
            "species,cp,x\nA,1,\"2,5\"\n",
            "species,cp,x,gain\nA,1,\"2,5\",\"-24,5\"\n",
        ),
    ] {
        assert_eq!(write_text(file, OutputCell::Decimal(-24.5)), expected);
    }
}

#[test]
fn aligns_added_cells_in_rows_of_any_length() {
    let output = write_text(
        "species,cp,hp\nA\nB,1,2,3\nC,1,2,,\n",
        OutputCell::Integer(9),
    );
    assert_eq!(output, "species,cp,hp,gain\nC,1,2,9\n,,,9,B,1,2,3\nA,,,9\n");
}

#[test]
fn escapes_spreadsheet_formulas() {
    for (input, expected) in [
        ("=1+1", "'=1+1"),
        ("+1+1", "'+1+1"),
        ("-1+1", "'-1+1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        (" =1", "' =1"),
        ("＝1", "'＝1"),
        ("\"\t=1\"", "\"'\t=1\""),
        ("\"=\"1+1", "\"\"\"=\"\"1+1\""),
        (" \"a,=1\"", "\"a,=1\""),
        ("-5.5", "-5.5"),
        ("-", "-"),
    ] {
        let output = write_text(
            &format!("species,cp,{input}\nA,1,{input}\n"),
            OutputCell::Text("=2"),
        );
        assert_eq!(
            output,
            format!("species,cp,{expected},gain\nA,1,{expected},'=2\n")
        );
    }
}

#[test]
fn preserves_utf16_and_converts_legacy_encodings() {
    let (file, expected) = ("species\tcp\né\t1\n", "species\tcp\tgain\né\t1\t\n");
    for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
        let output = write_bytes(encode_utf16(file, to_bytes), None, OutputCell::Empty);
        assert_eq!(output, (encode_utf16(expected, to_bytes), "utf-16"));
    }
    let latin = b"species,cp\n\xe9,1\n";
    let output = write_bytes(latin, Some("latin1"), OutputCell::Decimal(f64::NAN));
    assert_eq!(output, ("\u{feff}species,cp,gain\né,1,\n".into(), "utf-8"));
    let output = write_bytes(latin, Some("latin1"), OutputCell::Text("♀"));
    assert_eq!(output, ("\u{feff}species,cp,gain\né,1,♀\n".into(), "utf-8"));
}

#[test]
fn writes_every_row_of_large_file() {
    let row = |index| format!("\"a\nb\",{index}");
    let file: String = (0..50_000).map(|index| row(index) + "\n").collect();
    let expected: String = (0..50_000).rev().map(|index| row(index) + ",\n").collect();
    assert!(
        write_text(&format!("species,cp\n{file}"), OutputCell::Empty)
            == format!("species,cp,gain\n{expected}")
    );
}
