"""Heavy, slow and idle clients of a server that the harness has started on loopback."""

import asyncio
import gzip
import multiprocessing
import resource
import socket
from collections.abc import Awaitable, Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass

import polars as pl

from .bodies import Body, build_json_body, build_multipart_body, build_workbook_body
from .checks import CheckError

Behaviour = Callable[[socket.socket, bytes], Awaitable[None]]
RECONNECT_DELAY_SECONDS = 0.05
# 256 kbit/s
PHONE_CHUNK_BYTES, PHONE_INTERVAL_SECONDS = 3200, 0.1


@dataclass(frozen=True)
class BackgroundLoad:
    connection_count: int
    behaviour: Behaviour
    request: bytes


def encode_request(path: str, body: bytes | None = None, *headers: str) -> bytes:
    lines = [f"{'GET' if body is None else 'POST'} {path} HTTP/1.1", "Host: localhost", *headers]
    lines += [] if body is None else [f"Content-Length: {len(body)}"]
    return "\r\n".join([*lines, "", ""]).encode() + (body or b"")


async def discard_input(connection: socket.socket) -> None:
    while await asyncio.get_running_loop().sock_recv(connection, 1 << 18):
        await asyncio.sleep(0)


async def send_pipelined(connection: socket.socket, request: bytes) -> None:
    async with asyncio.TaskGroup() as tasks:
        reader = tasks.create_task(discard_input(connection))
        while not reader.done():
            await asyncio.get_running_loop().sock_sendall(connection, request)
            await asyncio.sleep(0)


async def send_and_stall(connection: socket.socket, request: bytes) -> None:
    await asyncio.get_running_loop().sock_sendall(connection, request)
    await asyncio.Event().wait()


async def send_and_leave(connection: socket.socket, request: bytes) -> None:
    await asyncio.get_running_loop().sock_sendall(connection, request)
    await asyncio.sleep(0.1)


async def transfer_slowly(connection: socket.socket, request: bytes) -> None:
    loop = asyncio.get_running_loop()
    for start in range(0, len(request), PHONE_CHUNK_BYTES):
        await loop.sock_sendall(connection, request[start : start + PHONE_CHUNK_BYTES])
        await asyncio.sleep(PHONE_INTERVAL_SECONDS)
    while await loop.sock_recv(connection, PHONE_CHUNK_BYTES):
        await asyncio.sleep(PHONE_INTERVAL_SECONDS)


def build_anonymous_loads() -> dict[str, BackgroundLoad]:
    def encode_box(row: bytes, row_count: int, query: str = "") -> bytes:
        body = b"species,cp,note\n" + row * row_count
        return encode_request(f"/predict{query}", body, "Accept: application/json")

    long_keys = b"{%s}" % b",".join(b'"%d%s":1' % (i, "é".encode() * 8000) for i in range(940))
    eevee, magikarp = b"eevee,500,\n", b"magikarp,10,\n"
    form = build_multipart_body(
        data=b"species,cp,note\n" + b"eevee,500,%s\n" % (b"x" * 155) * 100_000
    )
    return {
        "2 connections pipeline a 2 kB CSV": BackgroundLoad(
            2, send_pipelined, encode_box(magikarp, 150)
        ),
        "4 send a gzipped 15 MB object with long keys": BackgroundLoad(
            4,
            send_pipelined,
            encode_request("/predict", gzip.compress(long_keys), "Content-Encoding: gzip"),
        ),
        "8 send headers and no body": BackgroundLoad(
            8, send_and_stall, encode_request("/predict", b"x" * 3000)[:-3000]
        ),
        "8 never read a response of 100,000 rows": BackgroundLoad(
            8, send_and_stall, encode_box(eevee, 100_000)
        ),
        "12 transfer a box at 256 kbit/s": BackgroundLoad(
            12, transfer_slowly, encode_box(eevee, 3000)
        ),
        "4,096 idle": BackgroundLoad(4096, send_and_stall, encode_request("/health")),
        "4,000 send 60 kB of incomplete headers": BackgroundLoad(
            4000, send_and_stall, encode_request("/health", None, f"Cookie: {'x' * 60_000}")[:-4]
        ),
        "64 fetch the API viewer with gzip": BackgroundLoad(
            64,
            send_pipelined,
            encode_request("/assets/swagger-ui-bundle.js", None, "Accept-Encoding: gzip"),
        ),
        "4,000 never read `/species`": BackgroundLoad(
            4000, send_and_stall, encode_request("/species")
        ),
        "8 request all leagues for 4,000 rows": BackgroundLoad(
            8, send_pipelined, encode_box(eevee, 4000, "?leagues=little,great,ultra,master")
        ),
        "8 leave a sorted batch": BackgroundLoad(
            8, send_and_leave, encode_box(magikarp, 100_000, "?sort=predicted_cp")
        ),
        "2 pipeline a 60 kB path without the token": BackgroundLoad(
            2, send_pipelined, encode_request(f"/models/{'x' * 60_000}/activate", b"")
        ),
        "32 send the largest batch as a form": build_body_load(32, "/predict", form),
    }


