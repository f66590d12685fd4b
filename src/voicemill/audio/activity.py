"""Where in a recording someone speaks."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
from faster_whisper.vad import get_vad_model

from voicemill.audio.levels import ANALYSIS_RATE, Samples, frame_levels

VAD_FRAME = 512
LEVEL_FRAME = 128
FRAME_SECONDS = LEVEL_FRAME / ANALYSIS_RATE
# The detector starts afresh in each block, so blocks are long. They hold whole frames.
BLOCK_SECONDS = 240


@dataclass
class Activity:
    """One value for each frame of FRAME_SECONDS."""

    speech: npt.NDArray[np.floating]  # Silero VAD's probability
    level: npt.NDArray[np.floating]  # dB


def detect_activity(blocks: Iterable[Samples]) -> Activity:
    """`blocks` are at ANALYSIS_RATE, and all but the last are BLOCK_SECONDS long."""
    speech, level = [], []
    for block in blocks:
        level.append(frame_levels(block, LEVEL_FRAME))
        probability = get_vad_model()(np.pad(block, (0, -len(block) % VAD_FRAME))).ravel()
        speech.append(np.repeat(probability, VAD_FRAME // LEVEL_FRAME)[: len(level[-1])])
    return Activity(np.concatenate(speech), np.concatenate(level))
