//! The languages of species names.

/// A text in each language, in the order of [`Language::ALL`].
pub(super) type Translations = [Box<str>; Language::ALL.len()];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Language {
    #[default]
    English,
    German,
    Spanish,
    French,
    Japanese,
    Korean,
    Russian,
    Thai,
    SimplifiedChinese,
    TraditionalChinese,
}

impl Language {
    pub const ALL: [Self; 10] = [
        Self::English,
        Self::German,
        Self::Spanish,
        Self::French,
        Self::Japanese,
        Self::Korean,
        Self::Russian,
        Self::Thai,
        Self::SimplifiedChinese,
        Self::TraditionalChinese,
    ];

    /// Returns the BCP 47 tag.
    pub fn to_tag(self) -> &'static str {
        [
            "en", "de", "es", "fr", "ja", "ko", "ru", "th", "zh-Hans", "zh-Hant",
        ][self as usize]
    }

    /// Parses a tag such as `de`, `de-AT` or `zh_Hans_HK`. Returns `None` for an unsupported language.
    pub fn from_tag(tag: &str) -> Option<Self> {
        let mut subtags = tag.trim().split(['-', '_']);
        let primary = subtags.next()?;
        if !primary.eq_ignore_ascii_case("zh") {
            return Self::ALL
                .into_iter()
                .find(|known| known.to_tag().eq_ignore_ascii_case(primary));
        }
        // The script subtag precedes the region subtag, so it takes precedence.
        let is_traditional = subtags.next().is_some_and(|subtag| {
            ["Hant", "TW", "HK", "MO"]
                .iter()
                .any(|known| known.eq_ignore_ascii_case(subtag))
        });
        Some(if is_traditional {
            Self::TraditionalChinese
        } else {
            Self::SimplifiedChinese
        })
    }
}
