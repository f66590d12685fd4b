"""Cutting a reply into sentences as it arrives, by its punctuation and Markdown's lines.

Markdown parsers want the whole document. Here each choice rests on whole words, read in order and as few as
will do, so a sentence comes early and it does not matter where the pieces were split.
"""

import itertools
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from enum import IntEnum

from voicemill.text.stops import ends_sentence

# In characters. They bound the work of every later step, so that time grows as the text's length does.
LONGEST_WORD = 2000  # a longer one is data, such as an embedded image, and is left out
LONG_SENTENCE = 400  # from here on, it is cut at a comma
LONGEST_SENTENCE = 800  # and from here on, at a space
_WRAPPED_LINE = 40  # a shorter line was broken on purpose

_RUN = re.compile(r"([^\s\ufeff]+)|\s")
_FENCE = re.compile(r"(`{3,}|~{3,})[^`~]*")
_BULLET = re.compile(r"[-*+•◦▪‣–]")
_NUMBERED = re.compile(r"([*_]*[0-9]{1,3})[.)]([*_]*)")
_UNFINISHED = re.compile(r".*,|an?|the|of|to|in|on|at|by|for|from|with|and|or|that|is|was")


class Break(IntEnum):
    SENTENCE = 0
    ITEM = 1
    PARAGRAPH = 2


def _split(pieces: Iterable[str]) -> Iterator[str]:
    """Words and line ends."""
    word = ""
    for piece in itertools.chain(pieces, " "):
        for found in _RUN.finditer(piece):
            if found[1]:
                word = (word + found[1])[: LONGEST_WORD + 1]
                continue
            if 0 < len(word) <= LONGEST_WORD:
                yield word
            if found[0] == "\n":
                yield "\n"
            word = ""


class _Words:
    def __init__(self, pieces: Iterable[str]) -> None:
        self._rest = _split(pieces)
        self._ahead: deque[str] = deque()

    def peek(self, skip: int = 0) -> str:
        """Empty at the end of the text."""
        while len(self._ahead) <= skip:
            self._ahead.append(next(self._rest, ""))
        return self._ahead[skip]

    def take(self) -> str:
        self.peek()
        return self._ahead.popleft()

    def at_line_end(self, skip: int = 0) -> bool:
        return self.peek(skip) in ("\n", "")


def sentences(pieces: Iterable[str], is_name: Callable[[str], bool]) -> Iterator[str | Break]:
    """Sentences with their inline Markdown, and any longer breaks between them. No name ends a sentence."""
    words = _Words(pieces)
    while words.peek():
        around, number = _take_marks(words)
        if _opens_code(words, is_first=True):
            _skip_code(words)
            around = Break.PARAGRAPH
        elif words.at_line_end() and not number:
            around = around or Break.PARAGRAPH
        else:
            yield around
            yield from _line(words, number, around, is_name)
        yield around
        words.take()


def _take_marks(words: _Words) -> tuple[Break, str]:
    """The break around a line, and its number in a list."""
    around, number = Break.SENTENCE, ""
    while True:
        word = words.peek()
        if re.fullmatch("#{1,6}", word):
            around = Break.PARAGRAPH
        elif _BULLET.fullmatch(word):
            around = around or Break.ITEM
        elif not number and (found := _NUMBERED.fullmatch(word)) and not words.at_line_end(1):
            around, number = around or Break.ITEM, f"{found[1]}{found[2]}, "
        elif word == "[" and words.peek(1) == "]":
            words.take()
        elif not re.fullmatch(r">+|\[[xX]\]", word):
            return Break.ITEM if word.startswith("|") else around, number
        words.take()


def _opens_code(words: _Words, is_first: bool) -> bool:
    if not _FENCE.fullmatch(words.peek()):
        return False
    # At the start of a line, a few words may follow, such as a file's name.
    for skip in range(1, 8 if is_first else 2):
        if words.at_line_end(skip):
            return is_first or words.peek().startswith("`")
        if "`" in words.peek(skip):
            break
    return False


def _skip_code(words: _Words) -> None:
    """Up to the end of the closing fence's line."""
    fence = _FENCE.sub(r"\1", words.take())
    while (word := words.take()) and not (word.endswith(fence) and words.at_line_end()):
        pass


def _line(words: _Words, text: str, around: Break, is_name: Callable[[str], bool]) -> Iterator[str | Break]:
    """A line's sentences, with any lines that it was wrapped onto."""
    width = 0
    while not words.at_line_end():
        if "``" not in text and _opens_code(words, is_first=False):
            yield from (text, Break.PARAGRAPH)
            _skip_code(words)
            return
        word = words.take()
        text, width = f"{text}{word} ", width + len(word) + 1
        is_end = ends_sentence(word, words.peek) and not is_name(word)
        is_end = is_end or (len(text) > LONG_SENTENCE and word.endswith((",", ";", ":")))
        if (is_end and not _is_inside_markup(text)) or len(text) > LONGEST_SENTENCE:
            yield text
            text = ""
        elif width >= _WRAPPED_LINE and around < Break.PARAGRAPH and _wraps(word, words):
            words.take()
            width = 0
    # The stop makes the voice fall at the end of a heading or an item.
    yield f"{text}." if around and text else text


def _is_inside_markup(text: str) -> bool:
    code_marks = len(re.findall("`+", text))
    return bool(code_marks % 2 or text.count("~~") % 2 or text.count("[") > text.count("]"))


def _wraps(last: str, words: _Words) -> bool:
    if words.peek() != "\n" or last.endswith((":", "|")):
        return False
    first = words.peek(1)
    if _NUMBERED.fullmatch(first) or not first[:1].isalnum():
        return False
    return first[0].islower() or bool(_UNFINISHED.fullmatch(last))
