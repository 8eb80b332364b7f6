//! Benchmarks reading simulated rows, against a baseline that handles only clean CSV.

#![expect(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

use std::{collections::BTreeMap, hint::black_box, time::Duration};

use bytes::Bytes;
use criterion::{Criterion, SamplingMode, criterion_group, criterion_main};
use evocp::dataset::{Aliases, Field, FieldKind, OutputCell, ReadLimits, RowSource, Schema, Table};
use foldhash::HashMap;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const HEADER: &str = "species,cp,hp,weight,height,cp_new\n";
const MILLION: usize = 1_000_000;

fn build_schema() -> Schema {
    let settings: toml::Table = include_str!("../../config/default.toml").parse().unwrap();
    let aliases: Aliases = settings["aliases"].clone().try_into().unwrap();
    let kind = |name: &str| match name {
        "species" => FieldKind::Text,
        "cp" | "hp" | "cp_new" => FieldKind::Integer { max: 9_999 },
        _ => FieldKind::Number,
    };
    let fields = settings["aliases"]
        .as_table()
        .unwrap()
        .keys()
        .map(|name| Field::new_optional(name, kind(name)));
    let limits = ReadLimits {
        bytes: 256 << 20,
        rows: 10 * MILLION,
        columns: 1000,
        cells: 100 * MILLION,
        cell_bytes: 1024,
        row_bytes: 1 << 20,
        cell_errors: 100_000,
    };
    Schema::new(fields, &aliases, &BTreeMap::new(), limits)
}

/// Rows of a species and its five numbers, each written by `write`.
fn simulate_rows(
    rows: usize,
    species: usize,
    write: impl Fn(&str, [f64; 5]) -> String,
) -> Vec<String> {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let row = |_| {
        let id = rng.random_range(0..species);
        let name = format!("{}{id}", &"Caterpie"[..4 + id % 5]);
        let mut draw_number = |max: u32| f64::from(rng.random_range(10..max));
        write(
            &name,
            [
                draw_number(1500),
                draw_number(150),
                draw_number(3000) / 100.0,
                draw_number(200) / 100.0,
                draw_number(3000),
            ],
        )
    };
    (0..rows).map(row).collect()
}

fn generate_clean_csv(rows: usize, species: usize) -> Bytes {
    let rows = simulate_rows(rows, species, |name, [cp, hp, weight, height, cp_new]| {
        format!("{name},{cp},{hp},{weight},{height},{cp_new}\n")
    });
    (HEADER.to_owned() + &rows.concat()).into()
}

/// A byte-order mark, a title, CRLF, semicolons, quotes, decimal commas, thousands and units.
fn generate_messy_csv(rows: usize) -> Bytes {
    let format_grouped = |integer: f64| match integer {
        ..1000.0 => integer.to_string(),
        _ => format!("{:.3}", integer / 1000.0),
    };
    let rows = simulate_rows(rows, 100, |name, [cp, hp, weight, height, cp_new]| {
        let measures = format!("{weight}kg;{height} m").replace('.', ",");
        format!(
            "\"{name}\";{};{hp};{measures};{}\r\n",
            format_grouped(cp),
            format_grouped(cp_new)
        )
    });
    format!(
        "\u{feff}My box\r\nPokémon;CP;HP;Weight;Height;CP after\r\n{}",
        rows.concat()
    )
    .into()
}

fn generate_json(rows: usize) -> String {
    let rows = simulate_rows(rows, 100, |name, [cp, hp, weight, height, cp_new]| {
        format!(
            r#"{{"species":"{name}","cp":{cp},"hp":{hp},"weight":{weight},"height":{height},"cp_new":{cp_new}}}"#
        )
    });
    format!("[{}]", rows.join(","))
}

fn stream_csv(file: &Bytes) -> RowSource<'_> {
    let chunks = file.chunks(64 << 10).map(|chunk| Ok(file.slice_ref(chunk)));
    RowSource::Csv {
        chunks: Box::new(chunks),
        charset: None,
        byte_count: None,
    }
}

