//! Partitions rows by their text cells, so that names are resolved once for each class of rows.

use std::borrow::Cow;

use crate::dataset::Table;

pub struct RowClasses {
    /// Each row's class, or [`RowClasses::NONE`].
    pub class_by_row: Vec<u32>,
    /// The first row of each class.
    pub first_rows: Vec<usize>,
}

impl RowClasses {
    pub const NONE: u32 = crate::regression::NO_GROUP;

    /// Rows share a class if they are equal in the text columns at `field_indices`.
    pub fn new(
        table: &Table,
        field_indices: impl Iterator<Item = usize>,
        is_included: impl Fn(usize) -> bool,
    ) -> Self {
        let mut columns = field_indices.filter_map(|index| table.get_column(index)?.as_texts());
        let first_codes = match columns.next() {
            Some(column) => Cow::Borrowed(column.codes.as_slice()),
            None => vec![0; table.get_row_count()].into(),
        };
        let codes = columns.fold(first_codes, |codes, column| {
            let mut code_by_pair = foldhash::HashMap::default();
            let encode_pair = |pair| {
                let next_code = code_by_pair.len() as u32;
                *code_by_pair.entry(pair).or_insert(next_code)
            };
            codes.iter().zip(&column.codes).map(encode_pair).collect()
        });
        let (mut class_by_code, mut first_rows) = (Vec::new(), Vec::new());
        let classify_row = |(row, &code): (usize, &u32)| {
            if !is_included(row) {
                return Self::NONE;
            }
            // The code of a missing value wraps to index 0.
            let index = code.wrapping_add(1) as usize;
            if index >= class_by_code.len() {
                class_by_code.resize(index + 1, Self::NONE);
            }
            if class_by_code[index] == Self::NONE {
                class_by_code[index] = first_rows.len() as u32;
                first_rows.push(row);
            }
            class_by_code[index]
        };
        let class_by_row = codes.iter().enumerate().map(classify_row).collect();
        Self {
            class_by_row,
            first_rows,
        }
    }
}
