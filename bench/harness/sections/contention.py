"""One client's latency beside another that is heavy, slow or idle."""

import time
from contextlib import closing
from dataclasses import dataclass, replace
from http.client import HTTPConnection

from ..background import (
    BackgroundLoad,
    build_anonymous_loads,
    encode_request,
    send_and_stall,
    send_pipelined,
    start_load,
)
from ..bodies import Body, build_json_body, select_fields
from ..checks import CheckError
from ..context import Context, read_rows
from ..report import TableRow, format_duration, format_goal, print_table
from ..servers import TOKEN, Server, start_evocp
from .training import TRAIN_PATH

MAX_P99_SECONDS = 0.05
MAX_PEAK_MIB = 400
REQUEST_INTERVAL_SECONDS = 0.002
REQUEST_TIMEOUT_SECONDS = 5
# The measured client connects from 127.0.0.1.
SOURCE_ADDRESSES = {"Two addresses": "127.0.0.2", "One address": "127.0.0.1"}


@dataclass(frozen=True)
class Measurement:
    p99s: list[float]
    failure_count: int
    peak_mib: float


def run_section(context: Context) -> None:
    rows = select_fields(read_rows(context.simulate_csv(2000)))
    bodies = [build_json_body(rows[0]), build_json_body(rows[:100])]
    row_count = context.scale_count(1_000_000)
    training = encode_request(
        TRAIN_PATH, context.simulate_csv(row_count).read_bytes(), f"Authorization: Bearer {TOKEN}"
    )
    loads = {
        "None": BackgroundLoad(1, send_and_stall, b""),
        **build_anonymous_loads(),
        f"2 train on {row_count:,} rows": BackgroundLoad(2, send_pipelined, training),
    }
    seconds = max(0.2, 2 * context.scale)
    print_table(
        f"The p99 latency of one `game` prediction and of 100, for {seconds:g} s from the start of "
        "another client's load, with default settings. A proxy that hides addresses gives both "
        "clients one address. The server and both clients share two cores.",
        [
            {"Other client": name, **summarize_load(context, load, bodies, seconds)}
            for name, load in loads.items()
        ],
    )


def summarize_load(
    context: Context, load: BackgroundLoad, bodies: list[Body], seconds: float
) -> TableRow:
    results = {
        label: measure_beside_load(context, load, address, bodies, seconds)
        for label, address in SOURCE_ADDRESSES.items()
    }
    failure_count = sum(result.failure_count for result in results.values())
    peak_mib = max(result.peak_mib for result in results.values())
    max_p99 = max(max(result.p99s) for result in results.values())
    is_met = not failure_count and max_p99 < MAX_P99_SECONDS and peak_mib < MAX_PEAK_MIB
    return {
        **{label: "; ".join(map(format_duration, it.p99s)) for label, it in results.items()},
        "Failures": str(failure_count),
        "Peak MiB": f"{peak_mib:.0f}",
        "Goal": format_goal(f"{format_duration(MAX_P99_SECONDS)}, {MAX_PEAK_MIB} MiB", is_met),
    }


def measure_beside_load(
    context: Context, load: BackgroundLoad, source_address: str, bodies: list[Body], seconds: float
) -> Measurement:
    latencies: list[list[float]] = [[] for _ in bodies]
    failure_count = 0
    with (
        start_evocp(context.binary, context.create_directory()) as server,
        start_load(load, server.connection.port, source_address),
    ):
        deadline = time.perf_counter() + seconds
        while time.perf_counter() < deadline:
            for body, values in zip(bodies, latencies, strict=True):
                start = time.perf_counter()
                failure_count += not try_prediction(server, body)
                values.append(time.perf_counter() - start)
                time.sleep(REQUEST_INTERVAL_SECONDS)
        p99s = [sorted(values)[len(values) * 99 // 100] for values in latencies]
        return Measurement(p99s, failure_count, server.read_peak_bytes() / 2**20)


def try_prediction(server: Server, body: Body) -> bool:
    """Opens a new connection, so that the latency includes being accepted."""
    connection = HTTPConnection(
        "127.0.0.1", server.connection.port, timeout=REQUEST_TIMEOUT_SECONDS
    )
    with closing(connection):
        try:
            replace(server, connection=connection).send_request("/predict", body)
        except (CheckError, OSError):
            return False
    return True
