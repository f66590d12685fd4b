"""The warm recipe as an ESPnet task."""

import argparse
import contextlib
from collections import defaultdict
from pathlib import Path
from typing import Any

import torch
from espnet2.tasks.tts import TTSTask

from voicemill.errors import VoicemillError
from voicemill.progress import still
from voicemill.training.base import PIPER
from voicemill.training.launch import launch, speaker_rows
from voicemill.training.run import Plan
from voicemill.training.snapshot import State
from voicemill.training.start import inherit, read_weights
from voicemill.training.trainer import TimedTrainer
from voicemill.training.warm.batches import Crops, HeldOut
from voicemill.training.warm.calibration import calibrate
from voicemill.training.warm.frames import Group, sound_of, write_frames
from voicemill.training.warm.generator import Generator, build_networks
from voicemill.training.warm.inputs import with_places
from voicemill.training.warm.learner import Learner
from voicemill.training.warm.teacher import Teacher

FRAMES = Path("work", "frames")
BATCH_SIZE = 16
# Training ends when the best step is this far back, or a third of all steps if that is more.
PATIENCE_STEPS = 600
LEAST_PATIENCE_STEPS = 300  # for a continued run; it must outlast the warm-up
LEAST_GAIN = 0.0002
SPEAKER_TABLE = "networks.styles.weight"


class WarmTrainer(TimedTrainer):
    LOSS = "error"
    ROUND_STEPS = 100

    @classmethod
    def start(cls, model: Learner, args: argparse.Namespace) -> None:
        if args.start:
            weights = read_weights(Path(args.start))
            _check_sizes(model, weights)
            rows = {0: 0} | {new + 1: old + 1 for new, old in args.start_ids.items()}
            inherit(model, weights, SPEAKER_TABLE, rows)
        for speaker, groups in _by_speaker(args).items():
            model.describe(speaker + 1, sound_of(groups))
        for copy in (model.average, model.best):
            copy.load_state_dict(model.networks.state_dict())

    @classmethod
    def review(cls, state: State, validate: Any, is_last: bool, args: argparse.Namespace) -> None:
        model, progress, loss = state.model, state.progress, validate()
        assert isinstance(model, Learner)
        if progress.validation_loss is None or loss <= progress.validation_loss - LEAST_GAIN:
            progress.best_step, progress.validation_loss = progress.steps, loss
            model.best.load_state_dict(model.average.state_dict())
        patience = max(PATIENCE_STEPS * args.change, LEAST_PATIENCE_STEPS, progress.steps / 3)
        progress.converged = progress.steps - progress.best_step >= patience

    @classmethod
    def best_weights(cls, model: Learner, args: argparse.Namespace) -> dict[str, torch.Tensor]:
        teacher = Teacher.load(Path(args.teacher))
        generator = Generator(args.tts_conf, args.piper).eval()
        generator.backbone.load_state_dict(teacher.backbone.state_dict())
        generator.networks.load_state_dict(model.best.state_dict())
        lessons = [with_places(torch.tensor(latents)) for latents in teacher.sample_sentences()]
        for speaker, groups in _by_speaker(args).items():
            if speaker >= 0:
                still(f"Calibrating the speaker with id {speaker}")
                pace = sum(own.spoken_frames for own in groups) / max(
                    1, sum(own.base_frames for own in groups)
                )
                calibrate(generator, speaker + 1, sound_of(groups), min(max(pace, 0.5), 2), lessons)
        return generator.state_dict()


class WarmTask(TTSTask):
    trainer = WarmTrainer

    @classmethod
    def build_model(cls, args: argparse.Namespace) -> Learner:
        return Learner(build_networks(args.tts_conf), args.tts_conf["input_noise"])

    @classmethod
    def build_iter_factory(cls, args: argparse.Namespace, distributed_option: Any, mode: str) -> Any:
        groups = [Group(**group) for group in args.groups]
        return (
            Crops(groups, args.new_speakers, args.batch_size, args.seed)
            if mode == "train"
            else HeldOut(groups, args.new_speakers)
        )


def run_task(plan: Plan) -> None:
    assert plan.base
    with contextlib.chdir(plan.results):
        teacher = Teacher.load(plan.base / PIPER)
        groups = write_frames(plan.data, plan.origin.not_held_out, teacher, FRAMES, plan.threads)
    options = {
        "token_list": list(teacher.id_map),
        "teacher": str(plan.base / PIPER),
        "piper": {"espeak_voice": teacher.espeak_voice, "id_map": teacher.id_map},
        "groups": [group.model_dump(mode="json") for group in groups],
        "change": plan.origin.change,
        "new_speakers": plan.origin.changed_speakers,
        "tts_conf": {"speakers": speaker_rows(plan)},
    }
    launch(WarmTask, plan, BATCH_SIZE, options)


def _by_speaker(args: argparse.Namespace) -> dict[int, list[Group]]:
    groups = defaultdict(list)
    for group in args.groups:
        groups[group["speaker"]].append(Group(**group))
    return groups


def _check_sizes(model: Learner, weights: dict[str, torch.Tensor]) -> None:
    for name, parameter in model.networks.named_parameters("networks"):
        if name != SPEAKER_TABLE and getattr(weights.get(name), "shape", None) != parameter.shape:
            raise VoicemillError(
                "train.base: that voice has other sizes than this recipe. Give train.espnet_config the "
                "tts_conf that it was trained with."
            )
