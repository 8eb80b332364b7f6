//! Writes predictions as JSON.
//!
//! `serde_json` scans every key and name of every row for characters to escape, which takes a
//! quarter of a batch's time. Here those are constants, and it writes only the other values.

use serde::Serialize;

use super::echo::RowInput;
use super::fields::OutputField as Field;
use super::renderer::PredictionRenderer;
use super::warning::describe_warning;
use crate::http::response::number::write_number;
use crate::http::response::projection::ProjectionWriter;
use crate::pokemon::{EvolutionPrediction, SpeciesId};
use crate::problem::Problem;
use crate::service::predict::{Prediction, Source, Summary};

pub const TYPICAL_PREDICTION_BYTES: usize = 512;

trait WriteJson {
    fn write_json(&self, output: &mut Vec<u8>);
}

/// Text that is JSON already.
impl WriteJson for &[u8] {
    #[inline]
    fn write_json(&self, output: &mut Vec<u8>) {
        output.extend_from_slice(self);
    }
}

impl<T: WriteJson> WriteJson for Option<T> {
    #[inline]
    fn write_json(&self, output: &mut Vec<u8>) {
        match self {
            Some(value) => value.write_json(output),
            None => output.extend_from_slice(b"null"),
        }
    }
}

/// A value that `serde_json` writes.
struct Value<T>(T);

impl<T: Serialize> WriteJson for Value<T> {
    #[inline]
    fn write_json(&self, output: &mut Vec<u8>) {
        // Neither a `Vec` nor a value whose keys are strings can fail to serialize.
        _ = serde_json::to_writer(output, &self.0);
    }
}

/// A number that has no decimal point if it is an integer.
struct Number(f64);

impl WriteJson for Number {
    #[inline]
    fn write_json(&self, output: &mut Vec<u8>) {
        write_number(output, self.0);
    }
}

/// Writes `"key":value,` for each member whose condition holds. One marked `?` is omitted if its
/// value is `None`.
macro_rules! write_members {
    ($output:ident;) => {};
    ($output:ident; $([$condition:expr])? $key:ident ?: $value:expr, $($rest:tt)*) => {
        if $($condition &&)? let Some(value) = $value {
            write_members!($output; $key: value,);
        }
        write_members!($output; $($rest)*);
    };
    ($output:ident; $([$condition:expr])? $key:ident : $value:expr, $($rest:tt)*) => {
        if true $(&& $condition)? {
            $output.extend_from_slice(concat!('"', stringify!($key), "\":").as_bytes());
            $value.write_json($output);
            $output.push(b',');
        }
        write_members!($output; $($rest)*);
    };
}

/// Opens a row's object with the members that results and errors share. `id` is a JSON literal.
#[inline]
pub fn open_row(
    output: &mut Vec<u8>,
    row_number: Option<usize>,
    id: Option<&str>,
    input: Option<&RowInput>,
) {
    output.push(b'{');
    write_members!(output; row?: row_number.map(Value), id?: id.map(str::as_bytes), input?: input.map(Value),);
}

pub fn write_error(output: &mut Vec<u8>, problem: &Problem) {
    write_members!(output; error: Value(problem),);
}

/// Writes `bracket` in place of the last member's comma.
#[inline]
pub fn close_container(output: &mut Vec<u8>, bracket: u8) {
    output.pop_if(|last| *last == b',');
    output.push(bracket);
}

impl PredictionRenderer<'_> {
    /// Returns the response to a single prediction. `id` is a JSON literal.
    pub fn render_json(&self, id: Option<&str>, prediction: &Prediction<'_>) -> Vec<u8> {
        let mut output = Vec::with_capacity(2 * TYPICAL_PREDICTION_BYTES);
        open_row(&mut output, None, id, None);
        self.write_prediction(&mut output, prediction);
        close_container(&mut output, b'}');
        output
    }

    #[inline]
    pub(super) fn write_summary(&self, output: &mut Vec<u8>, summary: &Summary) {
        let (game, estimate) = (self.formatter.locale.game, summary.estimate);
        let has = |field| self.options.fields.contains(field);
        let get_id = |species| self.fragments.get_id(species);
        let source = match summary.source {
            Source::Formula if self.is_calibrated => Some(&br#""formula""#[..]),
            Source::Regression if self.is_calibrated => Some(&br#""regression""#[..]),
            _ => None,
        };
        write_members!(output;
            [has(Field::Model)] model: Value(summary.source.get_model_id(self.model)),
            [has(Field::Source)] source?: source,
            [has(Field::Species)] species: summary.species.map(get_id),
            [has(Field::Name)] name: summary.species.map(|species| self.get_name(species)),
            [has(Field::Family)] family: summary.species.map(|species| get_id(game[species].family)),
            [has(Field::Cp)] cp: summary.cp.map(Number),
            [has(Field::EvolvesTo)] evolves_to: summary.evolves_to.map(get_id),
            [has(Field::PredictedCp)] predicted_cp?: estimate.get_cp().map(Value),
            [has(Field::Low)] low: Number(estimate.to_interval().low),
            [has(Field::High)] high: Number(estimate.to_interval().high),
            [has(Field::Raw)] raw?: estimate.get_raw().map(Value),
            [has(Field::Coverage)] coverage: Value(summary.coverage),
            [has(Field::Candy)] candy: summary.candy.map(Number),
            [has(Field::CpPerCandy)] cp_per_candy: Value(summary.compute_cp_per_candy()),
        );
    }

    pub(super) fn write_prediction(&self, output: &mut Vec<u8>, prediction: &Prediction<'_>) {
        let fields = self.options.fields;
        self.write_summary(output, &prediction.summary);
        let mut projection = ProjectionWriter::new(
            &self.options.projection,
            self.formatter.locale.game,
            prediction,
        );
        if let Some(projection) = &mut projection
            && fields.contains(Field::Matches)
        {
            projection.write_matches(output);
        }
        if fields.contains(Field::Evolutions) {
            output.extend_from_slice(br#""evolutions":["#);
            for &EvolutionPrediction {
                evolution,
                candy,
                cp,
                ..
            } in &prediction.evolutions
            {
                output.push(b'{');
                write_members!(output;
                    species: self.fragments.get_id(evolution.to),
                    name: self.get_name(evolution.to),
                    stage: Value(evolution.stage),
                    predicted_cp: Value(cp.estimate),
                    low: Value(cp.low),
                    high: Value(cp.high),
                    candy: Value(candy),
                    cp_per_candy: Value(prediction.summary.compute_gain_per_candy(cp.estimate, candy.into())),
                );
                output.extend_from_slice(&self.fragments.get_conditions(evolution));
                if let Some(projection) = &mut projection {
                    projection.write_evolution(output, evolution);
                }
                close_container(output, b'}');
                output.push(b',');
            }
            close_container(output, b']');
            output.push(b',');
        }
        let warnings = prediction
            .warnings
            .iter()
            .map(|warning| describe_warning(warning, self.formatter));
        write_members!(output; [fields.contains(Field::Warnings)] warnings: Value(Vec::from_iter(warnings)),);
    }

    #[inline]
    fn get_name(&self, species: SpeciesId) -> &[u8] {
        &self.names[species.to_index()]
    }
}
