//! The reference implementation: one dense matrix of raw terms, solved by QR decomposition.

use ndarray::Array1;

use super::fixtures::TestCase;

/// A column of the dense matrix. A `power` of 0 is an intercept.
#[derive(Clone, Debug)]
pub struct Term {
    pub group: Option<u32>,
    column: String,
    power: i32,
}

pub struct DenseFit<'a> {
    case: &'a TestCase,
    multipliers: Vec<u32>,
    pub weights: Vec<(Term, f64)>,
}

impl Term {
    pub fn format_name(&self) -> String {
        match self.power {
            0 => "intercept".to_owned(),
            1 => self.column.clone(),
            power => format!("{}^{power}", self.column),
        }
    }

    /// Scales come from all rows, whichever are held out.
    fn compute_deviation(&self, case: &TestCase) -> f64 {
        let rows = case.get_column(&self.column).iter().zip(&case.groups);
        let own = rows.filter(|(_, group)| self.group.is_none_or(|own| own == **group));
        own.map(|(x, _)| x.powi(self.power))
            .collect::<Array1<f64>>()
            .std(0.0)
    }
}

impl<'a> DenseFit<'a> {
    pub fn new(case: &'a TestCase, rows: &[usize]) -> Self {
        let spec = &case.spec;
        let term = |group, column: &str, power| Term {
            group,
            column: column.to_owned(),
            power,
        };
        let (mut terms, mut multipliers) = (Vec::new(), Vec::new());
        for group in 0..=*case.groups.iter().max().unwrap() {
            let size = rows
                .iter()
                .filter(|&&row| case.groups[row] == group)
                .count() as i32;
            let lowest = i32::from(!spec.intercept || size == 1);
            let highest = (lowest + size - 1).min(spec.per_group["a"] as i32);
            terms.extend((lowest..=highest).map(|power| term(Some(group), "a", power)));
            multipliers.extend((spec.intercept && size == 1).then_some(group));
        }
        for (column, &degree) in &spec.shared {
            terms.extend((1..=degree as i32).map(|power| term(None, column, power)));
        }
        let mut fit = Self {
            case,
            multipliers,
            weights: Vec::new(),
        };
        let column = |(index, term): (usize, &Term)| {
            let unit = if spec.standardize {
                term.compute_deviation(case)
            } else {
                1.0
            };
            let penalty = if term.power > 0 {
                case.lambda.sqrt() * unit
            } else {
                0.0
            };
            let penalties =
                (0..terms.len()).map(move |row| if row == index { penalty } else { 0.0 });
            rows.iter()
                .map(|&row| fit.evaluate_term(term, row))
                .chain(penalties)
                .collect()
        };
        let target = rows
            .iter()
            .map(|&row| case.target[row])
            .chain(vec![0.0; terms.len()]);
        let weights = solve_least_squares(
            terms.iter().enumerate().map(column).collect(),
            target.collect(),
        );
        fit.weights = terms.into_iter().zip(weights).collect();
        fit
    }

    fn evaluate_term(&self, term: &Term, row: usize) -> f64 {
        let group = self.case.groups[row];
        let applies = term
            .group
            .map_or(!self.multipliers.contains(&group), |own| own == group);
        if applies {
            self.case.get_column(&term.column)[row].powi(term.power)
        } else {
            0.0
        }
    }

    /// `None` for a row of a group that the fit never saw.
    pub fn predict(&self, row: usize) -> Option<f64> {
        let group = Some(self.case.groups[row]);
        let value = self
            .weights
            .iter()
            .map(|(term, weight)| weight * self.evaluate_term(term, row))
            .sum();
        self.weights
            .iter()
            .any(|(term, _)| term.group == group)
            .then_some(value)
    }
}

/// Modified Gram–Schmidt.
fn solve_least_squares(mut columns: Vec<Array1<f64>>, target: Array1<f64>) -> Vec<f64> {
    let count = columns.len();
    columns.push(target);
    let mut projections = vec![vec![0.0; count + 1]; count];
    for (k, projections) in projections.iter_mut().enumerate() {
        let pivot = columns[k].clone();
        for (column, projection) in columns.iter_mut().zip(projections).skip(k + 1) {
            *projection = column.dot(&pivot) / pivot.dot(&pivot);
            column.scaled_add(-*projection, &pivot);
        }
    }
    let mut weights = vec![0.0; count];
    for k in (0..count).rev() {
        weights[k] = projections[k][count]
            - (k + 1..count)
                .map(|j| projections[k][j] * weights[j])
                .sum::<f64>();
    }
    weights
}
