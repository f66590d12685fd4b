"""`voicemill normalize`: each line of stdin, as the words that are spoken."""

import sys
from pathlib import Path

from voicemill.speech.folder import voice_config
from voicemill.text.pronunciations import Dictionary
from voicemill.text.reading import phrases


def print_words(voice: Path | None) -> None:
    spell_numbers, pronunciations = _text_settings(voice) if voice else (True, {})
    names = Dictionary(pronunciations)
    for line in sys.stdin.buffer:
        said = phrases([line.decode(errors="replace")], spell_numbers, names)
        sys.stdout.buffer.write(f"{' '.join(phrase.words for phrase in said)}\n".encode())
        sys.stdout.buffer.flush()


def _text_settings(voice: Path) -> tuple[bool, dict[str, str]]:
    with voice_config(voice) as config:
        return config["voicemill"]["spell_numbers"], dict(config["voicemill"]["pronunciations"])
