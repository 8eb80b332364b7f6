//! Reads a table from memory, a directory or the binary, and locates its errors.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::{fs, io};

use csv::StringRecord;
use serde::{Deserialize, Serialize};

/// A table that is missing or invalid.
#[derive(Debug, thiserror::Error)]
#[error("{}{}: {reason}", file.display(), line.map(|line| format!(", line {line}")).unwrap_or_default())]
pub struct TableError {
    pub file: PathBuf,
    /// `None` if the error concerns the whole file.
    pub line: Option<u64>,
    pub reason: String,
}

/// The CSV texts of some tables, by file name.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TableFiles(pub(in crate::pokemon) BTreeMap<String, String>);

impl TableFiles {
    /// Returns the CRC-32 of the texts.
    pub(in crate::pokemon) fn compute_checksum(&self) -> u32 {
        let texts = TableFile::ALL
            .iter()
            .filter_map(|table| self.0.get(table.file));
        crc32fast::hash(texts.map(String::as_str).collect::<String>().as_bytes())
    }

    /// Writes these tables to `directory`, and each other built-in table that it lacks.
    pub fn write_directory(&self, directory: &Path) -> io::Result<()> {
        fs::create_dir_all(directory)?;
        for table in TableFile::ALL {
            let path = directory.join(table.file);
            match self.0.get(table.file) {
                Some(text) => fs::write(path, text)?,
                None if path.exists() => {}
                None => fs::write(path, table.built_in)?,
            }
        }
        Ok(())
    }
}

#[derive(Clone, Copy)]
pub(in crate::pokemon) struct TableFile {
    pub file: &'static str,
    pub built_in: &'static str,
}

macro_rules! table {
    ($file:literal) => {
        TableFile {
            file: $file,
            built_in: include_str!(concat!("../../../data/", $file)),
        }
    };
}

impl TableFile {
    pub const SPECIES: Self = table!("species.csv");
    pub const SPECIES_2016: Self = table!("species-2016.csv");
    pub const EVOLUTIONS: Self = table!("evolutions.csv");
    pub const EVOLUTIONS_2016: Self = table!("evolutions-2016.csv");
    pub const NAMES: Self = table!("names.csv");
    pub const REGIONS: Self = table!("regions.csv");
    pub const LEVELS: Self = table!("levels.csv");
    pub const POWER_UPS: Self = table!("power-ups.csv");
    /// In the order of the checksum.
    const ALL: [Self; 8] = [
        Self::NAMES,
        Self::REGIONS,
        Self::SPECIES,
        Self::SPECIES_2016,
        Self::EVOLUTIONS,
        Self::EVOLUTIONS_2016,
        Self::POWER_UPS,
        Self::LEVELS,
    ];
}

pub(super) struct TableSource<'a> {
    /// Has every table.
    pub files: TableFiles,
    /// `None` for the built-in tables.
    directory: Option<&'a Path>,
}

impl<'a> TableSource<'a> {
    /// Reads each table that `files` lacks.
    pub fn new(files: TableFiles, directory: Option<&'a Path>) -> Result<Self, TableError> {
        let mut source = Self { files, directory };
        for table in TableFile::ALL {
            let text = match directory {
                _ if source.files.0.contains_key(table.file) => continue,
                Some(directory) => fs::read_to_string(directory.join(table.file))
                    .map_err(|error| source.build_error(table, None, error))?,
                None => table.built_in.to_owned(),
            };
            source.files.0.insert(table.file.to_owned(), text);
        }
        Ok(source)
    }

    /// Calls `visit` on each row, and adds the file and line to its error.
    pub fn for_each_row(
        &self,
        table: TableFile,
        mut visit: impl FnMut(TableRow) -> Result<(), String>,
    ) -> Result<(), TableError> {
        let convert_error = |error: csv::Error| {
            self.build_error(table, error.position().map(csv::Position::line), &error)
        };
        let mut reader = csv::Reader::from_reader(self.files.0[table.file].as_bytes());
        let headers = reader.headers().map_err(convert_error)?.clone();
        let mut cells = StringRecord::new();
        while reader.read_record(&mut cells).map_err(convert_error)? {
            let line = cells.position().map(csv::Position::line);
            visit(TableRow {
                headers: &headers,
                cells: &cells,
            })
            .map_err(|reason| self.build_error(table, line, reason))?;
        }
        Ok(())
    }

    pub fn build_error(
        &self,
        table: TableFile,
        line: Option<u64>,
        reason: impl Display,
    ) -> TableError {
        let file = self.directory.unwrap_or(Path::new("")).join(table.file);
        TableError {
            file,
            line,
            reason: reason.to_string(),
        }
    }
}

#[derive(Clone, Copy)]
pub(super) struct TableRow<'a> {
    headers: &'a StringRecord,
    cells: &'a StringRecord,
}

impl<'a> TableRow<'a> {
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
