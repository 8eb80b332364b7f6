//! The rows of one training, from which each candidate is fitted.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::atomic::AtomicBool;

use itertools::Itertools;

use super::calibration::fit_calibrated;
use super::fit::{Fit, fit_regression};
use super::groups::{RowGroups, describe_sparsest_column, list_required_columns};
use super::outlier::Outlier;
use crate::config::presets::CandidateSpec;
use crate::pokemon::{Game, SpeciesId};
use crate::problem::message::message;
use crate::problem::{Code, Problem};
use crate::regression::RegressionMetrics;
use crate::service::evaluate::{Evaluator, Score};
use crate::service::input::{Grouping, LabelledDataset};
use crate::service::model::Predictor;

/// The name of the test set in messages.
const TEST_SET: &str = "test set";

pub(super) struct Trainer<'a> {
    pub game: &'a Game,
    pub max_group_count: usize,
    pub dataset: &'a LabelledDataset<'a>,
    /// `dataset` is the stored observations, not one upload.
    pub is_stored: bool,
    pub test_set: Option<&'a LabelledDataset<'a>>,
    pub default_predictor: Option<&'a Predictor>,
    pub is_cancelled: &'a AtomicBool,
    /// For each row, whether it is within its reporter's limits.
    pub is_counted: Vec<bool>,
    /// The rows that no candidate is fitted to.
    pub outliers: Vec<Outlier>,
    /// Row → the later stage that its CPs are read as.
    pub later_stages: BTreeMap<usize, SpeciesId>,
    /// The latest usable rows with their groups, which the next candidate often shares.
    pub last_groups: RefCell<Option<(Vec<bool>, Rc<RowGroups>)>>,
}

impl Trainer<'_> {
    /// Fails on the first invalid cell in a column that the candidate uses.
    pub fn check_cells(
        &self,
        CandidateSpec { validated, .. }: &CandidateSpec,
    ) -> Result<(), Problem> {
        let grouping = Grouping::new(&validated.get_spec().group_by, self.dataset.schema);
        self.dataset
            .check_cells(&list_required_columns(validated), &grouping)
    }

    /// Returns, for each row, whether it is counted, complete for all of `candidates`, and not an outlier.
    pub fn mark_usable_rows(&self, candidates: &[&CandidateSpec]) -> Vec<bool> {
        let specs = candidates.iter().map(|candidate| &candidate.validated);
        let columns = Vec::from_iter(specs.flat_map(list_required_columns).unique());
        let mut is_usable = self.mark_counted_rows(&columns);
        for outlier in &self.outliers {
            is_usable[outlier.row] = false;
        }
        is_usable
    }

    /// Returns, for each row, whether it is counted and has a value in every named column.
    pub fn mark_counted_rows(&self, names: &[&str]) -> Vec<bool> {
        let mut flags = self.dataset.mark_complete_rows(names);
        (flags.iter_mut().zip(&self.is_counted)).for_each(|(flag, is_counted)| *flag &= is_counted);
        flags
    }

    /// Fails if no row is usable, or as [`RowGroups::new`] does.
    pub fn group_rows(
        &self,
        CandidateSpec { validated, .. }: &CandidateSpec,
        is_usable: &[bool],
    ) -> Result<Rc<RowGroups>, Problem> {
        let spec = validated.get_spec();
        if is_usable.contains(&true) {
            return self.group_rows_by(&spec.group_by, is_usable);
        }
        let (message, line) = match self.outliers.first() {
            Some(outlier) => (
                message!(only_outliers: "Every complete row was dropped as a likely typo.")
                    .with_sentence(outlier.describe(self.dataset, &spec.target))
                    .with_sentence(message!("Set `outliers` to `keep` to fit them anyway.")),
                Some(self.dataset.get_line(outlier.row)),
            ),
            None if is_usable.is_empty() && self.is_stored => (
                message!(no_observations: "No stored observation matches. Check `since`, or send some to `/observations`."),
                None,
            ),
            None if is_usable.is_empty() => (
                message!(no_rows: "The data has no rows. Send one row for each evolution."),
                None,
            ),
            None => (
                message!(no_complete_rows: "No row has a value in every column that the model uses.")
                    .with_sentence(describe_sparsest_column(self.dataset, validated)),
                None,
            ),
        };
        Err(Problem::new(Code::TooFewRows, message).with_line(line))
    }

    /// Fails as [`RowGroups::new`] does.
    pub fn group_rows_by(
        &self,
        group_by: &[String],
        is_usable: &[bool],
    ) -> Result<Rc<RowGroups>, Problem> {
        let mut cache = self.last_groups.borrow_mut();
        let entry = match cache.take() {
            Some(entry) if entry.1.group_by == group_by && entry.0 == is_usable => entry,
            _ => (
                is_usable.to_vec(),
                Rc::new(RowGroups::new(self, group_by, is_usable)?),
            ),
        };
        Ok(cache.insert(entry).1.clone())
    }

    pub fn fit_candidate<'c>(
        &self,
        candidate: &'c CandidateSpec,
        is_usable: &[bool],
    ) -> Result<Fit<'c>, Problem> {
        match candidate.validated.get_spec().base {
            Some(base) => fit_calibrated(self, candidate, base, is_usable),
            None => fit_regression(self, candidate, is_usable),
        }
    }

    /// Returns `None` without a test set.
    pub fn score_test_set(&self, predictor: &Predictor) -> Result<Option<Score>, Problem> {
        let compute_score = |test_set| {
            let evaluator = Evaluator::new(self.game, predictor, test_set, TEST_SET)?;
            evaluator
                .compute_score(self.is_cancelled)?
                .require_rows(TEST_SET)
        };
        self.test_set
            .map(compute_score)
            .transpose()
            .map_err(add_test_set_context)
    }

    /// Ignores an error, since the test set must not affect model selection.
    pub fn compute_test_metrics(&self, predictor: &Predictor) -> Option<RegressionMetrics> {
        self.score_test_set(predictor).ok()??.metrics
    }
}

pub(super) fn add_test_set_context(problem: Problem) -> Problem {
    problem.with_context(message!("In the {part}:", part = TEST_SET))
}
