"""Load generation with wrk, with a different body in each request."""

import json
import subprocess
from dataclasses import dataclass
from pathlib import Path

import msgspec

from .checks import assert_true
from .context import Context, Row
from .machine import build_taskset_prefix
from .servers import Server

SCRIPT = Path(__file__).with_name("rotate_bodies.lua")


@dataclass(frozen=True)
class LoadResult:
    """Latencies are in seconds."""

    request_count: int
    failure_count: int
    seconds: float
    p50: float
    p99: float
    max: float


@dataclass(frozen=True)
class LoadGenerator:
    bodies_path: Path
    cores: list[int]
    connection_count: int
    delay_ms: int = 0
    token: str | None = None

    def run_load(self, server: Server, path: str, seconds: int) -> LoadResult:
        """Raises `CheckError` unless every request succeeds."""
        command = [*build_taskset_prefix(self.cores), "wrk", "-t1", f"-c{self.connection_count}"]
        command += [f"-d{seconds}s", "--timeout=30s", f"--script={SCRIPT}"]
        command += [f"http://127.0.0.1:{server.connection.port}{path}"]
        command += ["--", str(self.bodies_path), str(self.delay_ms)]
        command += [self.token] if self.token else []
        summary = json.loads(subprocess.check_output(command).splitlines()[-1])
        result = LoadResult(**summary)
        is_success = result.request_count and not result.failure_count
        assert_true(is_success, f"{path} failed under load: {result}")
        return result

    def time_request(self, server: Server, path: str) -> float:
        """Returns the inverse of the throughput over one second."""
        result = self.run_load(server, path, 1)
        return result.seconds / result.request_count


def write_bodies(context: Context, requests: list[Row]) -> Path:
    path = context.create_directory() / "requests.jsonl"
    path.write_bytes(msgspec.json.Encoder().encode_lines(requests))
    return path
