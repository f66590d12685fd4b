"""Ranges, fractions and sums. These rules turn signs into words, and mostly leave the numbers to later ones."""

import re
import unicodedata

from voicemill.text.number_words import NUMBER, START, cardinal, ordinal, pair, plural
from voicemill.text.rules import Match, Rule, follows, precedes

_SIDE = rf"[$£€¥₹]?{NUMBER}(?:⁄[0-9]+|/[0-9]\b)?(?:%|°[CF]?|st|nd|rd|th|[a-zA-Z]{{1,3}})?"
_MEASURES = r"(?:cups?|tsp|tbsp|teaspoons?|tablespoons?|pounds?|lbs?|oz|ounces?|inch(?:es)?|miles?|hours?|gallons?)"
_AS_WRITTEN = ("24/7", "50/50", "9/11", "20/20", "24/7/365", "60/40", "70/30", "80/20")


def _vulgar(match: Match) -> str:
    return f"{' ' if follows(match, '[0-9]') else ''}{unicodedata.normalize('NFKC', match[0])}"


def _power(match: Match) -> str:
    power = unicodedata.normalize("NFKC", match[0]).lstrip("^").replace("-", "minus ")
    return {"2": " squared", "3": " cubed"}.get(power, f" to the power of {power}")


def _dash(match: Match) -> str | None:
    """Between two numbers: a range, a score, a minus, or a pause."""
    low, high = match["low"], match["high"]
    if precedes(match, r"[0-9.,x +*×/()-]*=") or follows(match, r"(?:= |\b(?i:what is|what's) )"):
        return f"{low} minus "
    is_label = follows(match, r"\b[A-Z][a-z]+ ") and not follows(match, r"(?:Pages|Ages|Steps|From|About) ")
    if " - " in match[0] and is_label and low.isdigit() and len(low) < 3 and precedes(match, r"[$£€]|\S+ [a-z]"):
        return None  # as in "Step 1 - 5 minutes"
    if follows(match, r"(?i:\bbetween) "):
        return f"{low} and "
    # The sign is said once, after the last number: five to ten million dollars.
    if low[0] in "$£€¥₹" and (high[0] != low[0] or precedes(match, r"\S+ (?:[mb]illion|thousand)")):
        return f"{low[1:]} to {low[0] if high[0] != low[0] else ''}"
    return f"{low} to "


def _fraction(top: str, bottom: str) -> str:
    part = {"2": "half", "4": "quarter"}.get(bottom) or ordinal(bottom).removeprefix("one ")
    return f"{cardinal(top)} {part if top == '1' else 'halves' if bottom == '2' else plural(part)}"


def _slash(match: Match) -> str:
    whole, top, bottom = match["whole"], match["top"], match["bottom"]
    before = f"{whole} " if whole else ""
    is_small = len(bottom) < 3 and top.isdigit() and len(top) < 3 and 0 < int(top) < int(bottom)
    is_score = bottom in ("5", "10", "100") and (match["sign"] == "/") and not precedes(match, " (?:of|[-+×=])")
    if f"{top}/{bottom}" in _AS_WRITTEN:
        return f"{before}{top} {bottom}"
    if follows(match, r"(?i:\b(?:page|step|part|question|slide|day|round)) ") and not whole:
        return f"{top} of {bottom}"
    if top[0] == "0" and top.isdigit() and len(top) == 2:  # a card's month and year
        return f"{before}{pair(top)} {bottom}"
    is_rated = follows(match, r"(?i:rat|scor|got|gave|give).*") or precedes(match, r" (?:stars|rating|points)")
    if is_small and not is_rated and not (is_score and top != "1") and (int(bottom) <= 12 or bottom in ("16", "32", "64")):
        words = _fraction(top, bottom)
        if whole:
            return f"{cardinal(whole)} and {re.sub('^one', 'an' if bottom in ('8', '11') else 'a', words)}"
        if precedes(match, rf" ?{_MEASURES}(?<!s)\b") and not follows(match, r"(?i:\ban?) "):
            article = "an" if precedes(match, " ?[ioh]") else "a"
            return f"half {article}" if words == "one half" else f"{words} of {article}"
        return words
    is_share = float(top[:20]) <= float(bottom[:20]) and not precedes(match, " ?=")
    return f"{before}{top} {'out of' if is_share else 'over'} {bottom}"


def _times(match: Match) -> str:
    return " times " if "*" in match[0] or precedes(match, r"[^,;]*=| ?[$£€]|[0-9]+ (?:is|equals)\b") else " by "


RULES: list[Rule] = [
    (r"[¼-¾⅐-⅞]", _vulgar),
    (r"(?<=[0-9])e(?:\+|(-))0?([0-9]{1,3})\b", r" times ten^\1\2"),
    (r"(?<![\w-])\b24/7/365\b", "24 7 365"),
    (rf"(?<![\w.,$£€-])(?P<low>-?{_SIDE})(?:-| - | -(?=[$£€])|- )(?=(?P<high>[$£€¥₹]?\.?[0-9]))(?![0-9.]+-[0-9])", _dash),
    (r"(?<![^\s(=:\"])-(?=[$£€]?\.?[0-9])", "minus "),
    (r"(?<=\b[a-z] )-(?= [0-9])|(?<=[0-9][a-z] )-(?= [0-9])|(?<=[0-9] )-(?= [a-z]\b.{0,20}=)", "minus"),
    (r"(?<=[0-9\"'])(?:x| x | ?[×*] ?)(?=[$£€]?[0-9])", lambda m: None if follows(m, r"\b0") else _times(m)),
    (r"(?<=[0-9])[x×](?!\w)", lambda m: None if precedes(m, r" ?[-+=]") else " times"),
    (r"(?<=[0-9]) / (?=[0-9])", " divided by "),
    (
        r"(?<![\w.,/$£€])(?:(?P<whole>[0-9]{1,3})[ -])?(?P<top>[0-9]+(?:\.[0-9]+)?)(?P<sign>[/⁄])(?P<bottom>[0-9]+)"
        r"(?:(?:rd|th)s?\b)?(?![0-9/]|[.,][0-9])",
        _slash,
    ),
    (rf"{START}([0-9])' ?([0-9]{{1,2}})(?:\"|''|(?![\w']))", r"\1 foot \2"),
]
# After the units, of which some are squared.
POWERS: list[Rule] = [(r"[²³¹⁰⁴-⁹]+|\^-?[0-9]+", _power)]
