//! The name and type of one input.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldKind {
    Text,
    /// A JSON string or integer, or any CSV cell. It is read as the text of a JSON literal.
    Identifier,
    Number,
    /// A number that is normally an integer, so `1,646` and `1.646` mean 1646 unless the column
    /// shows otherwise. Fractions are still accepted.
    Integer,
}

impl FieldKind {
    #[inline]
    pub fn is_numeric(self) -> bool {
        matches!(self, Self::Number | Self::Integer)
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
    #[inline]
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
