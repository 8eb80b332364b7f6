//! Proactive content negotiation (RFC 9110, section 12.5).

use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, HeaderName};

/// Bounds the work for one header. Browsers send fewer than ten.
const MAX_RANGE_COUNT: usize = 64;

/// Returns the value of the media type that `Accept` ranks highest, or `None` if it excludes all.
/// The first offer wins a tie, and a request without the header.
pub fn select_media_type<T: Copy>(headers: &HeaderMap, offers: &[(&str, T)]) -> Option<T> {
    if !headers.contains_key(ACCEPT) {
        return offers.first().map(|&(_, value)| value);
    }
    select_offer(headers, &ACCEPT, offers)
}

/// An offer has the weight of its most specific range. Specificity also breaks ties, so that
/// `application/json, */*` selects JSON. Returns `None` without the header `name`.
pub(super) fn select_offer<T: Copy>(
    headers: &HeaderMap,
    name: &HeaderName,
    offers: &[(&str, T)],
) -> Option<T> {
    let rank_offer = |&(offer, value): &(&str, T)| {
        let lists = headers.get_all(name).iter().flat_map(|list| list.to_str());
        let (specificity, weight) = lists
            .flat_map(|list| list.split(','))
            .take(MAX_RANGE_COUNT)
            .filter_map(|element| match_element(element, offer))
            .max()?;
        (weight > 0).then_some(((weight, specificity), value))
    };
    // `max_by_key` returns the last of equal elements.
    let ranked_offers = offers.iter().rev().filter_map(rank_offer);
    ranked_offers
        .max_by_key(|&(rank, _)| rank)
        .map(|(_, value)| value)
}

/// Returns the specificity of a range that covers `offer`, and its weight in thousandths.
fn match_element(element: &str, offer: &str) -> Option<(u8, u16)> {
    let mut parts = element.split(';').map(str::trim);
    let range = parts.next()?;
    let prefix = range.trim_end_matches("*/*").trim_end_matches('*');
    let compared = if prefix == range {
        offer
    } else {
        offer.get(..prefix.len())?
    };
    if !compared.eq_ignore_ascii_case(prefix) {
        return None;
    }
    let specificity = u8::from(!prefix.is_empty()) + u8::from(prefix == range);
    let weight: f32 = parts
        .find_map(|parameter| parameter.strip_prefix(['q', 'Q'])?.strip_prefix('='))
        .map_or(Some(1.0), |text| text.parse().ok())?;
    Some((specificity, (weight.min(1.0) * 1000.0).round() as u16))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn selects_media_type_by_weight_then_specificity() {
        let offers = [("text/csv", "csv"), ("application/json", "json")];
        for (lists, expected) in [
            (&[][..], Some("csv")),
            (&["*/*"], Some("csv")),
            (&["application/*"], Some("json")),
            (&["text/csv;q=0, */*"], Some("json")),
            (&["application/json ; q=0.9"], Some("json")),
            (&["application/json, text/plain, */*"], Some("json")),
            (&["application/json, text/csv"], Some("csv")),
            (
                &["text/*;q=0.5", "Application/JSON;charset=utf-8;Q=0.4"],
                Some("csv"),
            ),
            (&["text/*, text/csv;q=0.1, */*;q=0.2"], Some("json")),
            (&["application/jsonl, text/csv;q=high"], None),
            (&["*/*;q=0"], None),
        ] {
            let mut headers = HeaderMap::new();
            for list in lists {
                headers.append(ACCEPT, list.parse().unwrap());
            }
            assert_eq!(select_media_type(&headers, &offers), expected, "{lists:?}");
        }
    }
}
