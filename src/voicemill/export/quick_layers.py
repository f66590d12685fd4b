"""VITS's layers again, on the same weights, as ONNX Runtime runs them soonest for one sentence.

Channels come last, so each convolution is one product with a matrix that the runtime packs beforehand. There
are no masks, and noise is an input, so that a seed can choose it.
"""

from typing import Any

import torch
import torch.nn.functional as F
from espnet2.gan_tts.vits import transform
from espnet2.gan_tts.vits.flow import ConvFlow
from torch import Tensor

from voicemill.training.warm.backbone import CHANNELS, HEADS, REACH, Backbone

# ESPnet's modules are typed as Any: their parts are attributes that mypy cannot tell from tensors.


def _places(x: Tensor) -> Tensor:
    return torch.arange(x.shape[0])[:, None]


def convolve(conv: Any, x: Tensor, weight: Tensor | None = None) -> Tensor:
    """(T, inputs) -> (T, outputs), for a Conv1d that keeps the length and is dense or depthwise."""
    (taps,), (dilation,), weight = conv.kernel_size, conv.dilation, conv.weight if weight is None else weight
    if taps == 1:
        return F.linear(x, weight[..., 0], conv.bias)
    reach = taps // 2 * dilation
    padded = F.pad(x, (0, 0, reach, reach))
    if conv.groups > 1:
        shifted = (padded[tap * dilation : (tap * dilation - 2 * reach) or None] for tap in range(taps))
        return sum((own * weight[:, 0, tap] for tap, own in enumerate(shifted)), conv.bias)
    windows = padded[_places(x) + dilation * torch.arange(taps)].flatten(1)
    return F.linear(windows, weight.transpose(1, 2).reshape(conv.out_channels, -1), conv.bias)


def encode(backbone: Backbone, tokens: Tensor) -> Tensor:
    """(T_text,) -> (T_text, C)"""
    count, places, width = tokens.shape[0], _places(tokens), CHANNELS // HEADS
    # Where in the flattened scores each query's near keys are. Those past an end count for nothing.
    keys = places + torch.arange(-REACH, REACH + 1)
    inside = (keys >= 0) & (keys < count)
    near = places * count + keys.clamp(min=0).minimum(places[-1])
    near = near.flatten().expand(HEADS, -1)
    x = backbone.embedding(tokens) * CHANNELS**0.5
    layer: Any
    for layer in backbone.layers:
        query, key, value = (
            part(x).reshape(-1, HEADS, width).transpose(0, 1)
            for part in (layer.query, layer.key, layer.value)
        )
        query = query * width**-0.5
        by_offset = (query @ layer.near_keys.T) * inside
        scores = (query @ key.transpose(1, 2)).flatten(1).scatter_add(1, near, by_offset.flatten(1))
        weights = scores.reshape(HEADS, count, count).softmax(-1)
        near_weights = weights.flatten(1).gather(1, near).reshape(HEADS, -1, 2 * REACH + 1) * inside
        heard = weights @ value + near_weights @ layer.near_values
        x = layer.first_norm(x + layer.out(heard.transpose(0, 1).reshape(-1, CHANNELS)))
        x = layer.second_norm(x + convolve(layer.narrow, convolve(layer.widen, x).relu()))
    return x


def durations(predictor: Any, x: Tensor, noise: Tensor, speaker: Tensor | None = None) -> Tensor:
    """The stochastic duration predictor: (T_text, C), (T_text, 2), (1, G) -> frames, (T_text,)"""
    x = convolve(predictor.pre, x)
    if speaker is not None:
        x = x + convolve(predictor.global_conv, speaker)
    x = convolve(predictor.proj, _separable(predictor.dds, x))
    moved, kept = noise.split(1, dim=1)
    # Like VITS, it leaves out the first spline, which only moves the half that is thrown away.
    for spline in reversed([flow for flow in predictor.flows[2:] if isinstance(flow, ConvFlow)]):
        shape = convolve(spline.proj, _separable(spline.dds_conv, convolve(spline.input_conv, kept) + x))
        kept, moved = _undo_spline(spline, shape, moved), kept
    affine = predictor.flows[0]
    return ((kept[:, 0] - affine.m[0]) * (-affine.logs[0]).exp()).exp()


def _separable(stack: Any, x: Tensor) -> Tensor:
    for layer in stack.convs:
        mixed = F.gelu(layer[2](convolve(layer[0], x)))
        x = x + F.gelu(layer[7](convolve(layer[5], mixed)))
    return x


