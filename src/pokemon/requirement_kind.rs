//! The types of requirement, as requests and responses name them.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::evolution::{Condition, Requirement};

/// The `type` of a requirement.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum RequirementKind {
    Item,
    Lure,
    Time,
    BuddyKm,
    Buddy,
    Quest,
    UpsideDown,
    Gender,
    HighestIv,
}

impl Requirement {
    pub fn get_kind(&self) -> RequirementKind {
        match self {
            Self::Item { .. } => RequirementKind::Item,
            Self::Lure(_) => RequirementKind::Lure,
            Self::Time(_) => RequirementKind::Time,
            Self::BuddyDistance(_) => RequirementKind::BuddyKm,
            Self::Buddy => RequirementKind::Buddy,
            Self::Quest { .. } => RequirementKind::Quest,
            Self::UpsideDown => RequirementKind::UpsideDown,
            Self::Condition(Condition::Male | Condition::Female) => RequirementKind::Gender,
            Self::Condition(_) => RequirementKind::HighestIv,
        }
    }
}
