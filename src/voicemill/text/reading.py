"""From a reply, whole or in pieces, to the phrases that are spoken."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from voicemill.text.normalize import is_speakable, normalize


@dataclass(frozen=True)
class Phrase:
    """One or more sentences, ready for eSpeak, and the kind of break that comes before them."""

    words: str
    after: Literal["start", "sentence", "item", "paragraph"]


def phrases(
    pieces: Iterable[str], spell_numbers: bool, pronunciations: Mapping[str, str]
) -> Iterator[Phrase]:
    if is_speakable(words := normalize("".join(pieces), spell_numbers)):
        yield Phrase(words, "start")
