//! `GET /species` and `GET /species/{id}`.

use serde_json::json;

use crate::harness::*;

#[test]
fn returns_stats_and_evolutions() {
    let app = TestApp::start_default();
    assert_eq!(
        app.send_get("/species/pidgey").assert_json(200),
        json!({
            "id": "pidgey", "dex": 16, "name": "Pidgey", "form": null, "family": "pidgey", "types": ["normal", "flying"], "attack": 85, "defense": 73, "stamina": 120,
            "evolutions": [
                {"species": "pidgeotto", "name": "Pidgeotto", "stage": 1, "candy": 12},
                {"species": "pidgeot", "name": "Pidgeot", "stage": 2, "candy": 62},
            ],
        })
    );
    assert_fields(
        &app.send_get("/species/meowth-alola").assert_json(200),
        &json!({"dex": 52, "form": "alola"}),
    );
    assert_eq!(
        app.send_get("/species/pidgy")
            .assert_problem(404, "species_not_found")["suggestions"][0]["id"],
        "pidgey"
    );
}

#[test]
fn searches_by_prefix_in_any_language() {
    let app = TestApp::start_default();
    let search = |query: &str| {
        app.send_get(&format!("/species?{query}")).assert_json(200)["species"].clone()
    };
    assert_eq!(
        collect_field(as_array(&search("q=pidg&limit=3")), "id"),
        json!(["pidgey", "pidgeotto", "pidgeot"])
    );
    assert_fields(
        &search("q=妙蛙种&lang=de")[0],
        &json!({"id": "bulbasaur", "name": "Bisasam"}),
    );
    assert_eq!(search("q=qqqqqqqq"), json!([]));
}

#[test]
fn ranks_requested_language_first_and_shows_other_matching_name() {
    let app = TestApp::start_default();
    let search = |query: &str| app.send_get(&format!("/species?{query}")).assert_json(200);
    assert_eq!(search("q=eve")["species"][0]["id"], "eevee");
    let result = search("q=dra&limit=100");
    let matches = as_array(&result["species"]);
    assert_eq!(matches[0]["id"], "dratini");
    assert!(matches.is_sorted_by_key(|it| !as_str(&it["name"]).to_lowercase().contains("dra")));
    let charizard = matches.iter().find(|it| it["id"] == "charizard").unwrap();
    assert_eq!(charizard["matched_name"], "Dracaufeu");
    let french = &search("q=dra&lang=fr")["species"][0];
    assert_eq!(
        (&french["id"], french.get("matched_name")),
        (&json!("charizard"), None)
    );
}

#[test]
fn returns_family_requirements_and_chance() {
    let app = TestApp::start_default();
    let get_species = |id: &str| app.send_get(&format!("/species/{id}")).assert_json(200);
    for (id, family) in [
        ("pichu", "pikachu"),
        ("persian-alola", "meowth"),
        ("kleavor", "scyther"),
    ] {
        assert_eq!(get_species(id)["family"], family);
    }
    let eevee = get_species("eevee");
    let [vaporeon, espeon] = [0, 3].map(|index| &eevee["evolutions"][index]);
    assert_eq!(
        (&vaporeon["chance"], vaporeon.get("requirements")),
        (&json!(1.0 / 3.0), None)
    );
    assert_eq!(espeon.get("chance"), None);
    assert_eq!(
        espeon["requirements"],
        json!([
            {"type": "time", "value": "day", "count": null},
            {"type": "buddy_km", "value": null, "count": 10},
            {"type": "buddy", "value": null, "count": null},
        ])
    );
    assert_eq!(get_species("wurmple")["evolutions"][2]["chance"], 0.5);
    assert_eq!(
        get_species("mankey")["evolutions"][1]["requirements"],
        json!([{"type": "quest", "value": "defeat", "count": 30, "pokemon_types": ["ghost", "psychic"]}])
    );
}

#[test]
fn returns_cutoffs_of_requested_leagues() {
    let app = TestApp::start_default();
    let plain = app.send_get("/species/tinkatink");
    let response = app.send_get("/species/tinkatink?leagues=great,master");
    assert_fields(
        &response.assert_json(200)["evolutions"][1],
        &json!({"species": "tinkaton", "leagues": {
            "great": {"safe_cp": 512, "max_cp": 572},
            "master": {"safe_cp": null, "max_cp": null},
        }}),
    );
    assert_ne!(response.get_header("etag"), plain.get_header("etag"));
    let problem = app
        .send_get("/species/tinkatink?leagues=grand")
        .assert_problem(422, "invalid_parameter");
    assert_eq!(problem["field"], "leagues");
}
