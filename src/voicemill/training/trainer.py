"""ESPnet's trainer, run against the clock, with snapshots that appear whole."""

import argparse
import logging
import signal
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from espnet2.schedulers.abs_scheduler import AbsBatchStepScheduler
from espnet2.torch_utils.set_all_random_seed import set_all_random_seed
from espnet2.train.reporter import Reporter
from espnet2.train.trainer import Trainer

from voicemill.errors import VoicemillError
from voicemill.files import whole
from voicemill.progress import still, tell
from voicemill.training.records import MODEL, PROGRESS, SNAPSHOT, Progress
from voicemill.training.snapshot import State

log = logging.getLogger(__name__)

SNAPSHOT_SECONDS = 120
ROUND_SECONDS = 20

Batch = tuple[list[str], dict[str, torch.Tensor]]


class TimedTrainer(Trainer):
    """The steps are ESPnet's own. Only the loop around them differs: it goes in rounds, not epochs.

    A recipe subclasses it. Its options are ESPnet's, with all of the task's arguments as `args`.
    """

    LOSS: str  # the one that is shown and validated by
    ROUND_STEPS: int

    @classmethod
    def start(cls, model: Any, args: argparse.Namespace) -> None:
        """Before the first step."""
        raise NotImplementedError

    @classmethod
    def review(cls, state: State, validate: Any, is_last: bool, args: argparse.Namespace) -> None:
        """After a round: note the best step in the progress, and whether training has converged."""
        raise NotImplementedError

    @classmethod
    def best_weights(cls, model: Any, args: argparse.Namespace) -> dict[str, torch.Tensor]:
        """After the last round."""
        raise NotImplementedError

    @classmethod
    def build_options(cls, args: argparse.Namespace) -> Any:
        options = super().build_options(args)
        options.args = args
        return options

    @classmethod
    def run(
        cls,
        model: torch.nn.Module,
        optimizers: Sequence[torch.optim.Optimizer],
        schedulers: Sequence[Any],
        train_iter_factory: Any,
        valid_iter_factory: Any,
        plot_attention_iter_factory: None,
        trainer_options: Any,
        distributed_option: Any,
    ) -> None:
        args, folder = trainer_options.args, Path(trainer_options.output_dir)
        progress = Progress(recipe=args.recipe, run=folder.as_posix(), continued_from=args.continued_from)
        state = State(model, optimizers, [scheduler for scheduler in schedulers if scheduler], progress)
        if (folder / SNAPSHOT).exists():
            state.resume(folder / SNAPSHOT)
        else:
            cls.start(model, args)
        progress = state.progress
        progress.batch_size, progress.device = args.batch_size, "cuda" if args.ngpu else "cpu"
        stopped: list[int] = []
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda number, _: stopped.append(number))
        tell(f"Training on {progress.device} from step {progress.steps}, in {folder.absolute()}")
        set_all_random_seed(args.seed + progress.steps)
        shared = {"model": model, "options": trainer_options, "distributed_option": distributed_option}

        def validate() -> float:
            reporter = Reporter(epoch=1)
            with reporter.observe("valid") as observed:
                cls.validate_one_epoch(iterator=valid_iter_factory.build_iter(1), reporter=observed, **shared)
            log.info(reporter.log_message())
            return round(float(reporter.get_value("valid", cls.LOSS)), 4)

        if args.start and not progress.steps:  # training must beat the weights that it starts from
            cls.review(state, validate, False, args)
        batches, saved_at, is_reviewed = _endless(train_iter_factory, state), progress.seconds, False
        while not progress.converged and progress.seconds < args.max_seconds and not stopped:
            until = min(args.max_seconds, progress.seconds + ROUND_SECONDS)
            reporter = Reporter(epoch=1)
            with reporter.observe("train") as observed:
                cls.train_one_epoch(
                    iterator=_round(batches, progress, until, cls.ROUND_STEPS, stopped),
                    optimizers=optimizers,
                    schedulers=schedulers,
                    scaler=None,
                    reporter=observed,
                    summary_writer=None,
                    **shared,
                )
            log.info(reporter.log_message())
            still(
                f"Step {progress.steps}, loss {reporter.get_value('train', cls.LOSS):.3g}, "
                f"at most {max(0, args.max_seconds - progress.seconds) / 60:.1f} minutes left"
            )
            if is_reviewed := not stopped:
                cls.review(state, validate, progress.seconds >= args.max_seconds, args)
            if progress.seconds >= saved_at + SNAPSHOT_SECONDS - ROUND_SECONDS:
                state.save(folder / SNAPSHOT)
                saved_at = progress.seconds
        if progress.seconds > saved_at:
            state.save(folder / SNAPSHOT)
        if stopped:
            raise VoicemillError(f"Training stopped at step {progress.steps}. The same command carries on.")

        if not is_reviewed:  # the snapshot was already past the limit
            cls.review(state, validate, True, args)
        with whole(folder / MODEL) as draft:
            torch.save(cls.best_weights(model, args), draft)
        progress.save(folder / PROGRESS)


def _endless(factory: Any, state: State) -> Iterator[Batch]:
    """One shuffled pass after another. A resumed run begins a new pass."""
    while True:
        state.progress.epochs += 1
        yield from factory.build_iter(state.progress.epochs)
        for scheduler in state.schedulers:
            if not isinstance(scheduler, AbsBatchStepScheduler):
                scheduler.step()


def _round(
    batches: Iterator[Batch], progress: Progress, until: float, steps: int, stopped: list[int]
) -> Iterator[Batch]:
    """At least one batch. Each is counted when the trainer comes back for the next."""
    for _ in range(steps):
        start = time.perf_counter()
        keys, batch = next(batches)
        yield keys, batch
        progress.steps += 1
        progress.utterances += len(keys)
        progress.seconds += time.perf_counter() - start
        if progress.seconds >= until or stopped:
            return
