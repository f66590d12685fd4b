"""When the rule `train` must run although its inputs and parameters are unchanged."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from voicemill.config import Settings
from voicemill.remote.cap_note import cutting_cap
from voicemill.training.records import MODEL, TRAINED, Progress
from voicemill.workflow.hooks import plain_errors


def is_unfinished(results: Path, cap: float | None) -> bool:
    """The model that the rule last pointed to is gone, or was cut short by a lower cap than this one."""
    if not (results / TRAINED).exists():
        return False
    trained = Progress.load(results / TRAINED)
    earlier_cap = cutting_cap(results, trained.run, trained.steps)
    return not (results / trained.run / MODEL).exists() or bool(cap and earlier_cap and cap > earlier_cap)


def force_if_unfinished(workflow: Any, settings: Settings) -> Callable[[Any], list[Path]]:
    """An input function, since only those are called before Snakemake decides what to run. It adds no file.

    A file or a parameter would be recorded, and its going would make the rule stale once more.
    """

    @plain_errors()
    def inputs(wildcards: Any) -> list[Path]:
        if is_unfinished(settings.results, settings.vast.max_dollars):
            workflow.dag.forcerules.add(workflow.get_rule("train"))
        return []

    return inputs
