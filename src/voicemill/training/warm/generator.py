"""The whole warm model, as it speaks."""

from collections.abc import Mapping
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from voicemill.training.warm.backbone import Backbone
from voicemill.training.warm.inputs import at_pace, with_places
from voicemill.training.warm.networks import Networks
from voicemill.training.warm.questions import RISE_TO, Questions
from voicemill.training.warm.sound import ABOVE_HUM, BANDS, ENVELOPE, NOISE, PITCH, VOICED
from voicemill.training.warm.synthesizer import Synthesizer

# The networks give the mean of how a sound may be said, so the base's noise would only blur it.
SCALES = {"noise_scale": 0.0, "length_scale": 1.0, "noise_w": 0.3}
LOWEST_TUNE, HIGHEST_TUNE = -3.0, 4.0
BURST_GAIN = 0.3  # a consonant's burst is brief and its timing varies, so its mean is too soft
# What a frame lies more than GATE below the speaker's loud ones is doubled, by no more than MOST_FADE:
# the room is not the voice.
GATE, MOST_FADE = 3.0, 2.0
# So that speech can start before the whole sentence has been through the flow, the pitch of its first
# OPENING frames is predicted from the first OPENING_CONTEXT alone. In between, it fades into the sentence's.
OPENING, OPENING_CONTEXT = 30, 40
SMOOTHINGS = 2


def level(envelope: Tensor) -> Tensor:
    """(T_feats, BANDS) -> (T_feats, 1)"""
    return (2 * envelope).logsumexp(1, keepdim=True) / 2


class Generator(nn.Module):
    """The buffers have a row for each of the networks' rows. calibration.py sets them."""

    paces: Tensor
    tune_centres: Tensor
    tune_gains: Tensor
    envelope_centres: Tensor
    sharpeners: Tensor
    loud_levels: Tensor

    def __init__(self, tts_conf: Mapping[str, Any], piper: Mapping[str, Any]) -> None:
        super().__init__()
        self.backbone = Backbone()
        self.networks = build_networks(tts_conf)
        self.questions = Questions(piper["espeak_voice"], piper["id_map"])
        self.synthesizer = Synthesizer(tts_conf["sampling_rate"])
        rows = len(self.networks.means)
        for name in ("paces", "tune_gains"):
            self.register_buffer(name, torch.ones(rows))
        for name in ("tune_centres", "loud_levels"):
            self.register_buffer(name, torch.zeros(rows))
        self.register_buffer("envelope_centres", torch.zeros(rows, BANDS))
        self.register_buffer("sharpeners", torch.zeros(rows, BANDS, BANDS))

    def forward(self, tokens: Tensor, lengths: Tensor, scales: Tensor, speaker: Tensor) -> Tensor:
        """Piper's interface: (1, T_text), (1,), (3,), (1,) -> (1, 1, T_wav). The scales are as in SCALES."""
        tokens, row = tokens[0, : lengths[0]], speaker[0] + 1
        latents = self.backbone.latents(*self.backbone.encode(tokens, scales[2]), scales[0])
        inputs = at_pace(with_places(latents), self.paces[row] * scales[1])
        sound = self.sound(inputs, self.intonation(inputs, tokens, row), row)
        return self.synthesizer(self.faded(sound, row))[None, None]

    def intonation(self, inputs: Tensor, tokens: Tensor, row: Tensor) -> Tensor:
        """The tune of one sentence, with its opening and any question's rise: (T_feats,)"""
        tune, voiced = self.tune(inputs, row)
        opening, _ = self.tune(inputs[:OPENING_CONTEXT], row)
        share = ((torch.ones_like(opening).cumsum(0) - OPENING) / (OPENING_CONTEXT - OPENING)).clamp(min=0)
        tune = torch.cat([opening + share * (tune[:OPENING_CONTEXT] - opening), tune[OPENING_CONTEXT:]])
        rise = self.questions.rise(tokens, voiced)
        return tune + rise * ((RISE_TO / self.networks.spreads[row]).clamp(max=HIGHEST_TUNE) - tune)

    def tune(self, inputs: Tensor, row: Tensor) -> tuple[Tensor, Tensor]:
        """(T_feats, INPUTS) -> the pitch in spreads from the median, and the voicing, each (T_feats,)."""
        tune, odds = self.networks.tune(inputs[None], row[None])
        # The gain would make a tremor of what differs from frame to frame.
        for _ in range(SMOOTHINGS):
            tune = F.avg_pool1d(tune[None], 3, 1, 1, count_include_pad=False)[0]
        tune = (tune[0] - self.tune_centres[row]) * self.tune_gains[row]
        return tune.clamp(LOWEST_TUNE, HIGHEST_TUNE), odds[0].sigmoid()

    def sound(self, inputs: Tensor, tune: Tensor, row: Tensor) -> Tensor:
        """(T_feats, COLUMNS), with the voiced frames' formants as sharp as the speaker's."""
        sound = self.networks.sound(inputs[None], tune[None], row[None])[0]
        voiced, blurred = (3 * sound[:, VOICED, None]).sigmoid(), sound[:, ENVELOPE]
        sharp = blurred + voiced * ((blurred - self.envelope_centres[row]) @ self.sharpeners[row])
        envelope = sharp + level(blurred) - level(sharp) + (1 - voiced) * BURST_GAIN
        return torch.cat([sound[:, PITCH, None], voiced, envelope, sound[:, NOISE].clamp(max=0)], 1)

    def faded(self, sound: Tensor, row: Tensor) -> Tensor:
        fade = (self.loud_levels[row] - GATE - level(sound[:, ABOVE_HUM])).clamp(0, MOST_FADE)
        return torch.cat([sound[:, : ENVELOPE.start], sound[:, ENVELOPE] - fade, sound[:, NOISE]], 1)


def build_networks(tts_conf: Mapping[str, Any]) -> Networks:
    return Networks(*(tts_conf[size] for size in ("speakers", "channels", "blocks", "dropout")))
