"""Thinning out what Snakemake prints. Its own log file still gets everything."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from snakemake_interface_logger_plugins.common import LogEvent

from voicemill.errors import EXPLAINED, STOPPED, VoicemillError
from voicemill.workflow.launch import BRIEF


class _Console(logging.Filter):
    def __init__(self, brief: bool) -> None:
        super().__init__()
        self._brief, self._running, self._explained = brief, False, False
        self._jobs: dict[int, str] = {}
        self._finished = ""

    def filter(self, record: logging.LogRecord) -> bool | logging.LogRecord:
        # Once a job has given its reason, the failed command and its many echoes would only bury it.
        self._explained |= any(
            f"returned non-zero exit status {n}." in str(record.msg) for n in (EXPLAINED, STOPPED)
        )
        if self._explained:
            return False
        if not self._brief or record.levelno >= logging.WARNING:
            return True
        fields = vars(record)
        self._running |= fields.get("event") == LogEvent.RESOURCES_INFO
        if not self._running:
            return fields.get("event") != LogEvent.WORKFLOW_STARTED
        if fields.get("event") == LogEvent.JOB_INFO:
            self._jobs[fields["jobid"]] = f"{fields['rule_name']} {fields['wildcards'].get('speaker', '')}"
        elif fields.get("event") == LogEvent.JOB_FINISHED:
            self._finished = self._jobs.pop(fields["job_id"], "").strip()
        elif fields.get("event") == LogEvent.PROGRESS:
            return _line(f"[{fields['done']}/{fields['total']}] {self._finished}")
        elif str(record.msg).startswith("Terminating processes"):
            return _line("Stopping. The same command carries on.")
        return False


def _line(text: str) -> logging.LogRecord:
    return logging.LogRecord(__name__, logging.INFO, "", 0, text, None, None)


def thin_out(workflow: Any) -> None:
    output = workflow.output_settings
    if not output.verbose:
        brief = BRIEF in os.environ and not (output.printshellcmds or output.dryrun)
        for handler in logging.getLogger("snakemake.logging").handlers:
            if handler.name == "DefaultStreamHandler":
                handler.addFilter(_Console(brief))


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except VoicemillError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)
