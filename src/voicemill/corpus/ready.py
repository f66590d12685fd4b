"""Trimming the clips that a dataset has cut already."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from voicemill.audio.activity import BLOCK_SECONDS, FRAME_SECONDS, Activity, detect_activity
from voicemill.audio.levels import ANALYSIS_RATE, Samples
from voicemill.config import SegmentSettings
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.cuts import MARGIN, Cut, Span, group, speech_pieces, speech_stretches
from voicemill.corpus.layouts.listing import ReadyClip
from voicemill.corpus.records import LONGEST_PAUSE, Clip, Recording, Rejection
from voicemill.corpus.segment import measure

LEAST_SECONDS = 0.1  # the detector needs a few frames
WORD_DB = 20  # under the loudest speech; a quieter sound at an edge is a breath
WORD_REACH = 0.4  # seconds from the rest of the speech
NOT_LISTED = "not listed: no row of the dataset covers it"


def trim_batch(
    audio: CleanedAudio, batch: str, ready: Mapping[str, Sequence[ReadyClip]], settings: SegmentSettings
) -> Iterator[Clip | Rejection]:
    """All of the recordings in `ready`, as clips and rejections."""
    for recording in audio.batches[batch].recordings:
        if not (listed := ready.get(recording.name)):
            continue
        now, duration = 0.0, recording.length / audio.rate(batch)
        for own in [*listed, None]:
            start = min(own.start, duration) if own else duration
            if start - now > LONGEST_PAUSE:
                yield Rejection(recording=recording.name, start=now, end=round(start, 3), reason=NOT_LISTED)
            if own:
                now = max(now, min(own.end or duration, duration))
                for item in _trim(audio, batch, recording, own, settings):
                    item.voice = own.speaker
                    yield item


def _trim(
    audio: CleanedAudio, batch: str, recording: Recording, listed: ReadyClip, settings: SegmentSettings
) -> Iterator[Clip | Rejection]:
    name, duration = recording.name, recording.length / audio.rate(batch)
    start, end = listed.start, min(listed.end or duration, duration)
    if start >= duration:
        reason = f"past the end: the recording has {duration:.1f} s, and times are in seconds"
        yield Rejection(recording=name, start=start, end=listed.end or start, reason=reason)
        return

    def read(first: float, last: float) -> Samples:
        return audio.stretch(batch, name, start + first, min(start + last, end), ANALYSIS_RATE)

    cuts: list[Cut] = []
    scraps: list[Span] = [(0, end - start)]
    if end - start >= LEAST_SECONDS:
        blocks = np.arange(0, end - start - LEAST_SECONDS / 2, BLOCK_SECONDS).tolist()
        activity = detect_activity(read(first, first + BLOCK_SECONDS) for first in blocks)
        # Whoever made the dataset has cut between words, however tightly, so its edges count as pauses.
        cuts, scraps = _whole(activity, end - start, settings) or group(
            speech_pieces(activity, read, settings), end - start, settings, (LONGEST_PAUSE, LONGEST_PAUSE)
        )
    moved = [
        replace(
            cut,
            start=round(start + cut.start, 3),
            end=round(start + cut.end, 3),
            pieces=_later(cut.pieces, start),
        )
        for cut in cuts
    ]
    for item in measure(audio, batch, recording, moved, _later(scraps, start), settings):
        # `measure` accounts for all of the recording, of which this clip can be a part.
        if isinstance(item, Rejection) and (start, end) != (0, duration):
            item.start, item.end = max(item.start or 0, start), round(min(item.end or end, end), 3)
            if cuts and item.reason == "no speech" and item.end - item.start <= LONGEST_PAUSE:
                continue
        yield item


def _whole(
    activity: Activity, length: float, settings: SegmentSettings
) -> tuple[list[Cut], list[Span]] | None:
    """The clip, or else the speech that is too short for one. None if it is too long."""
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


def _later(spans: Sequence[Span], seconds: float) -> list[Span]:
    return [(start + seconds, end + seconds) for start, end in spans]
