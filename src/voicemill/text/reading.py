"""From a reply, whole or in pieces, to the phrases that are spoken."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from voicemill.text.layout import Break, sentences
from voicemill.text.markdown import plain_text
from voicemill.text.normalize import is_speakable, pronounce
from voicemill.text.pronunciations import Dictionary, dictionary

type After = Literal["start", "sentence", "item", "paragraph"]

_NAMES: dict[Break, After] = {Break.SENTENCE: "sentence", Break.ITEM: "item", Break.PARAGRAPH: "paragraph"}


@dataclass(frozen=True)
class Phrase:
    """One or more sentences, ready for eSpeak, and the kind of break that comes before them."""

    words: str
    after: After


def phrases(
    pieces: Iterable[str], spell_numbers: bool, pronunciations: Mapping[str, str] | Dictionary
) -> Iterator[Phrase]:
    """Each as soon as its end is sure. They are the same wherever the pieces were split."""
    names = dictionary(pronunciations)
    pause: Break | None = None
    for part in sentences(pieces, names.has_word):
        if isinstance(part, Break):
            pause = pause if pause is None else max(pause, part)
        elif is_speakable(part) and is_speakable(words := pronounce(plain_text(part), spell_numbers, names)):
            yield Phrase(words, "start" if pause is None else _NAMES[pause])
            pause = Break.SENTENCE
