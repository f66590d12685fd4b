"""How speech is delivered: the bounds of its speed and pauses, and of its peaks."""

from numbers import Integral, Real

import numpy as np

from voicemill.audio.levels import PEAK_LIMIT, Samples
from voicemill.errors import VoicemillError

PAUSE = 0.2  # seconds between sentences
KNEE = 0.75  # samples below it pass the limiter unchanged


def check_delivery(speed: object, pause: object, seed: object) -> None:
    for name, value, least, most in (("speed", speed, 0.25, 4), ("pause", pause, 0, 5)):
        if isinstance(value, bool) or not isinstance(value, Real) or value < least or not value <= most:
            raise VoicemillError(f"The {name} must be a number from {least} to {most}, not {value!r}.")
    if seed is not None and (not isinstance(seed, Integral) or seed < 0):
        raise VoicemillError(f"The seed must be a whole number, 0 or more, not {seed!r}.")


def limited(samples: Samples) -> Samples:
    """Round off the rare peak, in place. Each sample stands alone, so it is the same wherever pieces end."""
    loud, room = np.abs(samples) > KNEE, PEAK_LIMIT - KNEE
    peaks = samples[loud]
    samples[loud] = np.sign(peaks) * (KNEE + room * np.tanh((np.abs(peaks) - KNEE) / room))
    return samples
