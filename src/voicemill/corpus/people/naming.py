"""Giving each voice its speaker: by the user's word, else by a folder that it matches, else as found."""

import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from voicemill.corpus.corrections import Correction
from voicemill.corpus.people.match import Company, join_folders, match
from voicemill.corpus.people.records import Part, People, Person, Sound, Voice
from voicemill.corpus.people.register import Register
from voicemill.corpus.people.rttm import field
from voicemill.corpus.people.sounds import vectors_of
from voicemill.errors import VoicemillError

# A part this like its speaker's main sound has no penalty, and one of 1. So another microphone, or a
# wrong match, is used only where the rest falls short.
LIKE_THE_MAIN = (0.93, 0.86)
PAST_A_TURN = 0.7  # seconds that a clip can reach
CLEAR_SHARE = 2  # times as long as anyone else, for a row's stretch to be one person's


def find_people(
    voices: Sequence[Voice],
    folders: Mapping[str, Sequence[Sound]],
    corrections: Sequence[Correction],
    register: Register,
    used_names: Collection[str],
) -> People:
    """`used_names` once meant someone, and are given to no newcomer. Adds to the register."""
    talk = _Talk(voices)
    said = _said_names(voices, corrections, talk, folders, used_names)
    company = Company(voices)
    placed = match(voices, company, register, {*used_names, *folders, *said.values()})
    joined = join_folders(placed, company, register, folders)
    names = {index: joined.get(name, name) for index, name in placed.items()}
    uncorrected = names | _spread(_said_names(voices, [], talk, folders, used_names), placed, voices)
    names |= _spread(said, placed, voices)
    by_label = {(voices[index].recording, voices[index].label): name for index, name in names.items()}
    for index, voice in enumerate(voices):
        if name := by_label.get((voice.recording, voice.spoiled_of or "")):
            names.setdefault(index, name)
    barred = {names.get(talk.owner(row)) for row in corrections if row.action == "exclude"}

    people: dict[str, Person] = defaultdict(Person)
    members = defaultdict(list)
    for index, name in sorted(names.items()):
        members[name].append(index)
    for name, own in members.items():
        penalties = _penalties([voices[index] for index in own], folders.get(name, ()))
        people[name] = Person(
            parts=[
                Part(
                    **voices[index].model_dump(include={"batch", "recording", "label"}),
                    penalty=penalty,
                    found_as=placed.get(index),
                    uncorrected=uncorrected.get(index),
                )
                for index, penalty in zip(own, penalties, strict=True)
            ],
            found_as=sorted({placed[index] for index in own if index in placed}),
            excluded=name in barred,
        )
    for row in corrections:
        owners = talk.heard_in(row, PAST_A_TURN) if row.action in ("drop", "skip") else [talk.owner(row)]
        if row.action in ("text", "exclude") and next(iter(owners)) not in names:
            raise _nobody(row)
        for name in {names[index] for index in owners if index in names}:
            people[name].corrections.append(row)
    return People(speakers=dict(sorted(people.items())))


class _Talk:
    """Finds the voices, by index, that a correction's stretch holds."""

    def __init__(self, voices: Sequence[Voice]) -> None:
        self._turns = defaultdict(list)
        for index, voice in enumerate(voices):
            self._turns[voice.recording].append((index, np.array(voice.turns)))

    def heard_in(self, row: Correction, reach: float = 0) -> dict[int, float]:
        start, end = row.start - reach, row.stop + reach
        shared = {
            index: float((np.minimum(own[:, 1], end) - np.maximum(own[:, 0], start)).clip(0).sum())
            for index, own in self._turns[row.recording]
        }
        return {index: seconds for index, seconds in shared.items() if seconds}

    def owner(self, row: Correction) -> int:
        if not (heard := self.heard_in(row)):
            raise _nobody(row)
        index = max(heard, key=heard.__getitem__)
        if heard[index] < CLEAR_SHARE * (sum(heard.values()) - heard[index]):
            raise VoicemillError(f"{row.where} covers several people. Give the times of one person's speech.")
        return index


def _nobody(row: Correction) -> VoicemillError:
    return VoicemillError(
        f"{row.where} is for a stretch in which it is not clear who speaks. "
        "Give the times of one of that person's clips, or remove the row."
    )


def _said_names(
    voices: Sequence[Voice],
    corrections: Iterable[Correction],
    talk: _Talk,
    folders: Collection[str],
    used_names: Iterable[str],
) -> dict[int, str]:
    """The voices that the user has named, in an RTTM file or, with the last word, in a correction."""
    rows: dict[int | str, Correction] = {}
    for row in corrections:
        if row.action == "name":
            index = talk.owner(row)
            other = rows.setdefault(_plain(voices[index].name or "") or index, row)
            if other.value != row.value:
                raise VoicemillError(
                    f"{row.where} gives the name {row.value!r} to the voice that the one at "
                    f"{other.start:.3f} s of {other.recording} calls {other.value!r}. Remove one of them."
                )
    spellings = {
        _plain(name): name for name in [*used_names, *(row.value for row in rows.values()), *folders]
    }
    said = {}
    for index, voice in enumerate(voices):
        if name := (own.value if (own := rows.get(_plain(voice.name or "") or index)) else voice.name):
            said[index] = name if name in folders else spellings.setdefault(_plain(name), name)
    return said


def _plain(name: str) -> str:
    return field(unicodedata.normalize("NFC", " ".join(name.split()))).casefold()


def _spread(said: Mapping[int, str], placed: Mapping[int, str], voices: Sequence[Voice]) -> dict[int, str]:
    """A name goes to all of its found speaker. If that has several, each voice takes the nearest one's."""
    members: dict[str, dict[int, Sound]] = defaultdict(dict)
    for index, found in sorted(placed.items()):
        if sound := voices[index].sound:
            members[found][index] = sound
    spread = dict(said)
    for own in members.values():
        named, others = [i for i in own if i in said], [i for i in own if i not in said]
        if named and others:
            likeness = vectors_of([own[i] for i in others]) @ vectors_of([own[i] for i in named]).T
            spread |= {
                index: said[named[n]] for index, n in zip(others, likeness.argmax(axis=1), strict=True)
            }
    return spread


def _penalties(voices: Sequence[Voice], folder: Sequence[Sound]) -> list[float]:
    """The main sound is the folder's, or else the one that most of the speech is like."""
    heard = [(voice.sound, voice.seconds) for voice in voices if voice.sound]
    if not heard:
        return [0] * len(voices)
    vectors = vectors_of([sound for sound, _ in heard])
    support = (vectors @ vectors.T >= LIKE_THE_MAIN[0]) @ [seconds for _, seconds in heard]
    main = vectors_of(folder) if folder else vectors[[support.argmax()]]
    # In coarse steps, so that a slight change in the main sound rebuilds nothing.
    steps = iter(np.interp((vectors @ main.T).max(axis=1), LIKE_THE_MAIN[::-1], [2, 0]).round().tolist())
    return [next(steps) / 2 if voice.sound else 0 for voice in voices]
