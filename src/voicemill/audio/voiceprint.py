"""Voiceprints from Resemblyzer's speaker encoder, run by ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnxruntime
from faster_whisper.feature_extractor import FeatureExtractor

from voicemill.audio.levels import ANALYSIS_RATE, Samples, decibels, power_spectrogram

# What the encoder was trained on: 1.6 s of 40 mel bands (power, no log) every 10 ms, at -30 dBFS.
MEL_BANDS = 40
FFT_SIZE = 400
HOP = 160
MOMENT_FRAMES = 160
LEVEL = 10 ** (-30 / 20)
MOMENT_STEP = 100
# The mean spectrum of read speech, in dB at some of those bands.
USUAL_SPECTRUM = {0: -10, 1: -2, 2: 0, 5: -3, 9: -13, 13: -20, 19: -22, 28: -28, 31: -33, 35: -42, 39: -48}
MOST_LEVELLING_DB = 20


def unit(vectors: Samples) -> Samples:
    return np.divide(vectors, np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9, dtype=np.float32)


def shortness(seconds: np.ndarray) -> np.ndarray:
    """The encoder hears 1.6 s. Less speech has only this share of the likeness, to its own voice or any."""
    return np.interp(seconds, [0.2, 0.5, 1, 1.6], [0.72, 0.82, 0.94, 1])


def levelled(moments: Samples) -> Samples:
    """The moments with the mean spectrum of usual speech, which takes out a microphone's colour."""
    frames = moments.reshape(-1, MEL_BANDS)
    power = frames.sum(axis=1)
    own = decibels(frames[power >= np.percentile(power, 40)]).mean(axis=0)
    change = np.interp(range(MEL_BANDS), list(USUAL_SPECTRUM), list(USUAL_SPECTRUM.values())) - own
    change = (change - np.median(change)).clip(-MOST_LEVELLING_DB, MOST_LEVELLING_DB)
    shaped = moments * 10 ** (change / 10)
    return np.multiply(shaped, moments.mean() / shaped.mean(), dtype=np.float32)


class SpeakerEncoder:
    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
        self._mel = FeatureExtractor.get_mel_filters(ANALYSIS_RATE, FFT_SIZE, MEL_BANDS).astype(np.float32).T

    def moments(self, samples: Samples, step: int = MOMENT_STEP) -> Samples:
        """Overlapping windows that cover the samples, edge to edge: (moments, MOMENT_FRAMES, MEL_BANDS)."""
        samples = samples * np.float32(LEVEL / max(float(samples.std()), 1e-6))
        mel = power_spectrogram(samples, FFT_SIZE, HOP) @ self._mel
        mel = np.resize(mel, (max(len(mel), MOMENT_FRAMES), MEL_BANDS))  # a short clip repeats
        slack = len(mel) - MOMENT_FRAMES
        starts = np.linspace(0, slack, 1 + -(-slack // step)).round().astype(int)
        return np.stack([mel[start : start + MOMENT_FRAMES] for start in starts])

    def embed(self, clips: list[Samples]) -> list[Samples]:
        """For each clip's moments, their unit vectors: (moments, 256). Many clips at once are faster."""
        vectors = unit(self._session.run(None, {"mel": np.concatenate(clips)})[0])
        return np.split(vectors, np.cumsum([len(moments) for moments in clips])[:-1])
