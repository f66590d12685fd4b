"""The files of a training run's folder."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field

from voicemill.files import Manifest
from voicemill.stored import Stored

FORMAT = 1
CONFIG = "config.yaml"  # describes MODEL
LOWERED = "lowered_batch.json"
MODEL = "model.pth"
ORIGIN = "origin.json"
PROGRESS = "progress.json"  # describes MODEL, and is written after it
TASK = "task.json"
SNAPSHOTS = "snapshots"
TENSORBOARD = "tensorboard"
TRAINED = Path("work", "trained.json")  # in the results folder: the progress of the run that is in use


class Point(Manifest):
    """The mean losses since the point before, and the held-out ones if they were measured here."""

    step: int
    seconds: float
    train: dict[str, float]
    valid: dict[str, float] = {}


class Progress(Stored):
    """How a model was trained, summed over resumes."""

    format: int = FORMAT
    recipe: str = ""
    run: str  # its folder, relative to the results folder
    continued_from: str | None = None
    steps: int = 0
    utterances: int = 0
    seconds: float = 0
    batch_size: int = 0
    device: Literal["cpu", "cuda"] = "cpu"
    precision: Literal["float32", "bfloat16"] = "float32"
    processes: int = 1
    best_step: int = 0  # the step whose weights are in MODEL
    validation_loss: float | None = None  # at that step
    converged: bool = False
    history: list[Point] = []

    def is_over(self, max_seconds: float) -> bool:
        return self.converged or self.seconds >= max_seconds


class Task(Stored):
    """All that a machine needs to take a run's steps. Its paths are relative to `results`."""

    format: int = FORMAT
    results: Path = Field(exclude=True)
    run: Path
    recipe: Literal["warm", "espnet"]
    options: dict[str, Any]  # for ESPnet
    files: list[Path]  # that the steps read, with the task's own
    max_seconds: float
    batch_size: int | Literal["auto"] = "auto"
    processes: int | Literal["auto"] = "auto"
    precision: Literal["auto", "float32"] = "auto"
    continued_from: str | None = None

    @property
    def folder(self) -> Path:
        return self.results / self.run

    @classmethod
    def open(cls, results: Path, run: Path) -> Self:
        return cls.load(results / run / TASK, results=results)
