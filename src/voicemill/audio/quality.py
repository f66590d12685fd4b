"""Cheap measurements of what spoils a clip: noise, hum, music, clipping and a narrow band."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from voicemill.audio.levels import Samples, decibels, power_spectrogram

FFT_SIZE = 1024
HOP = 256
BAND_EDGES_HZ = [30, 110, 200, 400, 700, 1100, 1700, 2500, 3600, 5000, 8000]
LOW_BANDS = 2  # where hum and rumble lie
NOTE_FFT_SIZE = 2048
NOTE_FRAMES = 13  # 0.3 s: notes last that long, and a voice's harmonics seldom stay put for it


def measure_quality(samples: Samples, rate: int, phrases: Sequence[tuple[float, float]]) -> dict[str, float]:
    """Levels are relative to the speech. Of the phrases (seconds into the clip), the worst one counts."""
    power = power_spectrogram(samples, FFT_SIZE, HOP)
    edges = [round(hz * FFT_SIZE / rate) for hz in BAND_EDGES_HZ]
    bands = np.add.reduceat(power, edges, axis=1)[:, :-1]
    frames = bands[:, LOW_BANDS:].sum(axis=1)
    loud = frames >= np.median(frames)
    speech = decibels(frames[loud].mean())
    spans = [(round(start * rate), round(end * rate)) for start, end in phrases]
    # Speech leaves gaps in every band, even where it has no pause, and the noise shows in them.
    floors = np.array([np.percentile(bands[a // HOP : b // HOP + 1], 10, axis=0) for a, b in spans])
    return {
        "snr_db": round(float(speech - decibels(floors[:, LOW_BANDS:].sum(axis=1).max())), 1),
        "hum_db": round(float(decibels(floors[:, :LOW_BANDS].sum(axis=1).max()) - speech), 1),
        "music_db": round(_held_tones(samples, rate), 1),
        "clipped_share": round(max(_clipped_share(samples[a:b]) for a, b in spans), 4),
        "bandwidth_hz": round(_bandwidth(power[loud].mean(axis=0)) * rate / 2),
    }


def _held_tones(samples: Samples, rate: int) -> float:
    """The level, in dB, that narrow spectral peaks of a note's length keep up through most of the clip."""
    low, high = (round(hz * NOTE_FFT_SIZE / rate) for hz in (110, 5000))
    power = power_spectrogram(samples, NOTE_FFT_SIZE, NOTE_FFT_SIZE // 4)[:, low:high]
    frames = power.sum(axis=1)
    count = len(power) - NOTE_FRAMES + 1
    held = reduce(np.minimum, (power[shift : shift + count] for shift in range(NOTE_FRAMES)))
    peaks = held[:, 3:-3]
    tones = (peaks * (peaks > 20 * np.maximum(held[:, :-6], held[:, 6:]))).sum(axis=1)
    return float(decibels(np.percentile(tones, 30)) - decibels(frames[frames >= np.median(frames)].mean()))


def _clipped_share(samples: Samples) -> float:
    """In speech, larger amplitudes are always rarer. Clipping piles samples up at one amplitude.

    The pile is still there after a change of gain, a lossy codec or resampling, when no top is flat.
    """
    piled = 0.0
    for side in (samples, -samples):
        top = max(float(np.percentile(side, 99.95)), 1e-6)
        counts = np.bincount((side[(side > 0) & (side <= top)] * (23.999 / top)).astype(np.intp))
        least = np.minimum.accumulate(counts)
        piled += np.maximum(0, counts - 1.1 * least - 2 * np.sqrt(least)).sum()
    return float(piled / len(samples))


def _bandwidth(spectrum: Samples) -> float:
    """The share of the spectrum below the last frequency that is within 55 dB of the strongest."""
    level = decibels(np.convolve(spectrum, np.ones(9), "same"))
    return float(np.flatnonzero(level >= level.max() - 55)[-1] / (len(level) - 1))
