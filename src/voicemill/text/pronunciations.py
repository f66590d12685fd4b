"""The user's dictionary of how to say names."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache

from voicemill.text.folding import fold_characters

_PART = re.compile(r"[^\W_]+|\S")


class Dictionary:
    """An entry matches whole words. One in lower case matches any case; others, as written or in capitals."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        # By first word, so that a long dictionary costs no more than a short one.
        self._entries: dict[str, list[tuple[str, str]]] = defaultdict(list)
        self._words = set()
        folded = [(fold_characters(written), fold_characters(said)) for written, said in entries.items()]
        for written, said in sorted(folded, key=lambda entry: (-len(entry[0]), entry[0].islower(), entry)):
            if first := _PART.match(written):
                self._entries[first[0].lower()].append((written, said))
                self._words.update(written.lower().split())

    def has_word(self, word: str) -> bool:
        return word.lower().strip('"“”()*_') in self._words

    def apply(self, text: str) -> str:
        parts, done = [], 0
        for first in _PART.finditer(text) if self._entries else ():
            start = first.start()
            for written, said in self._entries.get(first[0].lower(), ()) if start >= done else ():
                end = start + len(written)
                found = text[start:end]
                if written in (found, found.lower()) or found == written.upper():
                    if text[start - 1 : start].isalnum() or text[end : end + 1].isalnum():
                        continue
                    parts += [text[done:start], said]
                    done = end
                    break
        return "".join(parts) + text[done:]


def dictionary(entries: Mapping[str, str] | Dictionary) -> Dictionary:
    """Even finding a mapping in the cache takes a pass over it, so keep the result for many texts."""
    return entries if isinstance(entries, Dictionary) else _prepared(tuple(entries.items()))


@lru_cache(maxsize=8)
def _prepared(entries: tuple[tuple[str, str], ...]) -> Dictionary:
    return Dictionary(dict(entries))
