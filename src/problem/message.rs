//! Builds the `detail` and the `params` of a problem or a warning from one template.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

/// Maximum number of items that a message lists.
const MAX_LIST_LENGTH: usize = 20;
/// Maximum number of characters of client text that a message quotes.
const MAX_QUOTE_LENGTH: usize = 60;

/// English text, and the values in it as data.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Message {
    pub text: String,
    pub params: Map<String, Value>,
}

/// Formats a [`Message`]. Each named argument is displayed in the text and serialized as a param.
/// The optional prefix becomes the param `reason`, which distinguishes the causes of one code.
///
/// `message!(out_of_range: "`{field}` must be at most {max}.", field, max = 15)`
macro_rules! message {
    (@value $name:ident) => { &$name };
    (@value $name:ident $value:expr) => { &$value };
    ($($reason:ident:)? $template:literal $(, $name:ident $(= $value:expr)?)* $(,)?) => {
        match ($($crate::problem::message::message!(@value $name $($value)?),)*) {
            ($($name,)*) => $crate::problem::message::Message::new(
                format!($template $(, $name = $name)*),
            )
            $(.with_param("reason", stringify!($reason)))?
            $(.with_param(stringify!($name), $name))*,
        }
    };
}
pub(crate) use message;

impl Message {
    pub fn new(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            params: Map::new(),
        }
    }

    #[must_use]
    pub fn with_param(mut self, name: &str, value: impl Serialize) -> Self {
        let value = serde_json::to_value(value).unwrap_or_default();
        self.params.insert(name.to_owned(), value);
        self
    }

    /// Appends `next` after a space. Where both have a param, the existing value is kept.
    #[must_use]
    pub fn with_sentence(mut self, next: impl Into<Option<Self>>) -> Self {
        if let Some(next) = next.into() {
            self.text = format!("{} {}", self.text, next.text);
            for (name, value) in next.params {
                self.params.entry(name).or_insert(value);
            }
        }
        self
    }
}

/// Client text: truncated, and displayed in backticks.
#[derive(Clone, Copy)]
pub struct Quoted<'a>(pub &'a str);

/// Returns the first [`MAX_QUOTE_LENGTH`] characters, with an ellipsis if `text` is longer.
pub fn truncate_text(text: &str) -> impl Display {
    fmt::from_fn(move |f| match text.char_indices().nth(MAX_QUOTE_LENGTH) {
        Some((end, _)) => write!(f, "{}…", &text[..end]),
        None => f.write_str(text),
    })
}

impl Display for Quoted<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", truncate_text(self.0))
    }
}

impl Serialize for Quoted<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&truncate_text(self.0))
    }
}

/// Displays as `a, b and c`, and serializes as an array. Both stop at [`MAX_LIST_LENGTH`] items.
pub struct List<T> {
    items: Vec<T>,
    omitted_count: usize,
    conjunction: &'static str,
}

impl<T> List<T> {
    pub fn with_and(items: impl IntoIterator<Item = T>) -> Self {
        let mut items = items.into_iter();
        Self {
            items: items.by_ref().take(MAX_LIST_LENGTH).collect(),
            omitted_count: items.count(),
            conjunction: "and",
        }
    }

    pub fn with_or(items: impl IntoIterator<Item = T>) -> Self {
        Self {
            conjunction: "or",
            ..Self::with_and(items)
        }
    }
}

impl<T: Display> Display for List<T> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut items: Vec<_> = self.items.iter().map(T::to_string).collect();
        if self.omitted_count > 0 {
            items.push(format!("{} more", self.omitted_count));
        }
        match items.as_slice() {
            [] => f.write_str("none"),
            [only] => f.write_str(only),
            [first @ .., last] => write!(f, "{} {} {last}", first.join(", "), self.conjunction),
        }
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.items.serialize(serializer)
    }
}

/// Displays as `1 row` or `2 rows`, and serializes as the number.
#[derive(Clone, Copy)]
pub struct Count(pub usize, pub &'static str);

impl Display for Count {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(count, noun) = *self;
        write!(f, "{count} {noun}{}", if count == 1 { "" } else { "s" })
    }
}

impl Serialize for Count {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}
