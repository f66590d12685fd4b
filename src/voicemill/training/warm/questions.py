"""The rise that ends a yes-or-no question. It is a rule: two minutes hold too few questions to learn it."""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from voicemill.text.phonemes import sentences
from voicemill.training.warm.backbone import TOKENS

# A question with a clause that opens so ends as a statement does.
OPENERS = ("what", "when", "where", "which", "who", "whom", "whose", "why", "how")
LEADS = ("", "and ", "but ", "so ")
ENDINGS = ("", "'s", "'re", "'d", "'ll", "'ve")
OPENER_PHONEMES = 12
IGNORED = "^_ˈˌː\"'"
RISE_FRAMES = 30  # of voice
TOP_FRAMES = 10  # the last of those stay at the top, since the very last ones are often too faint to hear
RISE_WITHIN = 120  # frames of the end, however little voice they have: what comes before need not wait for it
RISE_TO = 0.4  # above the median, in log F0: seven semitones


@cache
def _openers(espeak_voice: str) -> list[str]:
    """The phonemes of each way to open, up to the space after it."""
    spoken = set()
    # A word's sound depends on the next.
    for lead, opener in product(LEADS, OPENERS):
        rests = product(ENDINGS, ("", " it", " do you", " can"))
        for question in sentences(
            " ".join(f"{lead}{opener}{''.join(rest)}?" for rest in rests), espeak_voice
        ):
            words = question.removesuffix("?").split()[: 1 + bool(lead)]
            spoken.add("".join(p for p in " ".join(words) + " " if p not in IGNORED))
    return sorted(spoken)


class Questions(nn.Module):
    plain: Tensor
    openers: Tensor

    def __init__(self, espeak_voice: str, id_map: Mapping[str, Sequence[int]]) -> None:
        super().__init__()
        self.mark, self.comma = id_map["?"][0], id_map[","][0]
        plain = torch.arange(TOKENS)
        plain[[id_map[phoneme][0] for phoneme in IGNORED if phoneme in id_map]] = -1
        plain[[self.mark, self.comma]] = id_map[" "][0]
        ids = [[id_map[phoneme][0] for phoneme in own if phoneme in id_map] for own in _openers(espeak_voice)]
        openers = [(own + [-1] * OPENER_PHONEMES)[:OPENER_PHONEMES] for own in ids]
        self.register_buffer("plain", plain, persistent=False)
        self.register_buffer("openers", torch.tensor(openers), persistent=False)

    def rise(self, tokens: Tensor, voiced: Tensor) -> Tensor:
        """(T_text,), (T_feats,) -> how far each frame's pitch has gone to RISE_TO, from 0 to 1."""
        kept = tokens[self.plain[tokens] >= 0]
        starts = F.pad((kept == self.comma).nonzero()[:, 0] + 2, (1, 0))  # past the comma and its space
        places = starts[:, None, None] + torch.arange(OPENER_PHONEMES, device=tokens.device)
        clauses = F.pad(self.plain[kept], (0, OPENER_PHONEMES + 2))[places]
        is_open = ((self.openers == clauses) | (self.openers < 0)).all(-1).any()
        asks = (tokens[-8:] == self.mark).any() & ~is_open
        frames = torch.ones_like(voiced).cumsum(0)
        left = torch.maximum(voiced.sum() - voiced.cumsum(0), frames[-1] - frames - RISE_WITHIN + RISE_FRAMES)
        return asks * ((RISE_FRAMES - left) / (RISE_FRAMES - TOP_FRAMES)).clamp(0, 1)
