"""eSpeak phonemes and their token ids, as Piper's runtime makes them."""

import threading
from collections.abc import Mapping, Sequence
from functools import cache

from piper.phoneme_ids import DEFAULT_PHONEME_ID_MAP, phonemes_to_ids
from piper.phonemize_espeak import EspeakPhonemizer

ESPEAK_VOICE = "en-us"

IdMap = Mapping[str, Sequence[int]]

# eSpeak keeps its state in globals: a process has one copy, and one thread uses it at a time.
_espeak = cache(EspeakPhonemizer)
_lock = threading.Lock()


def sentences(text: str, voice: str = ESPEAK_VOICE) -> list[str]:
    """The phonemes of each sentence, one character each, with spaces and punctuation."""
    with _lock:
        found = _espeak().phonemize(voice, text)
    return [joined for sentence in found if (joined := "".join(sentence).strip())]


def phonemize(text: str) -> str:
    return " ".join(sentences(text))


def token_ids(phonemes: str, id_map: IdMap = DEFAULT_PHONEME_ID_MAP) -> list[int]:
    """With a start mark, an end mark, and a blank between each two."""
    return phonemes_to_ids([phoneme for phoneme in phonemes if phoneme in id_map], id_map)


def token_list() -> list[str]:
    """The phonemes, in the order of their ids."""
    by_id = {ids[0]: phoneme for phoneme, ids in DEFAULT_PHONEME_ID_MAP.items()}
    return [by_id[number] for number in range(len(by_id))]
