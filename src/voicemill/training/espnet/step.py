"""A step of ESPnet's VITS: its modules, losses and gradients, without the work that a stock step wastes."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import torch
from espnet2.gan_tts.utils import get_segments
from torch import Tensor

from voicemill.training.trainer import Batch, Turn

GENERATOR, DISCRIMINATOR = 0, 1  # ESPnet's order of the optimisers


@dataclass(frozen=True)
class Generated:
    real: Tensor  # (B, 1, T_segment)
    fake: Tensor
    losses: dict[str, Tensor]  # those that need no discriminator


def quicken(model: Any) -> Any:
    # The alignment search is compiled at its first call, which would else count as a step's time.
    model.tts.generator.maximum_path(torch.zeros(1, 2, 2), torch.ones(1, 2, 2))
    return model


def turns(model: Any, batch: Batch, bfloat16: bool, generator_first: bool) -> Iterator[Turn]:
    generated = generate(model, batch, bfloat16)
    for turn in (_generator_turn, _discriminator_turn)[:: 1 if generator_first else -1]:
        yield turn(model.tts, generated, bfloat16)


def generate(model: Any, batch: Batch, bfloat16: bool) -> Generated:
    vits, generator = model.tts, model.tts.generator
    feats, frames = model.feats_extract(batch["speech"], batch["speech_lengths"])
    if model.normalize is not None:
        feats, frames = model.normalize(feats, frames)
    fake, durations, _, starts, _, mask, (_, z_p, m_p, logs_p, _, logs_q) = generator(
        batch["text"], batch["text_lengths"], feats.transpose(1, 2), frames, batch["sids"]
    )
    hop = generator.upsample_factor
    real = get_segments(batch["speech"][:, None], starts * hop, generator.segment_size * hop)
    losses = {
        "mel": vits.lambda_mel * vits.mel_loss(fake, real),
        "kl": vits.lambda_kl * vits.kl_loss(z_p, logs_q, m_p, logs_p, mask),
        "duration": vits.lambda_dur * durations.sum(),
    }
    return Generated(real, fake, losses)


def _discriminator_turn(vits: Any, generated: Generated, bfloat16: bool) -> Turn:
    real, fake = vits.discriminator_adv_loss(
        vits.discriminator(generated.fake.detach()), vits.discriminator(generated.real)
    )
    return DISCRIMINATOR, real + fake, {"discriminator": real + fake}


def _generator_turn(vits: Any, generated: Generated, bfloat16: bool) -> Turn:
    fake = vits.discriminator(generated.fake)
    with torch.no_grad():
        real = vits.discriminator(generated.real)
    losses = generated.losses | {
        "adversarial": vits.lambda_adv * vits.generator_adv_loss(fake),
        "features": vits.lambda_feat_match * vits.feat_match_loss(fake, real),
    }
    return GENERATOR, torch.stack([*losses.values()]).sum(), losses
