//! OpenIntro's rows, and the lecture's subsets of them.
//!
//! The slides do not list their rows. These subsets reproduce every error metric on them.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::ensure;

/// Header → cell.
pub type Row = BTreeMap<String, String>;

const ROW_COUNT: usize = 75;

const TEST_ROW_INDICES: [usize; 10] = [9, 14, 19, 29, 34, 39, 54, 59, 69, 74];

pub struct LectureDataset {
    pub all: Vec<Row>,
    /// All rows except every fifth.
    pub train_60: Vec<Row>,
    /// Every sixth row of `train_60`, starting at index 3.
    pub train_10: Vec<Row>,
    pub test: Vec<Row>,
}

impl LectureDataset {
    /// Fails unless the file is CSV of 75 rows.
    pub fn read_csv(path: &Path) -> anyhow::Result<Self> {
        let all: Vec<Row> = csv::Reader::from_path(path)?
            .deserialize()
            .collect::<Result<_, _>>()?;
        ensure!(
            all.len() == ROW_COUNT,
            "it has {} rows, and OpenIntro's file has {ROW_COUNT}",
            all.len()
        );
        let train_60: Vec<_> = all
            .chunks(5)
            .flat_map(|chunk| &chunk[..4])
            .cloned()
            .collect();
        Ok(Self {
            train_10: train_60.iter().skip(3).step_by(6).cloned().collect(),
            test: TEST_ROW_INDICES.map(|row| all[row].clone()).to_vec(),
            train_60,
            all,
        })
    }
}
