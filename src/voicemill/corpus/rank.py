"""Rank one speaker's candidates and keep the cleanest. Cheap tests come first."""

import heapq
from collections import Counter
from collections.abc import Sequence

import numpy as np

from voicemill.config import Quota
from voicemill.corpus.flaws import Limits, penalty
from voicemill.corpus.likeness import Listener, even_sample
from voicemill.corpus.records import Clip, Clips, Ranking, Rejection, Voiceprint, total_seconds
from voicemill.files import digest

LISTEN_AT_ONCE = 12


class Reserve:
    """Gives out clips, best first. It checks whose voice a clip holds only when its turn comes."""

    def __init__(self, clips: Sequence[Clip], voiceprints: Sequence[Voiceprint], listener: Listener) -> None:
        self._voiceprints, self._listener = voiceprints, listener
        self._heap = [self._entry(order, clip) for order, clip in enumerate(clips)]
        heapq.heapify(self._heap)
        self.rejected: list[Rejection] = []

    @staticmethod
    def _entry(order: int, clip: Clip) -> tuple[float, int, Clip]:
        # Clips whose penalties are this close are equally clean, and keep the order they came in.
        return round(clip.penalty, 1), order, clip

    def draw(self, seconds: float, count: int) -> list[Clip]:
        """Clips that come to both `seconds` and `count`, as far as there are any."""
        drawn: list[Clip] = []
        while self._heap and (seconds > 0 or len(drawn) < count):
            if self._heap[0][2].likeness is None:
                self._listen()
            else:
                drawn.append(heapq.heappop(self._heap)[2])
                seconds -= drawn[-1].seconds
        return drawn

    def _listen(self) -> None:
        front = [heapq.heappop(self._heap) for _ in range(min(LISTEN_AT_ONCE, len(self._heap)))]
        new = {order: clip for _, order, clip in front if clip.likeness is None}
        faults = dict(zip(new, self._listener.compare(list(new.values()), self._voiceprints), strict=True))
        for _, order, clip in front:
            if fault := faults.get(order):
                self.rejected.append(clip.rejection(fault))
            else:
                heapq.heappush(self._heap, self._entry(order, clip))

    def rest(self) -> list[Clip]:
        return [clip for *_, clip in sorted(self._heap)]


def rank(
    batches: Sequence[Clips], listener: Listener, quota: Quota, found: Sequence[Voiceprint] = ()
) -> Ranking:
    """`found` are the speaker's voiceprints in mixed recordings, whose clips are known to be theirs."""
    clips = sorted((clip for batch in batches for clip in batch.clips), key=lambda clip: clip.place)
    rejected = [rejection for batch in batches for rejection in batch.rejected]
    if not clips:
        return Ranking(rejected=rejected)
    for clip in clips:
        clip.penalty = round(clip.penalty + penalty(clip), 3)
    filed, mixed = ([clip for clip in clips if (clip.voice is None) == side] for side in (True, False))
    voiceprints, sample, share = listener.main_speaker(filed) if filed else ([], [], 0)
    voiceprints, sample = [*voiceprints, *found], sample + (even_sample(mixed)[0] if mixed else [])
    seconds = share * total_seconds(filed) + total_seconds(mixed)
    limits = Limits(sample, float(np.clip(quota.least_seconds / seconds, 0.1, 0.5)))
    usable = []
    for clip in clips:
        if fault := limits.fault(clip):
            rejected.append(clip.rejection(fault))
        else:
            usable.append(clip)
    reserve = Reserve(_varied(usable), voiceprints, listener)
    kept = reserve.draw(quota.wanted_seconds, quota.min_utterances)
    return Ranking(
        clips=kept, reserve=reserve.rest(), voiceprints=voiceprints, rejected=rejected + reserve.rejected
    )


def _varied(clips: Sequence[Clip]) -> list[Clip]:
    """The recordings take turns, each with clips from all over its length."""
    turns: Counter[str] = Counter()

    def turn(clip: Clip) -> int:
        turns[clip.recording] += 1
        return turns[clip.recording]

    shuffled = sorted(clips, key=lambda clip: digest(clip.recording, str(clip.start)))
    return sorted(shuffled, key=turn)
