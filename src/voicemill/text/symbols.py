"""Symbols are said or left out, and punctuation is reduced to the marks that eSpeak pauses at."""

import re
import unicodedata

from voicemill.text.folding import fold_dashes
from voicemill.text.rules import Match, Rule, any_of, follows, precedes, rewrite, table

_SAID = table(
    """& = and; @ = at; + = plus; ± +/- = plus or minus; × = times; ÷ = divided by; ≈ = about; ∞ = infinity
    ≤ = less than or equal to; ≥ = greater than or equal to; ≠ = is not equal to; √ = the square root of
    π = pi; § = section; © = copyright; ° = degrees; && = and; ⌘ = command"""
) | {"=": "equals", "==": "equals", "===": "equals"}
_SAID |= {"<=": _SAID["≤"], ">=": _SAID["≥"], "!=": _SAID["≠"]}
_KEPT = "°©№℃℉⌘"
_ARROW = r"(?:[→⇒⟶➡➔➜]|-{1,2}>|=>)"

_BEFORE_FOLDING: list[Rule] = [
    (r"(?<=[0-9])[º˚]", "°"),
    ("№", "No."),
    (r"(?<=[0-9]\ufe0f)\u20e3", ","),  # a keycap numbers an item
    (r"(?<=\bI )[❤♥]", "love"),
    (r"[⟶➡➔➜]", "→"),
]


def without_emoji(text: str) -> str:
    """Comes before folding, which would turn some, such as ™, into letters."""
    if text.isascii():
        return text
    text = "".join("\0" if _is_picture(char) else char for char in rewrite(text, _BEFORE_FOLDING))
    # People put an emoji in place of a full stop.
    return re.sub(r"(?<=[a-z]) \0+ (?=[A-Z])", ", ", text).replace("\0", " ")


def _is_picture(char: str) -> bool:
    if char in "ℹ↔⤴⤵◻◼◽◾〰〽\u20e3\ufe0e\ufe0f" or "🏻" <= char <= "🏿":
        return True
    return unicodedata.category(char) in ("So", "Cn") and char not in _KEPT


def _comparison(match: Match) -> str:
    if precedes(match, r" ?[-$£€.]?[0-9]") or precedes(match, r" [a-z]\b"):
        return " less than " if match[0] == "<" else " greater than "
    return ", " if follows(match, " ") and precedes(match, " ") else " "  # a path through menus


def _slash(match: Match) -> str:
    if follows(match, r"\b(?:and|he|his|him|s?he|yes|on|either)") and precedes(match, "[a-z]"):
        return " " if precedes(match, r"or\b") else " or "
    return " slash "


def _letter_a(match: Match) -> str | None:
    """eSpeak takes a lone A for the article, unless a hyphen follows."""
    is_title = follows(match, r"\b[A-Z][\w']* ") and precedes(match, r" [A-Z]\w")
    return None if is_title else "A-"


# These look at digits, and so come before the numbers are spelled.
BEFORE_NUMBERS: list[Rule] = [
    (r"(?<!\S)(?:[:;]-?[()DPp]|<3(?! ?\w)|\^_*\^|:[a-z][a-z_+]+:)(?![^\s.,!?])", ""),  # smileys, :tada:
    (r"(?<!\S)--(?=[a-z][\w-]*(?![\w-]*--))", "dash dash "),
    (rf"(?<=[\w%)\"]) ?{_ARROW} ?(?=\S)", lambda m: ", " if precedes(m, "[A-Z]") else " to "),
    (_ARROW, " "),
    (r"(?<![\w~])~ ?(?=[-$£€]?[0-9])", "about "),
    (r"[<>](?!=)", _comparison),
]

_RULES: list[Rule] = [
    # Scripts other than Latin and Greek. eSpeak would name each letter, or say "Chinese letter" for each.
    ("[\u0400-\u1dff\u2c00-\U0010ffff]+", " "),
    (r"\b([A-G])#(?!\w)", r"\1 sharp"),
    (r"(?<![\w#])#(?=[A-Za-z])", "hashtag "),
    (r"(?<=[a-z])\((e?s)\)", r"\1"),
    (r"(?<=[a-z)] )\*(?= [a-z(])", "times"),
    (r"={4,}|^=+(?!\S)", " "),
    (any_of(_SAID), lambda match: f" {_SAID[match[0]]} "),
    (r"(?<![0-9])%", " percent "),
    ("://", " colon slash slash "),
    (r"(?<![0-9])/+(?![0-9])|(?<=\w)\\(?=\w)", _slash),
    (r"#(?![0-9])|(?<![0-9])\$(?!\.?[0-9])|[*_~^\\{}¶†‡]", " "),
    # eSpeak runs the words around "..." together, and makes no pause at a bracket.
    (r"\.(?: ?\.)+(?= ?[a-z]|[\"')]* ?[,;:])", ", "),
    (r"\.(?: ?\.)+", ". "),
    (r" ?[][()|•·] ?", ", "),
]
_TIDYING: list[Rule] = [
    (r"(?<=[a-z]{2})(?:\.(?=[A-Z][a-z])|[!?,;:](?=[A-Za-z]))", r"\g<0> "),  # or eSpeak names the mark
    (r" +(?=[,;:!?]|\.(?!\w))", ""),
    (r"(?<=[,;:.!?]),+|(?<=[.!?]\"),+(?= [A-Z]|$)", ""),
    (r"[,;:](?=[.!?;:](?!\w))", ""),
    (r"(?<=[.!?])[.!?]+|(?<=[.!?]\")\.", ""),
    (r"^(?:[ ,;:!?]|\.(?!\w))+|, (?='s\b)", ""),
    (r"(?<=[.!?] )[a-z]+", lambda match: match[0].capitalize()),  # or eSpeak passes over the stop
    (r"(?<=\w )A(?= \w)", _letter_a),
]


def read_symbols(text: str) -> str:
    ends_in_comma = text.endswith(",")
    text = fold_dashes(" ".join(rewrite(text, _RULES).split()))
    text = " ".join(rewrite(text, _TIDYING).split())
    return text if ends_in_comma else text.rstrip(",")
