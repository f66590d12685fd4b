"""What is known of the people in mixed recordings. Light to import."""

import uuid

from pydantic import BaseModel, Field

from voicemill.corpus.corrections import Correction
from voicemill.corpus.records import Voiceprint
from voicemill.files import Manifest

LEAST_SECONDS = 15  # of clear speech, to be found as somebody new


class Sound(Voiceprint):
    """A voice as one recording gives it."""

    levelled: list[float]  # the centre once the microphone's colour is taken out
    seconds: float  # of speech behind the centres


class Voice(BaseModel):
    """One person in one recording."""

    batch: str
    recording: str
    digest: str  # of the recording
    label: str  # its clips have this as their `voice`
    turns: list[tuple[float, float]]
    sound: Sound | None = None  # None without a clip that is clear enough to know them by
    spoiled_of: str | None = None  # the label of the voice that this is, under noise or music
    given: bool = False  # the turns are the user's
    name: str | None = None  # if the user's label means the same person in every recording

    @property
    def seconds(self) -> float:
        return sum(end - start for start, end in self.turns)


class Voices(Manifest):
    """Those of one batch's recordings."""

    voices: list[Voice] = []


class Sounds(Manifest):
    """A folder's main speaker, on each of their microphones."""

    sounds: list[Sound] = []


class Part(BaseModel):
    """A speaker's part in a mixed recording."""

    batch: str
    recording: str
    label: str
    penalty: float = 0  # for sounding unlike the rest of that speaker
    # For the report, which shows what a correction will do.
    found_as: str | None = None
    uncorrected: str | None = None  # its speaker if there were no corrections


class Person(BaseModel):
    parts: list[Part] = []
    found_as: list[str] = []  # the names that Voicemill gave to those who make up this speaker
    excluded: bool = False
    corrections: list[Correction] = []  # the rows for the mixed recordings that concern this speaker


class People(Manifest):
    """Who speaks in the mixed recordings, by their name in the corpus."""

    speakers: dict[str, Person] = {}
    stamp: str = Field(default_factory=lambda: uuid.uuid4().hex)  # as a selection's, and for its reason

    def owners(self) -> dict[tuple[str, str | None], str]:
        """The speaker for each recording and label."""
        return {
            (own.recording, own.label): name for name, person in self.speakers.items() for own in person.parts
        }
