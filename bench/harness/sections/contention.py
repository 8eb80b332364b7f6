"""One client's latency beside others that are heavy, slow or idle."""

import time
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from http.client import HTTPConnection

from ..background import (
    BackgroundLoad,
    build_anonymous_loads,
    build_body_load,
    build_box_workbook,
    build_plan_body,
    build_projection_load,
    encode_request,
    send_and_stall,
    send_pipelined,
    start_load,
)
from ..bodies import Body, build_json_body, select_fields
from ..checks import CheckError
from ..comparisons.training import TRAIN_PATH
from ..context import Context, read_rows
from ..report import TableRow, format_duration, format_goal, print_table
from ..servers import TOKEN, Server, start_evocp

MAX_P99_SECONDS = 0.1
REQUEST_INTERVAL_SECONDS = 0.002
REQUEST_TIMEOUT_SECONDS = 5

# The path and the body of each measured request.
Probes = list[tuple[str, Body]]


@dataclass(frozen=True)
class Scenario:
    loads: Sequence[BackgroundLoad]
    """Each has its own address, from 127.0.0.2. The measured client has 127.0.0.1."""
    seconds: float = 1.25
    prefix: Sequence[str] = ()
    """A command that sets the server's limits."""
    max_peak_mib: int = 400
    is_proxied: bool = False
    """All clients have the address 127.0.0.1."""


def run_section(context: Context) -> None:
    rows = select_fields(read_rows(context.simulate_csv(2000)))
    probes = [
        ("/predict", build_json_body(rows[0])),
        ("/predict", build_json_body(rows[:100])),
        ("/predict", build_box_workbook(1)),
        ("/plan", build_plan_body(1)),
    ]
    scenarios = {
        "None": Scenario([BackgroundLoad(1, send_and_stall, b"")]),
        **{name: Scenario([load]) for name, load in build_anonymous_loads().items()},
        **build_heavy_scenarios(context),
    }
    print_table(
        "The p99 latency of one `game` prediction, of 100, of a one-row workbook and of a one-row "
        "plan, from the start of other clients' load, with default settings unless stated. A proxy "
        "that hides addresses gives all clients one address. The server and all clients share two "
        "cores.",
        [
            {"Other clients": name, **summarize_scenario(context, scenario, probes)}
            for name, scenario in scenarios.items()
        ],
    )


def build_training_load(context: Context, connection_count: int, row_count: int) -> BackgroundLoad:
    body = context.simulate_csv(row_count).read_bytes()
    request = encode_request(TRAIN_PATH, body, f"Authorization: Bearer {TOKEN}")
    return BackgroundLoad(connection_count, send_pipelined, request)


def build_heavy_scenarios(context: Context) -> dict[str, Scenario]:
    row_count = context.scale_count(1_000_000)
    training = build_training_load(context, 2, row_count)
    projections = build_projection_load(2, 100_000)
    workbooks = build_body_load(2, "/predict", build_box_workbook(context.scale_count(100_000)))
    plans = build_body_load(3, "/plan", build_plan_body(20_000))
    # Each is within the default limits for 256 MiB.
    small_mix = [
        build_projection_load(2, 25_000),
        build_body_load(2, "/predict", build_box_workbook(context.scale_count(25_000))),
        plans,
        build_training_load(context, 1, context.scale_count(500_000)),
    ]
    return {
        f"2 train on {row_count:,} rows": Scenario([training]),
        "2 request every projection for 100,000 gzipped Eevee": Scenario([projections]),
        "The same from three addresses": Scenario([projections] * 3),
        "2 send a large workbook": Scenario([workbooks]),
        "3 plan 20,000 rows": Scenario([plans]),
        "Projections, workbooks and plans": Scenario([projections, workbooks, plans], 3),
        "The same with trainings": Scenario([projections, workbooks, plans, training], 3),
        "Such a mix with `limits.memory_bytes` at 256 MiB": Scenario(
            small_mix, 4, ["env", f"EVOCP_LIMITS__MEMORY_BYTES={256 << 20}"], 256
        ),
        "Such a mix under `ulimit -v` of 1 GiB": Scenario(
            [build_projection_load(6, 3000), projections, workbooks, plans, training],
            4,
            ["prlimit", f"--as={1 << 30}"],
            1024,
        ),
    }


def summarize_scenario(context: Context, scenario: Scenario, probes: Probes) -> TableRow:
    scenario = replace(scenario, seconds=max(0.2, scenario.seconds * context.scale))
    results = {
        "Own addresses": measure_scenario(context, scenario, probes),
        "One address": measure_scenario(context, replace(scenario, is_proxied=True), probes),
    }
    failure_count = sum(result.failure_count for result in results.values())
    peak_mib = max(result.peak_mib for result in results.values())
    max_p99 = max(max(result.p99s) for result in results.values())
    is_met = not failure_count and max_p99 < MAX_P99_SECONDS and peak_mib < scenario.max_peak_mib
    goal = f"{format_duration(MAX_P99_SECONDS)}, {scenario.max_peak_mib} MiB"
    return {
        **{label: "; ".join(map(format_duration, it.p99s)) for label, it in results.items()},
        "Failures": str(failure_count),
        "Peak MiB": f"{peak_mib:.0f}",
        "Goal": format_goal(goal, is_met),
    }


@dataclass(frozen=True)
class Measurement:
    p99s: list[float]
    failure_count: int
    peak_mib: float


def measure_scenario(context: Context, scenario: Scenario, probes: Probes) -> Measurement:
    """Raises `CheckError` if the server has aborted."""
    latencies: list[list[float]] = [[] for _ in probes]
    failure_count = 0
    with (
        start_evocp(context.binary, context.create_directory(), prefix=scenario.prefix) as server,
        ExitStack() as stack,
    ):
        for host, load in enumerate(scenario.loads, start=2):
            address = f"127.0.0.{1 if scenario.is_proxied else host}"
            stack.enter_context(start_load(load, server.connection.port, address))
        deadline = time.perf_counter() + scenario.seconds
        while time.perf_counter() < deadline:
            for (path, body), values in zip(probes, latencies, strict=True):
                start = time.perf_counter()
                failure_count += not try_request(server, path, body)
                values.append(time.perf_counter() - start)
                time.sleep(REQUEST_INTERVAL_SECONDS)
        p99s = [sorted(values)[len(values) * 99 // 100] for values in latencies]
        return Measurement(p99s, failure_count, server.read_peak_bytes() / 2**20)


def try_request(server: Server, path: str, body: Body) -> bool:
    """Opens a new connection, so that the latency includes being accepted."""
    connection = HTTPConnection(
        "127.0.0.1", server.connection.port, timeout=REQUEST_TIMEOUT_SECONDS
    )
    with closing(connection):
        try:
            replace(server, connection=connection).send_request(path, body)
        except (CheckError, OSError):
            return False
    return True
