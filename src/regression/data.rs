//! The input of a fit.

/// The group of a row that is excluded from the fit.
pub const NO_GROUP: u32 = u32::MAX;

/// Labelled rows, as columns of equal length. A row that has a group has only finite values.
#[derive(Clone, Debug)]
pub struct TrainingData<'a> {
    /// In the order of the validated spec's inputs.
    pub inputs: Vec<&'a [f64]>,
    pub target: &'a [f64],
    /// Each row's group, or [`NO_GROUP`]. Groups are numbered from 0, and none is empty.
    pub groups: &'a [u32],
}
