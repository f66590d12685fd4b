"""Finding texts that say much the same, even where a word was heard differently."""

import re
from collections import Counter

RUN_WORDS = 3


def plain_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


def word_runs(text: str) -> list[str]:
    words = plain_words(text)
    return [" ".join(words[start : start + RUN_WORDS]) for start in range(max(1, len(words) - RUN_WORDS + 1))]


class Repeats[T]:
    """Remembers texts, each with an item."""

    def __init__(self) -> None:
        self._items: list[T] = []
        self._latest: dict[str, int] = {}

    def add(self, text: str, item: T) -> None:
        self._latest |= dict.fromkeys(word_runs(text), len(self._items))
        self._items.append(item)

    def find(self, text: str) -> T | None:
        """The item whose text holds most of this one."""
        runs = word_runs(text)
        shared = Counter(self._latest[run] for run in runs if run in self._latest)
        return next((self._items[n] for n, count in shared.most_common(1) if count > len(runs) / 2), None)
