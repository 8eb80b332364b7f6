//! Tables, and models trained on them.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicBool;

use crate::plot::{
    CandidateErrors, Plot, PlotError, PlotInput, PriorHistograms, Sample, list_plots, render_plot,
};
use crate::regression::{
    DescentReport, FitError, FitLimits, GridSearch, RegressionModel, Spec, TrainingData,
    ValidatedSpec, select_candidate,
};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::{Value, json};

use super::parser::ParsedPlot;

pub const COLUMNS: [&str; 5] = ["cp", "hp", "height", "weight", "cp_new"];

#[derive(Default)]
pub struct Table {
    names: Vec<String>,
    species: Vec<u32>,
    single_group: Vec<u32>,
    columns: BTreeMap<&'static str, Vec<f64>>,
}

impl Table {
    /// Adds a row with a value for each of [`COLUMNS`].
    pub fn push_row(&mut self, species: &str, values: [f64; 5]) {
        let index = self.names.iter().position(|name| name == species);
        self.species.push(index.unwrap_or(self.names.len()) as u32);
        self.names
            .extend(index.is_none().then(|| species.to_owned()));
        self.single_group.push(0);
        for (name, value) in COLUMNS.into_iter().zip(values) {
            self.columns.entry(name).or_default().push(value);
        }
    }

    /// Simulated evolutions, in which each species has its own multiplier and low indexes are more frequent.
    pub fn simulate(row_count: usize, species_count: usize) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(2016);
        let parameters: Vec<(_, f64, f64)> = (1..=species_count)
            .map(|n| {
                (
                    format!("Species {n}"),
                    rng.random_range(1.1..3.2),
                    rng.random_range(300.0..1200.0),
                )
            })
            .collect();
        let mut table = Self::default();
        for _ in 0..row_count {
            let (name, multiplier, max) =
                &parameters[(rng.random::<f64>().powi(2) * species_count as f64) as usize];
            let cp = rng.random_range(10.0..*max).round();
            let mut perturb = |value: f64, noise: f64| {
                value * (1.0 + noise * (rng.random::<f64>() - rng.random::<f64>()))
            };
            let (hp, evolved) = (
                perturb(3.0 * cp.sqrt(), 0.2),
                perturb(multiplier * cp, 0.08),
            );
            table.push_row(
                name,
                [
                    cp,
                    hp.round(),
                    perturb(0.4, 0.4),
                    perturb(5.0, 0.7),
                    evolved.round(),
                ],
            );
        }
        table
    }

    fn to_training_data(&self, inputs: &[String], is_grouped: bool) -> TrainingData<'_> {
        TrainingData {
            inputs: inputs
                .iter()
                .map(|name| &self.columns[name.as_str()][..])
                .collect(),
            target: &self.columns["cp_new"],
            groups: if is_grouped {
                &self.species
            } else {
                &self.single_group
            },
        }
    }
}

/// Returns a spec with these keys, and the defaults for the rest.
pub fn build_spec(keys: Value) -> Spec {
    let mut spec = json!({
        "target": "cp_new", "group_by": [], "per_group": {}, "shared": {}, "intercept": true,
        "lambda": 0, "standardize": true, "solver": {"method": "exact"}, "columns": {},
    });
    for (key, value) in keys.as_object().unwrap() {
        spec[key] = value.clone();
    }
    serde_json::from_value(spec).unwrap()
}

pub fn build_species_spec() -> Spec {
    build_spec(json!({"group_by": ["species"], "per_group": {"cp": 1}}))
}

pub fn list_degree_specs() -> Vec<(&'static str, Spec)> {
    let names = ["linear", "quadratic", "cubic", "quartic", "quintic"];
    let degree = |(name, degree)| (name, build_spec(json!({"shared": {"cp": degree}})));
    names.into_iter().zip(1..).map(degree).collect()
}

#[derive(Clone)]
pub struct Model {
    pub fit: Option<RegressionModel>,
    pub target: String,
    pub sample: Sample,
    pub candidates: Vec<CandidateErrors>,
    pub descent: Option<DescentReport>,
    pub prior: Option<PriorHistograms>,
}

impl Model {
    pub fn train(table: &Table, spec: Spec) -> Self {
        Self::train_best(table, None, &[("custom", spec)]).unwrap()
    }

