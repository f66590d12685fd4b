"""Comparing voices across recordings."""

from collections.abc import Sequence

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from voicemill.audio.levels import ANALYSIS_RATE, Samples
from voicemill.audio.voiceprint import SpeakerEncoder, levelled, unit
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.flaws import penalty
from voicemill.corpus.likeness import MOST_USUAL, Listener, even_sample
from voicemill.corpus.people.records import Sound, Sounds
from voicemill.corpus.records import Clip

SOUND_SECONDS = 40
# Two samples of one voice, of s seconds each, have a cosine of about 1 / (1 + CHANCE_SECONDS / s).
CHANCE_SECONDS = 0.6
NEVER = -1e6  # a likeness that no average recovers from


def sound_of(clips: Sequence[Clip], audio: CleanedAudio, encoder: SpeakerEncoder) -> Sound:
    """By the cleanest of these clips."""
    moments, seconds = [], 0.0
    for clip in sorted(even_sample(clips)[0], key=penalty):
        if seconds < SOUND_SECONDS and (penalty(clip) < 1 or seconds < SOUND_SECONDS / 4):
            moments.append(encoder.moments(audio.read(clip, ANALYSIS_RATE)))
            seconds += clip.seconds
    mels = np.concatenate(moments)
    plain, flat = encoder.embed([mels, levelled(mels)])
    centre = unit(plain.mean(axis=0))
    return Sound(
        centre=_listed(centre),
        usual_likeness=round(min(float(np.median(plain @ centre)), MOST_USUAL), 3),
        levelled=_listed(unit(flat.mean(axis=0))),
        seconds=round(seconds, 1),
    )


def folder_sounds(clips: Sequence[Clip], audio: CleanedAudio, encoder: SpeakerEncoder) -> Sounds:
    if not clips:
        return Sounds()
    listener = Listener(audio, encoder)
    voiceprints, sample, _ = listener.main_speaker(sorted(clips, key=lambda clip: clip.place))
    nearest = listener.nearest(sample, voiceprints)
    groups = ([clip for clip, own in zip(sample, nearest, strict=True) if own == n] for n in set(nearest))
    return Sounds(sounds=[sound_of(group, audio, encoder) for group in groups])


def _listed(vector: Samples) -> list[float]:
    return [round(value, 4) for value in vector.tolist()]


def stretched(centres: Samples, seconds: np.ndarray) -> Samples:
    """Vectors whose products are the cosines that long samples of these voices would have."""
    return (unit(centres) * np.sqrt(1 + CHANCE_SECONDS / seconds)[:, None]).astype(np.float32)


def vectors_of(sounds: Sequence[Sound]) -> Samples:
    """Their products are the mean likeness with and without the microphones' colours."""
    both = np.array([sound.centre + sound.levelled for sound in sounds], np.float32).reshape(-1, 512)
    return stretched(both, np.array([sound.seconds for sound in sounds]))


def clusters(likeness: np.ndarray, least: float) -> list[np.ndarray]:
    """The indices in each group whose members are, on average, at least so alike."""
    if len(likeness) < 2:
        return [np.arange(len(likeness))][: len(likeness)]
    # Stretched vectors can be more alike than 1, and a distance cannot be negative.
    tree = linkage(squareform(2 - likeness, checks=False), "average")
    labels = fcluster(tree, 2 - least, "distance")
    return sorted((np.flatnonzero(labels == label) for label in np.unique(labels)), key=lambda own: own[0])
