//! Why a row cannot be used.

use super::field::KnownField;
use crate::dataset::{CellError, ReadError};
use crate::pokemon::{NameError, ObservationError, PredictionError, SpeciesId};

/// Why one row has no prediction.
#[derive(Debug)]
pub enum RowError {
    Read(Box<ReadError>),
    InvalidCell {
        field: String,
        error: CellError,
    },
    /// The text of a flag, a gender, a rating or a list is not what is `expected`.
    InvalidWord {
        field: KnownField,
        value: String,
        expected: &'static [&'static str],
    },
    MissingField(String),
    /// Calcy IV's record of a Pokémon before it was powered up or evolved.
    EarlierScan,
    /// `evolves_to` is `best_rank`, and the request has no league.
    NoLeague,
    Name(UnresolvedName),
    Observation(ObservationError),
    Prediction(Box<PredictionError>),
    SpeciesNotInModel {
        species: SpeciesId,
        trained_species: Vec<SpeciesId>,
    },
    /// It omits the model's groups, since the error is public and they are uploaded text.
    GroupNotInModel {
        group_by: Vec<String>,
    },
    BranchNotInModel {
        is_requested: bool,
        trained_branches: Vec<SpeciesId>,
    },
    /// A regression predicted a CP, but of no evolution that a plan could pay for.
    UnknownEvolution,
    /// Every step of a plan depends on the gender, which the row omits.
    UnknownGender,
    UnbudgetedPurification,
    UnbudgetedMega,
    /// The prediction would reveal the few training rows of its group.
    SmallGroup,
    AboveMaxCp {
        species: SpeciesId,
        max_cp: u32,
    },
    /// `input` is so far outside its training range that the prediction is not finite.
    Overflow {
        input: String,
    },
}

/// Text in `field` that names no single species.
#[derive(Clone, Debug)]
pub struct UnresolvedName {
    pub field: KnownField,
    pub text: String,
    pub error: NameError,
}

impl From<ReadError> for RowError {
    fn from(error: ReadError) -> Self {
        Self::Read(Box::new(error))
    }
}

impl From<UnresolvedName> for RowError {
    fn from(name: UnresolvedName) -> Self {
        Self::Name(name)
    }
}

impl From<ObservationError> for RowError {
    fn from(error: ObservationError) -> Self {
        match error {
            ObservationError::MissingCp => KnownField::Cp.into(),
            error => Self::Observation(error),
        }
    }
}

impl From<PredictionError> for RowError {
    fn from(error: PredictionError) -> Self {
        Self::Prediction(Box::new(error))
    }
}

impl From<KnownField> for RowError {
    fn from(missing_field: KnownField) -> Self {
        Self::MissingField(missing_field.as_str().to_owned())
    }
}
