"""A multipart training of `full-ridge` with seven λ, against polars."""

from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from peers.ridge import LAMBDAS

from ..bodies import Body, build_multipart_body
from ..checks import assert_equal
from ..context import EVOCP, Context, Row
from ..report import TableRow, format_comparison
from ..servers import Server, start_evocp, start_uvicorn
from ..timing import measure_medians, time_request

TRAIN_PATH = "/train?preset=full-ridge&lambda=" + ",".join(map(str, LAMBDAS))


@dataclass(frozen=True)
class Peer:
    label: str
    trainer: str
    min_speedup: float | None
    accepts_upload: bool

    def start_server(self, context: Context) -> AbstractContextManager[Server]:
        # Each trainer parallelises its own work. On matrices this small, BLAS threads only spin.
        return start_uvicorn(
            context, "training_api", BENCH_TRAINER=self.trainer, OPENBLAS_NUM_THREADS="1"
        )

    def train_model(self, server: Server, data_path: Path) -> tuple[float, Row]:
        """Returns the seconds and the fit. A script times itself, so its time excludes HTTP."""
        if self.accepts_upload:
            response = server.send_request("/upload", Body(data_path))
            return response.seconds, response.parse_json()["fit"]
        result = server.fetch_json("/file", Body(bytes(data_path)))
        return result["seconds"], result["fit"]

    def time_training(self, server: Server, data_path: Path) -> float:
        return self.train_model(server, data_path)[0]


PEERS = (
    Peer("polars script", "polars_ridge:train_without_metrics", 1, accepts_upload=False),
    Peer("polars server", "polars_ridge:train_with_metrics", None, accepts_upload=True),
)


def compare_with_peer(context: Context) -> list[TableRow]:
    row_count = context.scale_count(1_000_000, 20_000)
    data_path = context.simulate_csv(row_count)
    body = build_multipart_body(data=data_path.read_bytes())
    # Relative. Each trainer assigns its own folds, so validation metrics differ.
    validation_tolerance = 0.01 if context.scale >= 1 else 0.2
    with ExitStack() as stack:
        evocp = stack.enter_context(start_evocp(context.binary, context.create_directory()))
        model = evocp.fetch_json(TRAIN_PATH, body)
        tasks = {EVOCP: partial(time_request, evocp, TRAIN_PATH, body)}
        for peer in PEERS if context.has_peers else ():
            server = stack.enter_context(peer.start_server(context))
            _, fit = peer.train_model(server, data_path)
            same_lambda_path = f"/train?preset=full-ridge&lambda={fit['lambda']}"
            check_weights(peer.label, fit, evocp.fetch_json(same_lambda_path, body))
            check_metrics(peer.label, fit, model, validation_tolerance)
            tasks[peer.label] = partial(peer.time_training, server, data_path)
        seconds = measure_medians(tasks, context.get_round_count(7))
    return [
        format_comparison(
            f"Multipart training, {row_count:,} rows",
            peer.label,
            [seconds[label] for label in (EVOCP, peer.label) if label in seconds],
            peer.min_speedup,
        )
        for peer in PEERS
    ]


def check_weights(label: str, fit: Row, model: Row) -> None:
    expected = {
        f"{weight['group'] or 'shared'} {weight['term']}": weight["value"]
        for weight in model["coefficients"]
    }
    assert_equal(f"{label}, weights", fit["weights"], expected, 1e-4)


def check_metrics(label: str, fit: Row, model: Row, validation_tolerance: float) -> None:
    """Compares, for each λ, the metrics that the peer computes."""
    for errors, candidate in zip(fit["errors"], model["candidates"], strict=True):
        for split, metrics in errors.items():
            expected = {key: candidate["errors"][split][key] for key in metrics}
            tolerance = 1e-6 if split == "train" else validation_tolerance
            assert_equal(f"{label}, λ {candidate['lambda']}, {split}", metrics, expected, tolerance)
