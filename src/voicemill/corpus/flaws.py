"""How much each measurement counts against a clip, and when it rules the clip out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voicemill.corpus.records import LONGEST_PAUSE, SENTENCE_PAUSE, SURE_PAUSE, Clip


@dataclass(frozen=True)
class Flaw:
    name: str
    measure: str  # a field of Quality
    good: float  # no penalty up to here
    bad: float  # a penalty of 1
    slack: float  # how much more penalty than the speaker's norm a clip may always have
    wording: str

    def penalty(self, clip: Clip) -> float:
        """Negative where the clip is better than good."""
        return float(getattr(clip.quality, self.measure) - self.good) / (self.bad - self.good)

    def describe(self, clip: Clip) -> str:
        return f"{self.name}: {self.wording.format(getattr(clip.quality, self.measure))}"


# The first that applies names the reason: music also raises the noise floor.
FLAWS = (
    Flaw("clipped", "clipped_share", 0.001, 0.005, 1.0, "{:.1%} of the samples"),
    Flaw("music", "music_db", -46, -32, 1.0, "held tones at {:.0f} dB to the speech"),
    Flaw("noise", "snr_db", 36, 27, 1.0, "the speech is {:.0f} dB above it"),
    Flaw("hum", "hum_db", -36, -24, 1.2, "{:.0f} dB to the speech"),
    Flaw("narrow band", "bandwidth_hz", 6000, 4500, 0.5, "little above {:.0f} Hz"),
)


def penalty(clip: Clip) -> float:
    unsure_edge = min(clip.pause_before, clip.pause_after) < SURE_PAUSE
    long_pause = max(0, clip.longest_pause - SENTENCE_PAUSE) / (LONGEST_PAUSE - SENTENCE_PAUSE)
    return sum(max(0, flaw.penalty(clip)) for flaw in FLAWS) + 0.6 * unsure_edge + 0.3 * long_pause


def background(clip: Clip) -> float:
    """The penalty for what is heard besides the voice."""
    return max(flaw.penalty(clip) for flaw in FLAWS if flaw.name in ("music", "noise"))


class Limits:
    """The most of each flaw that one speaker's clips may have.

    A room with echo, or a telephone line, is in all of a speaker's audio. So the limits give way where
    even the best of it, the given share of the sample, is near them.
    """

    def __init__(self, sample: Sequence[Clip], best_share: float) -> None:
        self._limits = {}
        for flaw in FLAWS:
            norm = float(np.quantile([flaw.penalty(clip) for clip in sample], best_share))
            self._limits[flaw] = max(1.0, norm + flaw.slack, 1.25 * norm)

    def fault(self, clip: Clip) -> str | None:
        return next(
            (flaw.describe(clip) for flaw, most in self._limits.items() if flaw.penalty(clip) > most), None
        )


def remark(clips: Sequence[Clip]) -> str:
    """What is wrong with the clips that had to be kept, if a quarter or more of them share it."""
    found = []
    for flaw in FLAWS:
        poor = sorted((clip for clip in clips if flaw.penalty(clip) > 1), key=flaw.penalty)
        if poor and 4 * len(poor) >= len(clips):
            found.append(flaw.describe(poor[len(poor) // 2]))
    return f"only mediocre audio, of which the best was kept ({'; '.join(found)})" if found else ""
