"""Finding sound that a speaker has twice: in another encoding, with another start, or as a rerun."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple

from voicemill.audio.copies import is_copy
from voicemill.audio.levels import ANALYSIS_RATE
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.flaws import penalty
from voicemill.corpus.records import Clip, Clips

# Copies are cut in the same pauses, give or take a frame. So the lengths of two neighbouring clips and
# their pause, in steps of so many seconds, suggest where to listen. Only the sound decides.
STEP = 0.04
MOST_MISSES = 5  # clips in a row, before a copy is taken to have ended
CLEANER = 0.3  # a copy with so much less penalty stays, and transcription keeps one of the two


class Lead(NamedTuple):
    """Another place that may hold the same sound."""

    recording: str
    offset: float


def without_copies(batches: Sequence[Clips], audio: CleanedAudio) -> Clips:
    """One speaker's candidates. What several recordings hold stays in the cleanest of them."""
    by_name: dict[str, list[Clip]] = defaultdict(list)
    for clip in sorted((clip for batch in batches for clip in batch.clips), key=lambda clip: clip.place):
        by_name[clip.recording].append(clip)
    copies, seen = _Copies(by_name, audio), dict[tuple[int, ...], Clip]()
    for name in sorted(by_name, key=lambda own: (round(fmean(map(penalty, by_name[own])), 1), len(own), own)):
        clips = by_name[name]
        for index, (clip, following) in enumerate(pairwise(clips)):
            rhythms = _rhythms(clip, following)
            for other in (seen[rhythm] for rhythm in rhythms if rhythm in seen):
                lead = Lead(other.recording, other.start - clip.start)
                if copies.note(clip, lead):
                    copies.follow((clips[n] for n in range(index + 1, len(clips))), lead)
                    copies.follow((clips[n] for n in reversed(range(index))), lead)
            if clip.place not in copies.reasons:
                seen |= dict.fromkeys(rhythms, clip)
    result = Clips(rejected=[row for batch in batches for row in batch.rejected])
    for clip in (clip for clips in by_name.values() for clip in clips):
        if reason := copies.reasons.get(clip.place):
            result.rejected.append(clip.rejection(reason))
        else:
            result.clips.append(clip)
    return result


def _rhythms(first: Clip, second: Clip) -> list[tuple[int, ...]]:
    """On two grids, so that a length at the edge of a step still meets its like."""
    lengths = first.seconds, second.start - first.end, second.seconds
    return [(grid, *(int(length / STEP + grid / 2) for length in lengths)) for grid in (0, 1)]


class _Copies:
    def __init__(self, clips: Mapping[str, Sequence[Clip]], audio: CleanedAudio) -> None:
        self._clips, self._audio = clips, audio
        self.reasons: dict[tuple[str, float], str] = {}

    def follow(self, clips: Iterable[Clip], lead: Lead) -> None:
        misses = 0
        for clip in clips:
            misses = 0 if self.note(clip, lead) else misses + 1
            if misses == MOST_MISSES:
                return

    def note(self, clip: Clip, lead: Lead) -> bool:
        """Whether this finds the clip to be a copy of one that is as good."""
        others, middle = self._clips[lead.recording], (clip.start + clip.end) / 2 + lead.offset
        other = others[max(0, bisect(others, middle, key=lambda own: own.start) - 1)]
        if clip.place in self.reasons or other is clip or abs(middle - other.start) > other.seconds + 1:
            return False
        start = max(0.0, clip.start + lead.offset)
        if penalty(other) > penalty(clip) + CLEANER or start >= other.end:
            return False
        there = self._audio.stretch(other.batch, other.recording, start, start + clip.seconds, ANALYSIS_RATE)
        if not is_copy(self._audio.read(clip, ANALYSIS_RATE), there):
            return False
        self.reasons[clip.place] = f"duplicate: repeats {other.recording} at {start:.1f} s"
        return True
