"""Transcribe one speaker's kept clips, drop the doubtful ones, and top up from the reserve."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import batched
from statistics import fmean, median

from voicemill.audio.copies import is_copy
from voicemill.audio.levels import ANALYSIS_RATE, Samples
from voicemill.config import Quota
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.doubts import derailed, doubt, lacks_filler, text_of
from voicemill.corpus.likeness import Listener
from voicemill.corpus.rank import Reserve
from voicemill.corpus.records import Clip, Clips, Ranking, Rejection, not_needed, total_seconds
from voicemill.corpus.transcripts.checker import Checker
from voicemill.corpus.whisper import Whisper, Word
from voicemill.progress import still
from voicemill.text.repeats import Repeats

log = logging.getLogger(__name__)

# Most wrong words sit in the least confident fifth of the clips, so it pays to hear more than is kept.
HEARD_SHARE = 1.3
ENOUGH_SHARE = 1.15  # with this much that passed, topping up is not worth another round
REPEAT_PENALTY = 0.5
WORST_EXCESS = 1.5  # a clip with this much more penalty than the usual one is worse than none
CLIPS_AT_ONCE = 64


class Vetting:
    """Hears clips, and turns away those with a doubtful text and the copies of earlier ones."""

    def __init__(self, audio: CleanedAudio, checker: Checker | None, earlier: Iterable[Clip] = ()) -> None:
        self._audio, self._checker, self._said = audio, checker, Repeats[Clip]()
        self.rejected: list[Rejection] = []
        for clip in earlier:
            self._said.add(clip.text, clip)

    def passed(self, clips: Iterable[Clip], whisper: Whisper) -> Iterator[Clip]:
        for clip, reason in _hear(clips, self._audio, whisper, self._checker):
            twin = self._said.find(clip.text)
            if reason:
                log.info("%s at %.1f s, %s: %s", *clip.place, reason, clip.text)
                self.rejected.append(clip.rejection(f"doubtful text: {reason}"))
            elif twin and is_copy(*(self._audio.read(own, ANALYSIS_RATE) for own in (twin, clip))):
                reason = f"duplicate: repeats {twin.recording} at {twin.start:.1f} s"
                self.rejected.append(clip.rejection(reason))
            else:
                clip.penalty = round(clip.penalty + (REPEAT_PENALTY if twin else 0), 3)
                self._said.add(clip.text, clip)
                yield clip


def transcribe(
    ranking: Ranking,
    audio: CleanedAudio,
    whisper: Whisper,
    listener: Listener,
    quota: Quota,
    checker: Checker | None = None,
) -> Clips:
    reserve = Reserve(ranking.clips + ranking.reserve, ranking.voiceprints, listener)
    vetting = Vetting(audio, checker)
    passed: list[Clip] = []
    while total_seconds(passed) < ENOUGH_SHARE * quota.wanted_seconds or len(passed) < quota.min_utterances:
        lacking = HEARD_SHARE * quota.wanted_seconds - total_seconds(passed)
        if not (drawn := reserve.draw(lacking, quota.min_utterances - len(passed))):
            break
        passed += vetting.passed(drawn, whisper)
        log.info("%d clips passed, %.0f s", len(passed), total_seconds(passed))

    kept: list[Clip] = []
    best_first = iter(sorted(passed, key=lambda clip: clip.doubt))
    left = fill(kept, best_first, worst_penalty(passed), quota) + not_needed(best_first)
    rejected = ranking.rejected + vetting.rejected + reserve.rejected + left + not_needed(reserve.rest())
    return Clips(
        clips=sorted(kept, key=lambda clip: clip.place),
        rejected=rejected,
        mismatches=checker.mismatches() if checker else [],
    )


def _hear(
    clips: Iterable[Clip], audio: CleanedAudio, whisper: Whisper, checker: Checker | None
) -> Iterator[tuple[Clip, str | None]]:
    """Give each clip its text. Yields it with the reason to doubt that text, if any."""
    in_order = sorted(clips, key=lambda clip: clip.place)
    covered = {clip.place for clip in in_order if checker and checker.sources.cover(clip)}
    for own in (None, checker) if covered else (None,):
        for group in batched(
            (clip for clip in in_order if (clip.place in covered) == bool(own)), CLIPS_AT_ONCE
        ):
            still(f"Transcribing {group[0].recording}, from minute {group[0].start / 60:.0f}")
            sounds = [audio.read(clip, ANALYSIS_RATE) for clip in group]
            heard = _hear_together(group, sounds, whisper, own)
            for clip, sound, words in zip(group, sounds, heard, strict=True):
                # When Whisper loops or stops early, it spoils the rest of its window too.
                if derailed(clip, words):
                    (words,) = _hear_together([clip], [sound], whisper, own)
                    if own and derailed(clip, words):
                        own.forget(clip)
                yield clip, doubt(clip, words) or (lacks_filler(clip, words) if own else None)


def _hear_together(
    clips: Sequence[Clip], sounds: Sequence[Samples], whisper: Whisper, checker: Checker | None
) -> list[list[Word]]:
    heard: dict[int, list[Word]] = {}
    for window in whisper.windows(sounds, verbatim=checker is not None):
        heard |= window.words
        for index, words in window.words.items():
            clip, probabilities = clips[index], [word.probability for word in words] or [0]
            clip.text, clip.text_from = text_of(words), None
            clip.confidence = round(fmean(probabilities), 3)
            clip.least_confidence = round(min(probabilities), 3)
        if checker:
            checker.check(clips, window, whisper)
    return [heard[index] for index in range(len(clips))]


def worst_penalty(clips: Sequence[Clip]) -> float:
    return median([clip.penalty for clip in clips] or [0]) + WORST_EXCESS


def fill(kept: list[Clip], offered: Iterator[Clip], worst: float, quota: Quota) -> list[Rejection]:
    """Add to `kept` until the quota holds, and take no more than that. Returns those that were too poor."""
    poor, seconds = [], total_seconds(kept)
    while len(kept) < quota.min_utterances or seconds < quota.wanted_seconds:
        if (clip := next(offered, None)) is None:
            break
        if len(kept) >= quota.min_utterances and seconds >= quota.least_seconds and clip.penalty > worst:
            poor.append(clip.rejection(f"several blemishes: penalty {clip.penalty:.1f}"))
        else:
            kept.append(clip)
            seconds += clip.seconds
    return poor
