"""ESPnet's GAN trainer, run against the clock, with snapshots that appear whole."""

import argparse
import dataclasses
import logging
import signal
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from espnet2.torch_utils.set_all_random_seed import set_all_random_seed
from espnet2.train.gan_trainer import GANTrainer, GANTrainerOptions
from espnet2.train.reporter import Reporter
from espnet2.utils.build_dataclass import build_dataclass

from voicemill.errors import VoicemillError, check_format
from voicemill.files import whole
from voicemill.progress import tell
from voicemill.training.run import FORMAT, MODEL, PROGRESS, SNAPSHOT, Progress

log = logging.getLogger(__name__)

SNAPSHOT_SECONDS = 120
REPORT_SECONDS = 20
MEL_LOSS = "generator_mel_loss"

Batch = tuple[list[str], dict[str, torch.Tensor]]


@dataclasses.dataclass
class TimedOptions(GANTrainerOptions):
    max_seconds: float
    batch_size: int


@dataclasses.dataclass
class State:
    """What a snapshot holds."""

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


class TimedTrainer(GANTrainer):
    """The steps are ESPnet's own. Only the loop around them differs."""

    @classmethod
    def build_options(cls, args: argparse.Namespace) -> TimedOptions:
        return build_dataclass(TimedOptions, args)

    @classmethod
    def run(
        cls,
        model: torch.nn.Module,
        optimizers: Sequence[torch.optim.Optimizer],
        schedulers: Sequence[Any],
        train_iter_factory: Any,
        valid_iter_factory: Any,
        plot_attention_iter_factory: None,
        trainer_options: TimedOptions,
        distributed_option: Any,
    ) -> None:
        options, folder = trainer_options, Path(trainer_options.output_dir)
        state = State(model, optimizers, [s for s in schedulers if s], Progress(run=folder.as_posix()))
        if (folder / SNAPSHOT).exists():
            state.resume(folder / SNAPSHOT)
        elif (folder / PROGRESS).exists():
            raise VoicemillError(
                f"{folder.absolute() / SNAPSHOT} is gone, so this run cannot go on. Lower train.max_minutes "
                "to keep the model as it is, or remove its folder to start afresh."
            )
        progress = state.progress
        progress.batch_size, progress.device = options.batch_size, "cuda" if options.ngpu else "cpu"
        stopped: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: stopped.append(number))
        tell(f"Training on {progress.device} from step {progress.steps}, in {folder.absolute()}")
        set_all_random_seed(options.seed + progress.steps)

        batches, saved_at = _endless(train_iter_factory, state), progress.seconds
        while progress.seconds < options.max_seconds and not stopped:
            until = min(options.max_seconds, progress.seconds + REPORT_SECONDS)
            reporter = Reporter(epoch=1)
            with reporter.observe("train") as observed:
                cls.train_one_epoch(
                    model=model,
                    iterator=_timed(batches, progress, until, stopped),
                    optimizers=optimizers,
                    schedulers=schedulers,
                    scaler=None,
                    reporter=observed,
                    summary_writer=None,
                    options=options,
                    distributed_option=distributed_option,
                )
            log.info(reporter.log_message())
            tell(
                f"Step {progress.steps}, mel loss {reporter.get_value('train', MEL_LOSS):.1f}, "
                f"{max(0, options.max_seconds - progress.seconds) / 60:.1f} minutes left"
            )
            if stopped or progress.seconds >= min(options.max_seconds, saved_at + SNAPSHOT_SECONDS):
                state.save(folder / SNAPSHOT)
                saved_at = progress.seconds
        if stopped:
            if progress.seconds > saved_at:
                state.save(folder / SNAPSHOT)
            raise VoicemillError(f"Training stopped at step {progress.steps}. The same command carries on.")

        reporter = Reporter(epoch=1)
        with reporter.observe("valid") as observed:
            cls.validate_one_epoch(
                model, valid_iter_factory.build_iter(1), observed, options, distributed_option
            )
        progress.validation_mel_loss = round(float(reporter.get_value("valid", MEL_LOSS)), 3)
        with whole(folder / MODEL) as draft:
            torch.save(model.state_dict(), draft)
        progress.save(folder / PROGRESS)


def _endless(factory: Any, state: State) -> Iterator[Batch]:
    """One shuffled pass after another. A resumed run begins a new pass."""
    while True:
        state.progress.epochs += 1
        yield from factory.build_iter(state.progress.epochs)
        for scheduler in state.schedulers:
            scheduler.step()


def _timed(batches: Iterator[Batch], progress: Progress, until: float, stopped: list[int]) -> Iterator[Batch]:
    """At least one batch. Each is counted when the trainer comes back for the next."""
    while True:
        start = time.perf_counter()
        keys, batch = next(batches)
        yield keys, batch
        progress.steps += 1
        progress.utterances += len(keys)
        progress.seconds += time.perf_counter() - start
        if progress.seconds >= until or stopped:
            return
