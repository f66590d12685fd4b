"""Telling the voices of one recording apart, piece by piece. A piece is the speech between two pauses."""

from collections.abc import Iterator, Sequence
from itertools import batched

import numpy as np

from voicemill.audio.levels import Samples
from voicemill.audio.voiceprint import shortness, unit
from voicemill.corpus.cuts import Span
from voicemill.corpus.people.sounds import clusters, stretched

PHRASE_SECONDS = 3  # of speech, which is enough to cluster by
PHRASES_AT_ONCE = 600  # clustering takes the square of its input
SAME_PHRASE = 0.55  # cosine of a piece to the phrase so far, under which someone else has begun
SAME_VOICE = 0.92
TWO_VOICES = 0.89  # the halves of a voice, parted where they differ most, are two people under this
LEAST_HALF_SECONDS, CLEAR_PIECE_SECONDS = 10, 1.2
MOST_ROUNDS = 3  # of parting
LEAST_SECONDS = 6  # of a voice
BLEND = 0.96  # a cluster so well explained by two larger ones is those two at once
MOST_SHORTFALL = 0.15  # of a moment's likeness to its voice, under what is usual for a piece that long
LEAST_LEAD = 0.3  # over any other voice, as a share of the usual lead
TURN_PAUSE = 1.5


def label_pieces(pieces: Sequence[Span], moments: Sequence[Samples]) -> list[int | None]:
    """The number of each piece's voice. None where that is in doubt, as when two people talk at once."""
    seconds = np.array([end - start for start, end in pieces])
    means = unit(np.array([own.mean(axis=0) for own in moments], np.float32).reshape(-1, 256))
    centres = _centres(list(_phrases(pieces, means)), means, seconds)
    for _ in range(MOST_ROUNDS):
        labels = _refined(moments, means, seconds, centres)
        voices = (np.array([own == n for own in labels]) for n in dict.fromkeys(labels) if n is not None)
        parts = [_one_or_two(means[own], seconds[own]) for own in voices]
        if all(len(own) == 1 for own in parts):
            break
        centres = np.concatenate(parts)
    return labels


def _refined(
    moments: Sequence[Samples], means: Samples, seconds: np.ndarray, centres: Samples
) -> list[int | None]:
    labels: list[int | None] = []
    for _ in range(2):  # the second time, doubtful pieces no longer have a say in the centres
        if not len(centres):
            return [None] * len(moments)
        labels = _assign(moments, seconds, centres)
        members = [np.array([own == n for own in labels]) for n in range(len(centres))]
        sums = [seconds[own] @ means[own] for own in members if seconds[own].sum() >= LEAST_SECONDS]
        centres = unit(np.array(sums, np.float32).reshape(-1, 256))
    return labels


def _one_or_two(means: Samples, seconds: np.ndarray) -> Samples:
    """A voice's centre, or two: in quick turns, phrases that hold both of a like pair make them one."""
    whole = unit(seconds @ means)[None]
    long = seconds >= CLEAR_PIECE_SECONDS
    means, seconds = means[long], seconds[long]
    if seconds.sum() < 2 * LEAST_HALF_SECONDS:
        return whole
    around = means - np.average(means, 0, seconds)
    side = around @ np.linalg.svd(around * np.sqrt(seconds)[:, None], full_matrices=False)[2][0] > 0
    for _ in range(3):
        centres = unit(np.array([seconds[own] @ means[own] for own in (side, ~side)]))
        side = means @ (centres[0] - centres[1]) > 0
    halves = np.array([seconds[side].sum(), seconds[~side].sum()])
    if halves.min() < LEAST_HALF_SECONDS:
        return whole
    first, second = stretched(centres, halves)
    return centres if first @ second < TWO_VOICES else whole


def _phrases(pieces: Sequence[Span], means: Samples) -> Iterator[list[int]]:
    """Runs of pieces that seem to be one person's."""
    phrase: list[int] = []
    seconds = 0.0
    for index, (start, end) in enumerate(pieces):
        if phrase and (
            seconds >= PHRASE_SECONDS
            or start - pieces[index - 1][1] > TURN_PAUSE
            or unit(means[phrase].sum(axis=0)) @ means[index] < SAME_PHRASE
        ):
            yield phrase
            phrase, seconds = [], 0.0
        phrase.append(index)
        seconds += end - start
    if phrase:
        yield phrase


def _centres(phrases: Sequence[list[int]], means: Samples, seconds: np.ndarray) -> Samples:
    def vectors(groups: Sequence[list[int]]) -> Samples:
        sums = np.array([seconds[own] @ means[own] for own in groups], np.float32).reshape(-1, 256)
        return stretched(sums, np.array([seconds[own].sum() for own in groups]))

    def merged(groups: Sequence[list[int]]) -> list[list[int]]:
        own = vectors(groups)
        found = [[i for n in members for i in groups[n]] for members in clusters(own @ own.T, SAME_VOICE)]
        return [group for group in found if seconds[group].sum() >= LEAST_SECONDS]

    long = [own for own in phrases if seconds[own].sum() >= PHRASE_SECONDS / 2]
    groups = merged([group for part in batched(long, PHRASES_AT_ONCE) for group in merged(part)])
    kept: list[Samples] = []
    for centre in unit(vectors(sorted(groups, key=lambda own: -seconds[own].sum()))):
        if not _is_blend(centre, kept):
            kept.append(centre)
    return np.array(kept)


def _is_blend(centre: Samples, larger: Sequence[Samples]) -> bool:
    if len(larger) < 2:
        return False
    first = max(larger, key=lambda other: other @ centre)
    pairs = (np.stack([first, other], axis=1) for other in larger if other is not first)
    return any(np.linalg.norm(pair @ np.linalg.lstsq(pair, centre)[0]) >= BLEND for pair in pairs)


def _assign(moments: Sequence[Samples], seconds: np.ndarray, centres: Samples) -> list[int | None]:
    scores = [own @ centres.T for own in moments]  # each (moments, voices)
    best = np.array([own.mean(axis=0).argmax() for own in scores])
    scale = shortness(seconds)
    own_scores = np.array([own[:, n].mean() for own, n in zip(scores, best, strict=True)]) / scale
    usual = {n: float(np.median(own_scores[best == n])) for n in set(best.tolist())}
    apart = 1 - centres @ centres.T
    labels: list[int | None] = []
    for own, voice, factor in zip(scores, best.tolist(), scale, strict=True):
        expected = usual[voice] * factor
        leads = own[:, [voice]] - own - LEAST_LEAD * expected * apart[voice]
        sure = (
            own[:, voice].min() >= expected - MOST_SHORTFALL
            and np.delete(leads, voice, 1).min(initial=0) >= 0
        )
        labels.append(voice if sure else None)
    return labels


def turns_of(pieces: Sequence[Span], labels: Sequence[str | None]) -> dict[str, list[Span]]:
    turns: dict[str, list[Span]] = {}
    for index, ((start, end), label) in enumerate(zip(pieces, labels, strict=True)):
        if label is None:
            continue
        own = turns.setdefault(label, [])
        if own and labels[index - 1] == label and start - own[-1][1] <= TURN_PAUSE:
            start = own.pop()[0]
        own.append((round(start, 3), round(end, 3)))
    return turns
