"""From a transcript file, as people save it, to its text."""

import html
import re
import warnings
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import pysubs2

from voicemill.errors import VoicemillError
from voicemill.text.normalize import is_speakable
from voicemill.text_files import read_user_text

# A day of speech is about 250,000 words, or 25 MB of rolling captions with word times in UTF-16.
MOST_MEGABYTES = 50
MOST_WORDS = 1_000_000
LONGEST_CUE = 200  # words; no more than this roll on

TAG = re.compile(r"</?[A-Za-z0-9][^<>\n]{0,200}>|\x1b\[[0-9;]*m")  # also a terminal's colours
TIMESTAMP = re.compile(r"\b\d{1,3}:\d\d(?::\d\d(?:[.,]\d+)?|[.,]\d{3})\b|-->")


def read_transcript(path: Path) -> str:
    """Without tags, subtitle times and the repeats of rolling captions."""
    shorten = "Keep only the text of this recording in it."
    if path.is_file() and path.stat().st_size > MOST_MEGABYTES * 1e6:
        raise VoicemillError(f"{path} is over the limit of {MOST_MEGABYTES} MB for a transcript. {shorten}")
    # Tags go first: pysubs2 takes a line with two word times in it for the start of a cue.
    text = TAG.sub("", "\n".join(read_user_text(path).replace("\r\r\n", "\n").splitlines()))
    if path.suffix.lower() != ".txt" and "-->" in text:
        text = _unrolled(_cues(text))
    # Quotation marks are not spoken, seldom pair up within a clip, and Excel adds its own.
    text = re.sub('["“”„«»]', "", TIMESTAMP.sub(" ", html.unescape(text)))
    if len(text.split(maxsplit=MOST_WORDS)) > MOST_WORDS:
        raise VoicemillError(f"{path} is over the limit of {MOST_WORDS:,} words for a transcript. {shorten}")
    if not is_speakable(text):
        raise VoicemillError(f"{path} holds no words. Put the recording's text in it, or remove it.")
    return text


def _cues(text: str) -> list[str]:
    text = re.sub(r"\n{3,}", "\n\n", re.sub(r"[^\S\n]+", " ", text))  # pysubs2 is very slow on long blanks
    kind = "vtt" if re.search(r"\d\.\d+ *-->", text) else "srt"
    if kind == "vtt":
        # pysubs2 would add comments and a cue's name to the cue before them.
        text = re.sub(r"(?<=\n\n)(?:NOTE\b.*(?:\n.+)*|(?!.*-->).+(?=\n.*-->))", "", text)
    with warnings.catch_warnings(action="ignore"):
        events = pysubs2.SSAFile.from_string(text, format_=kind, keep_html_tags=True)
    return [cue for event in events if (cue := event.plaintext.strip())]


def _unrolled(cues: Sequence[str]) -> str:
    """In rolling captions most cues begin with the end of the one before. Elsewhere that is a real repeat."""
    overlaps = [_overlap(a.split()[-LONGEST_CUE:], b.split()) for a, b in pairwise(["", *cues])]
    if sum(map(bool, overlaps)) >= max(2, len(cues) / 2):
        cues = ["".join(cue.split(maxsplit=n)[n:]) for cue, n in zip(cues, overlaps, strict=True)]
    return "\n".join(re.sub(r"\n\s*\n", "\n", cue) for cue in cues if cue)


def _overlap(before: Sequence[str], after: Sequence[str]) -> int:
    return next(
        n for n in range(min(len(before), len(after)), -1, -1) if before[len(before) - n :] == after[:n]
    )
