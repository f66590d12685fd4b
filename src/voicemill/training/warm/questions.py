"""The rise that ends a yes-or-no question. It is a rule: two minutes hold too few questions to learn it."""

from collections.abc import Mapping, Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from voicemill.text.phonemes import sentences
from voicemill.training.warm.backbone import TOKENS

# Questions that open so end as statements do.
OPENERS = (
    *("what", "when", "where", "which", "who", "whom", "whose", "why", "how"),
    *("what's", "when's", "where's", "who's", "how's"),
)
OPENER_PHONEMES = 6
IGNORED = "^_ˈˌː\"'"
RISE_FRAMES = 24  # of voice
RISE_TO = 0.4  # above the median, in log F0: seven semitones


class Questions(nn.Module):
    plain: Tensor
    openers: Tensor

    def __init__(self, espeak_voice: str, id_map: Mapping[str, Sequence[int]]) -> None:
        super().__init__()
        self.mark = id_map["?"][0]
        plain = torch.arange(TOKENS)
        plain[[id_map[phoneme][0] for phoneme in IGNORED if phoneme in id_map]] = -1
        plain[[id_map[phoneme][0] for phoneme in "?,"]] = id_map[" "][0]
        # A word's sound depends on the next.
        spoken = {
            sentences(f"{opener}{rest}?", espeak_voice)[0].replace("?", " ").split()[0] + " "
            for opener in OPENERS
            for rest in ("", " is it", " can it be", " do you say")
        }
        ids = [[id_map[p][0] for p in word if p in id_map and p not in IGNORED] for word in sorted(spoken)]
        openers = [(own + [-1] * OPENER_PHONEMES)[:OPENER_PHONEMES] for own in ids]
        self.register_buffer("plain", plain, persistent=False)
        self.register_buffer("openers", torch.tensor(openers), persistent=False)

    def rise(self, tokens: Tensor, voiced: Tensor) -> Tensor:
        """(T_text,), (T_feats,) -> how far each frame's pitch has gone to RISE_TO, from 0 to 1."""
        plain = self.plain[tokens]
        first = F.pad(plain[plain >= 0], (0, OPENER_PHONEMES))[:OPENER_PHONEMES]
        is_open = ((self.openers == first) | (self.openers < 0)).all(1).any()
        asks = (tokens[-8:] == self.mark).any() & ~is_open
        left = voiced.sum() - voiced.cumsum(0)
        return asks * (1 - left / RISE_FRAMES).clamp(0, 1)
