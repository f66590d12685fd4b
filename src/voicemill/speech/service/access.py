"""Who may use the service."""

import hmac
import json
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Receive, Scope, Send

KEY_VARIABLE = "VOICEMILL_API_KEY"  # not an argument, which the machine's other users could read
OPEN_PATHS = ("/", "/page.js", "/health")  # they tell nothing of the voice
_LOOPBACK_HOST = re.compile(r"(localhost|127(\.\d+){3}|\[::1\])(:\d+)?", re.IGNORECASE)


def refusal(status: int, message: str, headers: Mapping[str, str] | None = None) -> Response:
    """In the shape of OpenAI's errors."""
    kind = "rate_limit_error" if status == 429 else "invalid_request_error"
    error = {"message": message, "type": kind, "param": None, "code": None}
    return Response(json.dumps({"error": error}), status, headers, "application/json")


@dataclass(frozen=True)
class Access:
    """Middleware."""

    app: ASGIApp
    key: str | None
    origins: Collection[str]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(Headers(scope=scope), scope["path"]) or self.app)(scope, receive, send)

    def _refusal(self, headers: Headers, path: str) -> Response | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        # A page whose own name has been pointed at this machine is, to its browser, of the same origin.
        if not self.key and not _LOOPBACK_HOST.fullmatch(host):
            return refusal(403, f"Under a name other than localhost, the service needs {KEY_VARIABLE} set.")
        # CORS would only hide the answer from such a page, after the work had been done.
        if origin is not None and origin not in (f"http://{host}", f"https://{host}", *self.origins):
            return refusal(403, "Pages of this origin may not use the service. See --allow-origin.")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if not self.key or path in OPEN_PATHS:
            return None
        if scheme.lower() == "bearer" and hmac.compare_digest(given.encode(), self.key.encode()):
            return None
        message = "The API key is missing or wrong. Send it as `Authorization: Bearer KEY`."
        return refusal(401, message, {"WWW-Authenticate": "Bearer"})
