"""Spelling out numbers: first those that their surroundings explain, then the plain ones."""

import re

from voicemill.text import amounts, arithmetic, codes, dates
from voicemill.text.number_words import NUMBER, WHOLE, cardinal, ordinal, plural, year
from voicemill.text.rules import Match, Rule, follows, precedes, rewrite

_SCALES = {"k": "thousand", "K": "thousand", "M": "million", "B": "billion", "bn": "billion"}
_COUNTED = r"(?: to [0-9]+| to [a-z -]+(?= [a-z]+s\b))? (?!(?:is|was|has|as|its|his|this|plus|thus|versus|\w+ss)\b)(?:[a-z]+s|people|feet)\b"


def _decade(match: Match) -> str:
    return plural(year(match[1]) if len(match[1]) == 4 else cardinal(match[1]))


def _scaled(match: Match) -> str | None:
    """Seat 12B and a 4K screen keep their letters."""
    number, letter = match.groups()
    is_count = "." in number or precedes(match, _COUNTED) or precedes(match, r"\+")
    is_name = (letter == "K" and number in ("4", "8")) or follows(match, f"{amounts.NAMED} ")
    if letter in "kK" and number in ("5", "10") and precedes(match, " (?:run|race)"):
        return None
    is_scale = letter in ("k", "bn") or is_count or (letter in "KM" and len(number) > 1)
    return f"{cardinal(number)} {_SCALES[letter]}" if is_scale and not is_name else None


def _plain(match: Match) -> str:
    number = match[0]
    if re.fullmatch("1[0-9]{3}|20[0-9]{2}", number):
        is_dated = follows(match, r"(?i:\b(?:in|since|year|until))(?: [0-9]{4} to)? ")
        is_count = precedes(match, _COUNTED) and not (is_dated or "1950" < number < "2040")
        if not is_count and (number >= "1100" or (is_dated and number not in ("1000", "1024"))):
            return year(number)
    return cardinal(number)


_RULES: list[Rule] = [
    *dates.RULES,
    *codes.RULES,
    *arithmetic.RULES,
    *amounts.RULES,
    *arithmetic.POWERS,
    (rf"(?<![0-9])({WHOLE})(?i:st|nd|rd|th)\b", lambda match: ordinal(match[1])),
    (r"(?:(?<!\w)'|(?<![\w.]))([0-9]+)'?s\b", _decade),
    (r"(?<!\w)'(?=[0-9]{2}\b(?!'))", ""),
    (rf"(?<![\w.,])({NUMBER})([kKMB]|bn)\b", _scaled),
    (NUMBER, _plain),
    (r"(?<=[a-z])⁄(?=[a-z])", " over "),
]


def spell(text: str) -> str:
    return " ".join(rewrite(text, _RULES).split())
