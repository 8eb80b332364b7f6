/// The data that a plot needs and the model lacks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlotError {
    NoSample,
    NoNumericInput,
    SinglePreset,
    SingleLambda,
    NoDescent,
    NoPrior,
}
