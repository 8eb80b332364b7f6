//! `/species`.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT_LANGUAGE, VARY};
use axum::response::{IntoResponse, Response};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::http::extract::query_values::{PageSize, select_language};
use crate::http::extract::{Path, Query};
use crate::http::fairness::Client;
use crate::http::response::cache::{StaticBody, respond_with_etag, respond_with_json_etag};
use crate::http::response::prediction::parse_list;
use crate::http::response::species::SpeciesView;
use crate::http::state::AppState;
use crate::pokemon::{Game, Language, League, SearchMatch};
use crate::problem::{Code, Locale, Problem};

const DEFAULT_SEARCH_LIMIT: usize = 20;

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct SearchQuery {
    /// A Pokédex number, or part of a name in any language. Without it, all species are listed.
    #[param(example = "pid")]
    q: Option<String>,
    /// The maximum number of species. Default: 20 for a search, and otherwise all.
    #[param(value_type = Option<usize>, maximum = 2000)]
    limit: Option<PageSize>,
    /// The language of names: de, en, es, fr, ja, ko, ru, th, zh-Hans or zh-Hant. Default: that of
    /// `Accept-Language`, or English.
    lang: Option<String>,
}

/// The matching species, best first.
#[derive(Serialize, ToSchema)]
pub(super) struct SpeciesList<'a> {
    /// Empty if nothing matches.
    species: Vec<SpeciesView<'a>>,
}

/// Search species by name or number
///
/// Names in the requested language rank before the others, prefix matches before substring matches,
/// and fuzzy matches last.
#[utoipa::path(
    get,
    path = "/species",
    operation_id = "search_species",
    tag = "species",
    params(SearchQuery),
    responses((status = OK, description = "The matching species.", body = SpeciesList, headers(("ETag" = String)))),
)]
pub(super) async fn search_species(
    State(state): State<Arc<AppState>>,
    Query(query): Query<SearchQuery>,
    client: Client,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let language = select_language(query.lang.as_deref(), &headers);
    let game = state.service.registry.get_context().game.clone();
    let response = if query.q.is_none() && query.limit.is_none() {
        let key = (game.get_tables_version().to_owned(), language);
        let list = state.species_lists.get_with(key, Arc::default);
        let render = async || {
            let render = move || render_matches(&game, "", language, usize::MAX);
            let json = state.jobs.render_list(&client, usize::MAX, render).await?;
            Ok::<_, Problem>(StaticBody::new("application/json", json))
        };
        list.get_or_try_init(render).await?.respond(&headers)
    } else {
        let limit = query.limit.map_or(DEFAULT_SEARCH_LIMIT, |size| size.0);
        let render = move || {
            let json = render_matches(&game, &query.q.unwrap_or_default(), language, limit)?;
            Ok(respond_with_etag(&headers, "application/json", json))
        };
        state.jobs.render_list(&client, limit, render).await?
    };
    Ok(([(VARY, ACCEPT_LANGUAGE)], response).into_response())
}

fn render_matches(
    game: &Game,
    text: &str,
    language: Language,
    limit: usize,
) -> Result<Vec<u8>, Problem> {
    let matches = game.search_species(text, language, limit);
    let species = matches
        .into_iter()
        .filter_map(
            |SearchMatch {
                 species,
                 other_language,
             }| {
                let mut view = SpeciesView::new(Locale { game, language }, species, &[])?;
                view.matched_name = other_language.map(|other| game[species].get_name(other));
                Some(view)
            },
        )
        .collect();
    serde_json::to_vec(&SpeciesList { species }).map_err(Problem::log_internal)
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
pub(super) struct SpeciesQuery {
    /// The language of names, as for a search.
    lang: Option<String>,
    /// Comma-separated: `little`, `great`, `ultra` or `master`. Adds `leagues` to each evolution.
    leagues: Option<String>,
}

/// Get one species
#[utoipa::path(
    get,
    path = "/species/{id}",
    operation_id = "get_species",
    tag = "species",
    params(("id" = String, Path, description = "An id, or a name in any language.", example = "pidgey"), SpeciesQuery),
    responses((status = OK, description = "The species.", body = SpeciesView, headers(("ETag" = String)))),
)]
pub(super) async fn get_species(
    State(state): State<Arc<AppState>>,
    Path(id): Path<String>,
    Query(query): Query<SpeciesQuery>,
    client: Client,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let leagues = query.leagues.unwrap_or_default();
    let leagues = parse_list("leagues", &leagues, &League::ALL, League::as_str)?;
    let game = state.service.registry.get_context().game.clone();
    let language = select_language(query.lang.as_deref(), &headers);
    let locale = Locale {
        game: &game,
        language,
    };
    let species = game.resolve_species(&id, None, None).map_err(|error| {
        locale
            .describe_name_error("species", &id, &error, &game.suggest_species(&id))
            .with_code(Code::SpeciesNotFound)
    })?;
    // Cut-offs enumerate every set of IVs, which is too slow for an async thread.
    let item_count = if leagues.is_empty() { 1 } else { usize::MAX };
    let render = move || {
        let view = SpeciesView::new(
            Locale {
                game: &game,
                language,
            },
            species,
            &leagues,
        );
        respond_with_json_etag(&headers, &view.ok_or_else(Problem::new_internal)?)
    };
    let response = state.jobs.render_list(&client, item_count, render).await?;
    Ok(([(VARY, ACCEPT_LANGUAGE)], response).into_response())
}
