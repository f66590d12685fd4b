"""eSpeak phonemes and their token ids, as Piper's runtime makes them."""

import re
from collections.abc import Mapping, Sequence

from piper import PhonemeType, PiperConfig, PiperVoice
from piper.phoneme_ids import DEFAULT_PHONEME_ID_MAP, phonemes_to_ids

ESPEAK_VOICE = "en-us"

IdMap = Mapping[str, Sequence[int]]


def sentences(text: str, voice: str = ESPEAK_VOICE) -> list[str]:
    """The phonemes of each sentence, one character each, with spaces and punctuation."""
    # eSpeak keeps its state in globals, and reads freed memory if it is started twice. Going through a
    # voice without a model shares Piper's one copy, and its lock, with any real voice in the process.
    config = PiperConfig(0, 0, 0, voice, DEFAULT_PHONEME_ID_MAP, PhonemeType.ESPEAK)
    found = PiperVoice(None, config).phonemize(re.sub(r"\[+", "[", text))  # to Piper, [[ opens raw phonemes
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
