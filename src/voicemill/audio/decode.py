"""Any audio or video file, as a stream of mono blocks."""

from collections.abc import Iterator
from pathlib import Path

import av
import numpy as np

from voicemill.audio.levels import Samples

MAX_HOURS = 24
BLOCK_SAMPLES = 1 << 17
# Shorter gaps in the timestamps are rounding. Longer ones are a clock that was reset, not lost sound.
GAP_SECONDS = (0.05, 600)
# Joined MP3 files have tags in the middle. The decoder refuses them, but no sound is lost.
TAGS = (b"ID3", b"TAG", b"APETAGEX")


class UnusableAudio(Exception):
    """The message is the reason, as it will stand in the table of rejects."""


class Decoder:
    """Iterate for mono blocks at `rate`. Lost stretches become silence and are listed in `damage`."""

    def __init__(self, path: Path, rate: int) -> None:
        self.path, self.rate = path, rate
        self.damage: list[tuple[float, float]] = []

    def __iter__(self) -> Iterator[Samples]:
        try:
            if self.path.stat().st_size == 0:
                raise UnusableAudio("empty file")
            # The whitelist keeps a playlist from sending FFmpeg to the network.
            options = {"protocol_whitelist": "file"}
            with av.open(self.path.absolute(), options=options) as container:
                if not container.streams.audio:
                    raise UnusableAudio("no audio stream")
                yield from self._blocks(container)
        except av.FFmpegError as error:
            raise UnusableAudio(f"not audio: {error.strerror}") from None
        except OSError as error:
            raise UnusableAudio(f"unreadable: {error.strerror}") from None

    def _blocks(self, container: av.container.InputContainer) -> Iterator[Samples]:
        resampler, shape = av.AudioResampler(), None
        origin, now = (container.start_time or 0) / av.time_base, 0.0
        for frame in _frames(container):
            if frame is None:
                self.damage.append((now, now))
                continue
            gap = 0.0 if frame.time is None else frame.time - origin - now
            lost = GAP_SECONDS[0] < gap < GAP_SECONDS[1]
            # Files that were joined end to end change their rate or channels midway.
            if lost or shape != (frame.sample_rate, frame.layout.name, frame.format.name):
                yield from map(_mono, resampler.resample(None))
                shape = (frame.sample_rate, frame.layout.name, frame.format.name)
                layout = "mono" if frame.layout.nb_channels == 1 else "stereo"
                resampler = av.AudioResampler("fltp", layout, self.rate, BLOCK_SAMPLES)
            if lost:
                yield np.zeros(round(gap * self.rate), np.float32)
                self.damage += [(now, now + gap)] if now else []
                now += gap
            elif abs(gap) > GAP_SECONDS[0]:
                origin += gap
            now += frame.samples / frame.sample_rate
            if now > MAX_HOURS * 3600:
                raise UnusableAudio(f"longer than {MAX_HOURS} hours: split it")
            frame.pts = None
            yield from map(_mono, resampler.resample(frame))
        yield from map(_mono, resampler.resample(None))


def _frames(container: av.container.InputContainer) -> Iterator[av.AudioFrame | None]:
    """Decoded frames, with None for each part that is damaged."""
    try:
        for packet in container.demux(container.streams.audio[0]):
            try:
                yield from packet.decode()
            except av.FFmpegError:
                if not bytes(packet).startswith(TAGS):
                    yield None
    except av.FFmpegError:  # a file that was cut off is good up to the cut
        yield None


def _mono(frame: av.AudioFrame) -> Samples:
    channels = np.asarray(frame.to_ndarray(), np.float32)
    if not np.isfinite(channels).all():
        channels = np.nan_to_num(channels, posinf=0, neginf=0)
    if len(channels) == 1:
        return channels[0]
    left, right = channels
    # A cable wired the wrong way round would cancel the speech in a plain mean.
    opposed = left @ right < -0.5 * np.sqrt(float(left @ left) * float(right @ right))
    return (left - right if opposed else left + right) / np.float32(2)
