"""Storing observations, and learning from a million of them."""

import random
from statistics import median

import polars as pl

from ..bodies import Body, select_fields
from ..checks import assert_equal, assert_true
from ..context import Context, read_rows
from ..machine import CORES
from ..report import (
    TableRow,
    format_duration,
    format_goal,
    format_number,
    format_ratio,
    print_table,
)
from ..servers import TOKEN, Server, start_evocp
from ..timing import run_interleaved
from ..wrk import LoadGenerator, write_bodies

MIN_WRITES_PER_SECOND = 2000
MAX_DRIFT_SECONDS, MAX_TRAINING_SECONDS = 1, 3
MAX_LATENCY_RATIO = 1.1
REPORTER_COUNT = 20_000
UPLOAD_ROWS = 50_000


def run_section(context: Context) -> None:
    row_count = context.scale_count(1_000_000)
    with (
        start_evocp(context.binary, context.create_directory()) as full,
        start_evocp(context.binary, context.create_directory()) as empty,
    ):
        store_observations(context, full, row_count)
        drift = full.fetch_json("/drift")
        assert_equal("contradicted", [it for it in drift["groups"] if it["contradicted"]], [])
        assert_true(drift["groups"], "/drift has no groups")
        rows = [
            time_route(context, full, "/drift", None, MAX_DRIFT_SECONDS),
            time_route(context, full, "/train?data=observations", Body(b""), MAX_TRAINING_SECONDS),
            compare_predictions(context, full, empty),
            measure_writes(context, full),
        ]
    print_table(f"With {row_count:,} simulated observations of today stored in SQLite.", rows)


def store_observations(context: Context, server: Server, row_count: int) -> None:
    reporters = random.Random(1).choices(range(REPORTER_COUNT), k=row_count)
    frame = pl.read_csv(context.simulate_csv(row_count)).with_columns(
        reporter=pl.Series([f"player-{index}" for index in reporters])
    )
    for rows in frame.iter_slices(UPLOAD_ROWS):
        result = server.fetch_json("/observations", Body(rows.write_csv().encode()))
        assert_equal("stored", result["stored"], len(rows))


def time_route(
    context: Context, server: Server, path: str, body: Body | None, max_seconds: float
) -> TableRow:
    rounds = range(context.get_round_count(3))
    seconds = median(server.send_request(path, body).seconds for _ in rounds)
    return {
        "Work": f"`{path}`",
        "Result": format_duration(seconds),
        "Goal": format_goal(format_duration(max_seconds), seconds <= max_seconds),
    }


def compare_predictions(context: Context, full: Server, empty: Server) -> TableRow:
    requests = select_fields(read_rows(context.simulate_csv(2000)))
    load = LoadGenerator(write_bodies(context, requests), CORES, connection_count=1)
    latencies = run_interleaved(
        {
            "full": lambda: load.run_load(full, "/predict", 1).p50,
            "empty": lambda: load.run_load(empty, "/predict", 1).p50,
        },
        context.get_round_count(5),
    )
    ratio = median(latencies["full"]) / median(latencies["empty"])
    return {
        "Work": "A prediction's median latency ÷ that with no observations",
        "Result": format_ratio(ratio),
        "Goal": format_goal(format_ratio(MAX_LATENCY_RATIO), ratio <= MAX_LATENCY_RATIO),
    }


def measure_writes(context: Context, server: Server) -> TableRow:
    bodies = write_bodies(context, read_rows(context.simulate_csv(2000)))
    load = LoadGenerator(bodies, CORES, connection_count=64, token=TOKEN)
    result = load.run_load(server, "/observations", context.get_round_count(3))
    rate = result.request_count / result.seconds
    return {
        "Work": "Single durable observations from 64 connections",
        "Result": f"{format_number(rate)} a second",
        "Goal": format_goal(format_number(MIN_WRITES_PER_SECOND), rate >= MIN_WRITES_PER_SECOND),
    }
