//! The loss as a quadratic function of the descent's parameters.
//!
//! A parameter is a raw weight times its term's unit. Per-group parameters come first, then the
//! shared ones.

use std::collections::BTreeMap;

use itertools::Itertools;
use ndarray::{Array1, Axis, s};

use super::report::LossSurface;
use crate::regression::design::{ActiveTerms, CONSTANT, SufficientStatistics, change_basis};
use crate::regression::error::FitError;
use crate::regression::scalar::{Scalar, SolverError};

#[derive(Clone, Copy)]
struct Parameter {
    term: usize,
    unit: f64,
    is_used: bool,
}

/// The loss is `constant` − 2·`linear`·p + pᵀ·`quadratic`·p.
pub struct Objective<'a, T> {
    pub statistics: &'a SufficientStatistics<'a, T>,
    active_terms: Vec<ActiveTerms>,
    parameters: Vec<Parameter>,
    pub constant: f64,
    linear: Vec<f64>,
    /// Sparse rows of (column, value): a per-group parameter interacts only with its group's and
    /// the shared parameters.
    quadratic: Vec<Vec<(usize, f64)>>,
}

impl<'a, T: Scalar> Objective<'a, T> {
    pub fn new(
        statistics: &'a SufficientStatistics<'a, T>,
        lambda: f64,
        held_out: &[usize],
    ) -> Result<Self, SolverError> {
        let (terms, partition) = (&statistics.basis.terms, statistics.partition);
        let count =
            statistics.groups.len() * terms.group_term_count + terms.get_shared_power_range().len();
        let unused = Parameter {
            term: CONSTANT,
            unit: 1.0,
            is_used: false,
        };
        let mut objective = Self {
            statistics,
            active_terms: Vec::new(),
            parameters: vec![unused; count],
            constant: 0.0,
            linear: vec![0.0; count],
            quadratic: Vec::new(),
        };
        let mut entries = vec![BTreeMap::<usize, f64>::new(); count];
        let mut held_out = held_out.iter().copied().peekable();
        for group in 0..statistics.groups.len() {
            let cell = held_out.next_if(|&cell| partition.cells[cell].group == group);
            let (gram, active) = statistics.subtract_cell(group, cell)?;
            if cell.is_none_or(|cell| partition.can_validate(&partition.cells[cell])) {
                let mut raw_terms = statistics.basis.build_from_raw(group);
                active.zero_dropped(&mut raw_terms, Axis(1));
                let raw = change_basis(&gram, &raw_terms).mapv(Into::<f64>::into);
                objective.constant += raw[[terms.count, terms.count]];
                let kept: Vec<_> = active.filter_active(0..terms.count).collect();
                for &term in &kept {
                    let (row, unit) = (
                        objective.get_index(group, term),
                        objective.get_unit(group, term),
                    );
                    if !objective.parameters[row].is_used {
                        objective.parameters[row] = Parameter {
                            term,
                            unit,
                            is_used: true,
                        };
                        let penalty = objective.get_penalty_unit(group, term) / unit;
                        *entries[row].entry(row).or_default() += lambda * penalty * penalty;
                    }
                    objective.linear[row] += raw[[term, terms.count]] / unit;
                    for &other in &kept {
                        *entries[row]
                            .entry(objective.get_index(group, other))
                            .or_default() +=
                            raw[[term, other]] / unit / objective.get_unit(group, other);
                    }
                }
            }
            objective.active_terms.push(active);
        }
        let is_finite = entries
            .iter()
            .flat_map(BTreeMap::values)
            .all(|value| value.is_finite());
        if !(is_finite && objective.constant.is_finite()) {
            return Err(FitError::Overflow.into());
        }
        objective.quadratic = entries.into_iter().map(Vec::from_iter).collect();
        Ok(objective)
    }

    fn get_index(&self, group: usize, term: usize) -> usize {
        let per_group = self.statistics.basis.terms.group_term_count;
        if term < per_group {
            group * per_group + term
        } else {
            (self.statistics.groups.len() - 1) * per_group + term
        }
    }

