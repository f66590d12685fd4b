"""Where in a transcript a clip's words are."""

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from voicemill.corpus.transcripts.words import Written

NEAREST = 40  # of a common pair of words, only the places nearest to the expected one vote
BAND = 16  # words; votes this close are for one place
PLACES_TRIED = 3
MARGIN = 12  # words
MOST_ASIDES = 300  # words, on each side of a place
# Both are under the cost of a wrong word, 1.
SKIP_COST, ASIDE_COST = 0.9, 0.1


class Match(NamedTuple):
    cost: float  # about the number of words that differ
    anchors: list[tuple[int, int]]  # the places of the equal words, among the heard and the written


class Transcript:
    def __init__(self, file: str, words: Sequence[Written]) -> None:
        self.file, self.words = file, words
        # Automatic captions and some datasets have no punctuation, and then Whisper's is better than none.
        self.is_bare = (
            sum((word.text + word.mark)[-1] in ".,;!?" for word in words if not word.aside)
            <= len(words) // 200
        )

    @cached_property
    def _pairs(self) -> dict[tuple[str, str], list[int]]:
        places = defaultdict(list)
        for place, (first, second) in enumerate(pairwise(self.words)):
            places[first.key, second.key].append(place)
        return places

    def find(self, keys: Sequence[str], share: float) -> Match:
        """The best place for these words. They are expected about `share` of the way through the text."""
        if len(self.words) <= len(keys) + 2 * MARGIN:
            return self._align(keys, 0, len(self.words))
        expected = share * len(self.words)
        votes: dict[int, float] = defaultdict(float)
        for offset, pair in enumerate(pairwise(keys)):
            places = self._pairs.get(pair, [])
            first = max(0, bisect(places, expected) - NEAREST // 2)
            for band in {(place - offset) // BAND for place in places[first : first + NEAREST]}:
                votes[band] += len(places) ** -0.5
        bands = sorted(votes, key=lambda band: (-votes[band], abs(band * BAND - expected)))[:PLACES_TRIED]
        reach = BAND + len(keys) + MARGIN
        matches = [
            self._align(
                keys, self._step(max(0, band * BAND), -MARGIN), self._step(max(0, band * BAND), reach)
            )
            for band in bands
        ]
        return min(matches, key=lambda match: match.cost, default=Match(len(keys), []))

    def _step(self, place: int, count: int) -> int:
        """The place `count` words on, or back, not counting asides."""
        step, left = (1 if count > 0 else -1), abs(count)
        for _ in range(left + MOST_ASIDES):
            if not left or not 0 <= place + step <= len(self.words):
                break
            left -= not self.words[min(place, place + step)].aside
            place += step
        return place

    def _align(self, keys: Sequence[str], first: int, end: int) -> Match:
        """An edit distance that may start and end at any written word, and passes over asides for free."""
        words = self.words[first:end]
        # Each cell holds its cost and its anchors, as a chain: (heard, written, the anchors before).
        row: list[tuple[float, tuple]] = [(0.0, ())] * (len(words) + 1)
        for heard, key in enumerate(keys):
            above, row = row, [(heard + 1.0, ())]
            for place, word in enumerate(words):
                cost, chain = above[place]
                if word.key == key:
                    best = cost + ASIDE_COST * word.aside, (heard, first + place, chain)
                else:
                    best = cost + 1, chain
                if (cost := above[place + 1][0] + 1) < best[0]:
                    best = cost, above[place + 1][1]
                if (cost := row[place][0] + (0 if word.aside else SKIP_COST)) < best[0]:
                    best = cost, row[place][1]
                row.append(best)
        cost, chain = min(row, key=lambda cell: cell[0])
        anchors = []
        while chain:
            heard, place, chain = chain
            anchors.append((heard, place))
        return Match(round(cost, 3), anchors[::-1])
