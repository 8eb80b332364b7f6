//! The fields that the service reads from a row, and the columns that it adds to a CSV.

use std::collections::BTreeMap;

use crate::dataset::{BOUND_SUFFIXES, Field, FieldKind, OutputColumn};
use crate::pokemon::League;

/// Field name → header in the file. An empty header disables the field.
pub type ColumnMapping = BTreeMap<String, String>;

/// Shorter names are all within one edit of each other.
const MIN_NAME_LENGTH: usize = 3;
/// CP after evolution: the default target.
pub const CP_NEW: &str = "cp_new";

/// A regression of another target has `raw` in place of `predicted_cp`.
pub const OUTPUT_COLUMNS: [OutputColumn; 11] = [
    OutputColumn::new_generic(&["row"]),
    OutputColumn::new_generic(&["predicted_by"]),
    OutputColumn::new_generic(&["evolves_to"]),
    OutputColumn::new_distinctive(&["predicted_cp", "raw"]),
    OutputColumn::new_distinctive(&["low"]),
    OutputColumn::new_distinctive(&["high"]),
    OutputColumn::new_generic(&["candy"]),
    OutputColumn::new_distinctive(&["cp_per_candy"]),
    OutputColumn::new_distinctive(&["evolutions"]),
    OutputColumn::new_generic(&["warnings"]),
    OutputColumn::new_generic(&["error"]),
];

/// Whether `include`, `target_level` or `leagues` adds a column with this header.
pub(super) fn is_projection_header(header: &str) -> bool {
    let stem = BOUND_SUFFIXES
        .iter()
        .find_map(|suffix| header.strip_suffix(suffix));
    let Some((prefix, key)) = stem.unwrap_or(header).split_once('_') else {
        return false;
    };
    let is_league = League::ALL.iter().any(|league| league.as_str() == prefix);
    match key {
        "hp" => prefix == "evolved",
        "count" | "attack_iv" | "defense_iv" | "stamina_iv" | "iv_percent" => prefix == "matches",
        "level" => is_league || matches!(prefix, "matches" | "target"),
        "cp" | "stardust" | "candy" | "xl_candy" => is_league || prefix == "target",
        "evolves_to" | "eligible" | "rank" | "stat_product_percent" => is_league,
        _ => false,
    }
}

macro_rules! define_known_fields {
    ($($variant:ident = $name:literal, $kind:ident;)*) => {
        /// A field whose meaning does not depend on the model.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum KnownField { $($variant,)* }

        impl KnownField {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn get_kind(self) -> FieldKind {
                match self { $(Self::$variant => FieldKind::$kind,)* }
            }
        }
    };
}

define_known_fields! {
    Species = "species", Text;
    Form = "form", Text;
    Gender = "gender", Text;
    EvolvesTo = "evolves_to", Text;
    Cp = "cp", Integer;
    Hp = "hp", Number;
    Height = "height", Number;
    Weight = "weight", Number;
    Stardust = "stardust", Integer;
    Level = "level", Number;
    LevelMin = "level_min", Number;
    LevelMax = "level_max", Number;
    AttackIv = "attack_iv", Number;
    DefenseIv = "defense_iv", Number;
    StaminaIv = "stamina_iv", Number;
    Stars = "stars", Text;
    Lucky = "lucky", Text;
    Shadow = "shadow", Text;
    Purified = "purified", Text;
    Traded = "traded", Text;
    BestBuddy = "best_buddy", Text;
    ShadowPurified = "shadow_purified", Text;
    ShadowForm = "shadow_form", Number;
    Unique = "unique", Text;
    PossibleLevels = "possible_levels", Text;
    AverageAttackIv = "average_attack_iv", Number;
    AverageDefenseIv = "average_defense_iv", Number;
    AverageStaminaIv = "average_stamina_iv", Number;
    Ancestor = "ancestor", Text;
    Model = "model", Text;
    Id = "id", Identifier;
}

impl KnownField {
    /// The fields that determine which Pokémon a row is, and its branch.
    pub const IDENTITY: [Self; 7] = [
        Self::Species,
        Self::Form,
        Self::Gender,
        Self::EvolvesTo,
        Self::CALCY[0],
        Self::CALCY[1],
        Self::Ancestor,
    ];
    /// The fields that affect the candy cost.
    pub const DISCOUNTS: [Self; 6] = [
        Self::Lucky,
        Self::Shadow,
        Self::Purified,
        Self::Traded,
        Self::ShadowPurified,
        Self::ShadowForm,
    ];
    /// The fields that only an export of Calcy IV has.
    pub const CALCY: [Self; 2] = [Self::Unique, Self::PossibleLevels];
    /// The fields that residuals are plotted against, if the data has them.
    pub const MEASUREMENTS: [Self; 3] = [Self::Hp, Self::Height, Self::Weight];

    /// Whether the field adds to an observation of the species and the CP.
    pub fn is_optional_input(self) -> bool {
        use KnownField::{Ancestor, Cp, EvolvesTo, Form, Height, Id, Model, Species, Weight};
        !matches!(
            self,
            Species | Form | EvolvesTo | Cp | Height | Weight | Ancestor | Model | Id
        )
    }
}

/// A count such as CP is an integer field, which determines how `1,646` is parsed.
pub fn build_numeric_field(name: &str, is_required: bool) -> Field {
    let is_integer =
        |known: &KnownField| known.as_str() == name && known.get_kind() == FieldKind::Integer;
    let kind = match name == CP_NEW || KnownField::ALL.iter().any(is_integer) {
        true => FieldKind::Integer,
        false => FieldKind::Number,
    };
    Field {
        name: name.to_owned(),
        kind,
        is_required,
    }
}

/// Returns whether `key` is probably a misspelling of the field `name`.
pub(super) fn is_one_edit_apart(key: &str, name: &str) -> bool {
    // One edit cannot change both ends, which rules out most keys cheaply.
    let is_same_byte =
        |a: Option<u8>, b: Option<u8>| a.zip(b).is_some_and(|(a, b)| a.eq_ignore_ascii_case(&b));
    key.len() >= MIN_NAME_LENGTH
        && name != KnownField::Id.as_str()
        && key.len().abs_diff(name.len()) <= 1
        && (is_same_byte(key.bytes().next(), name.bytes().next())
            || is_same_byte(key.bytes().next_back(), name.bytes().next_back()))
        && strsim::osa_distance(&key.to_lowercase(), &name.to_lowercase()) == 1
}
