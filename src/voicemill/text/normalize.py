"""From text as it is written to the words that are spoken."""

import re
import unicodedata

from voicemill.text.numbers import spell

_QUOTES = str.maketrans(dict.fromkeys("‘’‚‛′ʼ´`‹›", "'") | dict.fromkeys("“”„‟″«»", '"'))
# Between words a long dash is a pause. eSpeak passes on a comma, but not a dash.
_PAUSE_DASH = re.compile(r"\s*(?:[—―⸺⸻]|--)[-—―]*\s*|\s+[-–‒]\s+")


def fold(text: str) -> str:
    """One spelling each for dashes, quotes and spaces, and no control characters."""
    text = "".join(map(_visible, text)).translate(_QUOTES)
    # NFKC would glue "1½" into "11⁄2" and "10²" into "102". It can also bring out new quotes and spaces.
    text = re.sub(r"[^¼-¾⅐-⅞²³¹⁰-⁹]+", lambda run: unicodedata.normalize("NFKC", run[0]), text).translate(
        _QUOTES
    )
    text = " ".join(text.split())
    text = _PAUSE_DASH.sub(_pause, text)
    text = "".join("-" if char == "−" or unicodedata.category(char) == "Pd" else char for char in text)
    return text.strip()


def _visible(char: str) -> str:
    category = unicodedata.category(char)
    if category == "Cc":
        return " "
    return "" if category in ("Cf", "Cs", "Co") else char


def _pause(dash: re.Match[str]) -> str:
    before = dash.string[dash.start() - 1] if dash.start() else "."
    return " " if before in ".,;:!?" else ", "


def normalize(text: str, spell_numbers: bool = True) -> str:
    text = fold(text)
    return spell(text) if spell_numbers else text


def is_speakable(text: str) -> bool:
    return any(map(str.isalnum, text))
