"""OpenAI's `POST /v1/audio/speech`."""

import asyncio
import json
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Receive, Scope, Send

from voicemill.audio.levels import Samples
from voicemill.errors import VoicemillError
from voicemill.speech.formats import encoded, format_named
from voicemill.speech.service.workers import Workers
from voicemill.speech.voice import Voice

PATIENCE = 300  # seconds for a client that stops reading; its socket's buffers may hold minutes of speech
BODY_PATIENCE = 30  # and for one that stops sending
ESCAPED_CHARACTER = 12  # bytes of JSON, at most
OTHER_FIELDS = 65536  # bytes


class Speech:
    """An ASGI app. `requests` counts those that are being spoken or are waiting their turn."""

    def __init__(self, voice: Voice, workers: Workers, max_characters: int, max_requests: int) -> None:
        self._voice, self._workers = voice, workers
        self._max_characters, self._max_requests = max_characters, max_requests
        self.requests = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        with suppress(ClientDisconnect):
            fields = await self._fields(Request(scope, receive))
            if self.requests >= self._max_requests:
                message = f"The service is busy: it takes {self._max_requests} requests at a time."
                raise HTTPException(429, message, {"Retry-After": "1"})
            self.requests += 1
            # With the body read, all that can still be received is that the client has hung up.
            answer, hang_up = (
                asyncio.create_task(self._answer(fields, send)),
                asyncio.ensure_future(receive()),
            )
            try:
                await asyncio.wait([answer, hang_up], return_when=asyncio.FIRST_COMPLETED)
                if answer.done():
                    answer.result()
            finally:
                answer.cancel()
                hang_up.cancel()
                self.requests -= 1

    async def _fields(self, request: Request) -> dict[str, Any]:
        too_long = HTTPException(413, f"The input may have {self._max_characters} characters at most.")
        body = bytearray()
        try:
            async with asyncio.timeout(BODY_PATIENCE):
                async for chunk in request.stream():
                    body += chunk
                    if len(body) > ESCAPED_CHARACTER * self._max_characters + OTHER_FIELDS:
                        raise too_long
            fields = json.loads(body)
        except TimeoutError:
            raise HTTPException(408, f"The body did not arrive within {BODY_PATIENCE} seconds.") from None
        except (ValueError, RecursionError) as error:
            raise VoicemillError(f"The body is not JSON in UTF-8: {error}.") from None
        if not isinstance(fields, dict) or not isinstance(fields.get("input"), str):
            raise VoicemillError("The body must be a JSON object with the text as `input`.")
        if len(fields["input"]) > self._max_characters:
            raise too_long
        return {name: value for name, value in fields.items() if value is not None or name == "seed"}

    async def _answer(self, fields: dict[str, Any], send: Send) -> None:
        if fields.get("stream_format", "audio") != "audio":
            raise VoicemillError("The only `stream_format` is `audio`.")
        kind = format_named(fields.get("response_format", "mp3"))
        speaker = fields.get("voice", "")
        if isinstance(speaker, dict):  # how OpenAI's clients name a custom voice
            speaker = speaker.get("id", "")
        how = {name: fields[name] for name in ("speed", "pause", "seed") if name in fields}
        rate, due = self._voice.sample_rate, time.monotonic()

        def pieces() -> Iterator[Samples]:
            nonlocal due  # when a listener who plays the reply as it comes will run out
            for piece in self._voice.stream(fields["input"], speaker, **how):
                due += len(piece) / rate
                yield piece

        more = partial(next, encoded(pieces(), rate, kind), b"")
        data = await self._workers.run(more, due)  # before the headers, as the text may be refused
        headers = [(b"content-type", kind.media_type.encode()), (b"x-accel-buffering", b"no")]
        await send({"type": "http.response.start", "status": 200, "headers": headers})
        with suppress(TimeoutError):  # the server then drops the connection
            while data:
                async with asyncio.timeout(PATIENCE):
                    await send({"type": "http.response.body", "body": data, "more_body": True})
                data = await self._workers.run(more, due)
            await send({"type": "http.response.body"})
