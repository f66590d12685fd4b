"""`voicemill normalize`: each line of stdin, as the words that are spoken."""

import json
import sys
from pathlib import Path

from voicemill.errors import VoicemillError, check_format
from voicemill.text.reading import phrases


def print_words(voice: Path | None) -> None:
    spell_numbers, pronunciations = _text_settings(voice) if voice else (True, {})
    for line in sys.stdin.buffer:
        said = phrases([line.decode(errors="replace")], spell_numbers, pronunciations)
        sys.stdout.buffer.write(f"{' '.join(phrase.words for phrase in said)}\n".encode())
        sys.stdout.buffer.flush()


def _text_settings(voice: Path) -> tuple[bool, dict[str, str]]:
    from voicemill.speech.voice import CONFIG, FORMAT

    file = voice / CONFIG
    if not file.is_file():
        raise VoicemillError(f"{voice} is not a voice folder, which would hold {CONFIG}.")
    try:
        own = json.loads(file.read_bytes())["voicemill"]
        check_format(own["format"], FORMAT, file)
        return own["spell_numbers"], dict(own.get("pronunciations", {}))
    except (ValueError, KeyError, TypeError) as error:
        raise VoicemillError(f"{file} is damaged, or not Voicemill's: {error!r}") from None
