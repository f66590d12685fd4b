"""How often the corpus holds each sound of English."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Any

from voicemill.corpus.records import Utterance

RARE = 20  # times in the whole corpus

# The phonemes of American English as eSpeak writes them, each with a word that has it in brackets.
VOWELS = {
    "i": "s[ee]", "ɪ": "s[i]t", "eɪ": "d[ay]", "ɛ": "b[e]d", "æ": "c[a]t", "ɑ": "f[a]ther", "ɔ": "l[aw]",
    "oʊ": "g[o]", "ʊ": "b[oo]k", "u": "f[oo]d", "ʌ": "c[u]p", "ə": "sof[a]", "ɜ": "b[ir]d", "ɚ": "lett[er]",
    "aɪ": "m[y]", "aʊ": "n[ow]", "ɔɪ": "b[oy]",
}  # fmt: skip
CONSONANTS = {
    "p": "[p]en", "b": "[b]ed", "t": "[t]en", "d": "[d]ay", "k": "[c]at", "ɡ": "[g]o", "tʃ": "[ch]air",
    "dʒ": "[j]am", "f": "[f]ood", "v": "[v]an", "θ": "[th]in", "ð": "[th]is", "s": "[s]ee", "z": "[z]oo",
    "ʃ": "[sh]e", "ʒ": "mea[s]ure", "h": "[h]at", "m": "[m]y", "n": "[n]ow", "ŋ": "si[ng]", "l": "[l]aw",
    "ɹ": "[r]ed", "w": "[w]e", "j": "[y]es", "ɾ": "wa[t]er",
}  # fmt: skip
EXAMPLES = VOWELS | CONSONANTS
PHONEME = re.compile("|".join(sorted(EXAMPLES, key=len, reverse=True)))


def coverage(utterances: Iterable[Utterance]) -> dict[str, Any]:
    """The rarest first."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for utterance in utterances:
        counts[utterance.speaker].update(PHONEME.findall(utterance.phonemes))
    totals = sum(counts.values(), Counter[str]())
    phonemes = [
        {
            "symbol": symbol,
            "example": EXAMPLES[symbol],
            "count": totals[symbol],
            "lacking": [speaker for speaker, own in counts.items() if not own[symbol]],
        }
        for symbol in sorted(EXAMPLES, key=totals.__getitem__)
    ]
    return {"rare": RARE, "phonemes": phonemes}
