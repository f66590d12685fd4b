"""A clip's WAV and mel spectrogram, as VITS2 prepares them."""

from pathlib import Path

import numpy as np
import numpy.typing as npt
import soundfile as sf
import torch
from torchaudio.functional import melscale_fbanks

from voicemill.audio.levels import Samples, decibels

N_FFT, WINDOW, HOP, MELS = 2048, 1024, 256, 80
TRIM_DB, TRIM_FRAME, TRIM_HOP = 40, 2048, 512
FULL_SCALE = 1 << 15

Pcm = npt.NDArray[np.int16]


def trim(samples: Samples) -> Samples:
    """As librosa.effects.trim, which takes longer to import than this takes for hours of speech."""
    frames = np.lib.stride_tricks.sliding_window_view(np.pad(samples, TRIM_FRAME // 2), TRIM_FRAME)[
        ::TRIM_HOP
    ]
    levels = decibels(np.einsum("ij,ij->i", frames, frames))
    loud = np.flatnonzero(levels > levels.max() - TRIM_DB)
    return samples[loud[0] * TRIM_HOP : (loud[-1] + 1) * TRIM_HOP]


def prepare(path: Path) -> Pcm:
    """Trimmed, with its peak at full scale. The corpus already has the right rate."""
    samples = trim(sf.read(path, dtype="int16")[0].astype(np.float32))
    return np.rint(samples * ((FULL_SCALE - 1) / np.abs(samples).max(initial=1))).astype(np.int16)


class Mel:
    """Slaney mel of the magnitude, with no logarithm: (MELS, samples // HOP)."""

    def __init__(self, rate: int) -> None:
        self._bands = melscale_fbanks(N_FFT // 2 + 1, 0, rate // 2, MELS, rate, "slaney", "slaney").T
        self._window = torch.hann_window(WINDOW) / FULL_SCALE

    def __call__(self, pcm: Pcm) -> torch.Tensor:
        # Where the window stands among the FFT's zeros changes only the phase.
        padded = torch.from_numpy(np.pad(pcm, (WINDOW - HOP) // 2).astype(np.float32))
        spectrum = torch.fft.rfft(padded.unfold(0, WINDOW, HOP) * self._window, N_FFT)
        return self._bands @ torch.from_numpy(np.abs(spectrum.numpy())).T  # several times torch's speed
