"""The record of found speakers. It only grows, and it is no rule's output, so a name keeps its meaning."""

from collections.abc import Collection
from itertools import count
from pathlib import Path

from pydantic import BaseModel

from voicemill.corpus.people.records import Sound
from voicemill.errors import VoicemillError, check_format
from voicemill.files import Manifest, read_json

FORMAT = 1
RECORD = "found_speakers.json"


class Hearing(BaseModel):
    """A found speaker in one recording."""

    digest: str
    sound: Sound
    first: bool  # among those that the speaker was first found in


class Register(Manifest):
    format: int = FORMAT
    people: dict[str, list[Hearing]] = {}

    def new_name(self, taken: Collection[str]) -> str:
        names = (f"voice{number:02}" for number in count(len(self.people) + 1))
        return next(name for name in names if name not in self.people and name not in taken)


def load_register(results: Path) -> Register:
    path = results / RECORD
    if not path.exists():
        return Register()
    try:
        stored = read_json(path)
        check_format(stored["format"], FORMAT, path)
        return Register(**stored)
    except (ValueError, KeyError, TypeError):
        raise VoicemillError(
            f"The record of found speakers, {path}, is damaged. Restore it from a backup, or remove it: "
            "they then get new numbers, and keep the names that your corrections give them."
        ) from None
