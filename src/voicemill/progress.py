"""Lines for the user who is waiting. A job sends all else that it prints to its log."""

import logging
import time

QUIET_SECONDS = 20

console = logging.getLogger("voicemill.console")
_last_told = time.monotonic()


def tell(message: str) -> None:
    global _last_told
    _last_told = time.monotonic()
    console.info("%s", message)


def still(message: str) -> None:
    """Call as often as you like: only a job that has been quiet for a while says anything."""
    if time.monotonic() - _last_told > QUIET_SECONDS:
        tell(message)
