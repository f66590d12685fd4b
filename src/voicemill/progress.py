"""Lines for the user who is waiting. A job sends all else that it prints to its log."""

import logging

console = logging.getLogger("voicemill.console")


def tell(message: str) -> None:
    console.info("%s", message)
