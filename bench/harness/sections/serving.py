"""Single predictions and a batch, against FastAPI and tuned Python."""

import json
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from ..bodies import Body, build_json_body, select_fields
from ..checks import assert_equal, assert_ranges_cover
from ..context import BASELINE, EVOCP, Context, Row, read_rows
from ..machine import CLIENT_CORE, SERVER_CORE, pin_to_client_core
from ..report import (
    format_duration,
    format_number,
    format_size,
    format_speedup,
    print_table,
)
from ..servers import Server, start_binaries, start_uvicorn
from ..timing import (
    compare_with_baseline,
    get_median_seconds,
    measure_cold_seconds,
    run_interleaved,
    time_request,
)
from ..wrk import LoadGenerator, write_bodies

CHECKED_REQUEST_COUNT = 200
FIT_PATH, GAME_PATH = "/predict?model=fit", "/predict?model=game"
SKLEARN, TUNED = "FastAPI and scikit-learn", "uvicorn and msgspec"
Servers = dict[str, Server]


@dataclass(frozen=True)
class Comparison:
    """A request to evocp, and the route at which peers do the same work."""

    label: str
    path: str
    peer_path: str
    speedup_goals: dict[str, float | None]


SINGLE_COMPARISONS = (
    Comparison("A fit", FIT_PATH, "/predict", {SKLEARN: None, TUNED: 2}),
    Comparison("`game`", GAME_PATH, "/predict", {TUNED: None}),
)
ONE_NUMBER = Comparison(
    "`fields=predicted_cp`",
    f"{FIT_PATH}&fields=predicted_cp",
    "/batch",
    {SKLEARN: None, TUNED: 1},
)
FULL_RESPONSE = Comparison("Full response", FIT_PATH, "/batch/full", {TUNED: 2})


def run_section(context: Context) -> None:
    data_path = context.simulate_csv(context.scale_count(10_000))
    rows = read_rows(data_path)
    with ExitStack() as stack, pin_to_client_core():
        servers = stack.enter_context(start_binaries(context, SERVER_CORE))
        for server in servers.values():
            server.send_request("/train?preset=species&name=fit", Body(data_path))
        peers = {}
        if context.has_peers:
            fit_path = context.create_directory() / "fit.json"
            fit_path.write_text(json.dumps(export_fit(servers[EVOCP], rows)))
            files = {"BENCH_FIT": str(fit_path), "BENCH_DATA": str(data_path)}
            launchers = {
                SKLEARN: start_uvicorn(context, "sklearn_api", SERVER_CORE, **files),
                TUNED: start_uvicorn(context, "tuned_api", SERVER_CORE, **files),
            }
            peers = {name: stack.enter_context(launcher) for name, launcher in launchers.items()}
        benchmark_single_predictions(context, servers, peers, rows)
        benchmark_batch(context, servers[EVOCP], peers, rows)


def export_fit(server: Server, rows: list[Row]) -> Row:
    """Returns the parameters with which a peer reproduces evocp's predictions."""
    model = server.fetch_json("/models/fit")
    weights = {(row["group"], row["term"]): row["value"] for row in model["coefficients"]}
    # A target other than `cp_new` has unrounded intervals, so two predictions determine the width.
    unrounded = {"data": [{**row, "y": row["cp_new"]} for row in rows], "spec": {"target": "y"}}
    server.send_request("/train?preset=species&name=unrounded", build_json_body(unrounded))
    species_models = {}
    for species in {row["species"] for row in rows}:
        # The interval is linear in the prediction only within the training range of CP.
        cps = [row["cp"] for row in rows if row["species"] == species]
        probes = build_json_body([{"species": species, "cp": cp} for cp in (min(cps), max(cps))])
        lowest, highest = server.fetch_json("/predict?model=unrounded", probes)
        growth = (highest["high"] - lowest["high"]) / (highest["raw"] - lowest["raw"]) - 1
        prediction = server.fetch_json(FIT_PATH, probes)[0]
        species_models[species] = {
            "intercept": weights[species, "intercept"],
            "slope": weights[species, "cp"],
            "margin": lowest["high"] - lowest["raw"] * (1 + growth),
            "growth": growth,
            "name": prediction["name"],
            "family": prediction["family"],
            "evolution": prediction["evolutions"][0],
        }
    return {"id": model["id"], "species": species_models}


