"""What the warm recipe does before and after its steps."""

import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
import yaml

from voicemill.config_files import merged
from voicemill.files import whole, write_text
from voicemill.progress import still
from voicemill.training.base import PIPER
from voicemill.training.plan import Plan
from voicemill.training.records import CONFIG, MODEL, Progress, Task
from voicemill.training.warm.calibration import calibrate
from voicemill.training.warm.frames import write_frames
from voicemill.training.warm.generator import Generator
from voicemill.training.warm.groups import by_speaker, sound_of
from voicemill.training.warm.inputs import with_places
from voicemill.training.warm.teacher import Teacher

FRAMES = Path("work", "frames")


def prepare(plan: Plan, threads: int) -> tuple[dict[str, Any], list[Path]]:
    """The options of the steps, and the files that they read."""
    assert plan.base
    with contextlib.chdir(plan.results):
        teacher = Teacher.load(plan.base / PIPER)
        groups = write_frames(plan.clips, set(plan.origin.not_held_out), teacher, FRAMES, threads)
    options = {
        "token_list": list(teacher.id_map),
        "teacher": str(plan.base / PIPER),
        "groups": [group.model_dump(mode="json") for group in groups],
        "change": plan.origin.change,
        "new_speakers": plan.origin.changed_speakers,
        "tts_conf": {"speakers": plan.speaker_rows},
    }
    return dict(merged(plan.recipe, options)), [group.file for group in groups]


def finish(task: Task, learner: Mapping[str, torch.Tensor], progress: Progress) -> None:
    """Join the best networks to the base's backbone, and calibrate them to each speaker."""
    if progress.validation_loss is None:  # it was stopped before its first review
        progress.best_step = progress.steps
    prefix = "average." if progress.validation_loss is None else "best."
    networks = {name.removeprefix(prefix): own for name, own in learner.items() if name.startswith(prefix)}
    teacher = Teacher.load(task.results / task.options["teacher"])
    piper = {"espeak_voice": teacher.espeak_voice, "id_map": teacher.id_map}
    generator = Generator(task.options["tts_conf"], piper).eval()
    generator.backbone.load_state_dict(teacher.backbone.state_dict())
    generator.networks.load_state_dict(networks)
    lessons = [with_places(torch.tensor(latents)) for latents in teacher.sample_sentences()]
    with contextlib.chdir(task.results):
        for speaker, groups in by_speaker(task.options["groups"]).items():
            if speaker >= 0:
                still(f"Calibrating the speaker with id {speaker}")
                pace = sum(own.spoken_frames for own in groups) / max(
                    1, sum(own.base_frames for own in groups)
                )
                calibrate(generator, speaker + 1, sound_of(groups), min(max(pace, 0.5), 2), lessons)
    write_text(task.folder / CONFIG, yaml.safe_dump({"tts_conf": task.options["tts_conf"], "piper": piper}))
    with whole(task.folder / MODEL) as draft:
        torch.save(generator.state_dict(), draft)
