//! The default settings, with limits low enough for a small input to exceed, and a schema.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use bytes::Bytes;
use evocp::config::{Settings, SettingsBuilder};
use evocp::dataset::{Field, FieldKind, RowSource, Schema};

pub static SETTINGS: LazyLock<Settings> = LazyLock::new(|| {
    let limits = [
        ("limits.columns", "40"),
        ("limits.cell_bytes", "200"),
        ("limits.prediction_rows", "300"),
        ("limits.terms", "24"),
        ("limits.lambdas", "4"),
        ("limits.descent_work", "1000000"),
    ];
    let set_limit = |builder: SettingsBuilder, (key, value)| builder.with_value(key, value, "fuzz");
    limits
        .into_iter()
        .fold(SettingsBuilder::new().unwrap(), set_limit)
        .build()
        .unwrap()
});

/// The indices of `cp` and `weight` in [`SCHEMA`].
pub const CP: usize = 0;
pub const WEIGHT: usize = 1;

pub static SCHEMA: LazyLock<Schema> = LazyLock::new(|| {
    let fields = [
        Field::new_required("cp", FieldKind::Integer { max: 9_999 }),
        Field::new_optional("weight", FieldKind::Number),
        Field::new_optional("height", FieldKind::Number),
        Field::new_optional("species", FieldKind::Text),
    ];
    let limits = SETTINGS.limits.to_prediction_limits();
    Schema::new(fields, &SETTINGS.aliases, &BTreeMap::new(), limits)
});

pub fn stream_csv(file: &[u8], chunk_bytes: usize) -> RowSource<'_> {
    let chunks = file.chunks(chunk_bytes).map(Bytes::copy_from_slice);
    RowSource::Csv {
        chunks: Box::new(chunks.map(Ok)),
        charset: None,
        byte_count: None,
    }
}
