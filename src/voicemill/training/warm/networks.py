"""The networks that the warm recipe trains. They work on frames, which is what makes it quick."""

import math

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from voicemill.training.warm.inputs import INPUTS
from voicemill.training.warm.sound import BAND_HZ, COLUMNS, ENVELOPE, FLOOR, PITCH, VOICED

STYLES = 64
LOW_BANDS = 24  # up to 900 Hz, where the envelope follows single harmonics


class Block(nn.Module):
    """A ConvNeXt block, scaled and shifted by the speaker."""

    def __init__(self, channels: int, styles: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.dilation = dilation
        self.taps = nn.Parameter(torch.randn(5, channels) / 5**0.5)
        self.style = nn.Linear(styles, 2 * channels)
        self.widen, self.narrow = nn.Linear(channels, 2 * channels), nn.Linear(2 * channels, channels)
        self.dropout = dropout
        self.channels = channels
        nn.init.zeros_(self.narrow.weight)

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        """(B, T_feats, C), (B, 1, styles) -> (B, T_feats, C)"""
        # As a picture with its channels last, which the depthwise kernels are fastest on.
        picture = x.transpose(1, 2)[:, :, None]
        mixed = F.conv2d(
            picture,
            self.taps.T[:, None, None],
            padding=(0, 2 * self.dilation),
            dilation=(1, self.dilation),
            groups=self.channels,
        )
        scale, shift = self.style(style).chunk(2, -1)
        h = F.layer_norm(mixed[:, :, 0].transpose(1, 2), [self.channels]) * (1 + scale) + shift
        return x + F.dropout(self.narrow(F.silu(self.widen(h))), self.dropout, self.training)


class Stack(nn.Module):
    def __init__(
        self, inputs: int, outputs: int, styles: int, channels: int, dilations: list[int], dropout: float
    ) -> None:
        super().__init__()
        self.first, self.last = nn.Linear(inputs, channels), nn.Linear(channels, outputs)
        self.blocks = nn.ModuleList(Block(channels, styles, dilation, dropout) for dilation in dilations)
        self.reach = 2 * sum(dilations)  # how many frames on either side an output depends on

    def forward(self, x: Tensor, style: Tensor) -> Tensor:
        """(B, T_feats, inputs), (B, 1, styles) -> (B, T_feats, outputs)"""
        x = self.first(x)
        for block in self.blocks:
            x = block(x, style)
        return self.last(x).float()


class Networks(nn.Module):
    """From the base's latents to a speaker's sound. Row 0 is the base's own voice, and row n + 1 is id n."""

    means: Tensor
    spreads: Tensor
    low_hz: Tensor

    def __init__(self, speakers: int, channels: int, blocks: int, dropout: float) -> None:
        super().__init__()
        self.styles = nn.Embedding(speakers + 1, STYLES)
        nn.init.normal_(self.styles.weight, std=0.5)
        # It sees two seconds either way. It is small, since a few minutes say little about intonation.
        self.melody = Stack(INPUTS, 2, STYLES, 48, [1, 3, 9, 27, 54], 0.3)
        dilations = [1 + block % 2 for block in range(blocks)]
        self.timbre = Stack(INPUTS + 1 + 2 * LOW_BANDS, COLUMNS - 1, STYLES, channels, dilations, dropout)
        # Each row's mean sound, with the median pitch, and its pitch's spread. A row of nobody is silent.
        means = torch.zeros(speakers + 1, COLUMNS)
        means[:, PITCH], means[:, ENVELOPE] = math.log(100), math.log(FLOOR)
        self.register_buffer("means", means)
        self.register_buffer("spreads", torch.full([speakers + 1], 0.1))
        self.register_buffer("low_hz", torch.tensor(BAND_HZ[1 : LOW_BANDS + 1]).float(), persistent=False)

    def tune(self, inputs: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        """(B, T_feats, INPUTS), (B,) -> the pitch in spreads from the median, and the odds of voicing."""
        predicted = self.melody(inputs, self.styles(rows)[:, None])
        return predicted[..., 0], predicted[..., 1]

    def sound(self, inputs: Tensor, tune: Tensor, rows: Tensor) -> Tensor:
        """The sound at this pitch, (B, T_feats, COLUMNS), with log odds in place of the voicing."""
        means = self.means[rows][:, None]
        pitch = tune[..., None] * self.spreads[rows][:, None, None] + means[..., PITCH, None]
        harmonic = self.low_hz / pitch.exp()
        comb = (2 * torch.pi * harmonic).cos() * (harmonic < 4.5)
        known = torch.cat([inputs, tune[..., None], comb, harmonic.log().clamp(-1, 1)], -1)
        return torch.cat([pitch, self.timbre(known, self.styles(rows)[:, None]) + means[..., VOICED:]], -1)
