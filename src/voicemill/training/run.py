"""A training run: one folder for each corpus and recipe, which no rule deletes."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from voicemill.config import TrainSettings
from voicemill.errors import check_format
from voicemill.files import Manifest, read_json
from voicemill.training.recipe import fingerprint

log = logging.getLogger(__name__)

FORMAT = 1
CONFIG = "config.yaml"  # ESPnet writes it; with MODEL it is what Text2Speech loads
MODEL = "model.pth"
SNAPSHOT = "snapshot.pth"  # all that a resume needs
PROGRESS = "progress.json"  # describes MODEL, and is written after it


class Progress(Manifest):
    """How a model was trained, summed over resumes."""

    format: int = FORMAT
    run: str  # its folder, relative to the results folder
    steps: int = 0
    utterances: int = 0
    seconds: float = 0
    epochs: int = 0
    batch_size: int = 0
    device: str = ""
    validation_mel_loss: float | None = None


def train(data: Path, results: Path, recipe: Mapping[str, Any], settings: TrainSettings) -> Progress:
    """Train until the time limit, from where this corpus and recipe were left."""
    run = Path("training") / fingerprint(data, results, recipe)
    record = results / run / PROGRESS
    if record.exists() and (results / run / MODEL).exists():
        check_format(read_json(record)["format"], FORMAT, record)
        if (progress := Progress.load(record)).seconds >= 60 * settings.max_minutes:
            log.info("%s is already trained for %.1f minutes", run, progress.seconds / 60)
            return progress

    from voicemill.training.espnet_task import run_task  # slow to import

    run_task(results, data.relative_to(results), run, recipe, settings)
    return Progress.load(record)
