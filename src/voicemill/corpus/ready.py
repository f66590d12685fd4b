"""Trimming the clips that a dataset has cut already."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from voicemill.audio.activity import BLOCK_SECONDS, FRAME_SECONDS, Activity, detect_activity
from voicemill.audio.levels import Samples
from voicemill.config import SegmentSettings
from voicemill.corpus.cuts import MARGIN, Cut, Reader, Span, plan_cuts, speech_stretches
from voicemill.corpus.layouts.listing import Part
from voicemill.corpus.records import LONGEST_PAUSE

LEAST_SECONDS = 0.1  # the detector needs a few frames
WORD_DB, WORD_REACH = 20, 0.4  # how far under the loudest speech a word lies at most, and how near in seconds


def spans(parts: Sequence[Part], duration: float) -> Iterator[tuple[Part, Span]]:
    """A part can run past the end of its recording, or lie beyond it and be empty."""
    for part in parts:
        yield part, (part.start, max(part.start, min(part.end or duration, duration)))


def plan_ready(span: Span, read: Reader, settings: SegmentSettings) -> tuple[list[Cut], list[Span]]:
    """As `plan_cuts`, for one ready-cut clip. It stays whole unless it is too long."""
    offset, length = span[0], span[1] - span[0]
    if length < LEAST_SECONDS:
        return [], [span]

    def own(start: float, end: float) -> Samples:
        return read(offset + start, offset + min(end, length))

    starts = np.arange(0, length - LEAST_SECONDS / 2, BLOCK_SECONDS).tolist()
    activity = detect_activity(own(start, start + BLOCK_SECONDS) for start in starts)
    cuts, scraps = _trimmed(activity, length, settings) or plan_cuts(activity, own, settings)

    def moved(spans: Sequence[Span]) -> list[Span]:
        return [(offset + start, offset + end) for start, end in spans]

    def placed(cut: Cut) -> Cut:
        # Whoever made the dataset has cut between words, however tightly.
        is_first, is_last = cut.pieces[0][0] <= first, cut.pieces[-1][1] >= last
        return replace(
            cut,
            start=round(offset + cut.start, 3),
            end=round(offset + min(cut.end, length), 3),
            pause_before=max(cut.pause_before, is_first * LONGEST_PAUSE),
            pause_after=max(cut.pause_after, is_last * LONGEST_PAUSE),
            pieces=moved(cut.pieces),
        )

    speech = sorted([*scraps, *(piece for cut in cuts for piece in cut.pieces)]) or [(0, 0)]
    first, last = speech[0][0], speech[-1][1]
    return [placed(cut) for cut in cuts], moved(scraps)


def _trimmed(
    activity: Activity, length: float, settings: SegmentSettings
) -> tuple[list[Cut], list[Span]] | None:
    """None if the speech is too long for one clip."""
    if not (pieces := speech_stretches(activity)):
        return [], []
    # The detector can miss a short word at an edge, and the user's text would still have it.
    loud = np.flatnonzero(activity.level > np.percentile(activity.level, 95) - WORD_DB) * FRAME_SECONDS
    near = loud[(loud > pieces[0][0] - WORD_REACH) & (loud < pieces[-1][1] + WORD_REACH)].tolist()
    pieces[0] = min([pieces[0][0], *near]), pieces[0][1]
    pieces[-1] = pieces[-1][0], max([pieces[-1][1], *near])
    start, end = max(0.0, pieces[0][0] - MARGIN), min(length, pieces[-1][1] + MARGIN)
    if end - start > settings.max_seconds:
        return None
    if end - start < settings.min_seconds:
        return [], [(pieces[0][0], pieces[-1][1])]
    return [Cut(start, end, LONGEST_PAUSE, LONGEST_PAUSE, pieces)], []
