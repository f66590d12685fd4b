"""Convolutions that hold the same weights as torch's and give the same result, by another way."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

OUTPUTS = 2  # that a folded convolution makes at each of its positions
MOST_FOLDED_CHANNELS = 32  # in a group; wider ones already fill the CPU's registers
LEAST_UNROLLED_CHANNELS = 512


class FoldedConv1d(nn.Conv1d):
    """For a strided convolution with narrow groups, at which a CPU is slow.

    With runs of samples laid side by side as channels, it is a wide and short one with no stride.
    """

    @staticmethod
    def suits(conv: nn.Conv1d) -> bool:
        is_narrow = conv.groups > 1 and conv.out_channels <= MOST_FOLDED_CHANNELS * conv.groups
        return is_narrow and conv.stride[0] > 1 and conv.dilation == (1,) and conv.padding_mode == "zeros"

    def _conv_forward(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        """(B, C_in, T) -> (B, C_out, T_out)"""
        if x.device.type != "cpu":
            return super()._conv_forward(x, weight, bias)
        (size,), (stride,), padding = self.kernel_size, self.stride, int(self.padding[0])
        length, run = (x.shape[2] + 2 * padding - size) // stride + 1, OUTPUTS * stride
        positions, taps = -(-length // OUTPUTS), -(-(size + run - stride) // run)

        def folded(values: Tensor) -> Tensor:
            return values.unflatten(2, (-1, run)).transpose(2, 3).flatten(1, 2)

        x = F.pad(x, (padding, (positions + taps - 1) * run - padding - x.shape[2]))
        shifted = [F.pad(weight, (shift, taps * run - size - shift)) for shift in range(0, run, stride)]
        bias = bias if bias is None else bias.repeat_interleave(OUTPUTS)
        y = F.conv1d(folded(x), folded(torch.stack(shifted, 1).flatten(0, 1)), bias, groups=self.groups)
        return y.unflatten(1, (-1, OUTPUTS)).transpose(2, 3).flatten(2)[..., :length]


class Float32Conv1d(nn.Conv1d):
    """For the layer that makes the waveform. Samples of 8 bits would hiss, and the mel loss hears that."""

    def _conv_forward(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        with torch.autocast(x.device.type, enabled=False):
            return super()._conv_forward(x.float(), weight.float(), bias)


class UnrolledConv2d(nn.Conv2d):
    """For a period discriminator's wide layers. In bfloat16 a CPU is quicker at one large product."""

    @staticmethod
    def suits(conv: nn.Conv2d) -> bool:
        is_plain = conv.groups == 1 and conv.dilation == (1, 1) and conv.padding_mode == "zeros"
        is_column = (conv.kernel_size[1], conv.stride[1], conv.padding[1]) == (1, 1, 0)
        return is_plain and is_column and conv.out_channels >= LEAST_UNROLLED_CHANNELS

    def _conv_forward(self, x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
        """(B, C_in, T, period) -> (B, C_out, T_out, period)"""
        if x.device.type != "cpu" or x.dtype != torch.bfloat16:
            return super()._conv_forward(x, weight, bias)
        size, stride, padding = self.kernel_size[0], self.stride[0], int(self.padding[0])
        x = F.pad(x.permute(0, 2, 3, 1), (0, 0, 0, 0, padding, padding))
        taps = torch.cat([x[:, tap : x.shape[1] - size + 1 + tap : stride] for tap in range(size)], 3)
        return F.linear(taps, weight.to(x.dtype).transpose(1, 2).flatten(1), bias).permute(0, 3, 1, 2)
