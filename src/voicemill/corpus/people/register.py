"""The record of found speakers. It only grows, and it is no rule's output, so a name keeps its meaning."""

from collections.abc import Collection
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from voicemill.corpus.people.records import People, Sound, Voices
from voicemill.stored import Stored

RECORD = "found_speakers.json"


class Hearing(BaseModel):
    """A found speaker in one recording."""

    digest: str
    sound: Sound
    first: bool  # among those that the speaker was first found in


class Register(Stored):
    IF_DAMAGED = (
        "Restore it from a backup, or remove it: the numbers are then restored from the last run, if "
        "work/ is still there. The names that your corrections give hold in any case."
    )

    people: dict[str, list[Hearing]] = {}

    def new_name(self, taken: Collection[str]) -> str:
        names = (f"voice{number:02}" for number in count(len(self.people) + 1))
        return next(name for name in names if name not in self.people and name not in taken)


def load_register(results: Path) -> Register:
    path = results / RECORD
    return Register.load(path) if path.exists() else Register()


def restore_register(results: Path, table: Path, batches: Path) -> None:
    """Write a lost record anew from the last run's table of people, so that they keep their numbers."""
    if (results / RECORD).exists() or not table.exists():
        return
    parts = (part for person in People.load(table).speakers.values() for part in person.parts)
    numbers = {(part.recording, part.label): part.found_as for part in parts}
    register = Register()
    for file in sorted(batches.glob("*/voices.json")):
        for voice in Voices.load(file).voices:
            if voice.sound and (number := numbers.get((voice.recording, voice.label))):
                hearing = Hearing(digest=voice.digest, sound=voice.sound, first=True)
                register.people.setdefault(number, []).append(hearing)
    register.save(results / RECORD)
