"""The gains that make a voice's speakers equally loud.

They are measured once, at export: a stream cannot wait to hear how loud its own sentence will be.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from voicemill.audio.filters import LOUDNESS_METER, FilterChain
from voicemill.export.onnx_model import Trained
from voicemill.speech.sentence import Scales, Sentence
from voicemill.speech.stages import Stages
from voicemill.text.phonemes import sentences, token_ids

LUFS = -20.0  # any louder, and the limiter would shape ordinary peaks
MOST_GAIN_DB = 20.0  # a model that has yet to learn to speak is not turned up into loud noise
TEXT = (
    "Thanks for waiting, your new schedule is ready. She found both maps inside the old blue jacket. "
    "The harbour was calm again by early evening. Please tell me if you need a second copy of this list."
)
MOST_FRAMES = 400  # of a sentence: such a model can also drone on


def even_gains(trained: Trained, stages_file: Path, speakers: Mapping[str, int]) -> dict[str, float]:
    """In dB, by name."""
    stages, scales = Stages(stages_file), Scales(**trained.scales)
    tokens = [token_ids(phonemes, trained.id_map) for phonemes in sentences(TEXT, trained.espeak_voice)]
    gains = {}
    for name, speaker in speakers.items():
        random, meter = np.random.default_rng(0), FilterChain([LOUDNESS_METER], trained.sample_rate)
        list(meter(Sentence(stages, own, speaker, scales, random).take(MOST_FRAMES) for own in tokens))
        gains[name] = round(min(LUFS - meter.lufs, MOST_GAIN_DB), 2)
    return gains
