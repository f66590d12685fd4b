"""The espnet recipe: ESPnet's GAN-TTS task, given Voicemill's data folder and trainer."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from espnet2.tasks.gan_tts import GANTTSTask
from espnet2.train.gan_trainer import GANTrainer

from voicemill.config_files import merged
from voicemill.text.phonemes import token_list
from voicemill.training.launch import arguments, launch, speaker_rows
from voicemill.training.layout import PARTS, read_tokens
from voicemill.training.run import Plan
from voicemill.training.snapshot import State
from voicemill.training.start import inherit, read_weights
from voicemill.training.trainer import TimedTrainer


class TimedGANTrainer(TimedTrainer, GANTrainer):
    """The last weights count as the best: a GAN sounds better long after its held-out mel loss is flat."""

    LOSS = "generator_mel_loss"
    ROUND_STEPS = 1000
    SPEAKER_TABLE = "tts.generator.global_emb.weight"

    @classmethod
    def start(cls, model: Any, args: argparse.Namespace) -> None:
        if args.start:
            inherit(model, read_weights(Path(args.start)), cls.SPEAKER_TABLE, args.start_ids)

    @classmethod
    def review(cls, state: State, validate: Any, is_last: bool, args: argparse.Namespace) -> None:
        if is_last:
            state.progress.best_step, state.progress.validation_loss = state.progress.steps, validate()

    @classmethod
    def best_weights(cls, model: Any, args: argparse.Namespace) -> dict[str, torch.Tensor]:
        return dict(model.state_dict())


class TimedTask(GANTTSTask):
    trainer = TimedGANTrainer

    @classmethod
    def blank_model(cls, recipe: Mapping[str, Any]) -> torch.nn.Module:
        return cls.build_model(arguments(cls, merged(recipe, _sizes(token_list(), 2))))


def run_task(plan: Plan) -> None:
    options = _sizes(read_tokens(plan.results / plan.data), speaker_rows(plan))
    # Reading WAVs is quick, and a signal would kill workers before the last snapshot.
    options |= {"num_workers": 0, "batch_type": "sorted"}
    for part in PARTS:
        options[f"{part}_shape_file"] = [str(plan.data / part / "speech_shape")]
        options[f"{part}_data_path_and_name_and_type"] = [
            (str(plan.data / part / "token_ids"), "text", "text_int"),
            (str(plan.data / part / "wav.scp"), "speech", "sound"),
            (str(plan.data / part / "utt2sid"), "sids", "text_int"),
        ]
    launch(TimedTask, plan, _auto_batch_size(), options)


def _sizes(tokens: list[str], speakers: int) -> dict[str, Any]:
    return {"token_list": tokens, "tts_conf": {"generator_params": {"spks": speakers}}}


def _auto_batch_size() -> int:
    if not torch.cuda.is_available():
        return 4
    # A cautious gigabyte for each clip.
    return min(32, max(2, torch.cuda.mem_get_info()[0] // 2**30 - 2))
