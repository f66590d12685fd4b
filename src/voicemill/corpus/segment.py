"""Segment: cut each cleaned recording into candidate clips, and take the cheap measurements."""

import logging
from bisect import bisect
from collections.abc import Iterator

from voicemill.audio.activity import BLOCK_SECONDS, detect_activity
from voicemill.audio.levels import ANALYSIS_RATE, Samples
from voicemill.audio.quality import measure_quality
from voicemill.config import SegmentSettings
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.cuts import Cut, plan_cuts
from voicemill.corpus.records import LONGEST_PAUSE, Clip, Clips, Quality, Recording, Rejection
from voicemill.progress import still

log = logging.getLogger(__name__)

DAMAGE_REACH = 0.3  # seconds around a lost packet that the decoder can garble


def segment_batch(audio: CleanedAudio, batch: str, settings: SegmentSettings) -> Clips:
    result = Clips(rejected=audio.batches[batch].rejected)
    for recording in audio.batches[batch].recordings:
        found = list(_segment(audio, batch, recording, settings))
        clips = [item for item in found if isinstance(item, Clip)]
        result.clips += clips
        result.rejected += [item for item in found if isinstance(item, Rejection)]
        log.info("%s: %d candidates", recording.name, len(clips))
    return result


def _segment(
    audio: CleanedAudio, batch: str, recording: Recording, settings: SegmentSettings
) -> Iterator[Clip | Rejection]:
    name, rate = recording.name, audio.rate(batch)
    duration = recording.length / rate

    def reached(seconds: float) -> None:
        still(f"Segmenting {name}, at minute {seconds / 60:.0f} of {duration / 60:.0f}")

    def read(start: float, end: float) -> Samples:
        reached(start)
        return audio.stretch(batch, name, start, end, ANALYSIS_RATE)

    starts = range(0, max(1, int(duration + 0.9)), BLOCK_SECONDS)
    activity = detect_activity(read(start, start + BLOCK_SECONDS) for start in starts)
    cuts, scraps = plan_cuts(activity, read, settings)
    too_short = f"too short: speech of under {settings.min_seconds:g} s between pauses"
    if not cuts:
        yield Rejection(recording=name, reason=too_short if scraps else "no speech")
        return

    def left_out(start: float, end: float, reason: str) -> Rejection:
        return Rejection(recording=name, start=round(start, 3), end=round(end, 3), reason=reason)

    for cut in cuts:
        after = bisect(recording.damage, cut.start - DAMAGE_REACH, key=lambda span: span[1])
        if after < len(recording.damage) and recording.damage[after][0] < cut.end + DAMAGE_REACH:
            yield left_out(cut.start, cut.end, "damaged: part of the file cannot be decoded")
        else:
            reached(cut.start)
            yield measured_clip(audio, batch, name, cut)
    for start, end in scraps:
        yield left_out(start, end, too_short)
    now = 0.0
    for start, end in sorted([*scraps, *((cut.start, cut.end) for cut in cuts), (duration, duration)]):
        if start - now > LONGEST_PAUSE:
            yield left_out(now, start, "no speech")
        now = end


def measured_clip(audio: CleanedAudio, batch: str, name: str, cut: Cut) -> Clip:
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
    )
