"""Where the heard and the written words differ, the audio decides."""

from collections.abc import Callable, Sequence

from voicemill.corpus.doubts import FILLER
from voicemill.corpus.transcripts.comparing import Part, split_marks
from voicemill.corpus.transcripts.numbers import same_number
from voicemill.corpus.transcripts.words import Written, key_of

type Surprise = Callable[[Sequence[str]], list[list[float]]]

MOST_DIFFERENT = 14  # sounds; no mishearing is further off
WORDS_AFTER = 2  # a wrong or missing word also makes the next ones unlikely
# How much less likely than its own words Whisper may find the written ones, in nats.
ALLOWED = 5.0
ALLOWED_ADDITION, ALLOWED_OMISSION = 3.0, 1.0
PER_NAT_OF_DOUBT = 1.5  # that it has about its own words
ALLOWED_RARE = 30.0  # for a spelling that it hardly knows, and that sounds the same but for a fifth


def settle(parts: Sequence[Part], surprise: Surprise) -> None:
    """Decide the open parts among all those of one of Whisper's windows."""
    _judge_by_text(parts)
    if not (places := [place for place, part in enumerate(parts) if part.holds is None]):
        return
    parts = parts[: places[-1] + 1 + WORDS_AFTER]
    # Both texts have Whisper's punctuation, so that only their words differ.
    heard = _by_part([part.heard for part in parts], surprise)
    written = _by_part(
        [part.in_whispers_style if part.holds is None else part.heard for part in parts], surprise
    )
    for place, following in zip(places, [*places[1:], len(parts)], strict=True):
        end = min(following, place + 1 + WORDS_AFTER)
        excess = sum(map(sum, written[place:end])) - sum(map(sum, heard[place:end]))
        parts[place].holds = excess < _allowance(parts[place], heard[place], written[place])


def _by_part(text: Sequence[Sequence[str]], surprise: Surprise) -> list[list[float]]:
    """The surprise at each token of each part."""
    words = iter(surprise([word for part in text for word in part]))
    return [[nats for _ in part for nats in next(words)] for part in text]


def _allowance(part: Part, heard: Sequence[float], written: Sequence[float]) -> float:
    if not (part.heard and part.written):
        return ALLOWED_ADDITION if part.written else ALLOWED_OMISSION
    if part.in_digits:
        return ALLOWED + PER_NAT_OF_DOUBT * sum(heard)  # another number sounds much alike too
    # Likelihood alone would turn down a name or an old spelling, so sounding alike counts too.
    different, sounds = part.differences
    rare = len(written) - len(part.written) > len(heard) - len(part.heard) and 5 * different <= sounds
    alike = max(0, sounds - 2 * different)
    return (ALLOWED_RARE if rare else ALLOWED) + PER_NAT_OF_DOUBT * sum(heard) + alike


def _judge_by_text(parts: Sequence[Part]) -> None:
    """Settle the parts for which the audio is not needed."""
    nothing = Part([], [])
    for before, part, after in zip([nothing, *parts], parts, [*parts[1:], nothing], strict=False):
        if part.holds is not None:
            continue
        heard, written = [key_of(word) for word in part.heard], [word.key for word in part.written]
        if "".join(heard) == "".join(written) or len(set(part.phonemes)) == 1:
            if len(heard) == 1 and len(written) == 2 and part.written[0].text.endswith("-"):
                first, second = part.written  # split at the end of a line
                part.written = [Written(first.text[:-1] + second.text, heard[0])]
            part.holds = True
        elif heard and part.in_digits and same_number(*part.texts):
            part.written, part.holds = _as_heard(part), True
        elif len(heard) > len(written) and any(map(FILLER.fullmatch, heard)):
            part.holds = False
        elif not written and set(heard) & {key_of(word) for word in before.heard + after.heard}:
            part.holds = False  # a false start
        elif not heard and after is nothing:
            part.holds = False  # CTranslate2 does not say how likely the text was to end there
        elif part.differences[0] > MOST_DIFFERENT:
            part.holds = False


def _as_heard(part: Part) -> list[Written]:
    """A number the way that it was said, with the punctuation that was written after it."""
    words = [split_marks(word)[1].lower() for word in part.heard]
    words[-1] += split_marks(part.written[-1].text)[2]
    return [Written(word, key_of(word), number=True) for word in words]
