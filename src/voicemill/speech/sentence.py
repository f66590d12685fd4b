"""One sentence, decoded only as far as it has been asked for.

Each stage is given all the context that its output depends on, so the pieces join into just what one run over
the whole sentence gives.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from voicemill.audio.levels import Samples
from voicemill.speech.folder import SourceFilter
from voicemill.speech.stages import Stages


@dataclass(frozen=True)
class Scales:
    """As in Piper's `inference`."""

    noise_scale: float
    length_scale: float
    noise_w: float


def _joined(made: Samples, new: Samples) -> Samples:
    return np.concatenate([made, new]) if len(made) else new


class Sentence:
    """`left` counts the frames that have not been taken."""

    def __init__(
        self, stages: Stages, tokens: Sequence[int], speaker: int, scales: Scales, random: np.random.Generator
    ) -> None:
        self._stages, self._layout = stages, stages.layout
        self._tokens, self._speaker = np.array(tokens, np.int64), np.int64(speaker)
        prior, durations, self._pace = stages.run(
            "encode",
            tokens=self._tokens,
            noise=random.standard_normal((len(tokens), 2), np.float32) * np.float32(scales.noise_w),
            length=np.float32(scales.length_scale),
            speaker=self._speaker,
        )
        counts = np.ceil(durations).clip(min=1).astype(int)
        mean, log_scale = np.split(prior, 2, axis=1)
        self._sample = mean.repeat(counts, 0)
        if scales.noise_scale:
            spread = (np.exp(log_scale) * scales.noise_scale).repeat(counts, 0)
            self._sample += spread * random.standard_normal(spread.shape, np.float32)
        self.left = self._frames = self._at_pace(len(self._sample))
        self._phase = np.zeros(1)
        # What each stage has made so far, from the sentence's start.
        self._latents, self._tuned, self._sound = (np.empty((0, 0), np.float32) for _ in range(3))

    def take(self, most: int) -> Samples:
        """The samples of the next frames."""
        start = self._frames - self.left
        stop = min(start + most, self._frames)
        (before, after), hop, warm = self._layout.wave_reach, self._layout.hop, self._layout.source_filter
        first, last = max(0, start - before), min(self._frames, stop + after)
        frames = self._sound_until(last, warm) if warm else self._latents_until(last)
        wave, *phases = self._stages.run(
            "wave",
            frames=frames[first:last],
            speaker=self._speaker,
            start=np.int64(first),
            anchor=np.int64(start - first),
            phase=self._phase,
        )
        if warm:
            self._phase = phases[0][[stop - first]]
        self.left -= stop - start
        return wave[(start - first) * hop : (stop - first) * hop]

    def _at_pace(self, latents: int) -> int:
        return int(np.float32(latents - 1) * self._pace) + 1  # rounded as the graph does

    def _latents_until(self, stop: int) -> Samples:
        if stop > (start := len(self._latents)):
            reach, total = self._layout.flow_reach, len(self._sample)
            stop = total if stop + reach >= total else stop  # with no context to drop, the rest comes free
            first, last = max(0, start - reach), min(total, stop + reach)
            spare = np.array([start - first, last - stop], np.int64)
            (new,) = self._stages.run(
                "flow", sample=self._sample[first:last], spare=spare, speaker=self._speaker
            )
            self._latents = _joined(self._latents, new)
        return self._latents

    def _tuned_until(self, stop: int, warm: SourceFilter) -> Samples:
        if stop > len(self._tuned):
            seen = warm.opening_context if stop <= warm.opening else stop + warm.tune_reach
            needed, total = math.ceil(seen / self._pace) + 2, len(self._sample)
            # Only the whole sentence shows where a question rises. A part is given no question mark.
            is_whole = needed >= total or stop > self._frames - warm.ending
            (tuned,) = self._stages.run(
                "tune",
                latents=self._latents_until(total if is_whole else needed),
                total=np.float32(total),
                pace=self._pace,
                tokens=self._tokens if is_whole else self._tokens[:1],
                speaker=self._speaker,
            )
            self._tuned = tuned if is_whole else tuned[:stop]
        return self._tuned

    def _sound_until(self, stop: int, warm: SourceFilter) -> Samples:
        if stop > (start := len(self._sound)):
            first, last = max(0, start - warm.timbre_reach), min(self._frames, stop + warm.timbre_reach)
            frames = self._tuned_until(last, warm)[first:last]
            (new,) = self._stages.run("timbre", frames=frames, speaker=self._speaker)
            self._sound = _joined(self._sound, new[start - first : stop - first])
        return self._sound
