//! Converts plot errors to problems.

use super::code::Code;
use super::document::Problem;
use crate::plot::PlotError;
use crate::problem::message::message;

impl From<PlotError> for Problem {
    fn from(error: PlotError) -> Self {
        let message = match error {
            PlotError::NoSample => message!(no_sample: "This model stores no training rows. Train \
                it again to get this plot."),
            PlotError::NoNumericInput => message!(no_numeric_input: "This model has no numeric \
                input. Use `residuals`, or train with a column in `per_group` or `shared`."),
            PlotError::SinglePreset => message!(single_preset: "This model was not selected from \
                several presets. Train with the preset `auto` or `degrees`."),
            PlotError::SingleLambda => message!(single_lambda: "This model was trained with a \
                single λ. Train with `lambda` set to \"auto\" or to a list."),
            PlotError::NoDescent => message!(no_descent: "This model used the exact solver. Train \
                with `solver.method` set to \"gradient_descent\" or \"adagrad\"."),
            PlotError::NoPrior => message!(no_prior: "This model is not calibrated, so it has no \
                learned prior. Train with the preset `calibrated`."),
        };
        Self::new(Code::PlotNotFound, message)
    }
}
