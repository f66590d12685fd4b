"""F0 statistics of one speaker's kept clips."""

from collections.abc import Sequence

import numpy as np

from voicemill.audio.levels import ANALYSIS_RATE
from voicemill.audio.pitch import pitch_range, speech_f0
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.records import Clip, Clips, SpeakerStats, main_losses, total_seconds

RANGE_CLIPS = 8
MOST_CLIPS = 200  # more would not move the percentiles


def pitch_stats(speaker: str, kept: Clips, audio: CleanedAudio) -> SpeakerStats:
    clips = kept.clips
    stats = SpeakerStats(speaker=speaker, seconds=round(total_seconds(clips), 3), utterances=len(clips))
    stats.losses = main_losses(kept.rejected)
    if not clips:
        return stats
    floor, ceiling = pitch_range(audio.read(clip, ANALYSIS_RATE) for clip in _sample(clips, RANGE_CLIPS))
    tracks = (
        speech_f0(audio.read(clip, ANALYSIS_RATE), floor, ceiling) for clip in _sample(clips, MOST_CLIPS)
    )
    f0 = np.concatenate(list(tracks))
    stats.voiced_ratio = round(float(np.mean(f0 > 0)), 3)
    if f0.any():
        percentiles = np.percentile(f0[f0 > 0], [10, 50, 90]).round(1).tolist()
        stats.f0_p10_hz, stats.f0_median_hz, stats.f0_p90_hz = percentiles
    return stats


def _sample(clips: Sequence[Clip], most: int) -> list[Clip]:
    ordered, count = sorted(clips, key=lambda clip: clip.place), min(most, len(clips))
    return [ordered[number * len(ordered) // count] for number in range(count)]
