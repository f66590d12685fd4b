"""One clear line for what a job cannot report itself: a kill, a full disk, an unknown target."""

import logging
import os
import re

from voicemill.drafts import NO_ROOM
from voicemill.workflow.launch import TARGETS
from voicemill.workflow.room import no_room

KILLED = re.compile(r"runner .*?(\w+)\.py.* died with <Signals\.(SIGKILL|SIGSEGV|SIGBUS|SIGABRT)", re.DOTALL)
NO_RULE = re.compile(r"No rule to produce (.+?) \(if you use")


def explanation(text: str) -> str | None:
    for number in NO_ROOM:
        if f"[Errno {number}] {os.strerror(number)}" in text:
            return no_room("the run's logs and records", number)
    if found := KILLED.search(text):
        rule, name = found.groups()
        cause = "was killed, by someone or for lack of memory" if name == "SIGKILL" else f"crashed ({name})"
        return f"A job of the rule {rule} {cause}. The same command carries on."
    if found := NO_RULE.search(text):
        return f"There is no target {found[1]!r}. The targets are: {', '.join(TARGETS)}."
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
