"""Interleaved measurement, so that noise on the machine affects all cases equally."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TypeVar

from .bodies import Body
from .context import Context
from .report import TableRow, format_ratio
from .servers import Server

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


@dataclass(frozen=True)
class Timing:
    seconds: float
    cpu_seconds: float


def run_interleaved(tasks: Mapping[K, Callable[[], T]], round_count: int) -> dict[K, list[T]]:
    """Runs each task once per round. Alternate rounds are reversed, to cancel order effects."""
    results: dict[K, list[T]] = {key: [] for key in tasks}
    keys = list(tasks)
    for _ in range(round_count):
        for key in keys:
            results[key].append(tasks[key]())
        keys.reverse()
    return results


def time_request(server: Server, path: str, body: Body | None) -> Timing:
    response = server.send_request(path, body)
    return Timing(response.seconds, response.cpu_seconds)


def get_median_seconds(timings: Sequence[Timing]) -> float:
    return median(timing.seconds for timing in timings)


def measure_cold_seconds(context: Context, server: Server, path: str, body: Body | None) -> float:
    """Returns the median time of the first request to a new process on `server`'s database."""

    def time_first_request() -> float:
        with server.start_replica() as replica:
            return replica.send_request(path, body).seconds

    return median(time_first_request() for _ in range(context.get_round_count(3)))


def compare_with_baseline(timings: Sequence[Timing], baseline: Sequence[Timing] | None) -> TableRow:
    """Returns the median of the per-round ratios; above 1, evocp is slower than the baseline."""
    if not baseline:
        return {}
    ratios = (a.seconds / b.seconds for a, b in zip(timings, baseline, strict=True))
    return {"÷ baseline": format_ratio(median(ratios))}
