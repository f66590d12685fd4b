"""Who is the same person across recordings. A voice that has been placed stays where it is."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import batched, combinations, groupby

import numpy as np

from voicemill.corpus.people.records import Sound, Voice
from voicemill.corpus.people.register import Hearing, Register
from voicemill.corpus.people.sounds import NEVER, clusters, vectors_of

# Likenesses. Those of one person on two days and of two people overlap, so a doubtful pair stays apart.
SAME_HEARING = 0.95  # of a recording that was analysed again
SAME_PERSON = 0.89
SAME_PERSON_LATER = 0.82  # in one recording, but never in talk with each other: an intro, another take
TALK_CHANGES, TALK_SECONDS = 3, 2  # two voices are two people if turns so long change between them so often
LEAST_SECONDS = 15  # to be somebody new
VOICES_AT_ONCE = 3000  # clustering takes the square of its input


class Company:
    """Which voices, by index, share a recording, and which of those are known to be different people."""

    def __init__(self, voices: Sequence[Voice]) -> None:
        self.beside: dict[int, set[int]] = defaultdict(set)
        self.apart: dict[int, set[int]] = defaultdict(set)
        by_recording = defaultdict(list)
        for index, voice in enumerate(voices):
            by_recording[voice.recording].append(index)
        for a, b in (pair for own in by_recording.values() for pair in combinations(own, 2)):
            turns = sorted((turn, index) for index in (a, b) for turn in voices[index].turns)
            changes = (
                len(list(groupby(index for (start, end), index in turns if end - start >= TALK_SECONDS))) - 1
            )
            kind = self.apart if voices[a].given or changes >= TALK_CHANGES else self.beside
            kind[a].add(b)
            kind[b].add(a)


def match(
    voices: Sequence[Voice], company: Company, register: Register, taken: Collection[str]
) -> dict[int, str]:
    """The found speaker of each voice that is clear enough to have one. Adds to the register."""
    sounds = {index: voice.sound for index, voice in enumerate(voices) if voice.sound}
    placed = _placed_before(voices, sounds, register)
    known = {name: vectors_of([own.sound for own in hearings]) for name, hearings in register.people.items()}
    groups = list(_groups({i: sound for i, sound in sounds.items() if i not in placed}, company))
    for group in sorted(groups, key=lambda group: -sum(voices[index].seconds for index in group)):
        apart, beside = (
            {placed.get(other) for index in group for other in kind[index]}
            for kind in (company.apart, company.beside)
        )
        weights = [sounds[index].seconds for index in group]
        vector = np.average(vectors_of([sounds[index] for index in group]), axis=0, weights=weights)
        leads = {
            name: float((vectors @ vector).max()) - (SAME_PERSON_LATER if name in beside else SAME_PERSON)
            for name, vectors in known.items()
            if name not in apart
        }
        if is_new := max(leads.values(), default=-1) < 0:
            if sum(voices[index].seconds for index in group) < LEAST_SECONDS:
                continue
            name = register.new_name(taken)
        else:
            name = max(leads, key=leads.__getitem__)
        hearings = register.people.setdefault(name, [])
        hearings += [Hearing(digest=voices[i].digest, sound=sounds[i], first=is_new) for i in group]
        known[name] = vectors_of([own.sound for own in hearings])
        placed |= dict.fromkeys(group, name)
    return placed


def _placed_before(
    voices: Sequence[Voice], sounds: Mapping[int, Sound], register: Register
) -> dict[int, str]:
    earlier = defaultdict(list)
    for name, hearings in register.people.items():
        for hearing in hearings:
            earlier[hearing.digest].append((name, hearing.sound))
    placed = {}
    for index, sound in sounds.items():
        if options := earlier.get(voices[index].digest):
            likeness = vectors_of([own for _, own in options]) @ vectors_of([sound])[0]
            if likeness.max() >= SAME_HEARING:
                placed[index] = options[likeness.argmax()][0]
    return placed


def _groups(sounds: Mapping[int, Sound], company: Company) -> Iterator[list[int]]:
    for part in batched(sounds, VOICES_AT_ONCE):
        vectors, row = (
            vectors_of([sounds[index] for index in part]),
            {index: n for n, index in enumerate(part)},
        )
        likeness = vectors @ vectors.T
        for index in part:
            likeness[row[index], [row[other] for other in company.apart[index] if other in row]] = NEVER
        yield from ([part[n] for n in members] for members in clusters(likeness, SAME_PERSON))


def join_folders(
    placed: Mapping[int, str], company: Company, register: Register, folders: Mapping[str, Sequence[Sound]]
) -> dict[str, str]:
    """The folder of each found speaker who has one. Later recordings have no say, so they rename nobody."""
    vectors = {folder: vectors_of(sounds) for folder, sounds in folders.items() if sounds}
    apart: dict[str, set[str | None]] = defaultdict(set)
    for index, name in placed.items():
        apart[name] |= {placed.get(other) for other in company.apart[index]}
    best = []
    for name in apart if vectors else ():
        own = vectors_of([hearing.sound for hearing in register.people[name] if hearing.first]).mean(axis=0)
        best.append(max((float((theirs @ own).max()), folder, name) for folder, theirs in vectors.items()))
    joined: dict[str, str] = {}
    for likeness, folder, name in sorted(best, reverse=True):
        if likeness >= SAME_PERSON and folder not in (joined.get(other or "") for other in apart[name]):
            joined[name] = folder
    return joined
