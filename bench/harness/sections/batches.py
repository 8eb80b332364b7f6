"""Batches in each format and encoding, for `game` with each optional input, and of invalid rows."""

import gzip
import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import brotli
import polars as pl

from ..bodies import (
    Body,
    build_json_body,
    build_json_lines_body,
    build_multipart_body,
    build_workbook_body,
    decode_csv,
    decode_json_lines,
    encode_csv,
    select_fields,
)
from ..cases import Case, Cases, benchmark_sizes
from ..checks import assert_equal, assert_ranges_cover, assert_true
from ..context import EVOCP, Context, Row, read_rows
from ..machine import SERVER_CORE, pin_to_client_core
from ..servers import Response, Server, start_binaries
from ..simulation import IV_FIELDS, simulate_box
from .serving import FIT_PATH, GAME_PATH

OPTIONAL_INPUTS = {
    "CP alone": [],
    "HP": ["hp"],
    "Stardust": ["stardust"],
    "Stars": ["stars"],
    "Level": ["level"],
    "One IV": ["attack_iv"],
    "All IVs": [*IV_FIELDS],
    "HP, stardust and stars": ["hp", "stardust", "stars"],
    "Level and IVs": ["level", *IV_FIELDS],
}
LECTURE_SPECIES = ("pidgey", "weedle", "caterpie", "eevee")
# Each can have the minimum CP, which matches the most levels and IVs.
WEAK_SPECIES = ("pidgey", "weedle", "caterpie", "magikarp")
DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "gzip": gzip.decompress,
    "br": brotli.decompress,
}


def run_section(context: Context) -> None:
    row_counts = context.list_batch_sizes()
    data_path = context.simulate_csv(max(*row_counts, 2000))
    rows = select_fields(read_rows(data_path))
    with start_binaries(context, SERVER_CORE) as servers, pin_to_client_core():
        for server in servers.values():
            server.send_request("/train?preset=species&name=fit", Body(data_path))
        benchmark_sizes(
            context,
            "A fit, by format and encoding, on one core.",
            servers,
            lambda count: build_format_cases(servers[EVOCP], rows[:count]),
            row_counts,
        )
        benchmark_suite = partial(benchmark_sizes, context, servers=servers, is_cold_measured=True)
        benchmark_suite(
            "`game` from CP alone against a fit, on one core.",
            build_cases=lambda count: build_model_cases(rows[:count]),
            row_counts=row_counts,
        )
        benchmark_suite(
            "`game` on all species, by optional input and by error, on one core.",
            build_cases=lambda count: build_input_cases(count) | build_rejection_cases(count),
            row_counts=row_counts[:2],
        )


def build_format_cases(server: Server, rows: list[Row]) -> Cases:
    json_body, csv_body = build_json_body(rows), Body(encode_csv(rows))
    expected = [row["predicted_cp"] for row in server.fetch_json(FIT_PATH, json_body)]

    def build_case(body: Body, decode: Callable[[bytes], list[Row]], sort: str = "") -> Case:
        def check_response(response: Response) -> None:
            encoding = response.headers.get("Content-Encoding")
            assert_equal("Content-Encoding", encoding, body.headers.get("Accept-Encoding"))
            predictions = decode(DECOMPRESSORS.get(encoding or "", bytes)(response.content))
            if sort:
                keys = [float(row[sort]) for row in predictions if row[sort] not in (None, "")]
                assert_true(keys == sorted(keys, reverse=True), f"not sorted by {sort}")
                predictions.sort(key=lambda row: int(row["row"]))
            assert_equal("predicted_cp", [int(p["predicted_cp"]) for p in predictions], expected)

        return Case(f"{FIT_PATH}&sort={sort}" if sort else FIT_PATH, body, check_response)

    def build_compressed_case(encoding: str) -> Case:
        return build_case(replace(json_body, headers={"Accept-Encoding": encoding}), json.loads)

    return {
        "JSON": build_case(json_body, json.loads),
        "JSON, sorted": build_case(json_body, json.loads, "cp_per_candy"),
        "JSON, gzip response": build_compressed_case("gzip"),
        "JSON, Brotli response": build_compressed_case("br"),
        "JSON Lines": build_case(build_json_lines_body(rows), decode_json_lines),
        "CSV": build_case(csv_body, decode_csv),
        "CSV, sorted": build_case(csv_body, decode_csv, "cp_per_candy"),
        "CSV in multipart": build_case(build_multipart_body(data=encode_csv(rows)), decode_csv),
        "Workbook": build_case(build_workbook_body(pl.DataFrame(rows)), decode_csv),
    }


def build_model_cases(fit_rows: list[Row]) -> Cases:
    def check_no_errors(response: Response) -> None:
        assert_equal("prediction count", count_rows(response, "predicted_cp"), len(fit_rows))

    lecture_rows = simulate_box(len(fit_rows), species=LECTURE_SPECIES)
    weak_rows = simulate_box(len(fit_rows), species=WEAK_SPECIES)
    min_cp_body = build_json_body([{"species": row["species"], "cp": 10} for row in weak_rows])
    weak = "`game`, weak species"
    return {
        "A fit": Case(FIT_PATH, build_json_body(fit_rows), check_no_errors),
        "`game`, a quarter Eevee": replace(build_game_case(lecture_rows, []), max_ratio=2),
        weak: build_game_case(weak_rows, []),
        "The same, all at CP 10": Case(GAME_PATH, min_cp_body, check_no_errors, weak, 3),
    }


def count_rows(response: Response, key: str) -> int:
    return sum(key in row for row in response.parse_json())


def build_game_case(rows: list[Row], fields: list[str]) -> Case:
    def check_response(response: Response) -> None:
        assert_ranges_cover(response.parse_json(), rows)

    body = build_json_body(select_fields(rows, ["species", "cp", *fields]))
    return Case(GAME_PATH, body, check_response)


def build_input_cases(row_count: int) -> dict[str, Case]:
    rows = simulate_box(row_count)
    cases = {name: build_game_case(rows, fields) for name, fields in OPTIONAL_INPUTS.items()}
    return cases | {"Lucky": build_game_case(simulate_box(row_count, is_lucky=True), ["lucky"])}


def build_rejection_cases(row_count: int) -> dict[str, Case]:
    rows = simulate_box(row_count)

    def check_response(response: Response) -> None:
        assert_equal("rejected row count", count_rows(response, "error"), row_count)

    def build_case(get_invalid_fields: Callable[[Row], Row]) -> Case:
        invalid = [{"species": r["species"], "cp": r["cp"]} | get_invalid_fields(r) for r in rows]
        return Case(GAME_PATH, build_json_body(invalid), check_response)

    return {
        # Text after a hyphen would be an unknown qualifier, which is only a warning.
        "Unknown species": build_case(
            lambda row: {"species": f"{row['species'].replace('-', '')}q{row['cp']}"}
        ),
        "Final form": build_case(lambda _: {"species": "pidgeot"}),
        "Non-numeric CP": build_case(lambda _: {"cp": "strong"}),
        "CP above the maximum": build_case(lambda row: {"cp": row["cp"] + 6000}),
        "HP inconsistent with CP": build_case(lambda row: {"hp": row["hp"] * 2 + 40}),
    }
