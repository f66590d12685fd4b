"""Text as VITS2's tokens: whole eSpeak phones, punctuation and spaces.

VITS2's cleaners hand eSpeak one word at a time, so "a" and "to" always get their full forms. The corpus's
phonemes are those of connected speech, and a model trained on them would be fed other tokens when it speaks.
"""

import re
import unicodedata
from functools import cache
from itertools import groupby

SPACE = "<space>"
STRESSES = "ˈˌ"
PUNCTUATION = ';:,.!?¡¿—…"«»“”'  # what VITS2's cleaners keep

# eSpeak's phones for American English. Releases differ, and VITS2 speaks through whichever is installed.
VOWELS = (
    "ə ɚ ɐ ᵻ ɪ i iː ɛ e eː æ a ʌ ɑ ɑː ɔ ɔː o oː ʊ u uː ɜ ɜː ɑ̃ ɔ̃ "
    "eɪ aɪ ɔɪ oʊ aʊ iə aɪə aɪɚ ɪɹ ɛɹ ʊɹ ɑːɹ ɔːɹ oːɹ əl n̩ ææ"
)
CONSONANTS = "p b t d k ɡ ɡʲ ʔ ɾ tʃ dʒ f v θ ð s z ʃ ʒ h m n nʲ ŋ l ɹ r w j x ç ɬ"

# The dots of A.P.R only make eSpeak spell it.
_PIECE = re.compile(rf"(?:[A-Z]\.(?=[A-Z]\b))*[^\s{PUNCTUATION}]+|.", re.DOTALL)
_VOWEL = f"[{STRESSES}əɚɐᵻɪiɛeæaʌɑɔoʊuɜ]"
# Piper's eSpeak does not say where a phone ends.
_PHONE = re.compile(
    rf"""[ ] | [{STRESSES}]?(?:
        (?:[ɑɔo]ː|[ɪɛʊ])ɹ(?!{_VOWEL})  # before a vowel, the ɹ starts the next syllable
        | əl(?=[iɪ]|(?!{_VOWEL}))       # and so does the l, except in -ly and -ling
        | aɪɚ | (?:aɪ|i)ə | [eaɔ]ɪ | [oa]ʊ | ææ | tʃ | dʒ | [ɡn]ʲ
        | [^\s{STRESSES}ʲ][ː\u0300-\u036f]*  # its ʲ between vowels is in no release of eSpeak
    )""",
    re.VERBOSE,
)


@cache
def _word(word: str) -> list[str]:
    from voicemill.text.phonemes import phonemize  # brings Piper, which building the DAG can do without

    return _PHONE.findall(unicodedata.normalize("NFC", phonemize(word)))


def text_tokens(text: str) -> list[str]:
    tokens: list[str] = []
    for piece in _PIECE.findall(text):
        tokens += [" "] if piece.isspace() else [piece] if piece in PUNCTUATION else _word(piece)
    # A word that is not spoken leaves two spaces.
    words = [list(own) for is_space, own in groupby(tokens, str.isspace) if not is_space]
    return [token for word in words for token in (SPACE, *word)][1:]


def english_tokens() -> list[str]:
    """All that English text is expected to give, whether or not a corpus holds it."""
    vowels = [stress + vowel for vowel in VOWELS.split() for stress in ("", *STRESSES)]
    return [*PUNCTUATION, *CONSONANTS.split(), *vowels]
