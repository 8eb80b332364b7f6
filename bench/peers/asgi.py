"""A minimal ASGI application, without a framework."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

import msgspec

Message = dict[str, Any]
Receive = Callable[[], Awaitable[Message]]
Send = Callable[[Message], Awaitable[None]]
Application = Callable[[Message, Receive, Send], Awaitable[None]]


def build_app(routes: Mapping[str, Callable[[bytes], object]]) -> Application:
    """Each route maps a request body to a value, which is encoded as the JSON response."""
    encode = msgspec.json.Encoder().encode

    async def handle_request(scope: Message, receive: Receive, send: Send) -> None:
        message = await receive()
        chunks = [message["body"]]
        while message["more_body"]:
            message = await receive()
            chunks.append(message["body"])
        body = encode(routes[scope["path"]](b"".join(chunks)))
        headers = [(b"content-type", b"application/json"), (b"content-length", b"%d" % len(body))]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        await send({"type": "http.response.body", "body": body})

    return handle_request
