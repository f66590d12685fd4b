"""From a sound's frames to a waveform: pulses at the pitch, and noise, through the envelope's filter.

It has no weights, so it needs no training, and its pitch is always the one that it was given.
ONNX has no complex numbers, so the transforms are matrices.
"""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from voicemill.training.layout import HOP
from voicemill.training.warm.sound import (
    BAND_HZ,
    ENVELOPE,
    FFT_SIZE,
    NOISE,
    NOISE_HZ,
    PITCH,
    VOICED,
    to_bins,
)

# The noise is stored and comes round again, so that the same sound gives the same waveform.
HISS_FRAMES = 256
SYNTHESIS_REACH = (4, 2)  # a frame's samples depend on so many frames before it, and after it


class Synthesizer(nn.Module):
    analysis: Tensor
    synthesis: Tensor
    bins_hz: Tensor
    hiss: Tensor
    gains: Tensor
    phases: Tensor
    noise_shares: Tensor

    def __init__(self, rate: int) -> None:
        super().__init__()
        self.rate = rate
        bins = np.eye(FFT_SIZE // 2 + 1)
        spectra = np.fft.rfft(np.diag(np.hanning(2 * HOP + 1)[:-1]), FFT_SIZE)
        gains = to_bins(BAND_HZ, rate)
        # A vocal tract has minimum phase, which is linear in the log gain: fold the cepstrum.
        cepstra = np.fft.irfft(gains)[:, : FFT_SIZE // 2]
        matrices = {
            "analysis": np.hstack([spectra.real, spectra.imag]),
            "synthesis": np.vstack([np.fft.irfft(bins), np.fft.irfft(1j * bins)]),
            "bins_hz": np.tile(np.fft.rfftfreq(FFT_SIZE, 1 / rate), 2),
            "gains": gains,
            "phases": np.fft.rfft(2 * cepstra, FFT_SIZE).imag,
            "noise_shares": to_bins(NOISE_HZ, rate),
        }
        for name, matrix in matrices.items():
            self.register_buffer(name, torch.tensor(matrix, dtype=torch.float32), persistent=False)
        noise = torch.tensor(np.random.default_rng(0).normal(size=HISS_FRAMES * HOP), dtype=torch.float32)
        self.register_buffer("hiss", self._spectra(noise.repeat(2))[1 : HISS_FRAMES + 1], persistent=False)

    def forward(self, sound: Tensor) -> Tensor:
        """(T_feats, COLUMNS) -> (T_feats * HOP,)"""
        period, cycles = self.cycles(sound)
        return self.play(sound, period, cycles, 0)

    def cycles(self, sound: Tensor) -> tuple[Tensor, Tensor]:
        """At each sample: the pitch's period, and how many periods have gone by."""
        pitch = F.interpolate(sound[None, None, :, PITCH], scale_factor=float(HOP), mode="linear")[0, 0]
        period = self.rate / pitch.exp()
        return period, (1 / period).double().cumsum(0)  # in float32 it would jitter after some seconds

    def play(self, sound: Tensor, period: Tensor, cycles: Tensor, start: Tensor | int) -> Tensor:
        """As `forward`, for the part of a sentence that begins at its frame `start`."""
        pulses = self._pulses(period, cycles)
        voiced = sound[:, VOICED, None]
        periodic = voiced * (1 - (2 * sound[:, NOISE] @ self.noise_shares).exp()).clamp(min=0)
        periodic = torch.cat([periodic, periodic], 1)
        # Below the pitch the envelope only mirrors what is above, and noise there would thump.
        audible = (2 * self.bins_hz / sound[:, PITCH, None].exp() - 0.8).clamp(0.1, 1)
        hiss = self.hiss[(start + torch.ones_like(voiced[:, 0]).long().cumsum(0)) % HISS_FRAMES]
        source = periodic.sqrt() * self._spectra(pulses)
        source = source + audible * (1 - periodic).sqrt() * hiss
        real, imaginary = source.split(FFT_SIZE // 2 + 1, dim=1)

        gain, phase = (sound[:, ENVELOPE] @ self.gains).exp(), sound[:, ENVELOPE] @ self.phases
        cos, sin = gain * phase.cos(), gain * phase.sin()
        frames = torch.cat([real * cos - imaginary * sin, real * sin + imaginary * cos], 1) @ self.synthesis
        pieces = frames.split(HOP, dim=1)
        overlaid = torch.stack([F.pad(p, (0, 0, n, len(pieces) - 1 - n)) for n, p in enumerate(pieces)]).sum(
            0
        )
        return overlaid.flatten()[HOP // 2 : HOP // 2 - (len(pieces) - 1) * HOP]

    def _pulses(self, period: Tensor, cycles: Tensor) -> Tensor:
        """A band-limited pulse train with unit power and no offset."""
        offset = (cycles - cycles.floor()).float() - 0.5
        angle = torch.pi * (offset * period).abs().clamp(min=1e-4)
        return period.sqrt() * (angle.sin() / angle * (torch.pi * offset).cos() - 1 / period)

    def _spectra(self, wave: Tensor) -> Tensor:
        """(T_feats * HOP,) -> (T_feats, 2 * bins), the real parts and then the imaginary ones."""
        hops = F.pad(wave, (HOP // 2, HOP // 2)).reshape(-1, HOP)
        return torch.cat([hops[:-1], hops[1:]], 1) @ self.analysis
