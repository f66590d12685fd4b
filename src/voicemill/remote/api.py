"""The six calls of Vast.ai's API that a rental needs."""

import contextlib
import logging
import time
from collections.abc import Callable, Mapping
from typing import Any

import httpx
from pydantic import ValidationError

from voicemill.errors import VoicemillError
from voicemill.remote.access import KEY_VARIABLE, api_key, api_url
from voicemill.remote.records import Instance, Offer, printable
from voicemill.remote.waits import Waits

log = logging.getLogger(__name__)
logging.getLogger("httpx").setLevel(logging.WARNING)

TRIES = 5
MAX_PAGES = 400


class ApiError(VoicemillError):
    pass


class NoAnswer(ApiError):
    """The call may or may not have taken effect."""


class Refusal(ApiError):
    """The call has had no effect."""

    def __init__(self, message: str, status: int) -> None:
        super().__init__(message)
        self.status = status


class Api:
    def __init__(self, waits: Waits) -> None:
        self.url, self._key, self._waits = api_url(), api_key(), waits
        self._client = httpx.Client(headers={"Authorization": f"Bearer {self._key}"}, timeout=waits.reply)

    def search(self, query: Mapping[str, Any]) -> list[Offer]:
        offers = []
        for row in self._call("POST", "v0/bundles/", lambda reply: list(reply["offers"]), json=query):
            with contextlib.suppress(ValidationError):  # an offer without all its prices cannot be budgeted
                offers.append(Offer.model_validate(row))
        return offers

    def create(self, offer: int, order: Mapping[str, Any]) -> tuple[int | None, bool]:
        """The new instance's id, if there is one, and whether it is starting."""

        def read(reply: Any) -> tuple[int | None, bool]:
            if reply["success"] or reply.get("new_contract"):
                return int(reply["new_contract"]), bool(reply["success"])
            return None, False

        try:
            return self._call("PUT", f"v0/asks/{offer}/", read, is_repeatable=False, json=order)
        except Refusal as refusal:
            if refusal.status in (404, 410) or "no_such_ask" in str(refusal):
                return None, False
            raise

    def show(self, instance: int) -> Instance | None:
        """Like `destroy`, it is not repeated here: its callers keep the heartbeat between their tries."""

        def read(reply: Any) -> Instance | None:
            return Instance.model_validate(reply["instances"]) if reply["instances"] else None

        try:
            return self._call(
                "GET", f"v0/instances/{instance}/", read, is_repeatable=False, params={"owner": "me"}
            )
        except Refusal as refusal:
            if refusal.status == 404:
                return None
            raise

    def instances(self) -> list[Instance]:
        """All of the account's, or an error: never a part of them."""

        def read(reply: Any) -> tuple[list[Instance], str | None]:
            if reply.get("success") is False:
                raise ValueError
            return [Instance.model_validate(row) for row in reply["instances"]], reply.get("next_token")

        found = []
        params = {"select_filters": "{}", "order_by": '[{"col": "id", "dir": "asc"}]', "limit": "25"}
        for _ in range(MAX_PAGES):
            page, token = self._call("GET", "v1/instances/", read, params=params)
            found += page
            if not token:
                return found
            params["after_token"] = token
        raise NoAnswer(f"Vast.ai's list of instances has more than {MAX_PAGES} pages.")

    def add_key(self, instance: int, public_key: str) -> bool:
        reply: dict[str, Any] = self._call(
            "POST", f"v0/instances/{instance}/ssh/", dict, json={"ssh_key": public_key}
        )
        return bool(reply.get("success"))

    def destroy(self, instance: int) -> None:
        """Only `show` can tell that it worked."""
        try:
            self._call("DELETE", f"v0/instances/{instance}/", dict, is_repeatable=False, json={})
        except Refusal as refusal:
            if refusal.status != 404:
                raise

    def _call[T](
        self, method: str, path: str, read: Callable[[Any], T], is_repeatable: bool = True, **content: Any
    ) -> T:
        tries = 0
        while True:
            try:
                return self._once(method, path, read, content)
            except ApiError as error:
                log.info("%s %s: %s", method, path, error)
                may_repeat = error.status == 429 if isinstance(error, Refusal) else is_repeatable
                if (tries := tries + 1) == TRIES or not may_repeat:
                    raise
            time.sleep(self._waits.pause * tries)

    def _once[T](self, method: str, path: str, read: Callable[[Any], T], content: Mapping[str, Any]) -> T:
        try:
            reply = self._client.request(method, f"{self.url}/api/{path}", **content)
        except (httpx.HTTPError, httpx.InvalidURL) as error:
            raise NoAnswer(f"Vast.ai does not answer at {self.url}: {error or 'timed out'}.") from None
        status = reply.status_code
        with contextlib.suppress(AttributeError, LookupError, TypeError, ValueError):
            if reply.is_success or reply.json().get("new_contract"):
                return read(reply.json())
        # A reply in good standing can hold an instance's own key, so only errors are quoted.
        text = printable(reply.text.replace(self._key, "[key]"))[:300] if reply.is_error else "an odd reply"
        if status == 401:
            raise Refusal(
                f"Vast.ai refuses the API key. Check {KEY_VARIABLE} or the key file. ({text})", status
            )
        if reply.is_client_error and status != 408:
            raise Refusal(f"Vast.ai refuses the request ({status}: {text}).", status)
        raise NoAnswer(f"Vast.ai has a fault ({status}: {text}). Try again later.")