/// Reads one part on each thread with `simd-csv` and `fast-float2`, and does not join them.
fn read_baseline(file: &[u8]) -> Vec<(Vec<usize>, [Vec<f64>; 5])> {
    let mut rest = &file[HEADER.len()..];
    let mut parts = Vec::new();
    for remaining_count in (1..=rayon::current_num_threads()).rev() {
        let from = rest.len() / remaining_count - 1;
        parts.push(
            rest.split_off(..=from + memchr::memchr(b'\n', &rest[from..]).unwrap())
                .unwrap(),
        );
    }
    let read_part = |part: &[u8]| {
        let rows = memchr::memchr_iter(b'\n', part).count();
        let mut names = HashMap::<Vec<u8>, usize>::default();
        let mut codes = Vec::with_capacity(rows);
        let mut columns = [(); 5].map(|()| Vec::with_capacity(rows));
        let mut reader = simd_csv::ZeroCopyReaderBuilder::new()
            .has_headers(false)
            .from_reader(part);
        while let Some(record) = reader.read_byte_record().unwrap() {
            let mut cells = record.iter();
            let (name, next) = (cells.next().unwrap(), names.len());
            let code = names.get(name).copied();
            codes.push(code.unwrap_or_else(|| *names.entry(name.to_vec()).or_insert(next)));
            for (column, cell) in columns.iter_mut().zip(cells) {
                column.push(fast_float2::parse(cell).unwrap());
            }
        }
        (codes, columns)
    };
    parts.into_par_iter().map(read_part).collect()
}

fn bench_large_inputs(criterion: &mut Criterion) {
    let (schema, mut group) = (build_schema(), criterion.benchmark_group("million"));
    group.sampling_mode(SamplingMode::Flat).sample_size(10);
    let file = generate_clean_csv(MILLION, 100);
    group.bench_function("bare loop", |bench| bench.iter(|| read_baseline(&file)));
    for (name, file) in [
        ("clean", file),
        ("messy", generate_messy_csv(MILLION)),
        ("new species", generate_clean_csv(MILLION, 100 * MILLION)),
    ] {
        group.bench_function(name, |bench| {
            bench.iter(|| stream_csv(&file).read_table(&schema).unwrap())
        });
    }
    let array = generate_json(MILLION);
    group.bench_function("json", |bench| {
        bench.iter(|| {
            RowSource::Json(array.as_str().into())
                .read_table(&schema)
                .unwrap()
        })
    });
}

fn bench_small_inputs(criterion: &mut Criterion) {
    let schema = build_schema();
    let file = generate_clean_csv(75, 4);
    criterion.bench_function("75 rows", |bench| {
        bench.iter(|| stream_csv(&file).read_table(&schema).unwrap())
    });

    let fields = ["species", "cp"].map(|name| schema.find_field(name).unwrap());
    let object = r#"{"species":"Pidgey","cp":388}"#;
    criterion.bench_function("json object", |bench| {
        bench.iter(|| {
            let object = Table::from_json_object(black_box(object), &schema).unwrap();
            black_box(fields.map(|field| object.get_record(0).unwrap().get_cell(field)));
        })
    });
    let array = format!("[{}]", vec![object; 10_000].join(","));
    criterion.bench_function("json batch of 10,000", |bench| {
        bench.iter(|| {
            RowSource::Json(array.as_str().into())
                .read_batch(&schema)
                .unwrap()
        });
    });

    let file = generate_clean_csv(10_000, 100);
    let cells = [
        OutputCell::Text("pidgeotto"),
        OutputCell::Integer(682),
        OutputCell::Decimal(24.5),
    ];
    criterion.bench_function("csv batch of 10,000, read and written", |bench| {
        bench.iter(|| {
            let records = stream_csv(&file).read_batch(&schema).unwrap();
            let writer = records
                .build_csv_writer(&["evolves_to", "predicted_cp", "cp_per_candy"])
                .unwrap();
            let mut output = String::new();
            for row in 0..records.get_row_count() {
                writer.write_row(&mut output, row, &cells);
            }
            writer.encode(output)
        });
    });
}

criterion_group! {
    name = benches;
    config = Criterion::default()
        .warm_up_time(Duration::from_millis(300))
        .measurement_time(Duration::from_secs(1));
    targets = bench_large_inputs, bench_small_inputs
}
criterion_main!(benches);
