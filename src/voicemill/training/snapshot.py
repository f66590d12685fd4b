"""A run's state, and its snapshot."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from voicemill.errors import VoicemillError, check_format
from voicemill.files import whole
from voicemill.training.records import FORMAT, Progress


@dataclass
class State:
    model: torch.nn.Module
    optimizers: Sequence[torch.optim.Optimizer]
    schedulers: Sequence[Any]
    progress: Progress

    def save(self, path: Path) -> None:
        if not all(parameter.isfinite().all() for parameter in self.model.parameters()):
            raise VoicemillError(
                f"Training diverged by step {self.progress.steps}: the weights are no longer finite. "
                "The last sound snapshot is kept. Run again to go on from it."
            )
        snapshot = {
            "format": FORMAT,
            "model": self.model.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "schedulers": [scheduler.state_dict() for scheduler in self.schedulers],
            "progress": self.progress.model_dump(),
        }
        with whole(path) as draft:
            torch.save(snapshot, draft)

    def resume(self, path: Path) -> None:
        snapshot = torch.load(path, map_location="cpu", weights_only=True)
        check_format(snapshot["format"], FORMAT, path)
        self.model.load_state_dict(snapshot["model"])
        parts = zip(
            [*self.optimizers, *self.schedulers], snapshot["optimizers"] + snapshot["schedulers"], strict=True
        )
        for part, values in parts:
            part.load_state_dict(values)
        self.progress = Progress(**snapshot["progress"])
