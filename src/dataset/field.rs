//! The name and type of one input.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Text,
    /// Text that is missing only if it is empty: `NA` is a value.
    Label,
    /// A label that is read as the text of a JSON literal: a string or an integer.
    Identifier,
    /// A number of unknown magnitude. The other rows show what `1,646` means. `true` is 1, and
    /// `false` is 0.
    Number,
    /// A number in which `1,646` or `1.646` must have the decimal mark that the delimiter implies.
    Decimal,
    /// A decimal in which both mean 1646, up to `max`. Fractions are still accepted.
    Integer {
        max: i32,
    },
}

impl FieldKind {
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Decimal | Self::Integer { .. })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    pub name: String,
    pub kind: FieldKind,
    /// Whether a table without this column is rejected. Single cells may still be missing.
    pub is_required: bool,
}

impl Field {
    pub fn new_required(name: impl Into<String>, kind: FieldKind) -> Self {
        Self {
            name: name.into(),
            kind,
            is_required: true,
        }
    }

    pub fn new_optional(name: impl Into<String>, kind: FieldKind) -> Self {
        Self {
            name: name.into(),
            kind,
            is_required: false,
        }
    }
}

/// A set of field indices. Indices from 127 on count as one.
#[derive(Clone, Copy, Debug, Default)]
pub struct FieldSet(u128);

impl FieldSet {
    pub(super) fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl FromIterator<usize> for FieldSet {
    fn from_iter<I: IntoIterator<Item = usize>>(indices: I) -> Self {
        Self(
            indices
                .into_iter()
                .fold(0, |bits, index| bits | 1 << index.min(127)),
        )
    }
}
