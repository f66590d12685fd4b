"""A run's state, and what a snapshot holds of it."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_leaves, tree_map_only

from voicemill.errors import VoicemillError
from voicemill.training import snapshots
from voicemill.training.records import FORMAT, Progress
from voicemill.training.snapshots import read_snapshot

_writer = ThreadPoolExecutor(1)


def diverged(steps: int, reason: str) -> VoicemillError:
    return VoicemillError(
        f"Training diverged by step {steps}: {reason}. No snapshot holds any of that. Change "
        "train.batch_size to go on from the last one by another path. A lower learning rate, set through "
        "train.espnet_config, starts a new model."
    )


@dataclass
class State:
    """Every step draws its batch and its noise from the seed and its number. That is the random state."""

    model: Any
    optimizers: Sequence[torch.optim.Optimizer]
    schedulers: Sequence[Any]
    seed: int
    progress: Progress
    _writing: Future[None] | None = None

    def save(self, run: Path) -> None:
        """The steps can go on while a copy is written."""
        self.wait()
        snapshot = {
            "format": FORMAT,
            "model": self.model.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "schedulers": [scheduler.state_dict() for scheduler in self.schedulers],
            "seed": self.seed,
            "progress": self.progress.model_dump(),
        }
        if not all(leaf.isfinite().all() for leaf in tree_leaves(snapshot) if torch.is_tensor(leaf)):
            raise diverged(self.progress.steps, "the weights or their moments are no longer finite")
        # On the CPU, so that the file is the same whichever device made it.
        snapshot = tree_map_only(torch.Tensor, lambda tensor: tensor.to("cpu", copy=True), snapshot)
        self._writing = _writer.submit(snapshots.add, run, self.progress.steps, partial(torch.save, snapshot))

    def wait(self) -> None:
        """Until the last snapshot is on disk. Raises what its writing raised."""
        if self._writing:
            self._writing.result()

    def resume(self, path: Path) -> None:
        snapshot = read_snapshot(path)
        self.model.load_state_dict(snapshot["model"])
        # Copies, or the optimisers would keep the file mapped, and its space taken, after it is removed.
        stored = tree_map_only(torch.Tensor, torch.clone, snapshot["optimizers"] + snapshot["schedulers"])
        for part, values in zip([*self.optimizers, *self.schedulers], stored, strict=True):
            part.load_state_dict(values)
        self.seed, self.progress = snapshot["seed"], snapshot["progress"]
