"""Files of floating-point samples, which can hold any number at all."""

from array import array

import av
import numpy as np

# Other codecs give floats too, but cannot stray far from full scale.
CODECS = ("pcm_f", "wavpack")
LARGEST = 1e10  # some programs write floats on the scale of 32-bit integers
GAP = 4  # the peaks of real sound leave no such step between them
WILD_SHARE = 0.1  # of the frames, at most
LOUDEST = 4  # the loudness meter tops out a little above this
MENDED_SECONDS = 0.001  # a longer fault can be heard


class FloatGuard:
    """Mends samples that are no sound. Which those are shows only once the whole file has been seen."""

    def __init__(self) -> None:
        self._ceiling, self._scale, self._peaks = LARGEST, 1.0, array("d")

    def mend(self, frame: av.AudioFrame) -> bool:
        """Fill in each bad sample from its neighbours, in place. Returns whether sound was lost."""
        if not frame.format.name.startswith(("flt", "dbl")):
            return False
        lost = False
        for plane in frame.planes:
            width = 1 if frame.format.is_planar else frame.layout.nb_channels
            samples = np.frombuffer(plane, f"f{frame.format.bytes}", frame.samples * width)
            if not (peak := np.abs(samples).max(initial=0)) <= self._ceiling:
                for channel in samples.reshape(-1, width).T:
                    good = np.abs(channel) <= self._ceiling
                    bad = np.flatnonzero(~good)
                    channel[bad] = np.interp(bad, np.flatnonzero(good), channel[good]) if good.any() else 0
                    lost |= len(bad) > MENDED_SECONDS * frame.sample_rate
                peak = np.abs(samples).max()
            self._peaks.append(peak)
            if self._scale != 1:
                samples *= self._scale
        return lost

    def reconsider(self) -> bool:
        """Whether the file must be decoded again, for wild samples or its scale."""
        peaks = np.sort(self._peaks)
        peaks = peaks[peaks > 0]
        if not len(peaks):
            return False
        top = peaks[-1 - max(1, int(WILD_SHARE * len(peaks))) :]
        steps = np.flatnonzero(top[1:] > np.maximum(1, GAP * top[:-1]))
        loudest = float(top[steps[0] if len(steps) else -1])
        self._ceiling = 2 * loudest if len(steps) else LARGEST
        self._scale = 1 / loudest if loudest > LOUDEST else 1
        return len(steps) > 0 or self._scale != 1
