"""A trainer for ESPnet's tasks that runs against the clock, and can be stopped at any moment."""

import argparse
import math
import signal
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import torch
from espnet2.schedulers.abs_scheduler import AbsBatchStepScheduler
from espnet2.torch_utils.device_funcs import to_device
from espnet2.train.trainer import Trainer
from torch import Tensor

from voicemill.errors import Stopped
from voicemill.progress import tell
from voicemill.training import peers
from voicemill.training.curves import Curves
from voicemill.training.devices import is_out_of_memory
from voicemill.training.records import Progress
from voicemill.training.state import State, diverged
from voicemill.training.workers import STOP_SIGNALS

# For the schedules. By passes over a small corpus, the learning rate would fade long before VITS speaks.
EPOCH_STEPS = 1000
MOST_SKIPPED = 10  # steps in a row whose loss or gradient is not finite

Batch = dict[str, Tensor]
Turn = tuple[int, Tensor, Mapping[str, Tensor]]  # an optimiser's index, its loss, and the parts to show


class Batches(Protocol):
    """A step's batch follows from its number alone, so a resumed run gets those that it would have had."""

    def at(self, step: int) -> tuple[Batch, int]:
        """This process's share, and how many utterances all the shares hold."""


def arguments(task: Any, options: Mapping[str, Any]) -> argparse.Namespace:
    """These options, and ESPnet's defaults for the rest."""
    ours = {"use_preprocessor": False, "use_matplotlib": False, "num_att_plot": 0}  # the ids are Piper's
    return argparse.Namespace(**vars(task.get_parser().parse_args([])) | ours | dict(options))


def mean_losses(batches: Iterable[tuple[Mapping[str, Tensor], Tensor | float]]) -> dict[str, float]:
    """From each batch's losses and weight."""
    losses, weights = zip(*batches, strict=True)
    total = sum(weights)
    return {
        name: round(
            float(sum(own[name] * weight for own, weight in zip(losses, weights, strict=True)) / total), 4
        )
        for name in losses[0]
    }


class TimedTrainer(Trainer):
    """A recipe subclasses it, and fills in the methods up to `run`."""

    JUDGED: str  # the loss that says how good the model is

    @classmethod
    def start(cls, model: Any, args: argparse.Namespace) -> None:
        """Before a run's first step."""
        raise NotImplementedError

    @classmethod
    def turns(cls, model: Any, batch: Batch, args: argparse.Namespace) -> Iterator[Turn]:
        """The losses of a step. Each one's optimiser moves before the next is asked for."""
        raise NotImplementedError

    @classmethod
    def is_review_due(cls, progress: Progress) -> bool:
        raise NotImplementedError

    @classmethod
    def review(cls, state: State, batches: Iterable[Batch], args: argparse.Namespace) -> dict[str, float]:
        """The held-out losses. Also notes the best step in the progress, and whether it has converged."""
        raise NotImplementedError

    @classmethod
    def examples(cls, model: Any, batch: Batch, args: argparse.Namespace) -> dict[str, Tensor]:
        """Waveforms to listen to, by name, from a held-out batch."""
        raise NotImplementedError

    @classmethod
    def build_options(cls, args: argparse.Namespace) -> Any:
        return args

    @classmethod
    def run(
        cls,
        model: torch.nn.Module,
        optimizers: Sequence[torch.optim.Optimizer],
        schedulers: Sequence[Any],
        train_iter_factory: Batches,
        valid_iter_factory: Iterable[Batch],
        trainer_options: argparse.Namespace,
        **_: Any,
    ) -> None:
        args = trainer_options
        progress = Progress(recipe=args.recipe, run=args.run, continued_from=args.continued_from)
        state = State(model, optimizers, [own for own in schedulers if own], args.seed, progress)
        if args.resume:
            state.resume(Path(args.resume))
        else:
            cls.start(model, args)
        stops: list[int] = []
        for number in STOP_SIGNALS:  # for good: a process that died of a late one would take its peers along
            signal.signal(number, lambda number, _: stops.append(number))
        try:
            _Loop(cls, state, train_iter_factory, valid_iter_factory, args).run(stops)
        finally:
            state.wait()


