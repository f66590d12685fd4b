"""Starting one of ESPnet's tasks on a plan."""

import argparse
import contextlib
from collections.abc import Mapping
from typing import Any

import torch

from voicemill.config_files import merged
from voicemill.paths import NVIDIA_DEVICE
from voicemill.progress import tell
from voicemill.training.run import Plan


def arguments(task: Any, options: Mapping[str, Any]) -> argparse.Namespace:
    """These options, and ESPnet's defaults for the rest."""
    return argparse.Namespace(**vars(task.get_parser().parse_args([])) | dict(options))


def speaker_rows(plan: Plan) -> int:
    """With one row ESPnet would build no speaker table, and Piper would send no id."""
    return max(2, max(plan.origin.speakers) + 1)


def launch(task: Any, plan: Plan, auto_batch_size: int, own: Mapping[str, Any]) -> None:
    """`own` are the options that only this task needs."""
    gpu = torch.cuda.is_available()
    if NVIDIA_DEVICE.exists() and not gpu:
        tell(f"There is a GPU, but torch cannot use it. Its driver must support CUDA {torch.version.cuda}.")
    if plan.origin.parent:
        tell(f"{plan.origin.change:.0%} of the corpus or less has changed since {plan.origin.parent}.")
    options = {
        "recipe": plan.settings.recipe,
        "output_dir": str(plan.run),
        "max_seconds": plan.origin.allowed_seconds(60 * plan.settings.max_minutes),
        "continued_from": plan.origin.parent,
        "start": plan.start and str(plan.start),
        "start_ids": plan.start_ids,
        "ngpu": int(gpu),
        "batch_size": auto_batch_size if plan.settings.batch_size == "auto" else plan.settings.batch_size,
        "use_preprocessor": False,  # the ids are Piper's, which ESPnet's tokenisers cannot make
        "use_matplotlib": False,
        "num_att_plot": 0,
    }
    with contextlib.chdir(plan.results):
        task.main(arguments(task, merged(plan.recipe, options | dict(own))))
