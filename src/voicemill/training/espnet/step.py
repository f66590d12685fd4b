"""A step of ESPnet's VITS: its modules, losses and gradients, without the work that a stock step wastes.

The convolutions can run in bfloat16. The alignment, the durations, the waveform and the losses never do.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from espnet2.gan_tts.utils import get_random_segments, get_segments
from torch import Tensor, nn
from torch.utils._pytree import tree_map

from voicemill.training.espnet.layers import Float32Conv1d, FoldedConv1d, UnrolledConv2d
from voicemill.training.trainer import Batch, Turn

GENERATOR, DISCRIMINATOR = 0, 1  # ESPnet's order of the optimisers


@dataclass(frozen=True)
class Generated:
    real: Tensor  # (B, 1, T_segment)
    fake: Tensor
    losses: dict[str, Tensor]  # those that need no discriminator


def quicken(model: Any) -> Any:
    """Its state dict stays that of the stock model."""
    for module in model.tts.discriminator.modules():
        if type(module) is nn.Conv1d and FoldedConv1d.suits(module):
            module.__class__ = FoldedConv1d
        elif type(module) is nn.Conv2d and UnrolledConv2d.suits(module):
            module.__class__ = UnrolledConv2d
    for module in model.tts.generator.decoder.output_conv:
        if type(module) is nn.Conv1d:
            module.__class__ = Float32Conv1d
    # The alignment search is compiled at its first call, which would else count as a step's time.
    model.tts.generator.maximum_path(torch.zeros(1, 2, 2), torch.ones(1, 2, 2))
    return model


def turns(model: Any, batch: Batch, bfloat16: bool, generator_first: bool) -> Iterator[Turn]:
    generated = generate(model, batch, bfloat16)
    for turn in (_generator_turn, _discriminator_turn)[:: 1 if generator_first else -1]:
        with torch.autocast(generated.real.device.type, torch.bfloat16, enabled=bfloat16):
            taken = turn(model.tts, generated)
        yield taken


def generate(model: Any, batch: Batch, bfloat16: bool) -> Generated:
    vits, generator = model.tts, model.tts.generator

    def run(module: nn.Module, *inputs: Tensor, **named: Tensor) -> Any:
        with torch.autocast(inputs[0].device.type, torch.bfloat16, enabled=bfloat16):
            return tree_map(Tensor.float, module(*inputs, **named))

    feats, frames = model.feats_extract(batch["speech"], batch["speech_lengths"])
    if model.normalize is not None:
        feats, frames = model.normalize(feats, frames)
    speaker = generator.global_emb(batch["sids"].flatten())[:, :, None]
    text, means, log_scales, text_mask = run(generator.text_encoder, batch["text"], batch["text_lengths"])
    latents, _, own_log_scales, mask = run(generator.posterior_encoder, feats.mT, frames, g=speaker)
    flowed = run(generator.flow, latents, mask, g=speaker)
    path = generator.maximum_path(_log_likelihoods(flowed, means, log_scales), mask.mT * text_mask)
    durations = generator.duration_predictor(text, text_mask, w=path.sum(1, keepdim=True), g=speaker)
    segments, starts = get_random_segments(latents, frames, generator.segment_size)
    fake, hop = run(generator.decoder, segments, g=speaker), generator.upsample_factor
    real = get_segments(batch["speech"][:, None], starts * hop, generator.segment_size * hop)
    divergence = vits.kl_loss(flowed, own_log_scales, means @ path.mT, log_scales @ path.mT, mask)
    losses = {
        "mel": vits.lambda_mel * vits.mel_loss(fake, real),
        "kl": vits.lambda_kl * divergence,
        "duration": vits.lambda_dur * durations.sum() / text_mask.sum(),
    }
    return Generated(real, fake, losses)


@torch.no_grad()
def _log_likelihoods(latents: Tensor, means: Tensor, log_scales: Tensor) -> Tensor:
    """(B, C, T_feats) under each of (B, C, T_text), up to a constant -> (B, T_feats, T_text)"""
    precisions = (-2 * log_scales).exp()
    varying = torch.cat([latents.square(), latents], 1).mT @ torch.cat(
        [-precisions / 2, means * precisions], 1
    )
    return varying - (log_scales + means.square() * precisions / 2).sum(1, keepdim=True)


def _discriminator_turn(vits: Any, generated: Generated) -> Turn:
    """Both kinds go through in one batch."""
    outputs = vits.discriminator(torch.cat([generated.fake.detach(), generated.real]))
    fake, real = zip(*(layers[-1].float().chunk(2) for layers in outputs), strict=True)
    loss = torch.add(*vits.discriminator_adv_loss(fake, real))
    return DISCRIMINATOR, loss, {"discriminator": loss}


def _generator_turn(vits: Any, generated: Generated) -> Turn:
    fake = vits.discriminator(generated.fake)
    with torch.no_grad():
        real = vits.discriminator(generated.real)
    losses = generated.losses | {
        "adversarial": vits.lambda_adv * vits.generator_adv_loss(fake),
        "features": vits.lambda_feat_match * vits.feat_match_loss(fake, real),
    }
    return GENERATOR, torch.stack([*losses.values()]).sum(), losses
