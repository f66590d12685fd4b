"""The command `voicemill say`."""

import codecs
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

from voicemill.errors import VoicemillError
from voicemill.speech.formats import encoded, format_named, format_of, write_audio, write_into
from voicemill.speech.voice import Voice


def say(
    words: list[str],
    file: Path | None,
    folder: Path,
    output: Path | None,
    format_name: str | None,
    **how: Any,
) -> None:
    """`how` is for `Voice.stream`. By default it reads stdin and writes stdout."""
    if str(output) == "-":
        output = None
    if not output and sys.stdout.isatty():
        raise VoicemillError("Name a file for the sound with -o, or pipe stdout to a player.")
    kind = format_of(output) if output and not format_name else format_named(format_name or "wav")
    text = _text(words, file)
    voice = Voice.load(folder)
    pieces = voice.stream(text, **how)
    pieces = itertools.chain([next(pieces)], pieces)  # text without words leaves not even a header
    if output:
        write_audio(output, pieces, voice.sample_rate, kind)
    elif _is_new_file(sys.stdout.buffer):
        write_into(sys.stdout.buffer, pieces, voice.sample_rate, kind)
    else:
        for data in encoded(pieces, voice.sample_rate, kind):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


def _is_new_file(stdout: BinaryIO) -> bool:
    """As after `> out.wav`. With `>>`, a finished header would land at the end."""
    if sys.platform == "win32" or not stdout.seekable() or stdout.tell():
        return False
    import fcntl

    return not fcntl.fcntl(stdout, fcntl.F_GETFL) & os.O_APPEND


def _text(words: list[str], file: Path | None) -> Iterable[str]:
    if words and file:
        raise VoicemillError("Give the text as arguments or with --file, not both.")
    if file and str(file) != "-":
        from voicemill.text_files import read_user_text  # its detector takes a while to import

        return read_user_text(file)
    return _stdin() if words in ([], ["-"]) else " ".join(words)


def _stdin() -> Iterator[str]:
    """Whatever has arrived, so that a program that is still writing is spoken as it goes."""
    chunks = iter(lambda: os.read(sys.stdin.fileno(), 65536), b"")
    try:
        for text in codecs.iterdecode(chunks, "utf-8-sig"):
            if "\0" in text:  # UTF-16 without its mark
                raise UnicodeError
            yield text
    except UnicodeError:
        raise VoicemillError("The text on stdin is not UTF-8. Give such a file with --file.") from None
