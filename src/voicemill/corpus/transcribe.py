"""Transcribe one speaker's kept clips, drop the doubtful ones, and top up from the reserve."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from statistics import fmean

from voicemill.audio.levels import ANALYSIS_RATE
from voicemill.config import Quota
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.doubts import doubt, plain_words
from voicemill.corpus.likeness import Listener
from voicemill.corpus.rank import Reserve
from voicemill.corpus.records import Clip, Clips, Ranking, not_needed, total_seconds
from voicemill.corpus.whisper import Whisper, Word
from voicemill.text.normalize import fold

log = logging.getLogger(__name__)

# Most wrong words sit in the least confident fifth of the clips, so it pays to hear more than is kept.
HEARD_SHARE = 1.3
ENOUGH_SHARE = 1.15  # with this much that passed, topping up is not worth another round
DOUBT_WEIGHT = 8  # penalty for each unit of confidence that a clip lacks
SAME_TAKE_SECONDS = 0.3
CLIPS_IN_MEMORY = 128


def transcribe(
    ranking: Ranking, audio: CleanedAudio, whisper: Whisper, listener: Listener, quota: Quota
) -> Clips:
    reserve = Reserve(ranking.clips + ranking.reserve, ranking.voiceprints, listener)
    passed: list[Clip] = []
    rejected = list(ranking.rejected)
    takes: dict[str, list[Clip]] = {}
    while total_seconds(passed) < ENOUGH_SHARE * quota.wanted_seconds or len(passed) < quota.min_utterances:
        lacking = HEARD_SHARE * quota.wanted_seconds - total_seconds(passed)
        if not (drawn := reserve.draw(lacking, quota.min_utterances - len(passed))):
            break
        for clip, words in _hear(drawn, audio, whisper):
            twins = takes.setdefault(plain_words(clip.text), [])
            twin = next(
                (other for other in twins if abs(other.seconds - clip.seconds) < SAME_TAKE_SECONDS), None
            )
            if reason := doubt(clip, words):
                log.info("%s at %.1f s, %s: %s", *clip.place, reason, clip.text)
                rejected.append(clip.rejection(f"doubtful text: {reason}"))
            elif twin:
                rejected.append(clip.rejection(f"duplicate: repeats {twin.recording} at {twin.start:.1f} s"))
            else:
                passed.append(clip)
                twins.append(clip)
        log.info("%d clips passed, %.0f s", len(passed), total_seconds(passed))

    kept, spare = _best(passed, quota)
    rejected += reserve.rejected + not_needed(spare + reserve.rest())
    return Clips(clips=sorted(kept, key=lambda clip: clip.place), rejected=rejected)


def _hear(clips: Iterable[Clip], audio: CleanedAudio, whisper: Whisper) -> Iterator[tuple[Clip, list[Word]]]:
    for group in batched(sorted(clips, key=lambda clip: clip.place), CLIPS_IN_MEMORY):
        heard = whisper.hear([audio.read(clip, ANALYSIS_RATE) for clip in group])
        for clip, words in zip(group, heard, strict=True):
            probabilities = [word.probability for word in words] or [0]
            clip.text = fold("".join(word.text for word in words))
            clip.confidence, clip.least_confidence = (
                round(fmean(probabilities), 3),
                round(min(probabilities), 3),
            )
            yield clip, words


def _best(clips: Sequence[Clip], quota: Quota) -> tuple[list[Clip], list[Clip]]:
    """The cleanest and surest clips that fill the quota, and the others."""
    ranked = sorted(clips, key=lambda clip: clip.penalty + DOUBT_WEIGHT * (1 - (clip.confidence or 0)))
    seconds = 0.0
    for taken, clip in enumerate(ranked):
        if seconds >= quota.wanted_seconds and taken >= quota.min_utterances:
            return ranked[:taken], ranked[taken:]
        seconds += clip.seconds
    return ranked, []
