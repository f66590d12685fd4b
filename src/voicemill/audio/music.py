"""Telling music from other sound without speech."""

from collections.abc import Callable
from statistics import median

import numpy as np

from voicemill.audio.levels import Samples, power_spectrogram

WINDOWS, WINDOW_SECONDS = 5, 10
LEAST_SECONDS = 2
FFT_SIZE, HOP = 2048, 512
NOTE_FRAMES = 8  # a quarter of a second, over which noise evens out and a note does not
BINS = slice(19, 512)  # 150 Hz to 4 kHz: above mains hum
NEIGHBOURS = 21
MUSIC_SHARE = 0.5  # a murmuring crowd stays under it


def is_music(read: Callable[[float, float], Samples], seconds: float) -> bool:
    """`read` gives the samples between two times, at ANALYSIS_RATE."""
    if seconds < LEAST_SECONDS:
        return False
    length = min(WINDOW_SECONDS, seconds)
    starts = {(seconds - length) * (number + 0.5) / WINDOWS for number in range(WINDOWS)}
    return median(_share_in_notes(read(start, start + length)) for start in starts) > MUSIC_SHARE


def _share_in_notes(samples: Samples) -> float:
    """Of the power, what stands in narrow peaks that last."""
    power = power_spectrogram(samples, FFT_SIZE, HOP)[:, BINS]
    held = (
        power[: len(power) // NOTE_FRAMES * NOTE_FRAMES].reshape(-1, NOTE_FRAMES, power.shape[1]).mean(axis=1)
    )
    around = np.lib.stride_tricks.sliding_window_view(held, NEIGHBOURS, axis=1)
    centre = around[..., NEIGHBOURS // 2]
    return float(centre[centre > 6 * np.median(around, axis=2)].sum() / (centre.sum() + 1e-12))
