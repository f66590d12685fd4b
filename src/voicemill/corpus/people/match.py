"""Who is the same person across recordings. A voice that has been placed stays where it is."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import batched, combinations, groupby

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from voicemill.audio.levels import Samples
from voicemill.corpus.people.records import LEAST_SECONDS, Sound, Voice
from voicemill.corpus.people.register import Hearing, Register
from voicemill.corpus.people.sounds import NEVER, clusters, vectors_of

# Likenesses. Those of one person on two days and of two people overlap, so a doubtful pair stays apart.
SAME_HEARING = 0.95  # of a recording that was analysed again
SAME_PERSON = 0.9
SAME_PERSON_LATER = 0.82  # in one recording, but never in talk with each other: an intro, another take
RIVAL_MARGIN = 0.03
TALK_CHANGES, TALK_SECONDS = 4, 2  # two voices are two people if turns so long change between them so often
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

    def talk(self, some: Iterable[int], others: Iterable[int]) -> bool:
        return not {other for index in some for other in self.apart[index]}.isdisjoint(others)


@dataclass(eq=False)
class Candidate:
    """Voices that are taken to be one person."""

    members: list[int]
    vectors: Samples  # of someone found before, each hearing; of new voices, their mean
    name: str | None = None


Link = tuple[Candidate, Candidate]


def match(
    voices: Sequence[Voice], company: Company, register: Register, taken: Collection[str]
) -> dict[int, str]:
    """The found speaker of each voice that is clear enough to have one. Adds to the register."""
    sounds = {index: voice.sound for index, voice in enumerate(voices) if voice.sound}
    placed = _placed_before(voices, sounds, company, register)
    known = {
        name: Candidate([], vectors_of([own.sound for own in hearings]), name)
        for name, hearings in register.people.items()
    }
    for index, name in placed.items():
        known[name].members.append(index)
    new = list(_groups({i: sound for i, sound in sounds.items() if i not in placed}, company))
    people = _merged([*known.values(), *new], _links(new, list(known.values()), company), company)

    def seconds(person: Candidate) -> float:
        return sum(voices[index].seconds for index in person.members)

    for person in sorted(people, key=seconds, reverse=True):
        if person.name or seconds(person) >= LEAST_SECONDS:
            name = person.name or register.new_name(taken)
            added = [index for index in person.members if index not in placed]
            register.people.setdefault(name, []).extend(
                Hearing(digest=voices[i].digest, sound=sounds[i], first=not person.name) for i in added
            )
            placed |= dict.fromkeys(added, name)
    return placed


def _links(new: Sequence[Candidate], known: Sequence[Candidate], company: Company) -> list[Link]:
    """The pairs that seem to be one person, the surest first."""
    home = {index: person for person in [*known, *new] for index in person.members}
    links: dict[Candidate, dict[Candidate, float]] = defaultdict(dict)
    for person in new:
        beside = {home.get(other): None for index in person.members for other in company.beside[index]}
        for other in dict.fromkeys([*known, *beside]):
            if other and other is not person and not company.talk(person.members, other.members):
                likeness = float((other.vectors @ person.vectors[0]).max())
                if likeness >= (SAME_PERSON_LATER if other in beside else SAME_PERSON):
                    links[person][other] = links[other][person] = likeness

    def has_rival(one: Candidate, other: Candidate) -> bool:
        """Whether somebody else could as well be `one`."""
        return any(
            likeness > links[one][other] - RIVAL_MARGIN and company.talk(rival.members, other.members)
            for rival, likeness in links[one].items()
        )

    found = [
        (likeness, one, other)
        for one in new
        for other, likeness in links[one].items()
        if likeness >= SAME_PERSON or not (has_rival(one, other) or has_rival(other, one))
    ]
    return [(one, other) for _, one, other in sorted(found, key=lambda link: -link[0])]


def _merged(candidates: Sequence[Candidate], links: Iterable[Link], company: Company) -> list[Candidate]:
    """No link joins two people who talk with each other, or who both have a name."""
    sets = DisjointSet(candidates)
    for one, other in links:
        first, second = ([i for own in sets.subset(end) for i in own.members] for end in (one, other))
        names = {own.name for own in sets.subset(one) | sets.subset(other) if own.name}
        if len(names) < 2 and not company.talk(first, second):
            sets.merge(one, other)
    people: dict[Candidate, Candidate] = {}
    for own in candidates:  # those with a name come first
        people.setdefault(sets[own], replace(own, members=[])).members += own.members
    return list(people.values())


def _placed_before(
    voices: Sequence[Voice], sounds: Mapping[int, Sound], company: Company, register: Register
) -> dict[int, str]:
    earlier = defaultdict(list)
    for name, hearings in register.people.items():
        for hearing in hearings:
            earlier[hearing.digest].append((name, hearing.sound))
    found = []
    for index, sound in sounds.items():
        if options := earlier.get(voices[index].digest):
            likeness = vectors_of([own for _, own in options]) @ vectors_of([sound])[0]
            found.append((likeness.max(), index, options[likeness.argmax()][0]))
    placed: dict[int, str] = {}
    for likeness, index, name in sorted(found, reverse=True):
        # What was heard as one voice may now be two.
        if likeness >= SAME_HEARING and name not in map(placed.get, company.apart[index]):
            placed[index] = name
    return placed


def _groups(sounds: Mapping[int, Sound], company: Company) -> Iterator[Candidate]:
    for part in batched(sounds, VOICES_AT_ONCE):
        vectors, row = (
            vectors_of([sounds[index] for index in part]),
            {index: n for n, index in enumerate(part)},
        )
        likeness = vectors @ vectors.T
        for index in part:
            likeness[row[index], [row[other] for other in company.apart[index] if other in row]] = NEVER
        seconds = np.array([sounds[index].seconds for index in part])
        for own in clusters(likeness, SAME_PERSON):
            yield Candidate([part[n] for n in own], np.average(vectors[own], 0, seconds[own], keepdims=True))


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
