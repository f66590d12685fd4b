"""The record of found speakers. It only grows, and it is no rule's output, so a name keeps its meaning."""

from collections.abc import Collection
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from voicemill.corpus.people.records import Sound
from voicemill.stored import Stored

RECORD = "found_speakers.json"


class Hearing(BaseModel):
    """A found speaker in one recording."""

    digest: str
    sound: Sound
    first: bool  # among those that the speaker was first found in


class Register(Stored):
    IF_DAMAGED = (
        "Restore it from a backup, or remove it: the found speakers then get new numbers, and keep the "
        "names that your corrections give them."
    )

    people: dict[str, list[Hearing]] = {}

    def new_name(self, taken: Collection[str]) -> str:
        names = (f"voice{number:02}" for number in count(len(self.people) + 1))
        return next(name for name in names if name not in self.people and name not in taken)


def load_register(results: Path) -> Register:
    path = results / RECORD
    return Register.load(path) if path.exists() else Register()