    fn get_penalty_unit(&self, group: usize, term: usize) -> f64 {
        let terms = &self.statistics.basis.terms;
        match term {
            CONSTANT => 0.0,
            per_group if per_group < terms.group_term_count => {
                self.statistics.groups[group].penalty.units[per_group - 1]
            }
            shared => self.statistics.pooled.penalty.units[shared - terms.group_term_count],
        }
    }

    /// Returns 1 for a term with zero standard deviation.
    fn get_unit(&self, group: usize, term: usize) -> f64 {
        Some(self.get_penalty_unit(group, term))
            .filter(|&unit| unit > 0.0)
            .unwrap_or(1.0)
    }

    pub fn build_start(&self, weights: &BTreeMap<String, f64>) -> Vec<f64> {
        let terms = &self.statistics.basis.terms;
        let by_term: Vec<_> = (0..terms.count)
            .map(|term| weights.get(&terms.format_name(term)))
            .collect();
        let start = |parameter: &Parameter| match by_term[parameter.term] {
            Some(weight) if parameter.is_used => weight * parameter.unit,
            _ => 0.0,
        };
        self.parameters.iter().map(start).collect()
    }

    pub fn compute_gradient(&self, point: &[f64], gradient: &mut [f64]) {
        for ((derivative, row), linear) in
            gradient.iter_mut().zip(&self.quadratic).zip(&self.linear)
        {
            *derivative = 2.0
                * row
                    .iter()
                    .fold(-linear, |sum, &(column, value)| sum + value * point[column]);
        }
    }

    pub fn compute_loss(&self, point: &[f64], gradient: &[f64]) -> f64 {
        let parts = point.iter().zip(gradient).zip(&self.linear);
        parts.fold(self.constant, |loss, ((p, derivative), linear)| {
            loss + p * (derivative / 2.0 - linear)
        })
    }

    /// Returns each parameter's sum of squares.
    pub fn iter_diagonal(&self) -> impl Iterator<Item = f64> {
        (0..self.quadratic.len()).map(|index| self.get_entry(index, index))
    }

    fn get_entry(&self, row: usize, column: usize) -> f64 {
        let entry = self.quadratic[row].iter().find(|entry| entry.0 == column);
        entry.map_or(0.0, |entry| entry.1)
    }

    /// Returns the maximum absolute row sum, an upper bound on the eigenvalues (Gershgorin).
    pub fn compute_curvature_bound(&self) -> f64 {
        let row_sum = |row: &Vec<(usize, f64)>| row.iter().map(|(_, value)| value.abs()).sum();
        self.quadratic.iter().map(row_sum).fold(0.0, f64::max)
    }

    pub fn compute_raw_weights(&self, group: usize, point: &[f64]) -> Array1<f64> {
        let weight = |term| match self.active_terms[group].contains(term) {
            true => point[self.get_index(group, term)] / self.get_unit(group, term),
            false => 0.0,
        };
        (0..self.statistics.basis.terms.count).map(weight).collect()
    }

    pub fn compute_centred_weights(&self, group: usize, point: &[f64]) -> Array1<f64> {
        let raw = self.compute_raw_weights(group, point).mapv(T::from);
        let raw_terms = self.statistics.basis.build_from_raw::<T>(group);
        let centred = raw_terms.slice(s![..raw.len(), ..raw.len()]).dot(&raw);
        centred.mapv(Into::into)
    }

    /// Returns the indices of the parameters in use, if there are exactly two.
    pub fn find_pair(&self) -> Option<[usize; 2]> {
        self.parameters
            .iter()
            .positions(|it| it.is_used)
            .collect_array()
    }

    pub fn to_raw_pair(&self, pair: [usize; 2], point: &[f64]) -> [f64; 2] {
        pair.map(|index| point[index] / self.parameters[index].unit)
    }

    pub fn build_surface(&self, pair: [usize; 2]) -> LossSurface {
        let unit = |index: usize| self.parameters[index].unit;
        let entry = |row, column| self.get_entry(row, column) * unit(row) * unit(column);
        LossSurface {
            terms: pair.map(|index| {
                self.statistics
                    .basis
                    .terms
                    .format_name(self.parameters[index].term)
            }),
            constant: self.constant,
            linear: pair.map(|index| self.linear[index] * unit(index)),
            quadratic: pair.map(|row| pair.map(|column| entry(row, column))),
        }
    }
}
