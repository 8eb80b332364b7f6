//! Named coefficients, in the units of the input columns.

use ndarray::Array2;

use crate::regression::design::{ActiveTerms, FoldPartition, Terms};

/// The weight of one raw term.
#[derive(Clone, Debug, PartialEq)]
pub struct TermCoefficient {
    /// `None` for a shared term.
    pub group: Option<usize>,
    pub term: String,
    pub value: f64,
}

/// A group with fewer distinct rows than per-group terms.
#[derive(Clone, Debug, PartialEq)]
pub struct ReducedGroup {
    pub group: usize,
    pub distinct_row_count: usize,
    pub dropped_terms: Vec<String>,
    pub is_multiplier: bool,
}

pub(super) fn list_coefficients(
    terms: &Terms,
    active_terms: &[ActiveTerms],
    raw: &Array2<f64>,
) -> Vec<TermCoefficient> {
    let build_coefficient = |group, row, term| TermCoefficient {
        group,
        term: terms.format_name(term),
        value: raw[[row, term]],
    };
    let per_group = active_terms.iter().enumerate().flat_map(|(group, active)| {
        active
            .filter_active(0..terms.group_term_count)
            .map(move |term| build_coefficient(Some(group), group, term))
    });
    let row = ActiveTerms::find_group_with_shared_terms(active_terms);
    per_group
        .chain(
            terms
                .get_shared_power_range()
                .map(|term| build_coefficient(None, row, term)),
        )
        .collect()
}

pub(super) fn list_reduced_groups(
    terms: &Terms,
    active_terms: &[ActiveTerms],
    partition: &FoldPartition<'_>,
) -> Vec<ReducedGroup> {
    let describe_group = |(group, active): (usize, &ActiveTerms)| {
        let per_group = terms.get_weighted_range().start..terms.group_term_count;
        let dropped_terms: Vec<_> = per_group
            .filter(|&t| !active.contains(t))
            .map(|t| terms.format_name(t))
            .collect();
        let (distinct_row_count, is_multiplier) =
            (partition.groups[group].distinct_count, active.is_multiplier);
        (!dropped_terms.is_empty()).then_some(ReducedGroup {
            group,
            distinct_row_count,
            dropped_terms,
            is_multiplier,
        })
    };
    active_terms
        .iter()
        .enumerate()
        .filter_map(describe_group)
        .collect()
}
