"""Which of a recording's tracks and channels hold the speech, and mixing them to mono."""

from collections.abc import Iterable, Mapping, Sequence

import av
import numpy as np
from av.stream import Disposition

from voicemill.audio.levels import Samples

# By the number of channels, which can change within a broadcast: each channel's amount of speech.
Speech = Mapping[int, np.ndarray]

HEARD_BLOCKS = 8  # the first so many are heard, and then one in so many
CHANNEL_SHARE = 0.1  # of the best channel's speech: music trips the detector now and then
TRACK_SHARE = 0.5
UNRELATED = 0.1  # correlation
ENGLISH = ("en", "eng")


def mono(channels: Sequence[Samples] | Samples) -> Samples:
    total: Samples = channels[0]
    for channel in channels[1:]:
        # A cable wired the wrong way round would cancel the speech in a plain mean.
        opposed = total @ channel < -0.5 * np.sqrt(float(total @ total) * float(channel @ channel))
        total = total - channel if opposed else total + channel
    return total if len(channels) == 1 else total / np.float32(len(channels))


def is_doubtful(channels: Samples) -> bool:
    """Whether a channel may hold something else than the others. Plain stereo is one sound twice."""
    if len(channels) != 2:
        return len(channels) > 2
    left, right = channels
    weaker, stronger = sorted((float(left @ left), float(right @ right)))
    return weaker > 1e-5 * stronger and bool(abs(left @ right) < UNRELATED * np.sqrt(weaker * stronger))


def measure_speech(blocks: Iterable[Samples]) -> Speech:
    """`blocks` are (channels, samples) at ANALYSIS_RATE."""
    from voicemill.audio.activity import detect_activity  # slow to import, and seldom needed

    speech: dict[int, np.ndarray] = {}
    for number, block in enumerate(blocks):
        if number < HEARD_BLOCKS or number % HEARD_BLOCKS == 0:
            own = speech.setdefault(len(block), np.zeros(len(block)))
            for index, channel in enumerate(block - block.mean(axis=1, keepdims=True)):
                if (peak := np.abs(channel).max()) > 1e-5:
                    own[index] += (detect_activity([channel / peak]).speech > 0.5).sum()
    return speech


def speaking_channels(speech: Speech) -> dict[int, list[int]]:
    """For each number of channels, those to keep, if that is not all."""
    kept = {count: np.flatnonzero(own >= CHANNEL_SHARE * own.max()).tolist() for count, own in speech.items()}
    return {count: own for count, own in kept.items() if len(own) < count}


def speaking_track(streams: Sequence[av.AudioStream], speech: Sequence[Speech]) -> int:
    """Of the tracks with much speech: one in English, or else the default one, or else the first."""
    amounts = [sum(own.max() for own in track.values()) for track in speech]
    return min(
        (track for track, amount in enumerate(amounts) if amount >= TRACK_SHARE * max(amounts)),
        key=lambda track: (
            streams[track].language not in ENGLISH,
            Disposition.default not in streams[track].disposition,
        ),
    )
