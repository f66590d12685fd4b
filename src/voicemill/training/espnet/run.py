"""What the espnet recipe does before and after its steps."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
import yaml

from voicemill.config_files import merged
from voicemill.files import whole, write_text
from voicemill.training.layout import PARTS, read_tokens
from voicemill.training.plan import Plan
from voicemill.training.records import CONFIG, MODEL, Progress, Task

SHAPES = "speech_shape"
# ESPnet's name and type for each file that it reads.
COLUMNS = {"token_ids": ("text", "text_int"), "wav.scp": ("speech", "sound"), "utt2sid": ("sids", "text_int")}


def sizes(tokens: list[str], speakers: int) -> dict[str, Any]:
    return {"token_list": tokens, "tts_conf": {"generator_params": {"spks": speakers}}}


def steps_options(data: Path, tokens: list[str], speakers: int) -> dict[str, Any]:
    options = sizes(tokens, speakers) | {"batch_type": "sorted"}
    for part in PARTS:
        options[f"{part}_shape_file"] = [str(data / part / SHAPES)]
        options[f"{part}_data_path_and_name_and_type"] = [
            [str(data / part / name), *column] for name, column in COLUMNS.items()
        ]
    return options


def prepare(plan: Plan, threads: int) -> tuple[dict[str, Any], list[Path]]:
    """The options of the steps, and the files that they read."""
    options = steps_options(plan.data, read_tokens(plan.results / plan.data), plan.speaker_rows)
    lists = [plan.data / part / name for part in PARTS for name in (SHAPES, *COLUMNS)]
    return dict(merged(plan.recipe, options)), lists + [clip.wav for clip in plan.clips]


def finish(task: Task, weights: Mapping[str, torch.Tensor], progress: Progress) -> None:
    """The last weights count as the best: a GAN sounds better long after its held-out mel loss is flat."""
    from espnet2.tasks.gan_tts import GANTTSTask

    from voicemill.training.trainer import arguments

    if progress.best_step != progress.steps:  # it was stopped between two reviews
        progress.best_step, progress.validation_loss = progress.steps, None
    write_text(task.folder / CONFIG, yaml.safe_dump(vars(arguments(GANTTSTask, task.options))))
    with whole(task.folder / MODEL) as draft:
        torch.save(dict(weights), draft)
