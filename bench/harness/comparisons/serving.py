"""Single predictions and a batch, against tuned Python."""

import json
from contextlib import ExitStack
from functools import partial

from ..bodies import Body, build_json_body, select_fields
from ..checks import assert_equal
from ..context import EVOCP, Context, Row, read_rows
from ..machine import CLIENT_CORE, SERVER_CORE, pin_to_client_core
from ..report import TableRow, format_comparison
from ..servers import Server, start_evocp, start_uvicorn
from ..timing import measure_medians, time_request
from ..wrk import LoadGenerator, write_bodies

CHECKED_REQUEST_COUNT = 200
FIT_PATH = "/predict?model=fit"
PEER = "Tuned Python"
MIN_SPEEDUP = 2


def compare_with_peer(context: Context) -> list[TableRow]:
    data_path = context.simulate_csv(context.scale_count(10_000))
    rows = read_rows(data_path)
    with ExitStack() as stack, pin_to_client_core():
        launcher = start_evocp(context.binary, context.create_directory(), SERVER_CORE)
        evocp, peer = stack.enter_context(launcher), None
        evocp.send_request("/train?preset=species&name=fit", Body(data_path))
        if context.has_peers:
            fit_path = context.create_directory() / "fit.json"
            fit_path.write_text(json.dumps(export_fit(evocp, rows)))
            launcher = start_uvicorn(context, "tuned_api", SERVER_CORE, BENCH_FIT=str(fit_path))
            peer = stack.enter_context(launcher)
        requests = select_fields(rows)
        return [
            compare_single_predictions(context, evocp, peer, requests),
            compare_batch(context, evocp, peer, requests),
        ]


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


def compare_single_predictions(
    context: Context, evocp: Server, peer: Server | None, requests: list[Row]
) -> TableRow:
    bodies = [build_json_body(request) for request in requests[:CHECKED_REQUEST_COUNT]]
    expected = [evocp.fetch_json(FIT_PATH, body)["raw"] for body in bodies]
    load = LoadGenerator(write_bodies(context, requests), CLIENT_CORE, connection_count=64)
    tasks = {EVOCP: partial(load.time_request, evocp, FIT_PATH)}
    if peer:
        assert_equal(PEER, [peer.fetch_json("/predict", body) for body in bodies], expected, 1e-6)
        tasks[PEER] = partial(load.time_request, peer, "/predict")
    seconds = measure_medians(tasks, context.get_round_count(5))
    return format_comparison("One prediction", PEER, [*seconds.values()], MIN_SPEEDUP)


def compare_batch(
    context: Context, evocp: Server, peer: Server | None, requests: list[Row]
) -> TableRow:
    body = build_json_body(requests)
    expected = evocp.fetch_json(FIT_PATH, body)
    tasks = {EVOCP: partial(time_request, evocp, FIT_PATH, body)}
    if peer:
        assert_equal(PEER, peer.fetch_json("/batch", body), expected, 1e-6)
        tasks[PEER] = partial(time_request, peer, "/batch", body)
    seconds = measure_medians(tasks, context.get_round_count(31))
    work = f"A batch of {len(requests):,}"
    return format_comparison(work, PEER, [*seconds.values()], MIN_SPEEDUP)