def _undo_spline(spline: Any, shape: Tensor, y: Tensor) -> Tensor:
    """The inverse of a rational quadratic spline (Durkan et al. 2019): (T, 3 * bins - 1), (T, 1) -> (T, 1)"""
    bins, bound, least = spline.bins, spline.tail_bound, transform.DEFAULT_MIN_BIN_WIDTH
    shares = (shape[:, : 2 * bins].reshape(-1, 2, bins) / spline.hidden_channels**0.5).softmax(-1)
    knots = F.pad((least + (1 - least * bins) * shares).cumsum(-1), (1, 0)) * 2 * bound - bound
    slopes = F.pad(transform.DEFAULT_MIN_DERIVATIVE + F.softplus(shape[:, 2 * bins :]), (1, 1), value=1.0)
    within = y.clamp(-bound, bound)
    edges = (within >= knots[:, 1, 1:-1]).sum(1, keepdim=True) + torch.arange(2)
    (x0, x1), (y0, y1), (d0, d1) = (
        own.gather(1, edges).split(1, dim=1) for own in (knots[:, 0], knots[:, 1], slopes)
    )
    rise, height = within - y0, y1 - y0
    slope = height / (x1 - x0)
    bend = rise * (d0 + d1 - 2 * slope)
    a, b, c = bend + height * (slope - d0), height * d0 - bend, slope * rise
    return torch.where(y == within, x0 + (x1 - x0) * 2 * c / (b + (b * b + 4 * a * c).sqrt()), y)


def flow_reach(flow: Any) -> int:
    """How many frames on either side a latent depends on."""
    return sum(_coupling_reach(coupling) for coupling in flow.flows[::2])


def _coupling_reach(coupling: Any) -> int:
    return sum(layer.conv.padding[0] for layer in coupling.encoder.conv_layers)


def undo_flow(flow: Any, x: Tensor, spare: Tensor, speaker: Tensor | None = None) -> Tensor:
    """(T_feats, C), (2,), (1, G) -> (T_feats - spare.sum(), C)

    The `spare` frames at each end are only context. Each is dropped as soon as no later layer reaches it.
    """
    ahead = flow_reach(flow)
    for coupling in flow.flows[-2::-2]:
        kept, moved = x.flip(1).split(coupling.half_channels, dim=1)
        stats = _coupling(coupling, kept, speaker)
        moved = moved - stats[:, : coupling.half_channels]
        if not coupling.use_only_mean:
            moved = moved * (-stats[:, coupling.half_channels :]).exp()
        ahead -= _coupling_reach(coupling)
        dropped = (spare - ahead).clamp(min=0)
        x, spare = torch.cat([kept, moved], 1)[dropped[0] : x.shape[0] - dropped[1]], spare - dropped
    return x


def _coupling(coupling: Any, x: Tensor, speaker: Tensor | None) -> Tensor:
    """Its WaveNet. Where two linear maps follow each other, their product is less work."""
    layers, first, proj = coupling.encoder.conv_layers, coupling.input_conv, coupling.proj
    size, hidden = first.out_channels, convolve(first, x)
    outputs: list[Tensor] = []
    widen = torch.cat([first.weight[..., 0], first.bias[:, None]], 1)
    for layer in layers:
        if outputs:
            gates = convolve(layer.conv, hidden)
        else:  # a column of ones carries the bias, which must stop where the padding begins
            gates = convolve(layer.conv, F.pad(x, (0, 1), value=1.0), widen.T @ layer.conv.weight)
        if speaker is not None:
            gates = gates + convolve(layer.conv1x1_glo, speaker)
        value, gate = gates.split(layer.conv.out_channels // 2, dim=1)
        outputs.append(value.tanh() * gate.sigmoid())
        out = layer.conv1x1_out
        hidden = hidden + F.linear(outputs[-1], out.weight[:size, :, 0], out.bias[:size])
    narrow = proj.weight[..., 0] / len(layers) ** 0.5
    skips = torch.cat([layer.conv1x1_out.weight[size:, :, 0] for layer in layers], 1)
    bias = torch.stack([layer.conv1x1_out.bias[size:] for layer in layers]).sum(0)
    return F.linear(torch.cat(outputs, 1), narrow @ skips, narrow @ bias + proj.bias)
