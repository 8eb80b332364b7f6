//! Reads a table from a directory or from the binary, and locates its errors.

use std::borrow::Cow;
use std::fmt::Display;
use std::fs;
use std::path::{Path, PathBuf};

use csv::StringRecord;
use serde::Deserialize;

/// A table that is missing or invalid.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {reason}", file.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct TableError {
    pub file: PathBuf,
    /// `None` if the error concerns the whole file.
    pub line: Option<u64>,
    pub reason: String,
}

#[derive(Clone, Copy)]
pub(super) struct Table {
    file: &'static str,
    built_in: &'static str,
}

macro_rules! table {
    ($file:literal) => {
        Table {
            file: $file,
            built_in: include_str!(concat!("../../../data/", $file)),
        }
    };
}

impl Table {
    pub const SPECIES: Self = table!("species.csv");
    pub const SPECIES_2016: Self = table!("species-2016.csv");
    pub const EVOLUTIONS: Self = table!("evolutions.csv");
    pub const EVOLUTIONS_2016: Self = table!("evolutions-2016.csv");
    pub const NAMES: Self = table!("names.csv");
    pub const REGIONS: Self = table!("regions.csv");
    pub const LEVELS: Self = table!("levels.csv");
    pub const POWER_UPS: Self = table!("power-ups.csv");
}

pub(super) struct TableSource<'a> {
    /// `None` for the built-in tables.
    directory: Option<&'a Path>,
    hasher: crc32fast::Hasher,
}

impl<'a> TableSource<'a> {
    pub fn new(directory: Option<&'a Path>) -> Self {
        Self {
            directory,
            hasher: crc32fast::Hasher::new(),
        }
    }

    /// Returns the CRC-32 of the tables read so far.
    pub fn get_checksum(&self) -> u32 {
        self.hasher.clone().finalize()
    }

    /// Calls `visit` on each row, and adds the file and line to its error.
    pub fn for_each_row(
        &mut self,
        table: Table,
        mut visit: impl FnMut(Row) -> Result<(), String>,
    ) -> Result<(), TableError> {
        let text = match self
            .directory
            .map(|it| fs::read_to_string(it.join(table.file)))
        {
            None => Cow::Borrowed(table.built_in),
            Some(Ok(text)) => Cow::Owned(text),
            Some(Err(error)) => return Err(self.build_error(table, None, error)),
        };
        self.hasher.update(text.as_bytes());
        let convert_error = |error: csv::Error| {
            self.build_error(table, error.position().map(csv::Position::line), &error)
        };
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        let headers = reader.headers().map_err(convert_error)?.clone();
        let mut cells = StringRecord::new();
        while reader.read_record(&mut cells).map_err(convert_error)? {
            let line = cells.position().map(csv::Position::line);
            visit(Row {
                headers: &headers,
                cells: &cells,
            })
            .map_err(|reason| self.build_error(table, line, reason))?;
        }
        Ok(())
    }

    pub fn build_error(&self, table: Table, line: Option<u64>, reason: impl Display) -> TableError {
        let file = self.directory.unwrap_or(Path::new("")).join(table.file);
        TableError {
            file,
            line,
            reason: reason.to_string(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    headers: &'a StringRecord,
    cells: &'a StringRecord,
}

impl<'a> Row<'a> {
    pub fn parse_record<T: Deserialize<'a>>(self) -> Result<T, String> {
        self.cells
            .deserialize(Some(self.headers))
            .map_err(|error| match error.kind() {
                csv::ErrorKind::Deserialize { err, .. } => {
                    match err
                        .field()
                        .and_then(|column| self.headers.get(column as usize))
                    {
                        Some(column) => format!("`{column}`: {}", err.kind()),
                        None => err.kind().to_string(),
                    }
                }
                _ => error.to_string(),
            })
    }

    pub fn get_cell(self, column: &str) -> Result<&'a str, String> {
        let mut cells = self.headers.iter().zip(self.cells);
        let cell = cells.find_map(|(header, cell)| (header == column).then_some(cell));
        cell.ok_or_else(|| format!("missing field `{column}`"))
    }
}