    /// Evaluates each preset and returns the selected one.
    pub fn train_best(
        table: &Table,
        test: Option<&Table>,
        presets: &[(&str, Spec)],
    ) -> Result<Self, FitError> {
        let validate =
            |(_, spec): &(_, Spec)| ValidatedSpec::new(spec.clone(), FitLimits::UNLIMITED).unwrap();
        let (specs, cancelled) = (
            presets.iter().map(validate).collect::<Vec<_>>(),
            AtomicBool::new(false),
        );
        let is_grouped = |index: usize| !presets[index].1.group_by.is_empty();
        let searches = (specs.iter().enumerate())
            .map(|(index, spec)| {
                GridSearch::run(
                    spec,
                    &table.to_training_data(spec.get_inputs(), is_grouped(index)),
                    &cancelled,
                )
            })
            .collect::<Result<Vec<_>, _>>()?;
        let scores: Vec<_> = searches.iter().map(GridSearch::score_candidate).collect();
        let best = select_candidate(&scores).unwrap();

        let mut candidates = Vec::new();
        for (index, search) in searches.iter().enumerate() {
            let test = test
                .map(|test| test.to_training_data(specs[index].get_inputs(), is_grouped(index)));
            candidates.extend(search.list_results().iter().map(|result| {
                CandidateErrors {
                    preset: presets[index].0.to_owned(),
                    lambda: result.lambda,
                    weight_count: scores[index].weight_count,
                    train_mae: result.train.mae,
                    validation_mae: result.validation.map(|errors| errors.mae),
                    test_mae: (test.as_ref())
                        .map(|test| compute_mae(&search.build_uncalibrated_model(result), test)),
                    is_selected: index == best && result.lambda == search.get_best_result().lambda,
                }
            }));
        }
        let summary = searches[best].finish()?;
        let columns: Vec<_> = COLUMNS[..4]
            .iter()
            .map(|&name| (name, &table.columns[name][..]))
            .collect();
        let sample = Sample::new(&summary.sample, table.species.len(), &columns, &|row| {
            &table.names[table.species[row.row] as usize]
        });
        Ok(Self {
            fit: Some(summary.model),
            target: "cp_new".to_owned(),
            sample: serde_json::from_str(&serde_json::to_string(&sample).unwrap()).unwrap(),
            candidates,
            descent: summary.descent,
            prior: None,
        })
    }

    pub fn render_plot(&self, plot: Plot) -> Result<String, PlotError> {
        let input = PlotInput {
            model: self.fit.as_ref(),
            target: &self.target,
            sample: &self.sample,
            candidates: self.candidates.clone(),
            descent: self.descent.as_ref(),
            prior: self.prior.as_ref(),
        };
        let result = render_plot(plot, &input);
        assert_eq!(list_plots(&input).contains(&plot), result.is_ok(), "{plot}");
        result
    }

    pub fn parse_plot(&self, plot: Plot) -> ParsedPlot {
        ParsedPlot::parse(&self.render_plot(plot).unwrap())
    }

    /// Returns each plot that the model supports.
    pub fn parse_all_plots(&self) -> Vec<ParsedPlot> {
        let svgs = Plot::ALL
            .into_iter()
            .filter_map(|plot| self.render_plot(plot).ok());
        svgs.map(|svg| ParsedPlot::parse(&svg)).collect()
    }
}

/// Returns a model that has every plot except `prior`.
pub fn train_with_all_plots(table: &Table) -> Result<Model, FitError> {
    let solver = json!({"method": "gradient_descent", "iterations": 300});
    let line = build_spec(json!({"shared": {"cp": 1}, "lambda": [0, 1, 100], "solver": solver}));
    let mut model = Model::train_best(table, Some(table), &[("line", line)])?;
    let other = CandidateErrors {
        preset: "other".to_owned(),
        is_selected: false,
        ..model.candidates[0].clone()
    };
    model.candidates.push(other);
    Ok(model)
}

fn compute_mae(fit: &RegressionModel, data: &TrainingData<'_>) -> f64 {
    let get_error = |row: usize| {
        let inputs: Vec<_> = data.inputs.iter().map(|column| column[row]).collect();
        (fit.predict_interval(data.groups[row] as usize, &inputs)
            .unwrap()
            .value
            - data.target[row])
            .abs()
    };
    (0..data.target.len()).map(get_error).sum::<f64>() / data.target.len() as f64
}
