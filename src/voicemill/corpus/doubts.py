"""Reasons to distrust a clip's transcript."""

import re
from collections.abc import Sequence

from voicemill.corpus.records import SURE_PAUSE, Clip
from voicemill.corpus.whisper import Word
from voicemill.text.normalize import fold, is_speakable
from voicemill.text.phonemes import phonemize
from voicemill.text.repeats import plain_words

LEAST_CONFIDENCE = 0.75
PHONEMES_PER_SECOND = (4, 36)  # with stress marks and spaces; people read at about 17
UNEXPLAINED_SECONDS = 1.0  # of a clip that no word or pause accounts for
SURE_EDGE_WORD = 0.9
LIKELY_FILLER = 0.04  # in fluent speech Whisper gives one under half of this
FILLER = re.compile(r"u+[hm]+|e+r+m*|a+h+|h+m+|m+h*m+")
LOOP = re.compile(r"\b(\w+ )\1{3,}|\b((?:\w+ ){2,8}?)\2{2,}")


def text_of(words: Sequence[Word]) -> str:
    return fold("".join(word.text for word in words))


def derailed(clip: Clip, words: Sequence[Word]) -> str | None:
    """Why the words cannot be all of this clip, and no more."""
    text = text_of(words)
    if not is_speakable(text):
        return "no words heard"
    if clip.text_from != "transcript" and LOOP.search(" ".join(plain_words(text)) + " "):
        return "the text loops"
    pace = len(phonemize(text)) / clip.seconds
    if pace < PHONEMES_PER_SECOND[0]:
        return "too few words for its length"
    if pace > PHONEMES_PER_SECOND[1]:
        return "too many words for its length"
    # A word's time stretches over whatever Whisper skipped before it.
    spare = max(word.end - word.start - 0.08 * len(word.text) for word in words) - clip.longest_pause
    if max(spare, clip.seconds - words[-1].end) > UNEXPLAINED_SECONDS:
        return "words are missing"
    return None


def doubt(clip: Clip, words: Sequence[Word]) -> str | None:
    """Why the words may not be what was said."""
    if reason := derailed(clip, words):
        return reason
    if clip.text_from != "transcript" and (clip.confidence or 0) < LEAST_CONFIDENCE:
        return f"confidence {clip.confidence:.2f}"
    for pause, word in ((clip.pause_before, words[0]), (clip.pause_after, words[-1])):
        if pause < SURE_PAUSE and word.probability < SURE_EDGE_WORD:
            return "the cut may be inside a word"
    return None


def lacks_filler(clip: Clip, words: Sequence[Word]) -> str | None:
    """People leave "um" out of a transcript and so does Whisper, so their agreement proves nothing there."""
    written = sum(bool(FILLER.fullmatch(word)) for word in plain_words(clip.text))
    return "a filler may be missing" if sum(word.filler > LIKELY_FILLER for word in words) > written else None
