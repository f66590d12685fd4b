"""A clip's heard and written words, side by side."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, zip_longest

from rapidfuzz.distance import OSA

from voicemill.corpus.doubts import FILLER
from voicemill.corpus.transcripts.finding import Match, Transcript
from voicemill.corpus.transcripts.words import Written, key_of
from voicemill.text.phonemes import phonemize

EDGE_WORDS = 3  # a misheard edge can stand for this many more written words
EDGE_REACH = 60  # words, with asides
PARTS = re.compile(r"(\W*)(.*?)(\W*)", re.DOTALL)
# Whisper's spelling of a name settles no vowel, and a voiced consonant is easily heard as its voiceless twin.
LOOSE = str.maketrans("ɐɑɒæɔəɛɜɪʊʌᵻaeiouɚbdgvzðʒɾʔ", "aaaaaaaaaaaaaaaaaaptkfsθʃtt", "ː")


@dataclass
class Part:
    """One word that both have, or all that lies between two such words."""

    heard: list[str]
    written: list[Written]
    holds: bool | None = None  # whether the written words are what was said; None until the audio has spoken

    @property
    def differences(self) -> tuple[int, int]:
        """How many sounds differ, and of how many."""
        heard, written = (re.sub("a+", "a", own.translate(LOOSE)) for own in self.phonemes)
        return OSA.distance(heard, written), max(len(heard), len(written))

    @property
    def in_digits(self) -> bool:
        return any(word.number for word in self.written)

    @property
    def phonemes(self) -> tuple[str, str]:
        return _phonemes(self.texts[0]), _phonemes(self.texts[1])

    @property
    def texts(self) -> tuple[str, str]:
        return " ".join(self.heard), " ".join(word.text for word in self.written)

    @property
    def in_whispers_style(self) -> list[str]:
        """The written words, with the capitals and punctuation that Whisper gave to the heard ones."""
        words = [split_marks(word.text)[1] for word in self.written]
        words = [word.lower() if word.isupper() and word != "I" else word for word in words]
        if not words or not self.heard:
            return words
        if " ".join(words).lower() == split_marks(" ".join(self.heard))[1].lower():
            return self.heard
        opening, first, _ = split_marks(self.heard[0])
        words[0] = opening + (words[0][:1].upper() + words[0][1:] if first[:1].isupper() else words[0])
        words[-1] += split_marks(self.heard[-1])[2]
        return words


@dataclass
class Comparison:
    transcript: Transcript
    parts: list[Part]
    span: tuple[int, int]  # of the written words

    @property
    def text(self) -> str:
        """The written words where they hold, and the heard ones elsewhere."""
        written = " ".join(word.text for part in self.parts for word in part.written if not word.number)
        plain = self.transcript.is_bare or written.isupper()
        words: list[str] = []
        for part, after in zip(self.parts, [*self.parts[1:], Part([], [])], strict=True):
            if not part.holds:
                words += part.heard
            elif plain:
                words += part.in_whispers_style
            else:
                for word, following in zip_longest(part.written, [*part.written, *after.written[:1]][1:]):
                    words.append(word.text if following and following.aside else word.text + word.mark)
        # A cut can part a pair of brackets.
        return re.sub(r"(\([^()]*\))|[()]", r"\1", " ".join(words))


def split_marks(word: str) -> tuple[str, ...]:
    parts = PARTS.fullmatch(word)
    assert parts
    return parts.groups()


@lru_cache(maxsize=4096)
def _phonemes(text: str) -> str:
    words = " ".join(split_marks(word)[1] for word in text.lower().split())
    return re.sub("[ˈˌ ]", "", phonemize(words)) if words else ""


def compare(
    heard: Sequence[str], transcript: Transcript, match: Match, flush: tuple[bool, bool]
) -> Comparison:
    """`flush` says whether the clip is known to hold the transcript's first word, and its last."""
    words = transcript.words
    # Two readings of a number can share words, so it is compared as a whole.
    anchors = [(a, b) for a, b in match.anchors if not words[b].number] or match.anchors
    if not anchors:
        return Comparison(transcript, [_between(heard, words)], (0, len(words)))
    (first_heard, first), (last_heard, last) = anchors[0], anchors[-1]
    before, after = heard[:first_heard], heard[last_heard + 1 :]
    starts = [0] if flush[0] else range(first, max(0, first - EDGE_REACH) - 1, -1)
    ends = [len(words)] if flush[1] else range(last + 1, min(len(words), last + 1 + EDGE_REACH) + 1)
    head, taken_before = _edge(before, [words[start:first] for start in starts])
    tail, taken_after = _edge(after, [words[last + 1 : end] for end in ends])
    parts = [head, Part([heard[first_heard]], [words[first]], True)]
    for (a, b), (c, d) in pairwise(anchors):
        parts += [_between(heard[a + 1 : c], words[b + 1 : d]), Part([heard[c]], [words[d]], True)]
    parts = [part for part in (*parts, tail) if part.heard or part.written]
    return Comparison(transcript, parts, (first - taken_before, last + 1 + taken_after))


def _edge(heard: Sequence[str], choices: Sequence[Sequence[Written]]) -> tuple[Part, int]:
    """Of ever longer runs of written words, the one that sounds most like the clip's edge, and its length."""
    # An "uh" is not to take the place of the written word next to the clip.
    most = 0 if all(FILLER.fullmatch(key_of(word)) for word in heard) else len(heard) + EDGE_WORDS
    runs = [choices[0], *(run for run in choices[1:] if sum(not word.aside for word in run) <= most)]
    edges = [(_between(heard, run), len(run)) for run in runs[: 2 * most + 1]]
    # Where nothing sounds alike, a word in place of the heard one is a likelier reading than none.
    return min(edges, key=lambda edge: (edge[0].differences[0], not edge[0].written))


def _between(heard: Sequence[str], written: Sequence[Written]) -> Part:
    part = Part(list(heard), [word for word in written if not word.aside])
    if heard and len(part.written) < len(written) <= len(heard) + EDGE_WORDS:
        whole = Part(list(heard), list(written))
        if whole.differences[0] < min(part.differences[0], whole.differences[1] / 2):
            part = whole
    return part
