"""Samples, and their levels in decibels."""

from collections.abc import Iterable

import numpy as np
import numpy.typing as npt

Samples = npt.NDArray[np.float32]

# Whisper, the voice detector, the pitch tracker and the speaker model all listen at this rate.
ANALYSIS_RATE = 16000
PEAK_LIMIT = 0.89  # -1 dBFS


def decibels(power: npt.ArrayLike) -> npt.NDArray[np.floating]:
    return 10 * np.log10(np.maximum(power, 1e-12))


def frame_levels(samples: Samples, size: int) -> npt.NDArray[np.floating]:
    """The level in dB of each whole frame, after a pre-emphasis that plays down hum and rumble."""
    tilted = samples.copy()
    tilted[1:] -= 0.9 * samples[:-1]
    frames = tilted[: len(tilted) // size * size].reshape(-1, size)
    return decibels(np.einsum("ij,ij->i", frames, frames) / size)


def noise_floor(blocks: Iterable[Samples], size: int = 2048) -> float:
    """The level in dB of the quietest frame in a typical block."""
    quietest = [min(part.var() for part in np.array_split(block, 1 + len(block) // size)) for block in blocks]
    return float(decibels(np.median(quietest)))


def power_spectrogram(samples: Samples, size: int, hop: int) -> Samples:
    """Centred frames under a Hann window: (frames, size // 2 + 1)."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, size // 2), size)[::hop]
    spectrum = np.fft.rfft(frames * np.hanning(size + 1)[:-1].astype(np.float32))
    return spectrum.real**2 + spectrum.imag**2


def guard_peak(samples: Samples) -> Samples:
    """Turn the whole of `samples` down as far as its peak requires."""
    return samples * np.float32(PEAK_LIMIT / max(PEAK_LIMIT, np.abs(samples).max(initial=0)))
