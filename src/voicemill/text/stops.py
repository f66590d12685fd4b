"""Telling a sentence's end from an abbreviation's dot."""

import re
from collections.abc import Callable

from voicemill.text.rules import Match, precedes

_OPENING, _CLOSING = "\"'“‘«([*_", "\"'”’»)]*_`~"
_NEVER_LAST = re.compile(
    r"Mrs?|Ms|Mx|Prof|Rev|Gen|Sen|Rep|Gov|Capt|Lt|Col|Sgt|Mt|(?i:vs|cf|e\.g|i\.e|approx)"
)
# A name may come after these, so a capital letter proves nothing.
_BEFORE_NAMES = re.compile(r"[A-Z]|v|(?:[A-Za-z]{1,2}\.)+[A-Za-z]|Dr|St|Ft|Jr|Sr|Inc|Ltd|Corp|Co")
_SHORTENED = re.compile(
    r"""(?x) Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mon|Tues?|Wed|Thu|Thurs?|Fri|Sat|Sun
    |Ave|Blvd|Rd|Ln|Ct|Hwy|Pkwy|Ste|Bros|Sec|Ch|Art
    |(?i:etc|al|nos?|figs?|vol|pp?|pg|est|ver|apt|ext|tel|dept|misc|avg|incl|excl|esp|govt|qty|ca?|min|max|sq|cu|fl)
    |[0-9./]*(?:in|ft|yd|mi|oz|lbs?|[Tt]b?sp|qt|pt|gal|hrs?|mins?|secs?|yrs?|mo)"""
)
_FIRST_WORD = (
    r"(?:The|An?|It|I|You|Your|We|Our|They|Their|He|His|She|Her|My|This|That|These|Those|There|Here|If|When|What"
    r"|Why|How|Where|Who|Which|But|And|Or|So|Then|Also|However|In|On|At|For|To|As|After|Before|Please|Let|See"
    r"|Do|Does|Don|Is|Are|Can|Could|Would|Should|Shall|Just|Thanks?|Yes|No|Otherwise)\b(?!\.)"
)
_AFTER_TIMES = r"(?![A-Z]{2}|\w+day|(?:East|West)ern|Central|Mountain|Pacific)[A-Z]"


def ends_sentence(word: str, next_word: Callable[[], str]) -> bool:
    """Asks for the next word only in doubt, since it may not have been written yet."""
    bare = word.rstrip(_CLOSING)
    if not bare.endswith((".", "!", "?", "…")):
        return False
    stem = bare[:-1].lstrip(_OPENING) if bare.endswith(".") else ""
    if _NEVER_LAST.fullmatch(stem):
        return False
    if re.fullmatch(r"[0-9:.–-]*(?:[ap]\.m|[AP]\.M)", stem):
        return bool(re.match(_AFTER_TIMES, next_word().lstrip(_OPENING)))
    if _BEFORE_NAMES.fullmatch(stem):
        return bool(re.match(_FIRST_WORD, next_word().lstrip(_OPENING)))
    if _SHORTENED.fullmatch(stem):
        return next_word().lstrip(_OPENING)[:1].isupper()
    if bare.endswith(("..", "…")) or word[len(bare) :].strip("*_"):  # as in: "Why?" she asked.
        return not next_word()[:1].islower()
    return True


def full_stop(abbreviation: Match) -> str:
    """The abbreviation's last dot, where it also ends the sentence."""
    is_last = precedes(abbreviation, rf"[\"')]*(?:$| \"?{_FIRST_WORD})")
    return "." if abbreviation[0].endswith(".") and is_last else ""
