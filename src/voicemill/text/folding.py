"""One spelling each for dashes, quotes and spaces, and no control characters."""

import re
import unicodedata

_QUOTES = str.maketrans(dict.fromkeys("‘’‚‛′ʼ´`‹›", "'") | dict.fromkeys("“”„‟″«»", '"'))
_LONG_DASHES = "—―⸺⸻"
# Between words a long dash is a pause. eSpeak passes on a comma, but not a dash.
_PAUSE_DASH = re.compile(r" ?(?:—|--)[-—]* ?| - ")


def fold_characters(text: str) -> str:
    """Leaves two dashes, - and —, since one between numbers may yet be a range or a minus."""
    if not (text.isascii() and text.isprintable()):
        text = "".join(map(_visible, text)).translate(_QUOTES)
        # NFKC would glue "1½" into "11⁄2" and "10²" into "102". It can also bring out new quotes and spaces.
        text = re.sub(r"[^¼-¾⅐-⅞²³¹⁰-⁹]+", lambda run: unicodedata.normalize("NFKC", run[0]), text)
        text = "".join(map(_plain_dash, text))
    return " ".join(text.translate(_QUOTES).split())


def fold_dashes(text: str) -> str:
    return _PAUSE_DASH.sub(_pause, text).strip()


def _visible(char: str) -> str:
    category = unicodedata.category(char)
    if category == "Cc":
        return " "
    return "" if category in ("Cf", "Cs", "Co") else char


def _plain_dash(char: str) -> str:
    if char in _LONG_DASHES:
        return "—"
    return "-" if char == "−" or unicodedata.category(char) == "Pd" else char


def _pause(dash: re.Match[str]) -> str:
    before = dash.string[dash.start() - 1] if dash.start() else "."
    return " " if before in ".,;:!?" else ", "
