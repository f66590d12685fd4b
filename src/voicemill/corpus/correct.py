"""Apply one speaker's corrections to their transcribed clips. The other clips stay as they are."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from voicemill.audio.activity import detect_activity
from voicemill.audio.levels import ANALYSIS_RATE
from voicemill.config import Quota
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.corrections import DROPPED, Correction, Stretches, check_times
from voicemill.corpus.cuts import Cut, speech_stretches
from voicemill.corpus.doubts import PHONEMES_PER_SECOND
from voicemill.corpus.flaws import penalty
from voicemill.corpus.likeness import Listener
from voicemill.corpus.rank import Reserve
from voicemill.corpus.records import NOT_NEEDED, Clip, Clips, Ranking, Rejection
from voicemill.corpus.segment import measured_clip
from voicemill.corpus.transcribe import Vetting, fill, worst_penalty
from voicemill.corpus.transcripts.checker import Checker
from voicemill.corpus.whisper import Whisper
from voicemill.errors import VoicemillError
from voicemill.text.normalize import fold
from voicemill.text.phonemes import phonemize

DRAW_SECONDS = 40
CONTEXT_SECONDS = 1.0  # heard on each side of a clip that is cut anew, to measure its pauses
IN_THE_WAY = "your corrections: overlaps a clip with your text"


def correct(
    corrections: Sequence[Correction],
    transcript: Clips,
    ranking: Ranking,
    audio: CleanedAudio,
    load_whisper: Callable[[], Whisper],
    listener: Listener,
    quota: Quota,
    checker: Checker | None = None,
) -> Clips:
    check_times(corrections, audio.lengths)
    banned, drops = Stretches(corrections, "drop", "skip"), Stretches(corrections, "drop")
    texts = [r for r in corrections if r.action == "text" and not banned.over(r.recording, r.start, r.stop)]
    written = Stretches(texts, "text")
    known: dict[str, list[Clip]] = defaultdict(list)
    for clip in [*transcript.clips, *ranking.clips, *ranking.reserve]:
        known[clip.recording].append(clip)
    own = [_with_text(row, known[row.recording], audio) for row in texts]

    def objection(item: Clip | Rejection) -> str | None:
        if item.start is None or item.end is None:
            return None
        if drops.over(item.recording, item.start, item.end):
            return DROPPED
        return IN_THE_WAY if written.over(item.recording, item.start, item.end) else None

    kept = own + [clip for clip in transcript.clips if not objection(clip)]
    rejected = [clip.rejection(reason) for clip in transcript.clips if (reason := objection(clip))]
    spare = {row.place for row in transcript.rejected if row.reason == NOT_NEEDED}
    reserve = Reserve(
        [clip for clip in ranking.clips + ranking.reserve if clip.place in spare],
        ranking.voiceprints,
        listener,
    )
    vetting, whisper = Vetting(audio, checker, transcript.clips), cache(load_whisper)

    # What Whisper writes depends on a clip's neighbours in its window. So the draws take no notice of
    # the corrections, and a replacement that the user has checked stays the same after further ones.
    def replacements() -> Iterator[Clip]:
        while drawn := reserve.draw(DRAW_SECONDS, 1):
            passed = sorted(vetting.passed(drawn, whisper()), key=lambda clip: clip.doubt)
            yield from (clip for clip in passed if not objection(clip))

    left = fill(kept, replacements(), worst_penalty(transcript.clips), quota)
    earlier = {row.place: row for row in [*transcript.rejected, *vetting.rejected, *reserve.rejected, *left]}
    for row in earlier.values():
        reason = objection(row) if row.reason == NOT_NEEDED else None
        rejected.append(row.model_copy(update={"reason": reason}) if reason else row)
    used = {(clip.place, clip.end) for clip in kept}

    def is_kept(row: Rejection) -> bool:
        near = written.over(row.recording, row.start or 0, row.end or 0)
        return (row.place, row.end) in used or any(text.is_of(row) for text in near)

    return Clips(
        clips=sorted(kept, key=lambda clip: clip.place),
        rejected=[row for row in rejected if not is_kept(row)],
        # The few clips that were heard here say nothing about a whole transcript.
        mismatches=[
            row
            for row in (*transcript.mismatches, *(checker.in_clips() if checker else ()))
            if row.start is None or not written.over(row.recording, row.start, row.end or 0)
        ],
    )


def _with_text(row: Correction, known: Sequence[Clip], audio: CleanedAudio) -> Clip:
    clip = next(filter(row.is_of, known), None) or _cut(row, audio)
    text = fold(row.value)
    if len(phonemize(text)) / clip.seconds > PHONEMES_PER_SECOND[1]:
        raise VoicemillError(
            f"The corrected text at {row.start:.3f} s of {row.recording} is more than can be said in "
            f"{clip.seconds:.1f} s. Correct that row's text or times."
        )
    changes = {"text": text, "corrected": True, "confidence": None, "least_confidence": None}
    return clip.model_copy(update=changes | {"text_from": None})


def _cut(row: Correction, audio: CleanedAudio) -> Clip:
    """The text belongs to just this stretch, so it is a clip even where the cuts now lie elsewhere."""
    name, batch = row.recording, audio.batch_of(row.recording)
    start, end = row.start, min(row.stop, round(audio.lengths[name], 3))
    first = max(0.0, start - CONTEXT_SECONDS)
    activity = detect_activity([audio.stretch(batch, name, first, end + CONTEXT_SECONDS, ANALYSIS_RATE)])
    speech = [(first + a, first + b) for a, b in speech_stretches(activity)]
    if not (pieces := [(max(a, start), min(b, end)) for a, b in speech if a < end and b > start]):
        raise VoicemillError(
            f"The corrected text at {start:.3f} s of {name} is for a stretch without speech. "
            "Correct that row's times, or remove it."
        )
    before = max([start - CONTEXT_SECONDS, *(min(b, start) for a, b in speech if a < start)])
    after = min([end + CONTEXT_SECONDS, *(max(a, end) for a, b in speech if b > end)])
    cut = Cut(start, end, round(pieces[0][0] - before, 3), round(after - pieces[-1][1], 3), pieces)
    clip = measured_clip(audio, batch, name, cut)
    clip.penalty = round(penalty(clip), 3)
    return clip
