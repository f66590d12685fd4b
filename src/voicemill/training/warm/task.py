"""The warm recipe as an ESPnet task."""

import argparse
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import torch
from espnet2.tasks.tts import TTSTask

from voicemill.errors import VoicemillError
from voicemill.training.records import Progress
from voicemill.training.start import inherit, read_weights
from voicemill.training.state import State
from voicemill.training.trainer import Batch, TimedTrainer, Turn, mean_losses
from voicemill.training.warm.batches import Crops, HeldOut
from voicemill.training.warm.generator import build_networks
from voicemill.training.warm.groups import Group, by_speaker, sound_of
from voicemill.training.warm.learner import Learner
from voicemill.training.warm.synthesizer import Synthesizer

REVIEW_STEPS = 100
# Training ends when the best step is this far back, or a third of all steps if that is more.
PATIENCE_STEPS = 600
LEAST_PATIENCE_STEPS = 300  # for a continued run; it must outlast the warm-up
LEAST_GAIN = 0.0002
SPEAKER_TABLE = "networks.styles.weight"
EXAMPLE_FRAMES = 400


class WarmTrainer(TimedTrainer):
    JUDGED = "error"

    @classmethod
    def start(cls, model: Learner, args: argparse.Namespace) -> None:
        if args.start:
            weights = read_weights(Path(args.start))
            _check_sizes(model, weights)
            rows = {0: 0} | {new + 1: old + 1 for new, old in args.start_ids}
            inherit(model, weights, SPEAKER_TABLE, rows)
        for speaker, groups in by_speaker(args.groups).items():
            model.describe(speaker + 1, sound_of(groups))
        for copy in (model.average, model.best):
            copy.load_state_dict(model.networks.state_dict())

    @classmethod
    def turns(cls, model: Learner, batch: Batch, args: argparse.Namespace) -> Iterator[Turn]:
        loss, parts, _ = model(**batch)
        yield 0, loss, parts

    @classmethod
    def is_review_due(cls, progress: Progress) -> bool:
        return progress.steps % REVIEW_STEPS == 0

    @classmethod
    def review(cls, state: State, batches: Iterable[Batch], args: argparse.Namespace) -> dict[str, float]:
        model, progress = state.model, state.progress
        losses = mean_losses(model(**batch)[1:] for batch in batches)
        if progress.validation_loss is None or losses[cls.JUDGED] <= progress.validation_loss - LEAST_GAIN:
            progress.best_step, progress.validation_loss = progress.steps, losses[cls.JUDGED]
            model.best.load_state_dict(model.average.state_dict())
        patience = max(PATIENCE_STEPS * args.change, LEAST_PATIENCE_STEPS, progress.steps / 3)
        progress.converged = progress.steps - progress.best_step >= patience
        return losses

    @classmethod
    def examples(cls, model: Learner, batch: Batch, args: argparse.Namespace) -> dict[str, torch.Tensor]:
        synthesizer = Synthesizer(args.tts_conf["sampling_rate"])
        sounds = model.both_sounds(batch["frames"][:1, :EXAMPLE_FRAMES], batch["rows"][:1])
        return {name: synthesizer(sound.cpu()) for name, sound in zip(("real", "model"), sounds, strict=True)}


class WarmTask(TTSTask):
    trainer = WarmTrainer

    @classmethod
    def build_model(cls, args: argparse.Namespace) -> Learner:
        return Learner(build_networks(args.tts_conf), args.tts_conf["input_noise"], args.bfloat16)

    @classmethod
    def build_iter_factory(cls, args: argparse.Namespace, distributed_option: Any, mode: str) -> Any:
        groups = [Group(**group) for group in args.groups]
        if mode == "train":
            return Crops(groups, args.new_speakers, args.batch_size, args.seed)
        return HeldOut(groups, args.new_speakers)


TASK = WarmTask


def _check_sizes(model: Learner, weights: dict[str, torch.Tensor]) -> None:
    for name, parameter in model.networks.named_parameters("networks"):
        if name != SPEAKER_TABLE and getattr(weights.get(name), "shape", None) != parameter.shape:
            raise VoicemillError(
                "train.base: that voice has other sizes than this recipe. Give train.espnet_config the "
                "tts_conf that it was trained with."
            )
