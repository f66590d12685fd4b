"""F0 by WORLD's Dio and StoneMask, within a range that SwiftF0 sets."""

import warnings
from collections.abc import Iterable

import numpy as np
import numpy.typing as npt
import soxr
from swift_f0 import SwiftF0

from voicemill.audio.levels import ANALYSIS_RATE, Samples, frame_levels

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # pyworld imports pkg_resources
    import pyworld

DIO_RATE = 8000
FRAME = 80
VOICE_HZ = (50.0, 700.0)
PAUSE_DB = 25  # a frame this far below the clip's loud ones is a pause


def pitch_range(clips: Iterable[Samples]) -> tuple[float, float]:
    """Where to search for this voice. Left alone Dio follows mains hum and rumble; SwiftF0 does not."""
    tracker = SwiftF0(threads=1)
    tracks = [tracker.detect(clip, ANALYSIS_RATE, *VOICE_HZ) for clip in clips]
    voiced = np.concatenate([track.pitch_hz[track.confidence >= 0.5] for track in tracks])
    if not len(voiced):
        return VOICE_HZ
    low, high = np.percentile(voiced, [10, 90])
    return float(0.8 * low), float(1.8 * high)


def speech_f0(clip: Samples, floor: float, ceiling: float) -> npt.NDArray[np.float64]:
    """F0 in Hz for every 10 ms of speech, 0 where it is unvoiced. Pauses are left out."""
    samples = soxr.resample(clip, ANALYSIS_RATE, DIO_RATE).astype(np.float64)
    # Hum under the voice also makes Dio call voiced frames unvoiced.
    size = 1 << len(samples).bit_length()
    passed = np.interp(np.fft.rfftfreq(size, 1 / DIO_RATE), [0.8 * floor, floor], [0, 1])
    samples = np.ascontiguousarray(np.fft.irfft(np.fft.rfft(samples, size) * passed)[: len(samples)])
    f0, times = pyworld.dio(samples, DIO_RATE, floor, ceiling, frame_period=1000 * FRAME / DIO_RATE)
    f0 = pyworld.stonemask(samples, f0, times, DIO_RATE)
    level = frame_levels(clip, FRAME * ANALYSIS_RATE // DIO_RATE)[: len(f0)]
    return f0[: len(level)][level > np.percentile(level, 90) - PAUSE_DB]
