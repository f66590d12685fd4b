"""Speech in the common audio formats, as a file or as a stream of bytes."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from types import SimpleNamespace
from typing import Any, BinaryIO

import av

from voicemill.audio.levels import Samples
from voicemill.drafts import whole
from voicemill.errors import VoicemillError


@dataclass(frozen=True)
class Format:
    media_type: str
    container: str
    codec: str
    options: Mapping[str, str] = field(default_factory=dict)
    rate: int | None = None  # where it is not the voice's own


FORMATS = {
    "wav": Format("audio/wav", "wav", "pcm_s16le"),
    "mp3": Format("audio/mpeg", "mp3", "libmp3lame", {"b": "64k", "compression_level": "7"}),
    "opus": Format("audio/ogg", "ogg", "libopus", {"b": "40k", "compression_level": "5"}, 24000),
    "flac": Format("audio/flac", "flac", "flac", {"frame_size": "1024"}),
    "aac": Format("audio/aac", "adts", "aac", {"b": "64k", "aac_coder": "fast"}),
    # It has no header, and OpenAI's clients take it to be at this rate.
    "pcm": Format("audio/pcm", "s16le", "pcm_s16le", rate=24000),
}
# Nothing is held back: by default, an Ogg page waits for a second of sound. Bit-exact means no version tags.
_PROMPTLY = {"flush_packets": "1", "fflags": "+bitexact"}
_OGG_PAGE_MICROSECONDS = "40000"


def format_named(name: object) -> Format:
    if not isinstance(name, str) or name not in FORMATS:
        raise VoicemillError(f"Unknown audio format {name!r}. There are: {', '.join(FORMATS)}.")
    return FORMATS[name]


def format_of(path: Path) -> Format:
    if (name := path.suffix[1:].lower()) not in FORMATS:
        raise VoicemillError(f"The name {path} gives no audio format. End it in .{', .'.join(FORMATS)}.")
    return FORMATS[name]


def write_audio(path: Path, pieces: Iterable[Samples], rate: int, kind: Format | None = None) -> None:
    """Unlike a stream, a file has its length in its header."""
    kind = kind or format_of(path)
    if path.exists() and not path.is_file():  # the finished draft would take the place of a device or pipe
        raise VoicemillError(f"{path} is not a plain file. For a device or a pipe, redirect stdout to it.")
    try:
        with whole(path.resolve(), os.urandom(4).hex()) as draft, draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)
            write_into(file, pieces, rate, kind)
    except OSError as error:
        raise VoicemillError(f"Cannot write {path}: {error.strerror}.") from None


def write_into(file: BinaryIO, pieces: Iterable[Samples], rate: int, kind: Format) -> None:
    """It seeks back to the file's start, to finish the header."""
    for _ in _encode(pieces, rate, kind, file, {}):
        pass


def encoded(pieces: Iterable[Samples], rate: int, kind: Format) -> Iterator[bytes]:
    """What the encoder has ready after each piece, and at the end."""
    ready = bytearray()
    options = {"page_duration": _OGG_PAGE_MICROSECONDS} if kind.container == "ogg" else {}
    for _ in _encode(pieces, rate, kind, SimpleNamespace(write=ready.extend), options):
        if ready:
            yield bytes(ready)
            ready.clear()


def _encode(
    pieces: Iterable[Samples], rate: int, kind: Format, file: Any, options: dict[str, str]
) -> Iterator[None]:
    with av.open(file, "w", kind.container, container_options=_PROMPTLY | options) as container:
        stream: Any = container.add_stream(kind.codec, kind.rate or rate, dict(kind.options), layout="mono")
        position = 0
        for piece in pieces:
            frame = av.AudioFrame.from_ndarray(piece[None], format="fltp", layout="mono")
            frame.sample_rate, frame.pts = rate, position
            position += len(piece)
            container.mux(stream.encode(frame))
            yield
        container.mux(stream.encode(None))
    yield