def benchmark_single_predictions(
    context: Context, servers: Servers, peers: Servers, rows: list[Row]
) -> None:
    requests = select_fields(rows)

    def fetch_predictions(server: Server, path: str) -> list[Row]:
        return [
            server.fetch_json(path, build_json_body(r)) for r in requests[:CHECKED_REQUEST_COUNT]
        ]

    expected = [row["raw"] for row in fetch_predictions(servers[EVOCP], FIT_PATH)]
    for name, server in peers.items():
        assert_equal(name, fetch_predictions(server, "/predict"), expected, 1e-6)
    assert_ranges_cover(fetch_predictions(servers[EVOCP], GAME_PATH), rows[:CHECKED_REQUEST_COUNT])

    generator = LoadGenerator(write_bodies(context, requests), CLIENT_CORE, connection_count=64)
    targets = [(label, path) for label in servers for path in (FIT_PATH, GAME_PATH)]
    targets += [(name, "/predict") for name in peers]
    tasks = {
        (label, path): partial(generator.run_load, (servers | peers)[label], path, 1)
        for label, path in targets
    }
    results = run_interleaved(tasks, context.get_round_count(5))
    timings = {key: [r.get_timing_per_request() for r in value] for key, value in results.items()}
    seconds = {key: get_median_seconds(value) for key, value in timings.items()}
    table = []
    for comparison in SINGLE_COMPARISONS:
        key = EVOCP, comparison.path
        cold_seconds = measure_cold_seconds(
            context, servers[EVOCP], comparison.path, build_json_body(requests[0])
        )
        row = {"Model": comparison.label, "Server": EVOCP}
        row |= {"Requests/s": format_number(1 / seconds[key])}
        row |= {"Cold": format_duration(cold_seconds)}
        baseline_timings = timings.get((BASELINE, comparison.path))
        table.append(row | compare_with_baseline(timings[key], baseline_timings))
        for peer, goal in comparison.speedup_goals.items():
            if peer_seconds := seconds.get((peer, comparison.peer_path)):
                row = {"Server": peer, "Requests/s": format_number(1 / peer_seconds)}
                table.append(row | format_speedup(peer_seconds / seconds[key], goal))
    print_table(
        f"One prediction per request: {len(rows):,} bodies in rotation over 64 connections, with "
        "the server on one core and wrk on the other. The peers return a fit's one number.",
        table,
    )


def benchmark_batch(context: Context, server: Server, peers: Servers, rows: list[Row]) -> None:
    body = build_json_body(select_fields(rows))
    predictions = server.fetch_json(FIT_PATH, body)
    expected = {
        FIT_PATH: predictions,
        ONE_NUMBER.path: select_fields(predictions, ("row", "predicted_cp")),
        ONE_NUMBER.peer_path: [prediction["raw"] for prediction in predictions],
        FULL_RESPONSE.peer_path: predictions,
    }
    table = []
    for comparison in (ONE_NUMBER, FULL_RESPONSE):
        goals = comparison.speedup_goals if peers else {}
        targets = {EVOCP: (server, comparison.path)}
        targets |= {peer: (peers[peer], comparison.peer_path) for peer in goals}
        cells = {}
        for label, (target, path) in targets.items():
            response = target.send_request(path, body)
            assert_equal(f"{label}, {path}", response.parse_json(), expected[path], 1e-6)
            cells[label] = {"Case": "", "Server": label}
            cells[label]["Response"] = format_size(len(response.content))
        tasks = {label: partial(time_request, *target, body) for label, target in targets.items()}
        timings = run_interleaved(tasks, context.get_round_count(31))
        seconds = {label: get_median_seconds(values) for label, values in timings.items()}
        for label, row in cells.items():
            row["Time"] = format_duration(seconds[label])
            if label == EVOCP:
                cold_seconds = measure_cold_seconds(context, server, comparison.path, body)
                row |= {"Case": comparison.label, "Cold": format_duration(cold_seconds)}
            else:
                row |= format_speedup(seconds[label] / seconds[EVOCP], goals[label])
            table.append(row)
    print_table(f"A JSON batch of {len(rows):,} rows for a fit, on one core.", table)
