"""ESPnet's GAN-TTS task, with Voicemill's trainer."""

import argparse
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from espnet2.tasks.gan_tts import GANTTSTask

from voicemill.config_files import merged
from voicemill.training.espnet import step
from voicemill.training.espnet.batches import ClipBatches
from voicemill.training.espnet.run import sizes
from voicemill.training.records import Progress
from voicemill.training.start import inherit, read_weights
from voicemill.training.state import State
from voicemill.training.trainer import Batch, TimedTrainer, Turn, arguments, mean_losses

REVIEW_SECONDS = 300
SPEAKER_TABLE = "tts.generator.global_emb.weight"


class VITSTrainer(TimedTrainer):
    JUDGED = "mel"

    @classmethod
    def start(cls, model: Any, args: argparse.Namespace) -> None:
        if args.start:
            inherit(model, read_weights(Path(args.start)), SPEAKER_TABLE, dict(args.start_ids))

    @classmethod
    def turns(cls, model: Any, batch: Batch, args: argparse.Namespace) -> Iterator[Turn]:
        return step.turns(model, batch, args.bfloat16, args.generator_first)

    @classmethod
    def is_review_due(cls, progress: Progress) -> bool:
        last = next((point.seconds for point in reversed(progress.history) if point.valid), 0)
        return progress.seconds >= last + REVIEW_SECONDS

    @classmethod
    def review(cls, state: State, batches: Iterable[Batch], args: argparse.Namespace) -> dict[str, float]:
        losses = mean_losses(
            (step.generate(state.model, batch, args.bfloat16).losses, len(batch["text"])) for batch in batches
        )
        state.progress.best_step, state.progress.validation_loss = state.progress.steps, losses[cls.JUDGED]
        return losses

    @classmethod
    def examples(cls, model: Any, batch: Batch, args: argparse.Namespace) -> dict[str, torch.Tensor]:
        text, speech = (batch[name][0, : batch[f"{name}_lengths"][0]] for name in ("text", "speech"))
        frames = 2 * len(speech) // model.tts.generator.upsample_factor  # early durations can be absurd
        return {
            "real": speech,
            "model": model.tts.inference(text, sids=batch["sids"][0], max_len=frames)["wav"],
        }


class VITSTask(GANTTSTask):
    trainer = VITSTrainer

    @classmethod
    def blank_model(cls, recipe: Mapping[str, Any], tokens: list[str]) -> Any:
        return GANTTSTask.build_model(arguments(GANTTSTask, merged(recipe, sizes(tokens, 2))))

    @classmethod
    def get_parser(cls) -> Any:
        return GANTTSTask.get_parser()  # with the options of the stock trainer

    @classmethod
    def build_model(cls, args: argparse.Namespace) -> Any:
        return step.quicken(super().build_model(args))

    @classmethod
    def build_iter_factory(cls, args: argparse.Namespace, distributed_option: Any, mode: str) -> ClipBatches:
        whole = replace(distributed_option, distributed=False)  # ClipBatches shares them out
        return ClipBatches(super().build_iter_factory(args, whole, mode), args.batch_size, args.seed)


TASK = VITSTask
