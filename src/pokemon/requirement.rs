//! What an evolution step requires besides candy.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// One requirement of an evolution.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, ToSchema)]
pub struct Requirement {
    /// `item`, `lure`, `time`, `buddy_km`, `buddy`, `quest`, `upside_down`, `gender` or `highest_iv`.
    #[serde(rename = "type")]
    #[schema(value_type = String, example = "item")]
    pub kind: RequirementKind,
    /// The item, lure, time, quest, gender or stat; null for the other types.
    #[schema(required = true, example = "sinnoh-stone")]
    pub value: Option<String>,
    /// The number of items, the kilometres, or the quest's goal; null for the other types.
    #[schema(required = true, example = 1)]
    pub count: Option<u32>,
    /// The types of Pokémon that count towards a quest. Absent if all do.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schema(required = false)]
    pub pokemon_types: Vec<String>,
}

/// The `type` of a requirement.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ToSchema,
)]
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
    pub fn new(kind: RequirementKind, value: Option<&str>, count: Option<u32>) -> Self {
        Self {
            kind,
            value: value.map(str::to_owned),
            count,
            pokemon_types: Vec::new(),
        }
    }
}
