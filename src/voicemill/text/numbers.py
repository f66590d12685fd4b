"""Spelling out numbers: first those that their surroundings explain, then the plain ones."""

import re

from voicemill.text import arithmetic, codes, dates, measures, money, times
from voicemill.text.number_words import NUMBER, WHOLE, cardinal, ordinal, pair, plural, year
from voicemill.text.rules import Match, Rule, follows, precedes, rewrite, table

_SCALES = table("k K = thousand; M = million; B bn = billion")
# A plural noun, perhaps after the other end of a range.
_COUNTED = (
    r"(?: to [0-9]+| to [a-z -]+(?= [a-z]+s\b))? "
    r"(?!(?:is|was|has|as|its|his|this|plus|thus|versus|\w+ss)\b)(?:[a-z]+s|people|feet)\b"
)


def _decade(match: Match) -> str:
    number = match[1]
    words = year(number) if len(number) == 4 and number != "1000" else cardinal(number)
    return plural(words.removeprefix("one ") if number in ("100", "1000") else words)


def _scaled(match: Match) -> str | None:
    """Seat 12B, a 5k run and a 4K screen keep their letters."""
    number, letter = match.groups()
    is_race = number in ("5", "10") and (
        precedes(match, " (?:run|race)") or follows(match, r"\b(?:a|first) ")
    )
    if match[0] in ("4K", "8K", "4k") or (is_race and letter in "kK") or follows(match, f"{measures.NAMED} "):
        return None
    is_count = "." in number or precedes(match, rf"\+|{_COUNTED}")
    is_scale = letter in ("k", "bn") or is_count or (letter in "KM" and 1 < len(number) < 4)
    return f"{cardinal(number)} {_SCALES[letter]}" if is_scale else None


def _plain(match: Match) -> str:
    number = match[0]
    if not re.fullmatch("1[0-9]{3}|20[0-9]{2}", number) or number in ("1000", "1024"):
        return cardinal(number)
    is_dated = follows(match, r"(?i:\b(?:in|since|year|until))(?: [0-9]{4} to)? ") or "1950" < number < "2040"
    return (
        year(number) if is_dated or (number >= "1100" and not precedes(match, _COUNTED)) else cardinal(number)
    )


_RULES: list[Rule] = [
    (r"(?<![\w.,])[1-9][0-9]{0,2}(?: [0-9]{3}){0,3} 000\b(?! [0-9])", lambda m: m[0].replace(" ", ",")),
    *dates.RULES,
    *times.RULES,
    *codes.RULES,
    *arithmetic.RULES,
    *money.RULES,
    *measures.RULES,
    *arithmetic.POWERS,
    (rf"(?<![0-9])({WHOLE})(?i:st|nd|rd|th)\b", lambda match: ordinal(match[1])),
    (r"(?:(?<!\w)'|(?<![\w.]))([0-9]+)'?s\b", _decade),
    (r"(?<!\w)'([0-9]{2})\b(?!')", lambda match: pair(match[1])),
    (rf"(?<![\w.,])({NUMBER})(?: (?=bn))?([kKMB]|bn)\b", _scaled),
    (NUMBER, _plain),
    ("⁄", " over "),
]


def spell(text: str) -> str:
    return " ".join(rewrite(text, _RULES).split())
