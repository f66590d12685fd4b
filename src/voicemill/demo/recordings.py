"""Recordings for the demo, spoken by two public-domain Piper voices."""

from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path

import numpy as np
import onnxruntime
import soundfile as sf
from piper import PiperVoice

from voicemill.audio.levels import Samples
from voicemill.files import whole
from voicemill.piper_hub import download_voice

SPEAKERS = ("john", "ljspeech")
SENTENCES = files(__package__).joinpath("sentences.txt").read_text("utf-8").splitlines()
RATE = 22050


def speak(speaker: str, sentences: Sequence[str]) -> list[Samples]:
    model = download_voice(f"en_US-{speaker}-medium")
    onnxruntime.set_seed(0)
    voice = PiperVoice.load(model)
    return [
        np.concatenate([chunk.audio_float_array for chunk in voice.synthesize(text)]) for text in sentences
    ]


def episode(sentences: Sequence[Samples], seed: int = 0) -> Samples:
    """The sentences with pauses between them, over a faint hiss."""
    random = np.random.default_rng(seed)
    sound = np.concatenate(
        [np.pad(sentence, round(random.uniform(0.3, 0.5) * RATE)) for sentence in sentences]
    )
    return (0.5 * sound + random.normal(0, 1e-4, len(sound))).astype(np.float32)


def make_recordings(root: Path) -> None:
    """Two episodes for each speaker, in two formats, and a download that failed."""
    with whole(root) as draft:
        for speaker in SPEAKERS:
            (draft / speaker).mkdir(parents=True)
            sentences = speak(speaker, SENTENCES)
            for number, suffix in enumerate((".mp3", ".flac")):
                sf.write(
                    draft / speaker / f"episode {number + 1}{suffix}",
                    episode(sentences[number::2], number),
                    RATE,
                )
        (draft / SPEAKERS[0] / "episode 3.mp3").write_text("<html>Not found</html>\n")
