"""From text as it is written to the words that are spoken."""

import re

from voicemill.text import abbreviations, addresses, roman, symbols, web
from voicemill.text.folding import fold_characters, fold_dashes
from voicemill.text.pronunciations import Dictionary
from voicemill.text.rules import rewrite

_BEFORE_NUMBERS = [
    *web.RULES,
    *symbols.BEFORE_NUMBERS,
    *addresses.RULES,
    *abbreviations.BEFORE_NUMBERS,
    *roman.RULES,
]


def fold(text: str) -> str:
    """One spelling each for dashes, quotes and spaces, and no control characters."""
    return fold_dashes(fold_characters(text))


def normalize(text: str, spell_numbers: bool = True) -> str:
    """A transcript as people read it: folded, and with its numbers in words."""
    text = fold_characters(text)
    return fold_dashes(_spell(text) if spell_numbers else text)


def pronounce(text: str, spell_numbers: bool, dictionary: Dictionary) -> str:
    """A transcript, or a sentence without its Markdown, as eSpeak must get it to say it right."""
    text = dictionary.apply(fold_characters(symbols.without_emoji(text)))
    text = rewrite(text, _BEFORE_NUMBERS)
    text = _spell(text) if spell_numbers else text
    return symbols.read_symbols(rewrite(text, abbreviations.RULES))


def _spell(text: str) -> str:
    if not re.search("[0-9¼-¾⅐-⅞²³¹⁰-⁹]", text):
        return text
    from voicemill.text.numbers import spell  # slow to import, and many replies have no use for it

    return spell(text)


def is_speakable(text: str) -> bool:
    return any(map(str.isalnum, text))
