"""Any audio or video file, as a stream of mono blocks."""

import logging
from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from voicemill.audio import floats
from voicemill.audio.channels import is_doubtful, measure_speech, mono, speaking_channels, speaking_track
from voicemill.audio.containers import (
    MAX_SECONDS,
    TOO_LONG,
    UnusableAudio,
    counted_seconds,
    opened,
    stated_seconds,
)
from voicemill.audio.levels import ANALYSIS_RATE, Samples
from voicemill.audio.packets import frames

log = logging.getLogger(__name__)

BLOCK_SAMPLES = 1 << 17
# Shorter gaps in the timestamps are rounding. Longer ones are a clock that was reset, not lost sound.
GAP_SECONDS = (0.05, 600)
OVERRUN_SECONDS = 600  # past the stated length, the header is no longer believed


class Decoder:
    """Iterate for mono blocks at `rate`. Lost stretches become silence and are listed in `damage`.

    The first pass takes the file to be an ordinary one. Ask `reconsider` whether that was right.
    """

    def __init__(self, path: Path, rate: int) -> None:
        self.path, self.rate = path, rate
        self.damage: list[tuple[float, float]] = []
        self._track, self._floats = 0, floats.FloatGuard()
        self._kept: dict[int, list[int]] = {}
        self._tracks, self._doubt = 1, 0

    def __iter__(self) -> Iterator[Samples]:
        self.damage = []
        for block in self._blocks(self._track, self.rate, self.damage):
            self._doubt += block.shape[1] if is_doubtful(block) else -block.shape[1] // 4
            yield mono(block[self._kept[len(block)]] if len(block) in self._kept else block)

    def reconsider(self) -> bool:
        """After a pass: whether the next will differ, for wild samples or for where the speech is."""
        mended = self._floats.reconsider()
        if self._tracks > 1 or self._doubt > 0:
            speech = [measure_speech(self._blocks(n, ANALYSIS_RATE, [])) for n in range(self._tracks)]
            with opened(self.path) as container:
                self._track = speaking_track(container.streams.audio, speech)
            self._kept = speaking_channels(speech[self._track])
            channels = [index + 1 for own in self._kept.values() for index in own]
            log.info("%s: speech in track %d, channels %s", self.path, self._track + 1, channels or "all")
        return mended or self._track > 0 or bool(self._kept)

    def _blocks(self, track: int, rate: int, damage: list[tuple[float, float]]) -> Iterator[Samples]:
        """Each is (channels, samples)."""
        with opened(self.path) as container:
            self._tracks = len(container.streams.audio)
            resampler, shape = av.AudioResampler(), None
            origin, now = (container.start_time or 0) / av.time_base, 0.0
            stated = stated_seconds(container)
            believed = 0 if stated > MAX_SECONDS else min(stated + OVERRUN_SECONDS, MAX_SECONDS)
            for frame in self._frames(container, track):
                if frame is None:
                    damage.append((now, now))
                    continue
                gap = 0.0 if frame.time is None else frame.time - origin - now
                lost = GAP_SECONDS[0] < gap < GAP_SECONDS[1]
                # Files that were joined end to end change their rate or channels midway.
                if lost or shape != (frame.sample_rate, frame.layout.name, frame.format.name):
                    yield from map(_channels, resampler.resample(None))
                    shape = (frame.sample_rate, frame.layout.name, frame.format.name)
                    # No downmix: it would drop a channel that the layout, often a guess, calls the bass.
                    form = "flt" if frame.layout.nb_channels > 2 else "fltp"
                    resampler = av.AudioResampler(form, None, rate, BLOCK_SAMPLES)
                if lost:
                    yield np.zeros((1, round(gap * rate)), np.float32)
                    damage += [(now, now + gap)] if now else []
                    now += gap
                elif abs(gap) > GAP_SECONDS[0]:
                    origin += gap
                now += frame.samples / frame.sample_rate
                if now > believed:
                    if now > MAX_SECONDS or counted_seconds(self.path, track) > MAX_SECONDS:
                        raise UnusableAudio(TOO_LONG)
                    believed = MAX_SECONDS
                frame.pts = None
                yield from map(_channels, resampler.resample(frame))
            yield from map(_channels, resampler.resample(None))

    def _frames(self, container: InputContainer, track: int) -> Iterator[av.AudioFrame | None]:
        stream = container.streams.audio[track]
        if stream.codec_context is None:  # FFmpeg has no decoder for it
            return
        is_guarded = stream.codec_context.name.startswith(floats.CODECS)
        for frame in frames(container, stream):
            if is_guarded and frame and self._floats.mend(frame):
                yield None
            yield frame


def _channels(frame: av.AudioFrame) -> Samples:
    samples = np.asarray(frame.to_ndarray(), np.float32)
    if not np.isfinite(samples).all():
        samples = np.nan_to_num(samples, posinf=0, neginf=0)
    return samples if frame.format.is_planar else samples.reshape(-1, frame.layout.nb_channels).T.copy()
