"""Telling a copy of a clip from another take of the same words."""

import numpy as np

from voicemill.audio.levels import ANALYSIS_RATE, Samples, frame_levels

FRAME = 160
STEP = 40
MOST_SHIFT = ANALYSIS_RATE * 3 // 10
SAME_CORRELATION = 0.97


def is_copy(a: Samples, b: Samples) -> bool:
    """Whether the loudness of two clips runs the same course. Codecs and gains leave that as it is."""
    if abs(len(a) - len(b)) > MOST_SHIFT:
        return False
    for shift in range(-MOST_SHIFT, MOST_SHIFT + 1, STEP):
        first, second = (
            10 ** (frame_levels(x[max(0, n) :], FRAME) / 20) for x, n in ((a, shift), (b, -shift))
        )
        size = min(len(first), len(second))
        if np.corrcoef(first[:size], second[:size])[0, 1] > SAME_CORRELATION:
            return True
    return False
