"""Who a folder's main speaker is, and how like them a clip sounds."""

from collections.abc import Sequence
from itertools import compress

import numpy as np

from voicemill.audio.levels import ANALYSIS_RATE, Samples
from voicemill.audio.overlap import OverlapDetector
from voicemill.audio.voiceprint import SpeakerEncoder, shortness, unit
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.flaws import penalty
from voicemill.corpus.records import Clip, Voiceprint

SAMPLE_CLIPS = 40
LEAST_VOTES = 3
SAME_VOICE = 0.78  # cosine between two clips
MEMBER = 0.8  # cosine between a clip and the centre
SAME_PERSON = 0.8  # cosine between two centres
MOST_USUAL = 0.9
# How far under the speaker's usual likeness a penalty begins, and where the clip is dropped.
CLIP_SHORTFALL = (0.04, 0.13)
MOMENT_SHORTFALL = (0.10, 0.20)
UNLIKENESS_WEIGHT = 1.5  # the wrong person does more harm than a little noise
SECOND_VOICE = (0.08, 0.2)  # its probability, at which a penalty begins and the clip is dropped
SILENT_SECONDS = 0.4  # of a short clip, with its margins
CONTEXT_SECONDS = 1  # on each side, so that a second voice at a clip's edge is heard whole


def even_sample(clips: Sequence[Clip]) -> tuple[list[Clip], np.ndarray]:
    """The clips at evenly spaced marks in their total time, and how many marks each has."""
    ends = np.cumsum([clip.seconds for clip in clips])
    marks = (np.arange(SAMPLE_CLIPS) + 0.5) / SAMPLE_CLIPS * ends[-1]
    picked, votes = np.unique(np.searchsorted(ends, marks), return_counts=True)
    return [clips[index] for index in picked], votes


class Listener:
    def __init__(
        self, audio: CleanedAudio, encoder: SpeakerEncoder, overlap: OverlapDetector | None = None
    ) -> None:
        self._audio, self._encoder, self._overlap = audio, encoder, overlap
        self._sampled: dict[tuple[str, float], Samples] = {}

    def _embed(self, clips: Sequence[Clip]) -> list[Samples]:
        known = dict(self._sampled)
        if new := sorted((clip for clip in clips if clip.place not in known), key=lambda clip: clip.place):
            moments = [self._encoder.moments(self._audio.read(clip, ANALYSIS_RATE)) for clip in new]
            known.update(zip((clip.place for clip in new), self._encoder.embed(moments), strict=True))
        return [known[clip.place] for clip in clips]

    def main_speaker(self, clips: Sequence[Clip]) -> tuple[list[Voiceprint], list[Clip], float]:
        """The voice heard longest, a sample of its clips, and its share of the time.

        The sample is even over time, clean or not: the guest may have the better microphone.
        """
        sample, votes = even_sample(clips)
        moments = self._embed(sample)
        self._sampled = {clip.place: own for clip, own in zip(sample, moments, strict=True)}
        means = np.stack([own.mean(axis=0) for own in moments])
        # Noise shifts a voiceprint, so the cleaner clips set the centre.
        weights = votes / (0.25 + np.array([round(penalty(clip), 3) for clip in sample]))
        recordings = np.array([clip.recording for clip in sample])

        main, own = _largest_voice(means, votes, weights)
        voiceprints = [main]
        # Another microphone makes another cluster. It is the same person, and not a guest, if it
        # is close and has its recordings to itself.
        untried = ~np.isin(recordings, recordings[own])
        while votes[untried].sum() >= LEAST_VOTES:
            other, members = _largest_voice(means, votes * untried, weights * untried)
            if votes[members].sum() >= LEAST_VOTES and np.dot(main.centre, other.centre) >= SAME_PERSON:
                voiceprints.append(other)
                own |= members
            untried &= ~np.isin(recordings, recordings[members])
        return voiceprints, list(compress(sample, own)), float(votes[own].sum() / votes.sum())

    def nearest(self, clips: Sequence[Clip], voiceprints: Sequence[Voiceprint]) -> list[int]:
        centres = np.array([voiceprint.centre for voiceprint in voiceprints])
        return [int((centres @ moments.mean(axis=0)).argmax()) for moments in self._embed(clips)]

    def compare(self, clips: Sequence[Clip], voiceprints: Sequence[Voiceprint]) -> list[str | None]:
        """Measure the clips' likeness and add to their penalties. For each, the reason to drop it, if any."""
        centres = np.array([voiceprint.centre for voiceprint in voiceprints])
        faults: list[str | None] = []
        scales = shortness(np.array([clip.seconds for clip in clips]) - SILENT_SECONDS).tolist()
        for clip, moments, scale in zip(clips, self._embed(clips), scales, strict=True):
            nearest = int((centres @ moments.mean(axis=0)).argmax())
            likeness, usual = moments @ centres[nearest], scale * voiceprints[nearest].usual_likeness
            clip.likeness, clip.least_likeness = (
                round(float(likeness.mean()), 3),
                round(float(likeness.min()), 3),
            )
            whole = _ramp(usual - clip.likeness, *CLIP_SHORTFALL)
            part = _ramp(usual - clip.least_likeness, *MOMENT_SHORTFALL)
            second = _ramp(self._second_voice(clip), *SECOND_VOICE)
            clip.penalty = round(clip.penalty + UNLIKENESS_WEIGHT * max(0, whole, part, second), 3)
            if whole > 1:
                faults.append(f"other speaker: likeness {clip.likeness:.2f}")
            elif part > 1:
                faults.append(f"other speaker: likeness {clip.least_likeness:.2f} in part of the clip")
            else:
                faults.append("overlap: someone else speaks too" if second > 1 else None)
        return faults

    def _second_voice(self, clip: Clip) -> float:
        if self._overlap is None or clip.voice is None:
            return 0
        first = max(0, clip.start - CONTEXT_SECONDS)
        samples = self._audio.stretch(
            clip.batch, clip.recording, first, clip.end + CONTEXT_SECONDS, ANALYSIS_RATE
        )
        return self._overlap.second_voice(samples, clip.start - first, clip.end - first)


def _largest_voice(means: Samples, votes: np.ndarray, weights: np.ndarray) -> tuple[Voiceprint, np.ndarray]:
    """The densest cluster among the clips that have votes, and a mask of its members."""
    vectors, voting = unit(means), votes > 0
    alike = vectors @ vectors.T >= SAME_VOICE
    members = alike[(alike @ votes * voting).argmax()]
    for _ in range(3):
        centre = unit((weights * members) @ vectors)
        likeness = vectors @ centre * voting
        members = likeness >= min(MEMBER, likeness.max())
    usual = np.quantile(means[members] @ centre, 0.5, weights=weights[members], method="inverted_cdf")
    # A few clips lie closer to their own centre than any other clip of that voice could.
    usual_likeness = round(min(float(usual), MOST_USUAL), 3)
    return Voiceprint(centre=centre.round(5).tolist(), usual_likeness=usual_likeness), members


def _ramp(value: float, zero: float, one: float) -> float:
    return (value - zero) / (one - zero)
