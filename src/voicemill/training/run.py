"""A training run from end to end. Only its steps can go to another machine: the rest happens here."""

import logging
from collections.abc import Callable
from importlib import import_module
from types import ModuleType

from voicemill.errors import VoicemillError
from voicemill.locks import turn_at
from voicemill.progress import tell
from voicemill.training import snapshots
from voicemill.training.plan import Plan
from voicemill.training.records import MODEL, PROGRESS, SNAPSHOTS, TASK, Progress, Task

log = logging.getLogger(__name__)


def train(plan: Plan, threads: int, take_steps: Callable[[Task], None]) -> Progress:
    """Train until the time limit or until it no longer helps, from where this run was left."""
    with turn_at(plan.folder):
        if progress := trained(plan):
            log.info("%s is already trained, for %.1f minutes", plan.run, progress.seconds / 60)
            return progress
        task = prepare(plan, threads)
        if has_steps_left(task):
            take_steps(task)
        return finish(task)


def trained(plan: Plan) -> Progress | None:
    """The record of this run's model, if there is nothing left to do."""
    record = plan.folder / PROGRESS
    if not record.exists():
        return None
    progress = Progress.load(record)
    if progress.is_over(plan.max_seconds) and (plan.folder / MODEL).exists():
        return progress
    if not snapshots.listed(plan.folder):
        raise VoicemillError(
            f"{plan.folder / SNAPSHOTS} holds no sound snapshot, so this run cannot go on. Lower "
            "train.max_minutes to keep the model as it is, or remove its folder to start afresh."
        )
    return None


def prepare(plan: Plan, threads: int) -> Task:
    """All the work before the first step that needs no GPU."""
    if plan.origin.parent:
        tell(f"{plan.origin.change:.0%} of the corpus or less has changed since {plan.origin.parent}.")
    options, files = _recipe(plan.settings.recipe).prepare(plan, threads)
    start, start_ids = plan.start()
    task = Task(
        results=plan.results,
        run=plan.run,
        options=options | {"start": start and str(start), "start_ids": start_ids},
        files=[plan.run / TASK, *files, *([start] if start else [])],
        max_seconds=plan.max_seconds,
        continued_from=plan.origin.parent,
        **plan.settings.model_dump(include={"recipe", "batch_size", "processes", "precision"}),
    )
    task.save(task.folder / TASK)
    return task


def has_steps_left(task: Task) -> bool:
    snapshot = snapshots.read_newest(task.folder)
    return not (snapshot and snapshot["progress"].is_over(task.max_seconds))


def finish(task: Task) -> Progress:
    """Make the model from the newest sound snapshot, even if that one has steps left."""
    snapshot = snapshots.read_newest(task.folder)
    if not snapshot:
        raise VoicemillError(f"{task.folder / SNAPSHOTS} holds no sound snapshot. Run again to train.")
    # The snapshot may come from another machine, which has no say in where files are read.
    known = {"run": task.run.as_posix(), "recipe": task.recipe, "continued_from": task.continued_from}
    progress: Progress = snapshot["progress"].model_copy(update=known)
    _recipe(task.recipe).finish(task, snapshot["model"], progress)
    progress.save(task.folder / PROGRESS)
    return progress


def _recipe(name: str) -> ModuleType:
    return import_module(f"voicemill.training.{name}.run")
