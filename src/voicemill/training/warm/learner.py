"""The warm networks as ESPnet trains them: with their losses, a running average, and the best so far."""

import copy
from typing import Any

import torch
import torch.nn.functional as F
from espnet2.train.abs_espnet_model import AbsESPnetModel
from torch import Tensor

from voicemill.training.warm.generator import HIGHEST_TUNE, LOWEST_TUNE
from voicemill.training.warm.groups import SOUND, WEIGHT
from voicemill.training.warm.inputs import INPUTS
from voicemill.training.warm.networks import Networks
from voicemill.training.warm.sound import ENVELOPE, NOISE, PITCH, VOICED

AVERAGED_STEPS = 250


def centre_and_spread(values: Tensor) -> tuple[float, float]:
    """A median and a standard deviation that pitch errors do not move."""
    low, median, high = values.quantile(values.new_tensor([0.2, 0.5, 0.8])).tolist()
    return median, max((high - low) / 1.68, 0.02)


class Learner(AbsESPnetModel):
    """Training moves `networks`. Validation judges `average`, which is smoother."""

    steps: Tensor

    def __init__(self, networks: Networks, input_noise: float, bfloat16: bool) -> None:
        super().__init__()
        self.networks, self.input_noise, self.bfloat16 = networks, input_noise, bfloat16
        self.average, self.best = (copy.deepcopy(networks).requires_grad_(False) for _ in range(2))
        self.register_buffer("steps", torch.tensor(0))

    def describe(self, row: int, sound: Tensor) -> None:
        """Give a row the statistics of its speaker's sound, which the networks predict around."""
        means, voiced = sound.mean(0), sound[:, VOICED] > 0.5
        means[PITCH], self.networks.spreads[row] = centre_and_spread(sound[voiced | ~voiced.any(), PITCH])
        self.networks.means[row] = means

    def forward(self, frames: Tensor, rows: Tensor, **_: Any) -> tuple[Tensor, dict[str, Tensor], Tensor]:
        """(B, T_feats, frame columns), (B,) -> the loss, its parts, and the weight of the batch."""
        inputs, real, weight = frames[..., :INPUTS], frames[..., SOUND], frames[..., WEIGHT]
        networks = self.networks if self.training else self.average
        if self.training:
            self.steps += 1
            self._follow()
            inputs = inputs + self.input_noise * torch.randn_like(inputs)
        tune, voiced = self._tune(real, rows), real[..., VOICED]
        with torch.autocast(frames.device.type, torch.bfloat16, enabled=self.bfloat16):
            guessed_tune, guessed_odds = networks.tune(inputs, rows)
            sound = networks.sound(inputs, tune, rows)

        def mean(losses: Tensor, weights: Tensor) -> Tensor:
            return (losses * weights).sum() / weights.sum().clamp(min=1)

        errors = (sound - real).abs()
        voicing = sum(
            mean(F.binary_cross_entropy_with_logits(odds, voiced, reduction="none"), weight)
            for odds in (sound[..., VOICED], guessed_odds)
        )
        stats = {
            "envelope": mean(errors[..., ENVELOPE].mean(-1), weight),
            "pitch": mean((guessed_tune - tune).abs(), voiced),
            "noise": mean(errors[..., NOISE].mean(-1), voiced),
        }
        # Voicing is left out of the judged loss: its odds grow bolder long before its decisions get worse.
        stats["error"] = stats["envelope"] + 0.1 * (stats["pitch"] + stats["noise"])
        loss = stats["error"] + 0.15 * voicing
        return loss, {name: value.detach() for name, value in stats.items()}, weight.sum().clamp(min=1)

    def both_sounds(self, frames: Tensor, rows: Tensor) -> tuple[Tensor, Tensor]:
        """(1, T_feats, frame columns) -> the real sound, and the average networks' at the same pitch."""
        real = frames[..., SOUND]
        sound = self.average.sound(frames[..., :INPUTS], self._tune(real, rows), rows)
        sound[..., VOICED] = sound[..., VOICED].sigmoid()
        return real[0], sound[0]

    def _tune(self, sound: Tensor, rows: Tensor) -> Tensor:
        tune = (sound[..., PITCH] - self.networks.means[rows, PITCH, None]) / self.networks.spreads[
            rows, None
        ]
        return tune.clamp(LOWEST_TUNE, HIGHEST_TUNE)

    def collect_feats(self, **batch: Tensor) -> dict[str, Tensor]:
        return {"feats": batch["frames"]}

    @torch.no_grad()
    def _follow(self) -> None:
        share = (8 / (self.steps + 7)).clamp(min=1 / AVERAGED_STEPS)
        torch._foreach_lerp_([*self.average.parameters()], [*self.networks.parameters()], float(share))
