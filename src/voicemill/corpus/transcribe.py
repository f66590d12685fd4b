"""Transcribe one speaker's kept clips, drop the doubtful ones, and top up from the reserve."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from statistics import fmean, median

from voicemill.audio.copies import is_copy
from voicemill.audio.levels import ANALYSIS_RATE
from voicemill.config import Quota
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.doubts import derailed, doubt, text_of
from voicemill.corpus.likeness import Listener
from voicemill.corpus.rank import Reserve
from voicemill.corpus.records import Clip, Clips, Ranking, Rejection, not_needed, total_seconds
from voicemill.corpus.whisper import Whisper
from voicemill.progress import still
from voicemill.text.repeats import Repeats

log = logging.getLogger(__name__)

# Most wrong words sit in the least confident fifth of the clips, so it pays to hear more than is kept.
HEARD_SHARE = 1.3
ENOUGH_SHARE = 1.15  # with this much that passed, topping up is not worth another round
DOUBT_WEIGHT = 8  # penalty for each unit of confidence that a clip lacks
REPEAT_PENALTY = 0.5
WORST_EXCESS = 1.5  # a clip with this much more penalty than the usual one is worse than none
CLIPS_AT_ONCE = 64


def transcribe(
    ranking: Ranking, audio: CleanedAudio, whisper: Whisper, listener: Listener, quota: Quota
) -> Clips:
    reserve = Reserve(ranking.clips + ranking.reserve, ranking.voiceprints, listener)
    passed: list[Clip] = []
    rejected = list(ranking.rejected)
    said = Repeats[Clip]()
    while total_seconds(passed) < ENOUGH_SHARE * quota.wanted_seconds or len(passed) < quota.min_utterances:
        lacking = HEARD_SHARE * quota.wanted_seconds - total_seconds(passed)
        if not (drawn := reserve.draw(lacking, quota.min_utterances - len(passed))):
            break
        for clip, reason in _hear(drawn, audio, whisper):
            twin = said.find(clip.text)
            if reason:
                log.info("%s at %.1f s, %s: %s", *clip.place, reason, clip.text)
                rejected.append(clip.rejection(f"doubtful text: {reason}"))
            elif twin and is_copy(audio.read(twin, ANALYSIS_RATE), audio.read(clip, ANALYSIS_RATE)):
                rejected.append(clip.rejection(f"duplicate: repeats {twin.recording} at {twin.start:.1f} s"))
            else:
                clip.penalty = round(clip.penalty + (REPEAT_PENALTY if twin else 0), 3)
                passed.append(clip)
                said.add(clip.text, clip)
        log.info("%d clips passed, %.0f s", len(passed), total_seconds(passed))

    kept, left = _best(passed, quota)
    rejected += reserve.rejected + left + not_needed(reserve.rest())
    return Clips(clips=sorted(kept, key=lambda clip: clip.place), rejected=rejected)


def _hear(clips: Iterable[Clip], audio: CleanedAudio, whisper: Whisper) -> Iterator[tuple[Clip, str | None]]:
    """Give each clip its text. Yields it with the reason to doubt that text, if any."""
    for group in batched(sorted(clips, key=lambda clip: clip.place), CLIPS_AT_ONCE):
        still(f"Transcribing {group[0].recording}, from minute {group[0].start / 60:.0f}")
        sounds = [audio.read(clip, ANALYSIS_RATE) for clip in group]
        for clip, sound, words in zip(group, sounds, whisper.hear(sounds), strict=True):
            # When Whisper loops or stops early, it spoils the rest of its window too.
            if derailed(clip, words):
                (words,) = whisper.hear([sound])
            probabilities = [word.probability for word in words] or [0]
            clip.text = text_of(words)
            clip.confidence = round(fmean(probabilities), 3)
            clip.least_confidence = round(min(probabilities), 3)
            yield clip, doubt(clip, words)


def _best(clips: Sequence[Clip], quota: Quota) -> tuple[list[Clip], list[Rejection]]:
    """The cleanest and surest clips that fill the quota, and why the others are left."""
    kept: list[Clip] = []
    left, seconds = [], 0.0
    worst = median([clip.penalty for clip in clips] or [0]) + WORST_EXCESS
    for clip in sorted(clips, key=lambda clip: clip.penalty + DOUBT_WEIGHT * (1 - (clip.confidence or 0))):
        enough = len(kept) >= quota.min_utterances
        if enough and seconds >= quota.wanted_seconds:
            left += not_needed([clip])
        elif enough and seconds >= quota.least_seconds and clip.penalty > worst:
            left.append(clip.rejection(f"several blemishes: penalty {clip.penalty:.1f}"))
        else:
            kept.append(clip)
            seconds += clip.seconds
    return kept, left
