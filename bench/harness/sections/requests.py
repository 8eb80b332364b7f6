"""The requests that clients send, as multiples of the plain request's time."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from gzip import decompress as decompress_gzip
from typing import Any

import brotli
import msgspec
import zstandard

from ..bodies import Body, build_json_body, build_multipart_body, select_fields
from ..checks import (
    assert_equal,
    assert_projections,
    assert_true,
    has_higher_cp,
    has_true_level,
    is_within_caps,
)
from ..comparisons.training import TRAIN_PATH
from ..context import Context, Row
from ..machine import CLIENT_CORE, SERVER_CORE, pin_to_client_core
from ..report import TableRow, format_duration, format_goal, format_ratio, format_size, print_table
from ..servers import Response, Server, start_evocp
from ..simulation import simulate_box
from ..timing import measure_medians, time_request
from ..wrk import LoadGenerator, write_bodies

CHECKED_REQUEST_COUNT = 200
BROWSER_ENCODINGS = "gzip, deflate, br, zstd"
MAX_SIZE_RATIO, MAX_MULTIPART_RATIO = 1.2, 1.15
DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    "br": brotli.decompress,
    "gzip": decompress_gzip,
    "zstd": lambda content: zstandard.ZstdDecompressor().decompressobj().decompress(content),
}


@dataclass(frozen=True)
class Case:
    label: str
    path: str
    max_ratio: float
    predicates: Sequence[Callable[[Row, Row], bool]] = ()
    """Each must hold for every row and its prediction."""


PAGE_PATH = "/predict?leagues=great&target_level=40&include=matches,hp"
PAGE_PREDICATES = (has_true_level, has_higher_cp, is_within_caps)
SINGLE_CASES = (
    Case("… with matches, HP, a league and a target level", PAGE_PATH, 2, PAGE_PREDICATES),
    Case("… and `current,mega`, as on the page", f"{PAGE_PATH},current,mega", 2, PAGE_PREDICATES),
)
BOX_CASES = (
    Case("… with a browser's `Accept-Encoding`", "/predict", 2.5),
    Case("… and `include=matches,hp`", "/predict?include=matches,hp", 4, [has_true_level]),
    Case("… and `target_level=40` instead", "/predict?target_level=40", 3, [has_higher_cp]),
)


def run_section(context: Context) -> None:
    rows = simulate_box(context.scale_count(10_000, 500))
    with (
        start_evocp(context.binary, context.create_directory(), SERVER_CORE) as server,
        pin_to_client_core(),
    ):
        table = measure_single_requests(context, server, rows) + measure_box(context, server, rows)
    print_table(
        "Each ratio is to the plain request above it. Goals are maximums.",
        table + measure_training(context),
    )


def format_ratio_cells(ratio: float, max_ratio: float) -> TableRow:
    goal = format_goal(format_ratio(max_ratio), ratio <= max_ratio)
    return {"Ratio": format_ratio(ratio), "Goal": goal}


def measure_ratios(
    tasks: Mapping[str, Callable[[], float]], cases: Sequence[Case], round_count: int
) -> list[TableRow]:
    """`tasks` is keyed by label. Its first entry is the plain request."""
    seconds = measure_medians(tasks, round_count)
    plain_seconds = next(iter(seconds.values()))
    table = {
        label: {"Request": label, "Result": format_duration(s)} for label, s in seconds.items()
    }
    for case in cases:
        table[case.label] |= format_ratio_cells(seconds[case.label] / plain_seconds, case.max_ratio)
    return list(table.values())


def measure_single_requests(context: Context, server: Server, rows: list[Row]) -> list[TableRow]:
    requests, checked_rows = select_fields(rows), rows[:CHECKED_REQUEST_COUNT]
    bodies = [build_json_body(request) for request in select_fields(checked_rows)]
    load = LoadGenerator(write_bodies(context, requests), CLIENT_CORE, connection_count=64)
    tasks = {}
    for case in (Case("One prediction", "/predict", 1), *SINGLE_CASES):
        predictions = [server.fetch_json(case.path, body) for body in bodies]
        assert_projections(predictions, checked_rows, case.predicates)
        # Builds the indexes of all species, so that no round is cold.
        server.send_request(case.path, build_json_body(requests))
        tasks[case.label] = partial(load.time_request, server, case.path)
    return measure_ratios(tasks, SINGLE_CASES, context.get_round_count(5))


def decode_response(response: Response) -> Any:
    encoding = response.headers.get("Content-Encoding", "")
    assert_true(encoding in DECOMPRESSORS, f"unexpected Content-Encoding {encoding!r}")
    return msgspec.json.decode(DECOMPRESSORS[encoding](response.content))


def measure_box(context: Context, server: Server, rows: list[Row]) -> list[TableRow]:
    plain_body = build_json_body(select_fields(rows))
    browser_body = replace(plain_body, headers={"Accept-Encoding": BROWSER_ENCODINGS})
    brotli_body = replace(plain_body, headers={"Accept-Encoding": "br"})
    tasks = {f"A box of {len(rows):,}": partial(time_request, server, "/predict", plain_body)}
    for case in BOX_CASES:
        predictions = decode_response(server.send_request(case.path, browser_body))
        assert_projections(predictions, rows, case.predicates)
        assert_equal(case.path, predictions, server.fetch_json(case.path, plain_body))
        tasks[case.label] = partial(time_request, server, case.path, browser_body)

    response = server.send_request("/predict", browser_body)
    brotli_response = server.send_request("/predict", brotli_body)
    assert_equal("Brotli response", decode_response(brotli_response), decode_response(response))
    size, brotli_size = len(response.content), len(brotli_response.content)
    size_row = {
        "Request": f"The box's size in `{response.headers['Content-Encoding']}`, against `br`",
        "Result": format_size(size),
        **format_ratio_cells(size / brotli_size, MAX_SIZE_RATIO),
    }
    return [*measure_ratios(tasks, BOX_CASES, context.get_round_count(31)), size_row]


def measure_training(context: Context) -> list[TableRow]:
    row_count = context.scale_count(1_000_000, 20_000)
    data = context.simulate_csv(row_count).read_bytes()
    case = Case("… as multipart", TRAIN_PATH, MAX_MULTIPART_RATIO)
    bodies = {
        f"Training, {row_count:,} rows": Body(data),
        case.label: build_multipart_body(data=data),
    }
    with start_evocp(context.binary, context.create_directory()) as server:
        raw, multipart = (server.fetch_json(case.path, body) for body in bodies.values())
        assert_equal("coefficients", multipart["coefficients"], raw["coefficients"], 1e-6)
        tasks = {key: partial(time_request, server, case.path, it) for key, it in bodies.items()}
        return measure_ratios(tasks, [case], context.get_round_count(9))