def build_box_workbook(row_count: int) -> Body:
    return build_workbook_body(pl.DataFrame({"species": ["eevee"] * row_count, "cp": 500}))


def build_plan_body(row_count: int) -> Body:
    box = [{"species": "eevee", "cp": 100 + row % 800} for row in range(row_count)]
    return build_json_body({"box": box, "candy": {"eevee": 500}})


def build_projection_load(connection_count: int, row_count: int) -> BackgroundLoad:
    """Sends a gzipped box of Eevee, which has the most evolutions, with every projection."""
    rows = b"".join(b"eevee,%d\n" % (100 + row % 800) for row in range(row_count))
    query = "leagues=little,great,ultra,master&include=matches,hp,current&target_level=40"
    body = gzip.compress(b"species,cp\n" + rows)
    request = encode_request(f"/predict?{query}", body, "Accept: application/json")
    return BackgroundLoad(connection_count, send_pipelined, request)


def build_body_load(connection_count: int, path: str, body: Body) -> BackgroundLoad:
    assert isinstance(body.content, bytes)
    request = encode_request(path, body.content, f"Content-Type: {body.content_type}")
    return BackgroundLoad(connection_count, send_pipelined, request)


async def repeat_behaviour(load: BackgroundLoad, port: int, source_address: str) -> None:
    while True:
        with closing(socket.socket()) as connection:
            connection.setblocking(False)
            if load.behaviour in (send_and_stall, transfer_slowly):
                # Loopback would otherwise buffer megabytes that a real network does not.
                connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
            try:
                connection.bind((source_address, 0))
                await asyncio.get_running_loop().sock_connect(connection, ("127.0.0.1", port))
                await load.behaviour(connection, load.request)
            except* OSError:
                # The server may reset a connection. A task group wraps that error in a group.
                pass
        await asyncio.sleep(RECONNECT_DELAY_SECONDS)


def run_load(load: BackgroundLoad, port: int, source_address: str) -> None:
    async def run_connections() -> None:
        async with asyncio.TaskGroup() as tasks:
            for _ in range(load.connection_count):
                tasks.create_task(repeat_behaviour(load, port, source_address))
                await asyncio.sleep(0)

    _, max_file_count = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max_file_count, max_file_count))
    asyncio.run(run_connections())


@contextmanager
def start_load(load: BackgroundLoad, port: int, source_address: str) -> Iterator[None]:
    """Runs `load` in another process. Raises `CheckError` if that ends early."""
    process = multiprocessing.get_context("fork").Process(
        target=run_load, args=(load, port, source_address)
    )
    process.start()
    try:
        yield
        if not process.is_alive():
            raise CheckError("the background load ended early")
    finally:
        process.kill()
        process.join()
