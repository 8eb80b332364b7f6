"""The Open Inference Protocol, against MLServer with a NumPy runtime."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path

from ..bodies import Body, build_json_body, select_fields
from ..checks import CheckError, assert_equal
from ..context import BENCH_DIRECTORY, EVOCP, ROOT_DIRECTORY, Context, Row, read_rows
from ..machine import SERVER_CORE, pin_to_client_core
from ..report import TableRow, format_comparison
from ..servers import STARTUP_TIMEOUT_SECONDS, Server, start_evocp, start_server
from ..timing import measure_medians, time_request

RUNTIMES = {"fit": "LinearRuntime", "game": "LookupRuntime"}
PEER = "MLServer"
MIN_SPEEDUP = 2


def compare_with_peer(context: Context) -> list[TableRow]:
    data_path = context.simulate_csv(context.scale_count(10_000))
    rows = select_fields(read_rows(data_path))
    with ExitStack() as stack, pin_to_client_core():
        evocp = start_evocp(context.binary, context.create_directory(), SERVER_CORE)
        servers = {EVOCP: stack.enter_context(evocp)}
        servers[EVOCP].send_request("/train?preset=species&name=fit", Body(data_path))
        if context.has_peers:
            tables = export_tables(servers[EVOCP], rows)
            servers[PEER] = stack.enter_context(start_mlserver(context, tables))
        return [compare_model(context, servers, model, rows) for model in RUNTIMES]


def compare_model(
    context: Context, servers: dict[str, Server], model: str, rows: list[Row]
) -> TableRow:
    path, body = f"/v2/models/{model}/infer", build_inference_request(rows)
    expected = fetch_predicted_cps(servers[EVOCP], model, rows)
    for label, server in servers.items():
        actual = server.fetch_json(path, body)["outputs"][0]["data"]
        assert_equal(f"{label}, {model}", actual, expected)
    tasks = {label: partial(time_request, server, path, body) for label, server in servers.items()}
    seconds = measure_medians(tasks, context.get_round_count(41))
    work = f"`/v2` inference of {len(rows):,}, {'`game`' if model == 'game' else 'a fit'}"
    return format_comparison(work, PEER, [*seconds.values()], MIN_SPEEDUP)


def fetch_predicted_cps(server: Server, model: str, rows: list[Row]) -> list[int]:
    predictions = server.fetch_json(f"/predict?model={model}", build_json_body(rows))
    return [prediction["predicted_cp"] for prediction in predictions]


def build_inference_request(rows: list[Row]) -> Body:
    inputs = [
        {"name": name, "shape": [len(rows)], "datatype": datatype, "data": [r[name] for r in rows]}
        for name, datatype in (("species", "BYTES"), ("cp", "INT32"))
    ]
    return build_json_body({"inputs": inputs, "outputs": [{"name": "predicted_cp"}]})


def export_tables(server: Server, rows: list[Row]) -> dict[str, Row]:
    """Returns each runtime's parameters. `game`'s are evocp's own predictions for `rows`."""
    coefficients = server.fetch_json("/models/fit")["coefficients"]
    weights = {(row["group"], row["term"]): row["value"] for row in coefficients}
    fit = {group: [weights[group, "intercept"], weights[group, "cp"]] for group, _ in weights}
    column_count = max(row["cp"] for row in rows) + 1
    game = {species: [0] * column_count for species in fit}
    for row, predicted_cp in zip(rows, fetch_predicted_cps(server, "game", rows), strict=True):
        game[row["species"]][row["cp"]] = predicted_cp
    return {"fit": fit, "game": game}


@cache
def install_mlserver() -> Path:
    """Returns the path of the `mlserver` command."""
    command = [ROOT_DIRECTORY / ".ci/venv.sh", BENCH_DIRECTORY / "requirements-mlserver.txt"]
    return Path(subprocess.check_output(command, text=True).strip()) / "bin/mlserver"


@contextmanager
def start_mlserver(context: Context, tables: dict[str, Row]) -> Iterator[Server]:
    """Disables MLServer's worker processes, access log, metrics and compression."""
    directory = context.create_directory()
    settings = {"host": "127.0.0.1", "http_port": 0, "grpc_port": 0, "parallel_workers": 0}
    settings |= {"debug": False, "metrics_endpoint": None, "gzip_enabled": False}
    (directory / "settings.json").write_text(json.dumps(settings))
    for model, runtime in RUNTIMES.items():
        table_path = directory / model / "table.json"
        table_path.parent.mkdir()
        table_path.write_text(json.dumps(tables[model]))
        model_settings = {
            "name": model,
            "implementation": f"peers.mlserver_runtime.{runtime}",
            "parameters": {"uri": str(table_path)},
        }
        table_path.with_name("model-settings.json").write_text(json.dumps(model_settings))
    with start_server([install_mlserver(), "start", directory], directory, SERVER_CORE) as server:
        for model in RUNTIMES:
            wait_until_ready(server, model)
        yield server


def wait_until_ready(server: Server, model: str) -> None:
    deadline = time.monotonic() + STARTUP_TIMEOUT_SECONDS
    while time.monotonic() < deadline:
        with suppress(CheckError):
            server.send_request(f"/v2/models/{model}/ready")
            return
        time.sleep(0.1)
    raise CheckError(f"MLServer did not load {model} within {STARTUP_TIMEOUT_SECONDS} s")
