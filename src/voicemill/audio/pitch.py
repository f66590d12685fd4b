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
DIO_FRAME = 160  # samples at ANALYSIS_RATE
SWIFT_FRAME = 256
VOICE_HZ = (50.0, 700.0)
HUM_HZ = [mains * harmonic for mains in (50, 60) for harmonic in (1, 2, 3, 4)]
PAUSE_DB = 25  # a frame this far below the clip's loud ones is a pause


def pitch_range(clips: Iterable[Samples]) -> tuple[float, float]:
    """Where to search for this voice. Left alone Dio follows rumble, which SwiftF0 does not."""
    if not len(f0 := tracked_f0(clips)):
        return VOICE_HZ
    low, high = np.percentile(f0, [10, 90])
    return float(0.8 * low), float(1.8 * high)


def tracked_f0(clips: Iterable[Samples]) -> npt.NDArray[np.float64]:
    """F0 in Hz for every voiced frame of speech, by SwiftF0."""
    tracker, found = SwiftF0(threads=1), []
    for clip in clips:
        track = tracker.detect(without_hum(clip, VOICE_HZ[0]), ANALYSIS_RATE, *VOICE_HZ)
        found.append(_in_speech(track.pitch_hz * (track.confidence >= 0.5), clip, SWIFT_FRAME))
    f0 = np.concatenate(found)
    return f0[f0 > 0]


def speech_f0(clip: Samples, floor: float, ceiling: float) -> npt.NDArray[np.float64]:
    """F0 in Hz for every 10 ms of speech, 0 where it is unvoiced. Pauses are left out."""
    samples = soxr.resample(without_hum(clip, floor), ANALYSIS_RATE, DIO_RATE).astype(np.float64)
    f0, times = pyworld.dio(samples, DIO_RATE, floor, ceiling, frame_period=1000 * DIO_FRAME / ANALYSIS_RATE)
    return _in_speech(pyworld.stonemask(samples, f0, times, DIO_RATE), clip, DIO_FRAME)


def without_hum(clip: Samples, floor: float, rate: int = ANALYSIS_RATE) -> Samples:
    """Cut all below the floor, and notch the mains. A voice's pitch moves too much to miss a notch."""
    size = 1 << (len(clip) + rate // 2).bit_length()
    hz = np.fft.rfftfreq(size, 1 / rate)
    hz = hz[hz < max(floor, *HUM_HZ) + 5]
    gain = np.interp(hz, [0.8 * floor, floor], [0, 1])
    for hum in HUM_HZ:
        gain *= np.interp(np.abs(hz - hum), [1, 3], [0, 1])
    spectrum = np.fft.rfft(clip, size)
    spectrum[: len(gain)] *= gain
    return np.fft.irfft(spectrum)[: len(clip)].astype(np.float32)


def _in_speech(f0: npt.NDArray[np.float64], clip: Samples, frame: int) -> npt.NDArray[np.float64]:
    level = frame_levels(clip, frame)[: len(f0)]
    return f0[: len(level)][level > np.percentile(level, 90) - PAUSE_DB]
