"""A training run: one folder for each corpus, recipe and base, which no rule deletes."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voicemill.config import TrainSettings
from voicemill.errors import VoicemillError, check_format
from voicemill.files import digest, read_json
from voicemill.training.base import RECORD, START, Base
from voicemill.training.origin import Origin, find_origin, load_origin
from voicemill.training.recipe import fingerprint
from voicemill.training.records import FORMAT, MODEL, ORIGIN, PROGRESS, SNAPSHOT, Progress
from voicemill.training.speaker_ids import load_ids

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    """What a recipe's task is given. The paths are relative to `results`, like those in wav.scp."""

    results: Path
    data: Path
    run: Path
    base: Path | None
    recipe: Mapping[str, Any]
    settings: TrainSettings
    origin: Origin
    start: Path | None  # weights to start from
    start_ids: dict[int, int]  # for each speaker who is in them, the id there
    threads: int


def train(
    data: Path,
    base: Path | None,
    results: Path,
    recipe: Mapping[str, Any],
    settings: TrainSettings,
    threads: int,
) -> Progress:
    """Train until the time limit or until it no longer helps, from where this run was left."""
    fetched = Base.load(base / RECORD) if base else None
    family = digest(json.dumps(recipe, sort_keys=True), fetched.digest if fetched else "")
    run = Path("training") / fingerprint(data, results, family)
    # A fresh run goes beside a continued one of the same data, and is then the one to use.
    fresh = run.with_name(f"{run.name}-afresh")
    is_continued = (results / run / ORIGIN).exists() and load_origin(results / run).parent
    if (results / fresh).exists() or (settings.afresh and is_continued):
        run = fresh
    folder = results / run
    if not (folder / ORIGIN).exists() or not any((folder / name).exists() for name in (SNAPSHOT, PROGRESS)):
        find_origin(data, results, family, settings.afresh or run == fresh).save(folder / ORIGIN)
    origin = load_origin(folder)

    if (folder / PROGRESS).exists():
        check_format(read_json(folder / PROGRESS)["format"], FORMAT, folder / PROGRESS)
        progress = Progress.load(folder / PROGRESS)
        is_done = progress.converged or progress.seconds >= origin.allowed_seconds(60 * settings.max_minutes)
        if is_done and (folder / MODEL).exists():
            log.info("%s is already trained, for %.1f minutes", run, progress.seconds / 60)
            return progress
        if not (folder / SNAPSHOT).exists():
            raise VoicemillError(
                f"{folder / SNAPSHOT} is gone, so this run cannot go on. Lower train.max_minutes to keep "
                "the model as it is, or remove its folder to start afresh."
            )

    start, start_ids = None, {}
    if origin.parent and not (folder / SNAPSHOT).exists():
        start = Path(origin.parent, MODEL)
        start_ids = {n: n for n in load_origin(results / origin.parent).speakers if n in origin.speakers}
    elif base and fetched and (base / START).exists():
        start, ids = base.relative_to(results) / START, load_ids(results)
        start_ids = {ids[name]: n for name, n in fetched.speakers.items() if ids.get(name) in origin.speakers}
    data, base = data.relative_to(results), base and base.relative_to(results)
    plan = Plan(results, data, run, base, recipe, settings, origin, start, start_ids, threads)
    # These are slow to import.
    if settings.recipe == "warm":
        from voicemill.training.warm.task import run_task
    else:
        from voicemill.training.espnet_task import run_task
    run_task(plan)
    return Progress.load(folder / PROGRESS)
