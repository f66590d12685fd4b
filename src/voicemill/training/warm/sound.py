"""Speech as the warm recipe describes it: each frame's pitch, voicing, spectral envelope and noisiness."""

from functools import cache

import numpy as np
import numpy.typing as npt
import soxr
from numpy.lib.stride_tricks import sliding_window_view
from swift_f0 import SwiftF0

from voicemill.audio.levels import ANALYSIS_RATE, Samples, frame_levels
from voicemill.audio.pitch import VOICE_HZ, pyworld, without_hum
from voicemill.training.layout import HOP

Floats = npt.NDArray[np.float64]

FFT_SIZE = 1024
BANDS = 80
# The same at every sample rate, so that what the base teaches holds for all.
BAND_HZ = 700 * np.expm1(np.linspace(0, np.log1p(11025 / 700), BANDS))
NOISE_HZ = np.array([600.0, 2000.0, 3500.0, 6000.0])
NOISE_REACH_HZ = np.array([520.0, 800.0, 800.0, 1200.0])

# The columns of a sound. Envelope and noise are logs of amplitudes; noise is the aperiodic share.
PITCH = 0  # the log of F0, carried across unvoiced frames
VOICED = 1
ENVELOPE = slice(2, 2 + BANDS)
NOISE = slice(ENVELOPE.stop, ENVELOPE.stop + len(NOISE_HZ))
COLUMNS = NOISE.stop
ABOVE_HUM = slice(ENVELOPE.start + int(np.searchsorted(BAND_HZ, 200)), ENVELOPE.stop)

FAINTEST_VOICE_DB = 32
FLOOR = 1e-9  # of the envelope's power: about the rounding noise of 16 bits

_tracker = cache(lambda: SwiftF0(threads=1))


def to_bins(points_hz: Floats, rate: int) -> Floats:
    """The matrix that interpolates values at these points to a spectrum: (points, bins)."""
    bins = np.fft.rfftfreq(FFT_SIZE, 1 / rate)
    return np.stack([np.interp(bins, points_hz, one) for one in np.eye(len(points_hz))])


def analyse(samples: Samples, rate: int) -> Samples:
    """(T_wav,) -> (T_wav // HOP, COLUMNS)"""
    times = (np.arange(len(samples) // HOP) + 0.5) * HOP / rate
    voice = without_hum(samples, VOICE_HZ[0], rate)  # only for the pitch: its notches ring on into pauses
    rough, confidence = _track(voice, rate, times)
    f0 = pyworld.stonemask(voice.astype(np.float64), rough, times, rate)
    f0 = np.where(f0 > 0, f0, rough)
    periodic = _periodicity(voice, rate, f0)
    voiced = (confidence >= 0.5) | (periodic[:, 0] > np.where(confidence >= 0.1, 0.6, 0.85))
    # What is periodic in a pause is the higher part of a hum, or the ringing of its notches.
    level = frame_levels(voice, HOP)[: len(times)]
    voiced &= level > np.percentile(level, 90) - FAINTEST_VOICE_DB
    if voiced.any():
        f0 = np.exp(np.interp(times, times[voiced], np.log(f0[voiced])))
    # With a pitch in every frame, the envelope does not jump where the voicing does.
    lowest = pyworld.get_cheaptrick_f0_floor(rate, FFT_SIZE) + 1  # it takes a lower pitch for 500 Hz
    power = pyworld.cheaptrick(
        samples.astype(np.float64), np.maximum(f0, lowest), times, rate, fft_size=FFT_SIZE
    )
    bands = to_bins(BAND_HZ, rate)
    envelope = 0.5 * np.log(power @ (bands.T / bands.sum(1)) + FLOOR)
    # Read as an amplitude, not a power: most of the difference is speech moving on, which is not hoarseness.
    noise = np.log(np.maximum(1 - periodic, 0.002))
    return np.column_stack([np.log(f0), voiced, envelope, noise]).astype(np.float32)


def _track(samples: Samples, rate: int, times: Floats) -> tuple[Floats, Floats]:
    """F0 for every frame, and how sure it is. By SwiftF0, since Dio loses a voice in rumble."""
    clip = soxr.resample(samples, rate, ANALYSIS_RATE)
    track = _tracker().detect(clip, ANALYSIS_RATE, *VOICE_HZ)
    sure = track.confidence >= min(0.5, track.confidence.max())
    f0 = np.exp(np.interp(times, track.timestamps[sure], np.log(track.pitch_hz[sure].clip(*VOICE_HZ))))
    return f0, np.interp(times, track.timestamps, track.confidence)


def _periodicity(samples: Samples, rate: int, f0: Floats) -> Floats:
    """How alike two neighbouring periods are in each band, from 0 to 1: (T_feats, bands)."""
    period = (rate / f0[:, None]).astype(np.float32)
    offsets = np.arange(-FFT_SIZE // 2, FFT_SIZE // 2, dtype=np.int16)
    window = np.cos(np.pi * np.clip(offsets / (3 * period), -0.5, 0.5)) ** 2
    frames = sliding_window_view(np.pad(samples, FFT_SIZE), FFT_SIZE)
    starts, half = np.arange(len(f0)) * HOP + (HOP + FFT_SIZE) // 2, np.round(period[:, 0] / 2).astype(int)
    before, after = (np.fft.rfft(frames[starts + shift] * window) for shift in (-half, half))
    hz = np.fft.rfftfreq(FFT_SIZE, 1 / rate)[:, None]
    bands = ((hz > NOISE_HZ - NOISE_REACH_HZ) & (hz < NOISE_HZ + NOISE_REACH_HZ)).astype(np.float32)
    power = np.sqrt(abs(before) ** 2 @ bands) * np.sqrt(abs(after) ** 2 @ bands)
    return abs((before.conj() * after) @ bands) / (power + 1e-12)


def is_quiet(sound: Samples) -> npt.NDArray[np.bool_]:
    """Pauses, breaths and the closures of stops: 26 dB below the loud frames, and unvoiced."""
    level = 0.5 * np.log(np.exp(2 * sound[:, ABOVE_HUM]).mean(1))
    return (level < np.percentile(level, 90) - 3) & (sound[:, VOICED] < 0.5)
