//! One table, written in random dialects and sent in random chunks, always reads the same.

use evocp::dataset::Table;
use proptest::{prelude::*, sample::select};

use crate::support::*;

const NAMES: [&str; 6] = [
    "Pidgey",
    "Nidoran♀",
    "Mr. Mime",
    "妙蛙种子",
    "Farfetch'd",
    "a,b;\"c\"\nd",
];

/// (species, CP, weight in hundredths of a kilogram if it is known)
fn generate_row(index: usize) -> (&'static str, usize, Option<usize>) {
    (
        NAMES[index * 7 % 11 % 6],
        10 + index * 397 % 4000,
        (index % 9 != 4).then_some(index * 7919 % 200_000),
    )
}

#[derive(Clone, Debug)]
struct Dialect {
    delimiter: &'static str,
    line_end: &'static str,
    title: &'static str,
    headers: [&'static str; 4],
    order: Vec<usize>,
    /// (decimal mark, thousands separator)
    marks: (&'static str, &'static str),
    unit: &'static str,
    missing: &'static str,
    quotes_all_cells: bool,
    has_trailing_delimiter: bool,
    has_empty_rows: bool,
    encode: fn(&str) -> Vec<u8>,
}

prop_compose! {
    fn generate_dialect()(
        delimiter in select(&[",", ";", "\t", ", "][..]),
        line_end in select(&["\n", "\r\n", "\r"][..]),
        title in select(&["", "My box", "Pokemon", "# saved 1/2/2024; by me"][..]),
        headers in select(&[["species", "cp", "weight", "notes"], ["Pokémon", "CP before ", "WEIGHT (kg)", ""]][..]),
        order in Just(vec![0, 1, 2, 3]).prop_shuffle(),
        marks in select(&[(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u{a0}"), (".", "'")][..]),
        unit in select(&["", "kg", " kg"][..]),
        missing in select(&["", "NA", "-"][..]),
        [quotes_all_cells, has_trailing_delimiter, has_empty_rows] in any::<[bool; 3]>(),
        encode in select(&[
            (|text| text.into()) as fn(&str) -> Vec<u8>,
            |text| format!("\u{feff}{text}").into(),
            |text| encode_utf16(text, u16::to_le_bytes),
            |text| encode_utf16(text, u16::to_be_bytes),
        ] as &'static [_]),
    ) -> Dialect {
        Dialect {
            delimiter, line_end, title, headers, order, marks, unit, missing, quotes_all_cells,
            has_trailing_delimiter, has_empty_rows, encode,
        }
    }
}

impl Dialect {
    fn format_integer(&self, number: usize) -> String {
        match number {
            0..1000 => number.to_string(),
            _ => format!("{}{}{:03}", number / 1000, self.marks.1, number % 1000),
        }
    }

    fn format_line(&self, cells: [&str; 4]) -> String {
        let cells = self.order.iter().map(|&index| cells[index]).map(|cell| {
            if self.quotes_all_cells
                || cell.contains(self.delimiter.trim_matches(' '))
                || cell.contains('"')
            {
                format!("\"{}\"", cell.replace('"', "\"\""))
            } else {
                cell.to_owned()
            }
        });
        cells.collect::<Vec<_>>().join(self.delimiter)
    }

    /// Returns the file, and the line of each row.
    fn write_file(&self, rows: usize) -> (Vec<u8>, Vec<usize>) {
        let mut text = [self.title, &self.format_line(self.headers), ""].join(self.line_end);
        let (mut lines, mut line) = (Vec::new(), 3);
        for index in 0..rows {
            let (species, cp, weight) = generate_row(index);
            let weight = weight.map_or(self.missing.to_owned(), |weight| {
                format!(
                    "{}{}{:02}{}",
                    self.format_integer(weight / 100),
                    self.marks.0,
                    weight % 100,
                    self.unit
                )
            });
            text += &self.format_line([species, &self.format_integer(cp), &weight, "seen"]);
            text += if self.has_trailing_delimiter {
                self.delimiter
            } else {
                ""
            };
            let line_ends = if self.has_empty_rows && index % 5 == 0 {
                2
            } else {
                1
            };
            text += &self.line_end.repeat(line_ends);
            lines.push(line);
            line += line_ends + species.matches('\n').count();
        }
        ((self.encode)(&text), lines)
    }
}

fn check_round_trip(dialect: &Dialect, rows: usize, chunk: usize) {
    let (file, expected_lines) = dialect.write_file(rows);
    let table = stream_csv(file, chunk, None)
        .read_table(&build_schema())
        .unwrap();
    assert_eq!(table.get_row_count(), rows);
    assert_matches!(
        (table.find_row_error(), find_cell_error(&table, WEIGHT)),
        (None, None)
    );
    let (species, cps, weights) = (
        list_texts(&table, SPECIES),
        get_numbers(&table, CP),
        get_numbers(&table, WEIGHT),
    );
    for (index, line) in expected_lines.into_iter().enumerate() {
        let (name, cp, weight) = generate_row(index);
        assert_eq!(
            (
                table.get_line(index),
                species[index],
                cps[index],
                Some(weights[index]).filter(|weight| !weight.is_nan())
            ),
            (
                line as u64,
                Some(name),
                cp as f64,
                weight.map(|weight| weight as f64 / 100.0)
            )
        );
    }
}

proptest! {
    #![proptest_config(build_proptest_config(200))]

    #[test]
    fn reads_small_table_in_any_dialect(dialect in generate_dialect(), chunk in 1..200_usize) {
        check_round_trip(&dialect, 40, chunk);
    }

    #[test]
    fn handles_any_text_without_panic(
        parts in prop::collection::vec(select(&[
            "\"", "\"\"", ",", ",", ";", "\n", "\n", "\r", " ", "1", "234", ".", "-", "e", "kg", "é", "\u{a0}", "\0",
            "species,cp\n", "sep=", "(", ")", "[{", "}]", ":", "\\", "\"cp\":",
        ][..]), 0..40),
    ) {
        let (schema, text) = (build_schema(), parts.concat());
        _ = (try_read_csv(&text, &schema), try_read_json(&text, &schema), Table::from_json_object(&text, &schema));
        let file = format!("species,cp,weight\n{text}");
        if let Ok(records) = stream_csv(file, 5, None).read_batch(&schema) {
            prop_assert_eq!(get_numbers(&records, WEIGHT).len(), records.get_row_count());
            let (writer, mut output) = (records.build_csv_writer(&[]).unwrap(), String::new());
            for row in 0..records.get_row_count() {
                writer.write_row(&mut output, row, &[]);
            }
            prop_assert_eq!(read_csv(format!("species,cp,weight\n{output}")).get_row_count(), records.get_row_count());
        }
    }
}

proptest! {
    #![proptest_config(build_proptest_config(8))]

    #[test]
    fn reads_large_table_on_any_thread_count(
        dialect in generate_dialect(),
        chunk in 500..400_000_usize,
        threads in 1..5_usize,
    ) {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| check_round_trip(&dialect, 30_000, chunk));
    }
}

#[test]
fn resolves_large_column_from_its_last_cell() {
    let table = read_csv(format!(
        "species;cp;weight\n{}Pidgey;384;2,31\n",
        "Pidgey;384;1,250\n".repeat(50_000)
    ));
    assert!(
        get_numbers(&table, WEIGHT)[..50_000]
            .iter()
            .all(|&weight| weight == 1.25)
    );
}
