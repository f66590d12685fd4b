"""Which of the base's frames each frame of a recording matches.

A linear map guesses from the latents how a speaker would sound, and time warping lays that guess over the
recording. The first map is the base's own. Each round fits it anew to the speaker.
"""

from collections.abc import Sequence

import numba
import numpy as np
import numpy.typing as npt
from scipy.fft import dct

from voicemill.audio.levels import Samples
from voicemill.training.warm.sound import BAND_HZ, ENVELOPE, VOICED, is_quiet

Path = npt.NDArray[np.int64]

CEPSTRA = 16
ROUNDS = 4
RIDGE = 100.0
# For moving on by 0, 1, 2... of the base's frames. The long steps cross pauses that the speaker left out.
STEP_COSTS = np.array([1.5, 0.0, 1.5, 5.0, 9.0, 14.0], np.float32)
# A quiet frame costs no more than this, so that a speaker can pause where the base does not.
PAUSE_COST = 6.0


class Aligner:
    def __init__(self, latents: Sequence[Samples], sounds: Sequence[Samples]) -> None:
        """Takes the base's own speech."""
        inputs = np.concatenate([_in_context(own) for own in latents])
        self._gram = inputs.T @ inputs / len(inputs)
        self._moments = inputs.T @ np.concatenate(_features(sounds)) / len(inputs)

    def align(self, latents: Sequence[Samples], sounds: Sequence[Samples]) -> list[Path]:
        """One speaker's clips. For each frame of each sound, a frame of its latents."""
        inputs, heard = [_in_context(own) for own in latents], _features(sounds)
        caps = [np.where(is_quiet(sound), PAUSE_COST, np.inf)[:, None] for sound in sounds]
        # The base counts as a minute of speech, which keeps the map from drifting off the phonemes.
        prior_gram = 5000 * self._gram + RIDGE * np.eye(len(self._gram), dtype=np.float32)
        gram, moments = prior_gram, 5000 * self._moments
        whiten = np.eye(heard[0].shape[1], dtype=np.float32)
        for _ in range(ROUNDS):
            guess = np.linalg.solve(gram, moments)
            paths = [
                _warp(np.minimum(_distances(own @ whiten, source @ guess @ whiten), cap), STEP_COSTS)
                for own, source, cap in zip(heard, inputs, caps, strict=True)
            ]
            matched = np.concatenate([source[path] for source, path in zip(inputs, paths, strict=True)])
            target = np.concatenate(heard)
            gram, moments = prior_gram + matched.T @ matched, 5000 * self._moments + matched.T @ target
            errors = np.cov((target - matched @ guess).T) + 0.05 * np.eye(len(whiten))
            whiten = np.linalg.cholesky(np.linalg.inv(errors)).astype(np.float32)
        return paths


def _in_context(latents: Samples) -> Samples:
    padded = np.pad(latents, ((1, 1), (0, 0)), mode="edge")
    return np.hstack([latents, padded[:-2], padded[2:], np.ones_like(latents[:, :1])])


def _features(sounds: Sequence[Samples]) -> list[Samples]:
    """Cepstra and voicing, scaled over one speaker's clips. The deepest silence differs most by room."""
    features = []
    for sound in sounds:
        envelope = sound[:, ENVELOPE][:, (BAND_HZ > 100) & (BAND_HZ < 7000)]
        envelope = np.logaddexp(envelope, np.percentile(envelope, 90, axis=0) - 4)
        features.append(np.column_stack([dct(envelope)[:, :CEPSTRA], sound[:, VOICED]]))
    joined = np.concatenate(features)
    scale = joined.std(0) + 1e-3
    scale[:3] /= np.array([2.0, 1.5, 1.2])  # loudness and tilt say the most about the kind of sound
    return [((own - joined.mean(0)) / scale).astype(np.float32) for own in features]


def _distances(first: Samples, second: Samples) -> Samples:
    return 0.5 * ((first**2).sum(1)[:, None] + (second**2).sum(1)) - first @ second.T


@numba.njit(cache=True, nogil=True)
def _warp(costs: Samples, step_costs: Samples) -> Path:
    """The cheapest path that never goes back. Frames left out at either end cost as a long step does."""
    frames, sources = costs.shape
    steps = np.zeros((frames, sources), np.int8)
    totals = 2.0 * np.arange(sources)
    totals += costs[0]
    for frame in range(1, frames):
        for source in range(sources - 1, -1, -1):
            best = np.inf
            for step in range(min(len(step_costs), source + 1)):
                total = totals[source - step] + step_costs[step]
                if total < best:
                    best, steps[frame, source] = total, step
            totals[source] = best + costs[frame, source]
    path = np.empty(frames, np.int64)
    source = int(np.argmin(totals + 2.0 * np.arange(sources)[::-1]))
    for frame in range(frames - 1, -1, -1):
        path[frame] = source
        source -= steps[frame, source]
    return path
