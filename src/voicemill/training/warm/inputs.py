"""What the networks read: the base's latents, with their place in the sentence, at the speaker's pace."""

import torch
from torch import Tensor

from voicemill.training.warm.backbone import CHANNELS

INPUTS = CHANNELS + 3


def with_places(latents: Tensor, total: Tensor | None = None) -> Tensor:
    """One sentence, or the start of one of `total` frames: (T_feats, CHANNELS) -> (T_feats, INPUTS)"""
    done = torch.ones_like(latents[:, :1]).cumsum(0)
    total = done[-1] if total is None else total
    return torch.cat([latents, (-done / 60).exp(), ((done - total) / 60).exp(), done / total], 1)


def read_at(inputs: Tensor, places: Tensor) -> Tensor:
    """The inputs at these fractional frames: (T_feats, INPUTS), (T_places,) -> (T_places, INPUTS)"""
    before = inputs[places.long()]
    after = torch.cat([inputs[1:], inputs[-1:]])[places.long()]
    return before + (places - places.floor())[:, None] * (after - before)


def at_pace(inputs: Tensor, pace: Tensor) -> Tensor:
    """`pace` is the frames that the speaker takes for one of the base's."""
    last = torch.ones_like(inputs[:, 0]).sum() - 1
    return read_at(inputs, torch.arange((last * pace).long() + 1, device=inputs.device) / pace)  # type: ignore[call-overload]
