"""The ways to say a string of digits."""

import re
from functools import lru_cache

from num2words import num2words

WHOLE = r"(?:[0-9]{1,3}(?:,[0-9]{2}){0,3}(?:,[0-9]{3})+(?![0-9])|[0-9]+)"  # also India's 1,00,000
# A pattern starts only at a number's first digit, so that a long number is not tried again from each.
START = r"(?<![0-9])(?<![0-9][.,](?=[0-9]{3}))(?<![0-9]\.)"
NUMBER = rf"(?:{WHOLE}(?:\.[0-9]+)?|(?<![\w.])\.[0-9]+)"
SCALE = r"(?:thousand|million|billion|trillion)"

_LONGEST_AMOUNT = 15  # digits; anything longer is a code


@lru_cache(maxsize=2048)
def _words(number: int, kind: str) -> str:
    return str(num2words(number, to=kind)).replace(",", "").replace(" and ", " ").replace("oh-", "oh ")


def digits(written: str) -> str:
    return " ".join(_words(int(digit), "cardinal") for digit in re.findall("[0-9]", written))


def cardinal(written: str) -> str:
    """Takes thousands' commas and decimals."""
    whole, _, decimals = written.replace(",", "").partition(".")
    is_code = len(whole) > _LONGEST_AMOUNT or (len(whole) > 1 and whole[0] == "0")
    words = digits(whole) if is_code or not whole else _words(int(whole), "cardinal")
    return f"{words} point {digits(decimals)}".strip() if decimals else words


def ordinal(written: str) -> str:
    whole = written.replace(",", "")
    return digits(whole) if len(whole) > _LONGEST_AMOUNT else _words(int(whole), "ordinal")


def year(written: str) -> str:
    return _words(int(written), "year") if len(written) == 4 else pair(written)


def pair(written: str) -> str:
    """Two digits that follow others, as a time's minutes do."""
    return f"oh {digits(written[1])}" if written[0] == "0" else cardinal(written)


def in_pairs(written: str) -> str:
    """As people say the number of a room or a flight: three oh five, twelve forty."""
    if len(written) not in (3, 4) or written[0] == "0" or written.endswith("000"):
        return cardinal(written)
    return f"{cardinal(written[:-2])} {'hundred' if written.endswith('00') else pair(written[-2:])}"


def plural(words: str) -> str:
    return words[:-1] + "ies" if words.endswith("y") else words + ("es" if words.endswith("x") else "s")
