"""Where the losses go: the progress line, the run's history, and TensorBoard."""

import time
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from statistics import fmean

import torch
from torch.utils.tensorboard import SummaryWriter

from voicemill.progress import still
from voicemill.training.records import TENSORBOARD, Point, Progress
from voicemill.training.state import diverged

POINT_SECONDS = 20
AUDIO_SECONDS = 120
MOST_POINTS = 400
BLOWN_UP = 10  # times the lowest that the judged loss has been


class Curves:
    def __init__(self, run: Path, progress: Progress, judged: str, max_seconds: float) -> None:
        self._progress, self._judged, self._max_seconds = progress, judged, max_seconds
        # What a killed run logged after its last snapshot is taken back.
        self._writer = SummaryWriter(str(run / TENSORBOARD), purge_step=progress.steps + 1)
        self._losses: dict[str, list[float]] = defaultdict(list)
        self._noted_at, self._heard_at = time.monotonic(), -float("inf")

    def add(self, losses: Mapping[str, float]) -> None:
        for name, value in losses.items():
            self._losses[name].append(value)
        # The first step has a point to itself, so that a blow-up has something to be compared with.
        if not self._progress.history or time.monotonic() > self._noted_at + POINT_SECONDS:
            self.note({})

    def note(self, valid: Mapping[str, float]) -> None:
        progress, history = self._progress, self._progress.history
        train = {name: round(fmean(values), 4) for name, values in self._losses.items()}
        self._losses.clear()
        self._noted_at = time.monotonic()
        lowest = min((point.train[self._judged] for point in history if point.train), default=float("inf"))
        if train and train[self._judged] > BLOWN_UP * lowest:
            raise diverged(
                progress.steps, f"its {self._judged} rose from {lowest:.3g} to {train[self._judged]:.3g}"
            )
        for part, losses in (("train", train), ("valid", valid)):
            for name, value in losses.items():
                self._writer.add_scalar(f"{part}/{name}", value, progress.steps)
        self._writer.flush()
        if history and history[-1].step == progress.steps:
            history[-1].valid |= valid
        elif train:
            history.append(
                Point(step=progress.steps, seconds=progress.seconds, train=train, valid=dict(valid))
            )
        if len(history) > MOST_POINTS:
            _thin_out(history)
        if train:
            losses_text = ", ".join(f"{name} {value:.3g}" for name, value in train.items())
            minutes = max(0, self._max_seconds - progress.seconds) / 60
            still(f"Step {progress.steps}: {losses_text}. At most {minutes:.1f} minutes left.")

    @property
    def wants_audio(self) -> bool:
        return time.monotonic() > self._heard_at + AUDIO_SECONDS

    def hear(self, waves: Mapping[str, torch.Tensor], rate: int) -> None:
        self._heard_at = time.monotonic()
        for name, wave in waves.items():
            self._writer.add_audio(name, wave.float().nan_to_num().clamp(-1, 1), self._progress.steps, rate)
        self._writer.flush()


def _thin_out(history: list[Point]) -> None:
    """Drop the point that leaves the smallest gap, among those of the commoner kind."""
    held_out = sum(bool(point.valid) for point in history) > len(history) / 2
    inner = (n for n in range(1, len(history) - 1) if bool(history[n].valid) == held_out)
    del history[min(inner, key=lambda n: history[n + 1].step - history[n - 1].step)]
