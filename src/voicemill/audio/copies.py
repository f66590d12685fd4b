"""Telling a copy of a clip from another take of the same words."""

import numpy as np

from voicemill.audio.levels import ANALYSIS_RATE, Samples, frame_levels

FRAME = 160
STEP = 40
LEAST_SHARED = ANALYSIS_RATE * 5 // 2  # less could agree by chance
EDGE = ANALYSIS_RATE // 5  # how far the cuts of two copies can lie apart in one pause
SAME_CORRELATION = 0.97


def is_copy(a: Samples, b: Samples) -> bool:
    """Whether the loudness of two clips runs the same course. Codecs and gains leave that as it is.

    They can move a cut to another pause, so half of the shorter clip is enough.
    """
    short, long = sorted((a, b), key=len)
    size = max(min(len(short), LEAST_SHARED), len(short) // 2) - 2 * EDGE
    if size < FRAME * 20:
        return False
    parts = [_loudness(part) for part in (short[EDGE : EDGE + size], short[-EDGE - size : -EDGE])]
    for shift in range(0, FRAME, STEP):
        windows = np.lib.stride_tricks.sliding_window_view(_loudness(long[shift:]), len(parts[0]))
        if (_standard(windows) @ _standard(np.stack(parts)).T).max() > SAME_CORRELATION:
            return True
    return False


def _loudness(samples: Samples) -> np.ndarray:
    return 10 ** (frame_levels(samples, FRAME) / 20)


def _standard(rows: np.ndarray) -> np.ndarray:
    """The product of two such rows is their correlation."""
    centred = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12))
