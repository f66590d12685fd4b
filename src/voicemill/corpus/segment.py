"""Segment: cut each cleaned recording into candidate clips, and take the cheap measurements."""

import logging
from bisect import bisect
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import partial

from voicemill.audio.activity import BLOCK_SECONDS, Activity, detect_activity
from voicemill.audio.levels import ANALYSIS_RATE, Samples
from voicemill.audio.music import is_music
from voicemill.audio.quality import measure_quality
from voicemill.config import SegmentSettings
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.cuts import Cut, Reader, Span, cut_pieces, speech_pieces
from voicemill.corpus.records import (
    DOUBTFUL_SPEAKER,
    LONGEST_PAUSE,
    Clip,
    Clips,
    Quality,
    Recording,
    Rejection,
)
from voicemill.progress import still

log = logging.getLogger(__name__)

DAMAGE_REACH = 0.3  # seconds around a lost packet that the decoder can garble
IN_DOUBT = f"{DOUBTFUL_SPEAKER}: several people at once, or nobody clearly"


def segment_batch(
    audio: CleanedAudio, batch: str, settings: SegmentSettings, skip: Container[str] = ()
) -> Clips:
    result = Clips(rejected=audio.batches[batch].rejected)
    for recording in audio.batches[batch].recordings:
        if recording.name in skip:
            continue
        activity, read = listen(audio, batch, recording)
        cuts, scraps = cut_pieces(speech_pieces(activity, read, settings), activity, settings)
        result.add(measure(audio, batch, recording, cuts, scraps, settings))
        log.info("%s: %d candidates", recording.name, len(cuts))
    return result


def _reached(name: str, seconds: float, duration: float) -> None:
    still(f"Segmenting {name}, at minute {seconds / 60:.0f} of {duration / 60:.0f}")


def listen(audio: CleanedAudio, batch: str, recording: Recording) -> tuple[Activity, Reader]:
    duration = recording.length / audio.rate(batch)

    def read(start: float, end: float) -> Samples:
        _reached(recording.name, start, duration)
        return audio.stretch(batch, recording.name, start, end, ANALYSIS_RATE)

    starts = range(0, max(1, int(duration + 0.9)), BLOCK_SECONDS)
    return detect_activity(read(start, start + BLOCK_SECONDS) for start in starts), read


def measure(
    audio: CleanedAudio,
    batch: str,
    recording: Recording,
    cuts: Sequence[Cut],
    scraps: Sequence[Span],
    settings: SegmentSettings,
    whose: Mapping[Span, str | None] | None = None,
) -> Iterator[Clip | Rejection]:
    """All of a recording, as clips and rejections. In a mixed one, `whose` has the voice of each piece."""
    name, duration = recording.name, recording.length / audio.rate(batch)
    too_short = f"too short: speech of under {settings.min_seconds:g} s between pauses"
    if not cuts:
        read = partial(audio.stretch, batch, name, rate=ANALYSIS_RATE)
        no_speech = "music only: no speech" if not scraps and is_music(read, duration) else "no speech"
        yield Rejection(recording=name, reason=too_short if scraps else no_speech)
        return

    def left_out(start: float, end: float, reason: str, voice: str | None = None) -> Rejection:
        return Rejection(recording=name, start=round(start, 3), end=round(end, 3), reason=reason, voice=voice)

    for cut in cuts:
        voice = whose[cut.pieces[0]] if whose else None
        after = bisect(recording.damage, cut.start - DAMAGE_REACH, key=lambda span: span[1])
        if after < len(recording.damage) and recording.damage[after][0] < cut.end + DAMAGE_REACH:
            yield left_out(cut.start, cut.end, "damaged: part of the file cannot be decoded", voice)
        elif whose and voice is None:
            yield left_out(cut.start, cut.end, IN_DOUBT)
        else:
            _reached(name, cut.start, duration)
            yield measured_clip(audio, batch, name, cut, voice)
    for scrap in scraps:
        voice = whose[scrap] if whose else None
        yield left_out(*scrap, IN_DOUBT if whose and voice is None else too_short, voice)
    now = 0.0
    for start, end in sorted([*scraps, *((cut.start, cut.end) for cut in cuts), (duration, duration)]):
        if start - now > LONGEST_PAUSE:
            yield left_out(now, start, "no speech")
        now = end


def measured_clip(audio: CleanedAudio, batch: str, name: str, cut: Cut, voice: str | None = None) -> Clip:
    samples = audio.stretch(batch, name, cut.start, cut.end)
    return Clip(
        batch=batch,
        recording=name,
        start=cut.start,
        end=cut.end,
        pause_before=cut.pause_before,
        pause_after=cut.pause_after,
        longest_pause=cut.longest_pause,
        quality=Quality(**measure_quality(samples, audio.rate(batch), cut.phrases)),
        voice=voice,
    )
