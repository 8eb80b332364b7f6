//! The fields that the service reads from a row.

use std::collections::BTreeMap;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use strum::{EnumString, IntoStaticStr, VariantArray};

use crate::dataset::FieldKind;

/// Field name → header in the file. An empty header disables the field.
pub type ColumnMapping = BTreeMap<String, String>;

/// Shorter names are all within one edit of each other.
const MIN_NAME_LENGTH: usize = 3;
/// CP after evolution: the default target.
pub const CP_NEW: &str = "cp_new";

/// A field whose meaning does not depend on the model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, EnumString, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub enum KnownField {
    Species,
    Form,
    Gender,
    EvolvesTo,
    Cp,
    Hp,
    Height,
    Weight,
    Stardust,
    Level,
    LevelMin,
    LevelMax,
    AttackIv,
    DefenseIv,
    StaminaIv,
    Stars,
    Lucky,
    Shadow,
    Purified,
    Purify,
    Traded,
    BestBuddy,
    ShadowPurified,
    ShadowForm,
    Unique,
    PossibleLevels,
    AverageAttackIv,
    AverageDefenseIv,
    AverageStaminaIv,
    Ancestor,
    Model,
    Id,
    ObservedAt,
    Reporter,
}

impl KnownField {
    pub const ALL: &[Self] = Self::VARIANTS;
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

    pub fn as_str(self) -> &'static str {
        self.into()
    }

    pub fn get_kind(self) -> FieldKind {
        use KnownField::*;
        match self {
            Cp => FieldKind::Integer { max: 9_999 },
            Stardust => FieldKind::Integer { max: 99_999 },
            Hp | Height | Weight | Level | LevelMin | LevelMax | AttackIv | DefenseIv
            | StaminaIv | ShadowForm | AverageAttackIv | AverageDefenseIv | AverageStaminaIv => {
                FieldKind::Decimal
            }
            Model | Reporter => FieldKind::Label,
            Id => FieldKind::Identifier,
            _ => FieldKind::Text,
        }
    }

    /// Whether the field adds to an observation of the species and the CP.
    pub fn is_optional_input(self) -> bool {
        use KnownField::*;
        !matches!(
            self,
            Species
                | Form
                | EvolvesTo
                | Cp
                | Height
                | Weight
                | Ancestor
                | Model
                | Id
                | ObservedAt
                | Reporter
        )
    }
}

/// Returns the kind of the numeric field `name`, which determines how `1,646` is parsed.
pub fn get_numeric_kind(name: &str) -> FieldKind {
    match name.parse().map(KnownField::get_kind) {
        Ok(kind) if kind.is_numeric() => kind,
        _ if name == CP_NEW => KnownField::Cp.get_kind(),
        _ => FieldKind::Number,
    }
}

/// Parses a date or a timestamp of ISO 8601, which is in UTC unless it has an offset.
pub fn parse_time(text: &str) -> Option<Timestamp> {
    let parse_civil = |_| Offset::UTC.to_timestamp(text.parse::<DateTime>()?);
    text.parse().or_else(parse_civil).ok()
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
