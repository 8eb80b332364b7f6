//! The order of a model's terms: the constant, the per-group powers, then the shared powers.

use std::ops::Range;

use itertools::Itertools;

use crate::regression::spec::Spec;

/// The index of the constant term. It is accumulated even without an intercept, for counts and
/// means.
pub const CONSTANT: usize = 0;

/// The powers 1, 2, … of one input.
#[derive(Clone, Debug)]
pub struct Polynomial {
    pub input: usize,
    pub terms: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Terms {
    pub inputs: Vec<String>,
    pub intercept: bool,
    /// Whether the penalty applies to terms scaled to unit variance.
    pub standardize: bool,
    pub per_group: Vec<Polynomial>,
    pub shared: Vec<Polynomial>,
    /// The number of per-group terms, including the constant.
    pub group_term_count: usize,
    pub count: usize,
}

impl Terms {
    pub fn new(spec: &Spec) -> Self {
        let columns = spec.per_group.keys().chain(spec.shared.keys());
        let inputs = Vec::from_iter(columns.unique().cloned());
        let mut count = CONSTANT + 1;
        let [per_group, shared] = [&spec.per_group, &spec.shared].map(|degrees| {
            let build_polynomial = |(column, &degree): (&String, &u32)| {
                let input = inputs.iter().take_while(|&known| known != column).count();
                let first = count;
                count += degree as usize;
                Polynomial {
                    input,
                    terms: first..count,
                }
            };
            degrees.iter().map(build_polynomial).collect::<Vec<_>>()
        });
        let group_term_count = shared.first().map_or(count, |first| first.terms.start);
        Self {
            inputs,
            intercept: spec.intercept,
            standardize: spec.standardize,
            per_group,
            shared,
            group_term_count,
            count,
        }
    }

    pub fn iter_polynomials(&self) -> impl Iterator<Item = &Polynomial> {
        self.per_group.iter().chain(&self.shared)
    }

    /// The terms that have a weight.
    pub fn get_weighted_range(&self) -> Range<usize> {
        usize::from(!self.intercept)..self.count
    }

    /// The per-group terms, without the constant.
    pub fn get_group_power_range(&self) -> Range<usize> {
        CONSTANT + 1..self.group_term_count
    }

    pub fn get_shared_power_range(&self) -> Range<usize> {
        self.group_term_count..self.count
    }

    /// Returns a name such as `intercept`, `cp` or `cp^2`.
    pub fn format_name(&self, term: usize) -> String {
        let Some(polynomial) = self.iter_polynomials().find(|p| p.terms.contains(&term)) else {
            return "intercept".to_owned();
        };
        let column = &self.inputs[polynomial.input];
        match term - polynomial.terms.start + 1 {
            1 => column.clone(),
            power => format!("{column}^{power}"),
        }
    }
}
