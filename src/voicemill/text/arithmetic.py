"""Ranges, fractions and sums. These rules turn signs into words, and leave most numbers to later ones."""

import re
import unicodedata

from voicemill.text.measures import UNIT
from voicemill.text.number_words import NUMBER, START, cardinal, ordinal, pair, plural
from voicemill.text.rules import Match, Rule, follows, precedes

_SIGNS = "$£€¥₹"
_SIDE = rf"-?[{_SIGNS}]?{NUMBER}(?:⁄[0-9]+|/[0-9]\b)?(?:%|°[CF]?|[a-zA-Z]{{1,3}})?"
_PORTION = r"(?:cup|tsp|tbsp|teaspoon|tablespoon|pound|lb|oz|ounce|inch|mile|hour|gallon)"
_SAID_AS_WRITTEN = ("24/7", "9/11", "20/20", "50/50", "60/40", "70/30", "80/20")
_QUESTION = r"(?:= |\b(?i:what is|what's|calculate|compute) )[0-9. ]*"


def _vulgar(match: Match) -> str:
    return f"{' ' if follows(match, '[0-9]') else ''}{unicodedata.normalize('NFKC', match[0])}"


def _power(match: Match) -> str:
    power = unicodedata.normalize("NFKC", match[0]).lstrip("^").replace("-", "minus ")
    return {"2": " squared", "3": " cubed"}.get(power, f" to the power of {power}")


def _dash(match: Match) -> str | None:
    """Between two numbers: a range, a score, a minus, or a pause."""
    low, high = match["low"], match["high"]
    if precedes(match, r"[0-9.,x +*×/()-]*=") or follows(match, _QUESTION):
        return f"{low} minus "
    if match["dash"] == " - " and follows(match, r"\b(?:Step|Day|Week|Option|Part|Plan|Item|Level|Phase) "):
        return None
    if low == "50" and precedes(match, r"50\b"):
        return "50 "
    if follows(match, r"(?i:\bbetween) "):
        return f"{low} and "
    # The sign is said once, after the last number: five to ten million dollars.
    if low[0] in _SIGNS and (high[0] != low[0] or precedes(match, r"\S+ (?:[mb]illion|thousand)")):
        return f"{low[1:]} to {low[0] if high[0] != low[0] else ''}"
    return f"{low} to "


def _is_fraction(match: Match) -> bool:
    top, bottom = match["top"], match["bottom"]
    if not (top.isdigit() and 0 < int(top) < int(bottom)):
        return False
    if match["sign"] == "⁄" or match["ending"] or precedes(match, rf"[ -]?(?:{_PORTION}|of\b|[-+×=\"])"):
        return True
    is_rated = follows(match, r"(?i:\b(?:rat|scor|got|gave|give)).*") or precedes(match, " (?:star|rating)")
    return bottom in ("2", "3") or (bottom in ("4", "6", "8", "16", "32") and not is_rated)


def _fraction(match: Match) -> str:
    whole, top, bottom = match["whole"], match["top"], match["bottom"]
    part = {"2": "half", "4": "quarter"}.get(bottom) or ordinal(bottom).removeprefix("one ")
    words = f"{cardinal(top)} {part if top == '1' else plural(part)}"
    if whole:
        return f"{cardinal(whole)} and {re.sub('^one ', 'an ' if part[0] == 'e' else 'a ', words)}"
    if precedes(match, rf" ?(?:{_PORTION}\b|\")") and not follows(match, r"(?i:\ban?) "):
        article = "an" if precedes(match, ' ?[ioh"]') else "a"
        return f"half {article}" if words == "one half" else f"{words} of {article}"
    return words


def _slash(match: Match) -> str:
    top, bottom = match["top"], match["bottom"]
    if follows(match, r"(?i:\b(?:page|step|part|question|slide|day|round)) ") and not match["whole"]:
        return f"{top} of {bottom}"
    is_next = top.isdigit() and bottom in (str(int(top) + 1), str(int(top) + 1)[2:]) and int(top) > 9
    if is_next and (len(top) == 4 or follows(match, r"\b[A-Z]\w+ ")):  # 2024/25, Windows 10/11
        words = f"{top} {'to' if len(top) == 4 else 'or'} {bottom}"
    elif f"{top}/{bottom}" in _SAID_AS_WRITTEN:
        words = f"{top} {bottom}"
    elif re.fullmatch("0[0-9]", top) or (len(top) == 2 and follows(match, r"(?i:\bexp).{0,16}")):
        words = f"{pair(top)} {bottom}"  # a card's month and year
    elif _is_fraction(match):
        return _fraction(match)
    else:
        is_share = float(top) <= int(bottom) and not precedes(match, " ?=")
        words = f"{top} {'out of' if is_share else 'over'} {bottom}"
    return f"{match['whole']} {words}" if match["whole"] else words


def _times(match: Match) -> str | None:
    if follows(match, r"\b0"):  # hexadecimal
        return None
    is_sum = precedes(match, r"[^,;]*=| ?[$£€]|[0-9.]+ (?:is|equals)\b") or follows(match, _QUESTION)
    is_size = precedes(match, rf"[0-9.]+ ?(?:{UNIT}\b|inch|feet|pixel|grid|[\"'x×])|[0-9]{{3}}")
    return " times " if is_sum or "*" in match[0] or ("×" in match[0] and not is_size) else " by "


RULES: list[Rule] = [
    (r"[¼-¾⅐-⅞]", _vulgar),
    (r"(?<=[0-9])e(?:\+|(-))0?([0-9]{1,3})\b", r" times ten^\1\2"),
    (r"\^-?[0-9]+", _power),
    (r"\b24/7/365\b", "24 7 365"),
    (r"(?<![\w/])([0-9]{1,2})-(?=[1-7]/[2348]\b)", r"\1 "),  # 1-1/2 cups
    (
        rf"(?<![\w.,{_SIGNS}-])(?P<low>{_SIDE})(?P<dash>-| - | -(?=[{_SIGNS}])|- )"
        rf"(?=(?P<high>[{_SIGNS}]?\.?[0-9]))(?![0-9.]+-[0-9])",
        _dash,
    ),
    (rf"(?<![^\s(=:\"])-(?=[{_SIGNS}]?\.?[0-9])", "minus "),
    (r"(?:(?<=\b[b-z] )|(?<=[0-9][a-z] ))-(?= [0-9].{0,20}=)|(?<=[0-9] )-(?= [a-z]\b.{0,20}=)", "minus"),
    (r"(?<=[0-9\"'])(?:x| x | ?[×*] ?)(?=[$£€]?[0-9])", _times),
    (rf"([0-9] ?(?:{UNIT}|in))\.? [x×] (?=[0-9])", r"\1 by "),
    (r"(?<=[0-9])[x×](?!\w| ?[-+=])", " times"),
    (r"(?<=[0-9]) / (?=[0-9])", " divided by "),
    (
        r"(?<![\w.,/$£€])(?:(?P<whole>[0-9]{1,3}) )?(?P<top>[0-9]{1,9}(?:\.[0-9]{1,9})?)(?P<sign>[/⁄])"
        r"(?P<bottom>[0-9]{1,9})(?P<ending>(?i:rd|th)s?\b)?(?![0-9/]|[.,][0-9])",
        _slash,
    ),
    (rf"{START}([0-9])' ?([0-9]{{1,2}})(?:\"|''|(?![\w']))", r"\1 foot \2"),
]
# These come after the units, of which some are squared.
POWERS: list[Rule] = [(r"[²³¹⁰⁴-⁹]+", _power)]
