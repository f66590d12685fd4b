"""Fitting how a speaker's synthetic speech varies to how their recordings do.

The networks learn means, and a mean is flatter than speech: in pitch, and in the depth of its formants.
So each speaker says some of the lessons, and linear maps give that speech the statistics of the real one.
"""

from collections.abc import Sequence

import numpy as np
import torch
from scipy.fft import dct
from torch import Tensor

from voicemill.training.warm.generator import Generator, level
from voicemill.training.warm.inputs import at_pace
from voicemill.training.warm.learner import centre_and_spread
from voicemill.training.warm.sound import ABOVE_HUM, BANDS, ENVELOPE, VOICED

SHARE = 0.9  # recordings also vary from one sitting to the next, which a single sentence should not
CEPSTRA = 40  # the finer ones are mostly noise
LEAST_VARIANCE = 0.02
MOST_TUNE_GAIN = 4.0
LEAST_VOICED_FRAMES = 100


@torch.no_grad()
def calibrate(generator: Generator, row: int, real: Tensor, pace: float, lessons: Sequence[Tensor]) -> None:
    """`real` is the speaker's sound, and `lessons` are the inputs of some sentences."""
    generator.paces[row] = pace
    index = torch.tensor(row)
    inputs = [at_pace(lesson, generator.paces[row]) for lesson in lessons]

    def tunes() -> list[Tensor]:
        return [generator.tune(own, index)[0] for own in inputs]

    def speak() -> Tensor:
        return generator.sound(torch.cat(inputs), torch.cat(tunes()), index)

    voiced, heard = speak()[:, VOICED] > 0.5, real[real[:, VOICED] > 0.5][:, ENVELOPE]
    if min(int(voiced.sum()), len(heard)) >= LEAST_VOICED_FRAMES:
        centre, spread = centre_and_spread(torch.cat(tunes())[voiced])
        generator.tune_centres[row], generator.tune_gains[row] = centre, min(SHARE / spread, MOST_TUNE_GAIN)

        blurred = speak()[voiced][:, ENVELOPE]
        generator.envelope_centres[row] = blurred.mean(0)
        generator.sharpeners[row] = SHARE * _sharpener(blurred, heard)
    generator.loud_levels[row] = level(real[:, ABOVE_HUM]).quantile(0.9)


def _sharpener(blurred: Tensor, heard: Tensor) -> Tensor:
    """The least change that gives one set of envelopes the covariance of another, loudness aside."""
    basis = torch.tensor(dct(np.eye(BANDS), norm="ortho")[:, 1:CEPSTRA])
    identity = torch.eye(CEPSTRA - 1, dtype=basis.dtype)
    given, wanted = ((own.double() @ basis).T.cov() + LEAST_VARIANCE * identity for own in (blurred, heard))
    root, inverse_root = _power(given, 0.5), _power(given, -0.5)
    transport = inverse_root @ _power(root @ wanted @ root, 0.5) @ inverse_root
    return (basis @ (transport - identity) @ basis.T).float()


def _power(matrix: Tensor, exponent: float) -> Tensor:
    values, vectors = torch.linalg.eigh(matrix)
    return vectors * values**exponent @ vectors.T
