"""Opening a recording, and how long it is."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import av
from av.container import InputContainer

from voicemill.audio.packets import TAGS

MAX_HOURS = 24
MAX_SECONDS = MAX_HOURS * 3600
TOO_LONG = f"too long: over {MAX_HOURS} hours; split it"
SPARE_BYTES = 1 << 14  # less than this after the end of a WAV file is padding


class UnusableAudio(Exception):
    """The message is the reason, as it will stand in the table of rejects."""


@contextmanager
def opened(path: Path) -> Iterator[InputContainer]:
    try:
        if path.stat().st_size == 0:
            raise UnusableAudio("empty file")
        # The whitelist keeps a playlist from sending FFmpeg to the network.
        options = {"protocol_whitelist": "file"} | ({"ignore_length": "1"} if _outgrew_header(path) else {})
        with av.open(path.absolute(), options=options) as container:
            if not container.streams.audio:
                raise UnusableAudio("no audio stream")
            yield container
    except av.FFmpegError as error:
        raise UnusableAudio(f"not audio: {error.strerror}") from None
    except OSError as error:
        raise UnusableAudio(f"unreadable: {error.strerror}") from None


def _outgrew_header(path: Path) -> bool:
    """A WAV file's stated size wraps at 4 GB, and lags if the recorder died. FFmpeg would stop there."""
    with path.open("rb") as file:
        head = file.read(12)
        if head[:4] + head[8:] != b"RIFFWAVE":
            return False
        file.seek(8 + int.from_bytes(head[4:8], "little"))
        rest = file.read(SPARE_BYTES)
    return len(rest) == SPARE_BYTES and not rest.startswith(TAGS)


def stated_seconds(container: InputContainer) -> float:
    """What the header says, or FFmpeg guesses from the bit rate. Either can be far off."""
    return max(0, container.duration or 0) / av.time_base


def counted_seconds(path: Path, track: int = 0) -> float:
    """The packets' lengths added up, until they pass the limit. Nothing is decoded."""
    with opened(path) as container:
        stream, ticks = container.streams.audio[track], 0
        tick = float(stream.time_base or 1)
        most = MAX_SECONDS / tick
        with suppress(av.FFmpegError):  # a file that was cut off is good up to the cut
            for packet in container.demux(stream):
                ticks += packet.duration or 0
                if ticks > most:
                    break
        return ticks * tick
