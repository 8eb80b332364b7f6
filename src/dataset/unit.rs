//! The units that headers and cells may name, and conversion between them.
//!
//! For `weight` and `height`, a cell in an unlisted unit is an error, and a header in one does not
//! match. A custom column with an unlisted unit, such as `(s)`, reads only that unit or none. A
//! unit in a spec's key takes precedence: the key `Length (cm)` converts `Length (m)` in a training
//! too, and does not match `Length`.

use super::cell::CellErrorKind;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Kilogram,
    Gram,
    Pound,
    Ounce,
    Metre,
    Centimetre,
    Millimetre,
    Foot,
    Inch,
    Percent,
}

const SYMBOLS: [(&str, Unit); 12] = [
    ("kg", Unit::Kilogram),
    ("m", Unit::Metre),
    ("g", Unit::Gram),
    ("cm", Unit::Centimetre),
    ("mm", Unit::Millimetre),
    ("kgs", Unit::Kilogram),
    ("lb", Unit::Pound),
    ("lbs", Unit::Pound),
    ("oz", Unit::Ounce),
    ("ft", Unit::Foot),
    ("in", Unit::Inch),
    ("%", Unit::Percent),
];

#[derive(PartialEq)]
enum Dimension {
    Mass,
    Length,
    Ratio,
}

impl Unit {
    pub fn from_symbol(symbol: &str) -> Option<Self> {
        let entry = SYMBOLS.iter().find(|(s, _)| symbol.eq_ignore_ascii_case(s));
        entry.map(|&(_, unit)| unit)
    }

    pub fn is_compatible(self, other: Self) -> bool {
        self.get_size().0 == other.get_size().0
    }

    /// Returns the units of the same dimension, with their symbols.
    pub fn iter_compatible(self) -> impl Iterator<Item = (&'static str, Self)> {
        SYMBOLS
            .into_iter()
            .filter(move |(_, unit)| unit.is_compatible(self))
    }

    /// Returns the size in micrograms or micrometres. These are exact, so 230 g equals 0.23 kg.
    fn get_size(self) -> (Dimension, f64) {
        match self {
            Self::Kilogram => (Dimension::Mass, 1e9),
            Self::Gram => (Dimension::Mass, 1e6),
            Self::Pound => (Dimension::Mass, 453_592_370.0),
            Self::Ounce => (Dimension::Mass, 28_349_523.125),
            Self::Metre => (Dimension::Length, 1e6),
            Self::Centimetre => (Dimension::Length, 1e4),
            Self::Millimetre => (Dimension::Length, 1e3),
            Self::Foot => (Dimension::Length, 304_800.0),
            Self::Inch => (Dimension::Length, 25_400.0),
            Self::Percent => (Dimension::Ratio, 1.0),
        }
    }
}

/// The source unit of a cell and the target unit of its field. The default is a unitless number.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct UnitConversion(Option<(Unit, Unit)>);

impl UnitConversion {
    /// If only one of the units is known, it is used for both.
    pub fn new(source: Option<Unit>, target: Option<Unit>) -> Self {
        Self(source.or(target).zip(target.or(source)))
    }

    /// Returns the conversion for a cell whose number is followed by `suffix`.
    pub fn with_suffix(self, suffix: &str) -> Result<Self, CellErrorKind> {
        if suffix.is_empty() {
            return Ok(self);
        }
        match (Unit::from_symbol(suffix), self.0) {
            (Some(unit), Some((_, target))) if unit.is_compatible(target) => {
                Ok(Self(Some((unit, target))))
            }
            (None, None) => Err(CellErrorKind::NotANumber),
            _ => Err(CellErrorKind::IncompatibleUnit),
        }
    }

    /// Whether the two convert to different units.
    pub fn conflicts_with(self, other: Self) -> bool {
        matches!((self.0, other.0), (Some((_, left)), Some((_, right))) if left != right)
    }

    pub fn apply(self, value: f64) -> f64 {
        match self.0 {
            Some((source, target)) if source != target => {
                value * source.get_size().1 / target.get_size().1
            }
            _ => value,
        }
    }
}
