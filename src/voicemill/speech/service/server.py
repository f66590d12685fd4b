"""The routes, and the server that they run in."""

import ipaddress
import os
import re
import socket
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib.resources import files
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from voicemill.errors import VoicemillError
from voicemill.speech.cores import usable_cores
from voicemill.speech.service.access import KEY_VARIABLE, Access, refusal
from voicemill.speech.service.speech import PATIENCE, Speech
from voicemill.speech.service.workers import Workers
from voicemill.speech.voice import Voice

SHUTDOWN_SECONDS = 5  # for the replies under way
PAGE_POLICY = (
    "default-src 'self'; style-src 'unsafe-inline'; img-src data:; media-src blob:; frame-ancestors 'none'"
)


def serve(
    folder: Path, host: str, port: int, origins: Sequence[str], max_characters: int, max_requests: int
) -> None:
    key = os.environ.get(KEY_VARIABLE, "").strip() or None
    if key and not re.fullmatch(r"[!-~]+", key):
        raise VoicemillError(f"{KEY_VARIABLE} travels in a header, so it must be ASCII, without spaces.")
    if min(max_characters, max_requests) < 1:
        raise VoicemillError("--max-characters and --max-requests must be 1 or more.")
    origins = [_origin(origin) for origin in origins]
    with listen(host, port, key) as listener:
        server = make_server(make_app(Voice.load(folder), key, origins, max_characters, max_requests))
        address, port = listener.getsockname()[:2]
        address = f"[{address}]" if ":" in address else address
        print(f"Serving {folder} at http://{address}:{port}", file=sys.stderr, flush=True)
        with suppress(KeyboardInterrupt):  # how it is meant to end
            server.run([listener])


def _origin(given: str) -> str:
    """As a browser sends it."""
    origin = given.lower().removesuffix("/")
    if not re.fullmatch(r"[a-z][a-z0-9+.-]*://[^/*\s]+", origin):
        raise VoicemillError(
            f"--allow-origin takes a scheme and a host, such as https://example.org, not {given}."
        )
    return origin.removesuffix(":443" if origin.startswith("https:") else ":80")


def listen(host: str, port: int, key: str | None) -> socket.socket:
    if not 0 <= port <= 65535:
        raise VoicemillError(f"The port must be from 0 to 65535, not {port}.")
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        if not key and not ipaddress.ip_address(address[0]).is_loopback:
            raise VoicemillError(
                f"Other machines can reach {host}, so set {KEY_VARIABLE} to a long secret first."
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise VoicemillError(
            f"Cannot listen on {host}, port {port}: {error}. See --host and --port."
        ) from None
    # Or the first piece would wait behind the headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if sys.platform == "linux":  # or a connection would stay for as long as its client leaves it unread
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * PATIENCE)
    return listener


def make_server(app: Starlette) -> uvicorn.Server:
    config = uvicorn.Config(
        app, lifespan="off", ws="none", log_level="warning", timeout_graceful_shutdown=SHUTDOWN_SECONDS
    )
    return uvicorn.Server(config)


def make_app(
    voice: Voice, key: str | None, origins: Sequence[str], max_characters: int, max_requests: int
) -> Starlette:
    voice.say("Ready.", next(iter(voice.speakers)))  # so that the first request does not pay for the set-up
    speech = Speech(voice, Workers(usable_cores()), max_characters, max_requests)
    speakers = [{"name": name, "id": number} for name, number in voice.speakers.items()]
    voices = {"voices": speakers, "sample_rate": voice.sample_rate, "max_characters": max_characters}

    def fixed(path: str, response: Response) -> Route:
        async def endpoint(request: Request) -> Response:
            return Response(response.body, headers=response.headers)  # a copy, since middleware adds headers

        return Route(path, endpoint)

    def page_file(name: str, media_type: str) -> Response:
        content = files(__package__).joinpath(name).read_bytes()
        return Response(content, headers={"Content-Security-Policy": PAGE_POLICY}, media_type=media_type)

    async def health(request: Request) -> Response:
        return JSONResponse({"status": "ok", "requests": speech.requests})

    async def refuse(request: Request, error: Exception) -> Response:
        if isinstance(error, HTTPException):
            return refusal(error.status_code, error.detail, error.headers)
        return refusal(400, str(error))

    return Starlette(
        routes=[
            Route("/v1/audio/speech", speech, methods=["POST"]),
            fixed("/v1/audio/voices", JSONResponse(voices)),
            Route("/health", health),
            fixed("/", page_file("page.html", "text/html")),
            fixed("/page.js", page_file("page.js", "text/javascript")),
        ],
        middleware=[
            Middleware(
                CORSMiddleware, allow_origins=origins, allow_methods=["GET", "POST"], allow_headers=["*"]
            ),
            Middleware(Access, key, origins),
        ],
        exception_handlers={HTTPException: refuse, VoicemillError: refuse},
    )
