"""Interleaved measurement, so that noise on the machine affects all cases equally."""

from collections.abc import Callable, Hashable, Mapping
from statistics import median
from typing import TypeVar

from .bodies import Body
from .context import Context
from .servers import Client, Server

K = TypeVar("K", bound=Hashable)
T = TypeVar("T")


def run_interleaved(tasks: Mapping[K, Callable[[], T]], round_count: int) -> dict[K, list[T]]:
    """Runs each task once per round. Alternate rounds are reversed, to cancel order effects."""
    results: dict[K, list[T]] = {key: [] for key in tasks}
    keys = list(tasks)
    for _ in range(round_count):
        for key in keys:
            results[key].append(tasks[key]())
        keys.reverse()
    return results


def measure_medians(tasks: Mapping[K, Callable[[], float]], round_count: int) -> dict[K, float]:
    return {key: median(values) for key, values in run_interleaved(tasks, round_count).items()}


def time_request(client: Client, path: str, body: Body | None) -> float:
    return client.send_request(path, body).seconds


def measure_cold_seconds(context: Context, server: Server, path: str, body: Body | None) -> float:
    """Returns the median time of the first request to a new process on `server`'s database."""

    def time_first_request() -> float:
        with server.start_replica() as replica:
            return replica.send_request(path, body).seconds

    return median(time_first_request() for _ in range(context.get_round_count(3)))