class _Loop:
    """Every process takes the steps. Only the first one reviews, logs and saves."""

    def __init__(
        self,
        recipe: type[TimedTrainer],
        state: State,
        train: Batches,
        valid: Iterable[Batch],
        args: argparse.Namespace,
    ) -> None:
        self.recipe, self.state, self.train, self.valid, self.args = recipe, state, train, valid, args
        self.progress = progress = state.progress
        progress.device, progress.precision = (
            "cuda" if args.ngpu else "cpu",
            "bfloat16" if args.bfloat16 else "float32",
        )
        progress.batch_size, progress.processes = args.batch_size, peers.count()
        self.curves = (
            None if peers.rank() else Curves(Path(args.run), progress, recipe.JUDGED, args.max_seconds)
        )
        self.saved_at, self.saved_step, self.skipped = time.monotonic(), progress.steps, 0

    def run(self, stops: list[int]) -> None:
        args, progress = self.args, self.progress
        devices = f"{progress.processes} x {progress.device}" if progress.processes > 1 else progress.device
        tell(f"Training on {devices} from step {progress.steps}, in {Path(args.run).absolute()}")
        if args.start and not progress.steps:  # training must beat the weights that it starts from
            self._review()
        while not peers.anyone(bool(self.curves) and progress.is_over(args.max_seconds)):
            if peers.anyone(bool(stops) or time.time() >= (args.stop_at or math.inf)):
                self._save()
                raise Stopped("Training was stopped.")
            began = time.monotonic()
            try:
                self._step()
            except Exception as error:
                if is_out_of_memory(error):  # it will go on from here, with a smaller batch
                    self._save()
                raise
            if self.recipe.is_review_due(progress) or progress.is_over(args.max_seconds):
                self._review()
            # Saving now, if one more step would be too late.
            if 2 * time.monotonic() - began >= self.saved_at + args.snapshot_seconds:
                self._save()
        self._save()

    def _step(self) -> None:
        began, state, progress = time.perf_counter(), self.state, self.progress
        batch, utterances = self.train.at(progress.steps)
        seed = np.random.SeedSequence([state.seed, progress.steps, peers.rank()])
        torch.manual_seed(int(seed.generate_state(1)[0]))
        if not state.model.training:
            state.model.train()
        losses: dict[str, Tensor] = {}
        is_sound = True
        for index, loss, parts in self.recipe.turns(
            state.model, to_device(batch, progress.device), self.args
        ):
            is_sound &= _descend(loss, state.optimizers[index], self.args.grad_clip)
            losses |= parts
        # One copy from the device for them all.
        values = dict(zip(losses, torch.stack([*losses.values()]).detach().tolist(), strict=True))
        progress.steps += 1
        progress.utterances += utterances
        ends_epoch = progress.steps % EPOCH_STEPS == 0
        for scheduler in state.schedulers:
            if isinstance(scheduler, AbsBatchStepScheduler) or ends_epoch:
                scheduler.step()
        progress.seconds += time.perf_counter() - began
        self.skipped = 0 if is_sound else self.skipped + 1
        if self.skipped >= MOST_SKIPPED:
            raise diverged(
                progress.steps, f"{self.skipped} steps in a row had losses or gradients that are not finite"
            )
        if is_sound and self.curves:
            self.curves.add(values)

    @torch.no_grad()
    def _review(self) -> None:
        if not self.curves:
            return
        self.state.model.eval()
        torch.manual_seed(self.state.seed)
        losses = self.recipe.review(self.state, self._held_out(), self.args)
        if not all(map(math.isfinite, losses.values())):
            raise diverged(self.progress.steps, "its held-out loss is not finite")
        self.curves.note(losses)
        if self.curves.wants_audio or self.progress.is_over(self.args.max_seconds):
            waves = self.recipe.examples(self.state.model, next(self._held_out()), self.args)
            self.curves.hear(waves, self.args.tts_conf["sampling_rate"])

    def _held_out(self) -> Iterator[Batch]:
        return (to_device(batch, self.progress.device) for batch in self.valid)

    def _save(self) -> None:
        if self.curves and self.progress.steps > self.saved_step:
            self.curves.note({})  # it stops a run that has blown up
            self.saved_at, self.saved_step = time.monotonic(), self.progress.steps
            self.state.save(Path(self.args.run))


def _descend(loss: Tensor, optimizer: torch.optim.Optimizer, clip: float) -> bool:
    """Move the optimiser's own weights, unless any process's loss or gradient is not finite."""
    weights = [own for group in optimizer.param_groups for own in group["params"] if own.requires_grad]
    if not weights:
        return True
    loss.backward(inputs=weights)
    gradients = [weight.grad for weight in weights if weight.grad is not None]
    peers.average(gradients)
    norm = torch.nn.utils.get_total_norm(gradients)
    if is_sound := not peers.anyone(not (norm + loss).isfinite()):
        if clip > 0:
            torch.nn.utils.clip_grads_with_norm_(weights, clip, norm)
        optimizer.step()
    optimizer.zero_grad()
    return is_sound
