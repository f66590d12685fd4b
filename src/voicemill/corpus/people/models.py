"""Fetching the model that hears overlapping speech."""

import shutil
from contextlib import suppress
from pathlib import Path

import numpy as np

from voicemill.audio.levels import ANALYSIS_RATE
from voicemill.audio.overlap import OverlapDetector
from voicemill.cache import cached
from voicemill.errors import VoicemillError
from voicemill.files import digest, whole
from voicemill.hub import downloading
from voicemill.progress import tell

SETTING = "diarize.overlap_model"
FILE = "onnx/model.onnx"


def fetch_overlap(model: str, target: Path) -> None:
    """Put `model`, a hub name or an ONNX file, at `target`."""
    with whole(target) as draft:
        if Path(model).is_file():
            shutil.copyfile(model, draft)
        else:
            shutil.copyfile(cached(f"overlap-{digest(model)}.onnx", lambda to: _download(model, to)), draft)
        try:
            OverlapDetector(draft).second_voice(np.zeros(ANALYSIS_RATE, np.float32), 0, 1)
        except Exception:  # ONNX Runtime's errors have no base of their own
            raise VoicemillError(
                f"{SETTING}: {model} is not pyannote's segmentation model in ONNX."
            ) from None


def _download(model: str, target: Path) -> None:
    from huggingface_hub import hf_hub_download

    with suppress(OSError, ValueError):
        shutil.copyfile(hf_hub_download(model, FILE, local_files_only=True), target)
        return
    otherwise = "With null the run goes on without it, and lets more overlapping speech through."
    with downloading(f"{SETTING}: {model}, which is not a file,", otherwise):
        tell(f"Downloading {model}")
        stored = hf_hub_download(model, FILE)
    shutil.copyfile(stored, target)
