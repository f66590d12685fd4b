"""ESPnet's GAN-TTS task, given Voicemill's data folder and trainer."""

import argparse
import contextlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from espnet2.tasks.gan_tts import GANTTSTask

from voicemill.config import TrainSettings
from voicemill.config_files import merged
from voicemill.paths import NVIDIA_DEVICE
from voicemill.progress import tell
from voicemill.training.layout import PARTS, read_rows, read_tokens
from voicemill.training.trainer import TimedTrainer


class TimedTask(GANTTSTask):
    trainer = TimedTrainer


def run_task(
    results: Path, data: Path, run: Path, recipe: Mapping[str, Any], settings: TrainSettings
) -> None:
    """`data` and `run` are relative to `results`, like the paths in wav.scp."""
    with contextlib.chdir(results):
        options = vars(TimedTask.get_parser().parse_args([]))
        options |= merged(recipe, _run_options(data, run, settings))
        TimedTask.main(argparse.Namespace(**options))


def _run_options(data: Path, run: Path, settings: TrainSettings) -> dict[str, Any]:
    gpu = torch.cuda.is_available()
    if NVIDIA_DEVICE.exists() and not gpu:
        tell(f"There is a GPU, but torch cannot use it. Its driver must support CUDA {torch.version.cuda}.")
    highest_id = max(int(sid) for _, sid in read_rows(data / "train" / "utt2sid"))
    options: dict[str, Any] = {
        "output_dir": str(run),
        "max_seconds": 60 * settings.max_minutes,
        "ngpu": int(gpu),
        "num_workers": 0,  # reading WAVs is quick, and a signal would kill workers before the last snapshot
        "batch_type": "sorted",
        "batch_size": _auto_batch_size() if settings.batch_size == "auto" else settings.batch_size,
        "token_list": read_tokens(data),
        "use_preprocessor": False,  # the ids are Piper's, which ESPnet's tokenisers cannot make
        "use_matplotlib": False,
        "num_att_plot": 0,
        # With one row ESPnet would build no speaker table, and Piper would send no id.
        "tts_conf": {"generator_params": {"spks": max(2, highest_id + 1)}},
    }
    for part in PARTS:
        options[f"{part}_shape_file"] = [str(data / part / "speech_shape")]
        options[f"{part}_data_path_and_name_and_type"] = [
            (str(data / part / "token_ids"), "text", "text_int"),
            (str(data / part / "wav.scp"), "speech", "sound"),
            (str(data / part / "utt2sid"), "sids", "text_int"),
        ]
    return options


def _auto_batch_size() -> int:
    if not torch.cuda.is_available():
        return 4
    # A cautious gigabyte for each clip.
    return min(32, max(2, torch.cuda.mem_get_info()[0] // 2**30 - 2))
