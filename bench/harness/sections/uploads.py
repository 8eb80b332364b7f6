"""Training and evaluation in each format, with each kind of preset, and with many groups."""

import gzip
from dataclasses import replace
from functools import partial

import polars as pl

from ..bodies import Body, build_multipart_body, build_workbook_body
from ..cases import Case, Cases, benchmark_sizes
from ..checks import assert_equal, assert_true
from ..context import EVOCP, Context
from ..servers import Response, Server, start_binaries
from .training import TRAIN_PATH

# Writing a larger workbook would take longer than the rest of this section.
MAX_WORKBOOK_ROWS = 200_000
PRESETS = ("linear", "species", "degrees", "calibrated", "auto")
GROUP_COUNTS = (10, 1000)
MIN_ROWS_PER_GROUP = 20


def run_section(context: Context) -> None:
    with start_binaries(context) as servers:
        benchmark_sizes(
            context,
            "Training and evaluation on two cores: `full-ridge` with seven λ, from CSV, unless "
            "stated. 100 rows have 4 species, and the others 100.",
            servers,
            partial(build_cases, context, servers),
            [100, context.scale_count(200_000), context.scale_count(1_000_000, 4000)],
        )


def build_cases(context: Context, servers: dict[str, Server], row_count: int) -> Cases:
    data = context.simulate_csv(row_count).read_bytes()
    frame, csv_body = pl.read_csv(data), Body(data)
    models = {k: s.fetch_json(f"{TRAIN_PATH}&name=fit", csv_body) for k, s in servers.items()}

    def check_coefficients(response: Response) -> None:
        expected = models[EVOCP]["coefficients"]
        assert_equal("coefficients", response.parse_json()["coefficients"], expected, 1e-6)

    def check_row_count(response: Response) -> None:
        counts = response.parse_json()["rows"]
        assert_equal("row count", counts["used"] + counts.get("outliers", 0), row_count)

    def check_test_errors(response: Response) -> None:
        assert_true(response.parse_json()["errors"]["test"]["mae"] > 0, "no test error")

    def build_group_case(group_count: int) -> Case:
        def check_response(response: Response) -> None:
            assert_equal("groups", response.parse_json()["groups"], group_count)

        kind = pl.format("kind-{}", pl.int_range(pl.len()) % group_count)
        grouped = frame.with_columns(kind=kind).write_csv().encode()
        body = build_multipart_body(data=grouped, spec={"group_by": ["kind"]})
        return Case(TRAIN_PATH, body, check_response)

    bodies = {
        "CSV": csv_body,
        "Multipart": build_multipart_body(data=data),
        "CSV, gzip": Body(gzip.compress(data, 6), headers={"Content-Encoding": "gzip"}),
        "CSV, European dialect": Body(encode_european_csv(frame)),
        "JSON": Body(f'{{"data":{frame.write_json()}}}'.encode(), "application/json"),
        "JSON Lines": Body(frame.write_ndjson().encode(), "application/jsonl"),
    }
    if row_count <= MAX_WORKBOOK_ROWS:
        bodies["Workbook"] = build_workbook_body(frame)
    cases = {name: Case(TRAIN_PATH, body, check_coefficients) for name, body in bodies.items()}
    with_test = build_multipart_body(data=data, test=data)
    return cases | {
        "JSON": replace(cases["JSON"], max_ratio=2.5),
        "With a test set as large": Case(TRAIN_PATH, with_test, check_test_errors, max_ratio=2.2),
        **{f"`{p}`": Case(f"/train?preset={p}", csv_body, check_row_count) for p in PRESETS},
        **{
            f"{count:,} synthetic groups": build_group_case(count)
            for count in GROUP_COUNTS
            if count * MIN_ROWS_PER_GROUP <= row_count
        },
        "Evaluating the fit": Case("/models/fit/evaluate", csv_body, check_row_count),
        "Evaluating `game`": Case("/models/game/evaluate", csv_body, check_row_count),
    }


def encode_european_csv(frame: pl.DataFrame) -> bytes:
    """Writes a byte-order mark, semicolons, quotes, decimal commas and units."""
    has_note = pl.int_range(pl.len()) % 50 == 0
    columns = {
        "Pokemon": pl.col("species").str.to_titlecase(),
        "Notes": pl.when(has_note).then(pl.lit('caught; "nice"\nkeep')).otherwise(pl.lit("")),
        "CP before": pl.col("cp"),
        "Max HP": pl.col("hp"),
        "Weight": pl.format("{} kg", "weight").str.replace(".", ",", literal=True),
        "Height (m)": pl.format("{}", "height").str.replace(".", ",", literal=True),
        "CP after": pl.col("cp_new"),
    }
    text = frame.select(**columns).write_csv(
        separator=";", line_terminator="\r\n", quote_style="always"
    )
    return f"\ufeff{text}".encode()
