"""Starts servers on loopback, and sends them timed requests."""

import os
import re
import secrets
import select
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from http.client import HTTPConnection, HTTPException, HTTPMessage
from pathlib import Path
from typing import Any

import msgspec

from .bodies import Body
from .checks import CheckError, assert_true
from .context import Context
from .machine import CORES, build_taskset_prefix

TOKEN = secrets.token_hex()
STARTUP_TIMEOUT_SECONDS = 120
# These would override evocp's default settings, or restrict a peer's libraries.
EXCLUDED_VARIABLES = ("EVOCP_", "MLSERVER_", "OPENBLAS_", "OMP_", "POLARS_", "RAYON_", "TOKIO_")


@dataclass(frozen=True)
class Response:
    content: bytes
    headers: HTTPMessage
    seconds: float
    """From the first byte of the request to the last byte of the response."""

    def parse_json(self) -> Any:
        return msgspec.json.decode(self.content)


@dataclass(frozen=True)
class Client:
    connection: HTTPConnection

    def send_request(self, path: str, body: Body | None = None, method: str = "POST") -> Response:
        """Sends a GET if `body` is None. Raises `CheckError` on a status above 299."""
        headers = {"Authorization": f"Bearer {TOKEN}"}
        if body:
            headers |= {"Content-Type": body.content_type, **body.headers}
            headers["Content-Length"] = str(body.count_bytes())
        self.reconnect_if_closed()
        start = time.perf_counter()
        try:
            if body is None:
                self.connection.request("GET", path, headers=headers)
            elif isinstance(body.content, Path):
                self.connection.request(method, path, headers=headers)
                with body.content.open("rb") as file:
                    self.connection.sock.sendfile(file)
            else:
                self.connection.request(method, path, body.content, headers)
            response = self.connection.getresponse()
            content = response.read()
        except (HTTPException, ConnectionError) as error:
            self.connection.close()
            raise CheckError(f"the connection failed during {path}: {error!r}") from error
        seconds = time.perf_counter() - start
        assert_true(response.status < 300, f"{path} returned {response.status}: {content[:500]!r}")
        return Response(content, response.headers, seconds)

    def reconnect_if_closed(self) -> None:
        """An idle socket is readable only if the server has closed it, after its idle timeout."""
        if not self.connection.sock or select.select([self.connection.sock], [], [], 0)[0]:
            self.connection.close()
            self.connection.connect()

    def fetch_json(self, path: str, body: Body | None = None) -> Any:
        return self.send_request(path, body).parse_json()


@dataclass(frozen=True)
class Server(Client):
    """A client of a process that the harness has started."""

    pid: int
    start_replica: Callable[[], AbstractContextManager["Server"]]
    """Starts a second process with the same command and directory."""

    def read_peak_bytes(self) -> int:
        status = Path(f"/proc/{self.pid}/status").read_text()
        assert_true("VmHWM:" in status, f"process {self.pid} has exited")
        return int(status.split("VmHWM:")[1].split()[0]) * 1024


def build_environment() -> dict[str, str]:
    return {k: v for k, v in os.environ.items() if not k.startswith(EXCLUDED_VARIABLES)}


@contextmanager
def start_server(
    command: Sequence[str | Path], directory: Path, cores: list[int], **variables: str
) -> Iterator[Server]:
    """Runs `command`, which must bind a free port of 127.0.0.1 and log its URL."""
    log_path = directory / f"{secrets.token_hex(4)}.log"
    start = time.perf_counter()
    with log_path.open("wb") as log:
        process = subprocess.Popen(
            [*build_taskset_prefix(cores), *command],
            cwd=directory,
            env=build_environment() | variables,
            stdout=log,
            stderr=log,
        )
    try:
        while not (url := re.search(r"http://127\.0\.0\.1:([1-9]\d*)\s", log_path.read_text())):
            if process.poll() is not None or time.perf_counter() > start + STARTUP_TIMEOUT_SECONDS:
                raise RuntimeError(f"{command} did not start:\n{log_path.read_text()}")
            time.sleep(0.0005)
        with closing(HTTPConnection("127.0.0.1", int(url[1]), timeout=300)) as connection:
            connection.connect()
            start_replica = partial(start_server, command, directory, cores, **variables)
            yield Server(connection, process.pid, start_replica)
    finally:
        process.terminate()
        process.wait()


def start_evocp(
    binary: Path, directory: Path, cores: list[int] = CORES, prefix: Sequence[str] = ()
) -> AbstractContextManager[Server]:
    """Uses the SQLite database in `directory`. `prefix` is a command that sets limits."""
    command: list[str | Path] = [*prefix, binary, "--listen=127.0.0.1:0"]
    return start_server(command, directory, cores, EVOCP_TOKEN=TOKEN)


def start_uvicorn(
    context: Context, module: str, cores: list[int] = CORES, **variables: str
) -> AbstractContextManager[Server]:
    command = [sys.executable, "-m", "uvicorn", f"peers.{module}:app", "--host=127.0.0.1"]
    command += ["--port=0", "--loop=uvloop", "--http=httptools", "--lifespan=off", "--ws=none"]
    command += ["--no-access-log", "--no-proxy-headers", "--no-server-header"]
    command += ["--timeout-keep-alive=600"]
    return start_server(command, context.create_directory(), cores, **variables)
