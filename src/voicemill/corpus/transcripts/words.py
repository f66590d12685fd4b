"""A user's text as a list of words that can be compared with Whisper's."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import batched
from typing import NamedTuple

from rapidfuzz.distance import Indel

from voicemill.text.normalize import fold, normalize
from voicemill.text.symbols import without_emoji

SPELLED_AT_ONCE = 60  # words
LONGEST_WORD = 100  # characters
TITLES = {"mister": "mr", "missus": "mrs", "doctor": "dr"}  # Whisper always shortens them
_NAME = r"[\w.'’#-]{1,30}"
_CLOCK = r"\d{1,3}:\d\d"
# What is often written but not said. Any of it can also be speech, so the audio has the last word.
ASIDE = re.compile(
    rf"""(
      \[[^\[\]]{{0,300}}\] | \([^()]{{0,300}}\) | \{{[^{{}}]{{0,300}}\}}
    | \*[^*\n]{{1,40}}\* | ♪[^♪\n]{{1,200}}♪
    | ^[ \t>*-]{{0,8}}(?:{_CLOCK}[ \t-]{{1,4}})?
      {_NAME}(?:[ ]{_NAME}){{0,3}}[ ]?(?:\([^()\n]{{0,40}}\))?:(?!\d)  # a name that opens a line
    | (?<=[.!?\]][ ])[A-Z]{_NAME}(?:[ ][A-Z0-9][\w.'-]{{0,30}}){{0,2}}:(?!\d)  # a name within a line
    | ^(?:{_NAME}[ \t]{{1,4}}){{0,3}}{_CLOCK}[ \t]*$ | ^{_CLOCK}\b | ^\d+$
    | ^\#.* | (?<=\n\n)[^\n.,;!?]{{1,60}}(?=\n\n)  # a heading
    )""",
    re.VERBOSE | re.MULTILINE,
)
DECORATION = re.compile(r"^[ \t]*[-–—•]+(?!\d)|>>+|[\[\]{}*_~|♪♫]", re.MULTILINE)


class Written(NamedTuple):
    text: str  # with its punctuation
    key: str
    aside: bool = False
    number: bool = False  # it was in digits, and this is only one way to say it
    mark: str = ""  # the punctuation after the aside that follows it


@lru_cache(maxsize=50_000)
def key_of(word: str) -> str:
    """A word whatever its case, accents and punctuation."""
    key = "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word.replace("&", "and")).casefold()))
    return TITLES.get(key, key)


def written_words(text: str, spell_numbers: bool) -> list[Written]:
    words: list[Written] = []
    last = None  # the last word that is no aside
    for place, piece in enumerate(ASIDE.split(text)):
        aside = place % 2 == 1
        for token, number in _tokens(piece, spell_numbers):
            if key := key_of(token):
                last = last if aside else len(words)
                words.append(Written(token, key, aside, number))
            elif not aside and words:
                # A mark that stands alone, as in "what ?" or after "[laughs]", ends the word before it.
                mark = re.sub(r"[^.,;:!?]", "", token.replace("-", ",", 1))
                if words[-1].text[-1] not in ".,;:!?":
                    words[-1] = words[-1]._replace(text=words[-1].text + mark)
                if last is not None and words[last].text[-1].isalnum():
                    words[last] = words[last]._replace(mark=mark)
    return words


def _tokens(piece: str, spell_numbers: bool) -> Iterator[tuple[str, bool]]:
    piece = " ".join(
        "and" if word == "&" else word[:LONGEST_WORD] for word in DECORATION.sub(" ", piece).split()
    )
    for sentence in re.split(r"(?<=\w{5}[.!?]) ", piece if piece.isascii() else without_emoji(piece)):
        for some in batched(sentence.split(), SPELLED_AT_ONCE):
            text = " ".join(some)
            tokens = fold(text).split()
            if spell_numbers and any(map(str.isnumeric, text)):
                spelled = normalize(text).split()
                for run in Indel.opcodes(tokens, spelled):
                    yield from (
                        (token, run.tag != "equal") for token in spelled[run.dest_start : run.dest_end]
                    )
            else:
                yield from ((token, False) for token in tokens)
