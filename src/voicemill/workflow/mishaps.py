"""One clear line for what a job cannot report itself: its being killed, or Snakemake's own full disk."""

import logging
import os
import re

from voicemill.drafts import NO_ROOM
from voicemill.workflow.room import no_room

KILLED = re.compile(r"runner .*?(\w+)\.py.* died with <Signals\.(SIGKILL|SIGSEGV|SIGBUS|SIGABRT)", re.DOTALL)


def explanation(text: str) -> str | None:
    for number in NO_ROOM:
        if f"[Errno {number}] {os.strerror(number)}" in text:
            return no_room("the run's logs and records", number)
    if found := KILLED.search(text):
        rule, name = found.groups()
        cause = "was killed, by someone or for lack of memory" if name == "SIGKILL" else f"crashed ({name})"
        return f"A job of the rule {rule} {cause}. The same command carries on."
    return None


class _Mishaps(logging.Filter):
    def __init__(self) -> None:
        super().__init__()
        self._explained = False

    def filter(self, record: logging.LogRecord) -> bool | logging.LogRecord:
        if self._explained:  # the echoes would only bury it
            return False
        if record.levelno >= logging.WARNING and (line := explanation(str(record.msg))):
            self._explained = True
            return logging.LogRecord(__name__, logging.ERROR, "", 0, f"\nError: {line}\n", None, None)
        return True


def explain_mishaps() -> None:
    logging.raiseExceptions = False  # or each line that the log file has no room for prints a traceback
    for handler in logging.getLogger("snakemake.logging").handlers:
        if handler.name == "DefaultStreamHandler":
            handler.addFilter(_Mishaps())
