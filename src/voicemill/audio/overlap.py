"""Hearing a second voice in a clip, by pyannote's segmentation model."""

from pathlib import Path

import numpy as np
import onnxruntime

from voicemill.audio.levels import ANALYSIS_RATE, Samples

# The model gives each frame's log-odds for: nobody, each of three voices alone, and each pair of them.
ALONE = slice(1, 4)
HOP, REACH = 270, 991  # samples
LEAST_FRAMES = 10  # of another voice: a syllable


class OverlapDetector:
    def __init__(self, model: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])

    def second_voice(self, samples: Samples, start: float, end: float) -> float:
        """The probability of another voice between these seconds, at the moment when it is highest."""
        feed = {self._session.get_inputs()[0].name: samples[None, None]}
        odds = np.exp(self._session.run(None, feed)[0][0])
        times = (np.arange(len(odds)) * HOP + REACH / 2) / ANALYSIS_RATE
        odds = odds[(times > start) & (times < end)]
        others = 1 - odds[:, 0] - odds[:, ALONE][:, odds[:, ALONE].sum(axis=0).argmax()]
        return float(np.convolve(others, np.ones(LEAST_FRAMES) / LEAST_FRAMES).max())
