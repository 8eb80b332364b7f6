//! Normalises names for comparison: removes case, accents, punctuation, spacing and width.

use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;

/// Longer text matches no name, and is not normalised.
const MAX_NAME_BYTES: usize = 200;

/// Normalised UTF-8, stored inline for every real name.
pub(super) type Key = SmallVec<u8, 64>;

/// Returns `None` if `text` exceeds [`MAX_NAME_BYTES`].
pub(super) fn normalize_name(text: &str) -> Option<Key> {
    if text.len() > MAX_NAME_BYTES {
        return None;
    }
    let mut key = Key::new();
    if text.is_ascii() {
        key = text.as_bytes().into();
        key.make_ascii_lowercase();
        key.retain(|byte| byte.is_ascii_alphanumeric());
    } else {
        for letter in text.nfkd().flat_map(char::to_lowercase) {
            key.extend(fold_letter(letter, &mut [0; 4]).bytes());
        }
    }
    Some(key)
}

fn fold_letter(letter: char, buffer: &mut [u8; 4]) -> &str {
    const HIRAGANA_TO_KATAKANA: u32 = 0x60;
    match letter {
        '♀' => "female",
        '♂' => "male",
        'ß' => "ss",
        'œ' => "oe",
        // These Cyrillic letters are homoglyphs of Latin ones, and published Russian names mix the two.
        'е' => "e",
        'о' => "o",
        'ぁ'..='ゖ' => char::from_u32(u32::from(letter) + HIRAGANA_TO_KATAKANA)
            .map_or("", |katakana| katakana.encode_utf8(buffer)),
        // Unlike accents, Japanese voicing marks and Thai tone marks distinguish names.
        '\u{3099}' | '\u{309A}' | '\u{0E47}'..='\u{0E4E}' => letter.encode_utf8(buffer),
        // Apostrophes that Unicode counts as letters.
        'ʼ' | 'ʻ' => "",
        _ if letter.is_alphanumeric() => letter.encode_utf8(buffer),
        _ => "",
    }
}
