"""From a text to the sentences that the model is given, and the pauses between them."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from voicemill.errors import VoicemillError
from voicemill.text.normalize import is_speakable
from voicemill.text.phonemes import sentences, token_ids
from voicemill.text.pronunciations import Dictionary
from voicemill.text.reading import phrases

PAUSE_FACTORS = {"start": 0, "sentence": 1, "item": 2, "paragraph": 3}
# The model's memory grows with the square of a sentence's length, so a longer one is spoken in parts.
MOST_PHONEMES = 400


class Reader:
    def __init__(self, config: Mapping[str, Any], pronunciations: Mapping[str, str]) -> None:
        self._espeak_voice, self._id_map = config["espeak"]["voice"], config["phoneme_id_map"]
        self._spell_numbers = config["voicemill"]["spell_numbers"]
        # A further entry in lower case stands for every case, so it replaces the voice's in any of them.
        own = config["voicemill"]["pronunciations"].items()
        kept = {name: said for name, said in own if name.lower() not in pronunciations}
        self._pronunciations = Dictionary({**kept, **pronunciations})
        list(self.read(["Ready."], 0))  # eSpeak starts now, and not while a listener waits

    def read(self, pieces: Iterable[str], pause: float) -> Iterator[tuple[float, list[int]]]:
        """For each sentence, the seconds of silence before it, and its tokens. There is at least one."""
        started = False
        for phrase in phrases(pieces, self._spell_numbers, self._pronunciations):
            factor = PAUSE_FACTORS[phrase.after] if started else 0
            for sentence in sentences(phrase.words, self._espeak_voice):
                for part in filter(is_speakable, _parts(sentence)):
                    yield factor * pause, token_ids(part, self._id_map)
                    started, factor = True, 0
                factor = factor or int(started)
        if not started:
            raise VoicemillError("The text has no words to speak.")


def _parts(sentence: str) -> Iterator[str]:
    """Cut after a clause if one ends late enough, or else between words."""
    start = 0
    while len(sentence) - start > MOST_PHONEMES:
        late = start + MOST_PHONEMES // 3, start + MOST_PHONEMES
        clause = max(sentence.rfind(mark, *late) for mark in ",;:")
        stop = (clause + 1) or (sentence.rfind(" ", *late) + 1) or late[1]
        yield sentence[start:stop].strip()
        start = stop
    yield sentence[start:].strip()
