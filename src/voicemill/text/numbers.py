"""Spelling out numbers."""

import re

from num2words import num2words

_CURRENCIES = {
    "$": ("dollar", "dollars", "cent", "cents"),
    "£": ("pound", "pounds", "penny", "pence"),
    "€": ("euro", "euros", "cent", "cents"),
}
_SCALES = {"k": " thousand", "m": " million", "bn": " billion"}
_RANGE = re.compile(r"(?<![\w.-])([0-9]{1,4})-([0-9]{1,4})(?![\w-])")
_LONGEST_AMOUNT = 15  # digits; anything longer is a code, and is read digit by digit

_NUMBER = re.compile(
    r"""
    (?P<hour>\b[01]?[0-9]|\b2[0-3]):(?P<minute>[0-5][0-9])(?![0-9]) (?:\ ?(?P<half>[apAP])[mM]\b)?
    | (?P<minus>(?<![^\s(])-)? (?P<currency>[$£€])?
      (?: (?P<whole>[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+) | (?<![\w.])(?=\.[0-9]) )
      (?P<fractions>(?:\.[0-9]+)*)
      (?: (?P<suffix>st|nd|rd|th|'?s)\b | (?P<percent>\ ?%)
        | (?P<scale>\ (?:thousand|[mb]illion|trillion)|(?(currency)(?:[kKmM]|bn)|(?!)))\b )?
    """,
    re.VERBOSE,
)


def spell(text: str) -> str:
    text = _RANGE.sub(_range, text)
    return " ".join(_NUMBER.sub(_spaced, text).split())


def _range(match: re.Match[str]) -> str:
    low, high = match.groups()
    is_phone_number = (len(low), len(high)) == (3, 4)
    return f"{low} to {high}" if int(low) < int(high) and not is_phone_number else match[0]


def _spaced(match: re.Match[str]) -> str:
    """The words, kept apart from letters and numbers beside them, as in "mp3"."""
    text, (start, end) = match.string, match.span()
    before = " " if text[start - 1 : start].isalpha() else ""
    after = " " if text[end : end + 1].isalnum() or text[end : end + 1] in _CURRENCIES else ""
    return before + (_time(match) if match["hour"] else _amount(match)) + after


def _words(number: int, kind: str = "cardinal") -> str:
    return str(num2words(number, to=kind)).replace(",", "").replace(" and ", " ")


def _digits(digits: str) -> str:
    return " ".join(_words(int(digit)) for digit in digits)


def _time(match: re.Match[str]) -> str:
    hour, minute = _words(int(match["hour"])), int(match["minute"])
    half = f" {match['half'].upper()}M" if match["half"] else ""
    if minute == 0:
        return hour + (half or " o'clock")
    return f"{hour} {'oh ' if minute < 10 else ''}{_words(minute)}{half}"


def _amount(match: re.Match[str]) -> str:
    written, suffix = match["whole"] or "", match["suffix"] or ""
    digits, fractions = written.replace(",", ""), match["fractions"].split(".")[1:]
    minus = "minus " if match["minus"] else ""
    is_code = len(digits) > _LONGEST_AMOUNT or (len(digits) > 1 and digits[0] == "0")
    is_bare = not (minus or fractions or match["currency"] or match["percent"] or match["scale"])

    if is_code or not digits:
        whole = _digits(digits)
    elif suffix in ("st", "nd", "rd", "th") and not fractions:
        whole, suffix = _words(int(digits), "ordinal"), ""
    else:
        is_year = is_bare and len(written) == 4 and 1100 <= int(digits) < 2100
        whole = _words(int(digits), "year" if is_year else "cardinal").replace("oh-", "oh ")
    words = " ".join([whole, *(f"point {_digits(part)}" for part in fractions)]).strip()
    if scale := match["scale"]:
        words += _SCALES.get(scale.lower(), scale)

    if match["currency"]:
        unit, units, cent, cents = _CURRENCIES[match["currency"]]
        if [len(part) for part in fractions] == [2] and not match["scale"]:
            small = int(fractions[0])
            parts = (
                [f"{whole or 'zero'} {unit if whole == 'one' else units}"]
                if digits.strip("0") or not small
                else []
            )
            parts += [f"{_words(small)} {cent if small == 1 else cents}"] if small else []
            words = " and ".join(parts).strip()
        else:
            words += f" {unit if words == 'one' else units}"
    if match["percent"]:
        words += " percent"
    if suffix == "s" and fractions:
        words += " seconds"
    elif suffix == "s":
        words = words[:-1] + "ies" if words.endswith("y") else words + ("es" if words.endswith("x") else "s")
    else:
        words += suffix
    return minus + words
