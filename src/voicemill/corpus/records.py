"""The records that the corpus stages hand to each other."""

import uuid
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, Field

from voicemill.errors import count
from voicemill.files import Manifest

# Raise this when a record changes, or a stage gives other results: all intermediates then rebuild.
WORK_FORMAT = 2

# Pauses, in seconds.
SURE_PAUSE = 0.15  # a shorter silence can be a plosive inside a word
SENTENCE_PAUSE = 0.45  # a longer pause is worth a cut
LONGEST_PAUSE = 1.0  # inside a clip

DOUBT_WEIGHT = 8  # penalty for each unit of confidence that a clip lacks
# What its agreement with the user's transcript adds to a clip's doubt.
TEXT_DOUBT = {"transcript": -0.5, "both": 0.5}
NOT_SELECTED = "speaker not selected"
DOUBTFUL_SPEAKER = "doubtful speaker"
NOT_NEEDED = "not needed: better clips fill select.seconds_per_speaker"


class Rejection(BaseModel):
    """A file (no times) or a stretch of it that was left out."""

    recording: str
    start: float | None = None
    end: float | None = None
    reason: str
    voice: str | None = None  # as a clip's

    @property
    def part(self) -> tuple[str, str | None]:
        return self.recording, self.voice

    @property
    def cause(self) -> str:
        return self.reason.split(":")[0]

    @property
    def place(self) -> tuple[str, float | None]:
        return self.recording, self.start


class Recording(BaseModel):
    """One cleaned recording, as a part of its batch's audio file."""

    name: str  # relative to the recordings folder
    offset: int  # samples
    length: int
    gain: float  # what the peak guard held back; readers apply it
    damage: list[tuple[float, float]]


class CleanedBatch(Manifest):
    recordings: list[Recording] = []
    rejected: list[Rejection] = []


class Quality(BaseModel):
    snr_db: float
    hum_db: float
    music_db: float
    clipped_share: float
    bandwidth_hz: float


class Clip(BaseModel):
    """A stretch of a recording. Each stage fills in what it measures."""

    batch: str
    recording: str
    start: float
    end: float
    pause_before: float
    pause_after: float
    longest_pause: float
    quality: Quality
    voice: str | None = None  # in a mixed recording, the label of the person who speaks
    penalty: float = 0  # the sum of its blemishes; 1 is about as bad as one that gets a clip dropped
    likeness: float | None = None
    least_likeness: float | None = None
    text: str = ""
    confidence: float | None = None
    least_confidence: float | None = None
    corrected: bool = False  # the text is the user's
    text_from: Literal["transcript", "both"] | None = None  # if not from Whisper or a correction

    @property
    def seconds(self) -> float:
        return self.end - self.start

    @property
    def place(self) -> tuple[str, float]:
        return self.recording, self.start

    @property
    def part(self) -> tuple[str, str | None]:
        return self.recording, self.voice

    @property
    def doubt(self) -> float:
        """What counts against its sound and its text together."""
        sure = self.confidence is None or self.text_from == "transcript"
        unsure = 0 if sure else DOUBT_WEIGHT * (1 - (self.confidence or 0))
        return self.penalty + unsure + TEXT_DOUBT.get(self.text_from or "", 0)

    def rejection(self, reason: str) -> Rejection:
        return Rejection(recording=self.recording, start=self.start, end=self.end, reason=reason)


def total_seconds(clips: Iterable[Clip]) -> float:
    return sum(clip.seconds for clip in clips)


def main_losses(rejected: Iterable[Rejection]) -> str:
    files: Counter[str] = Counter()
    seconds: Counter[str] = Counter()
    for row in rejected:
        if row.start is None or row.end is None:
            files[row.cause] += 1
        else:
            seconds[row.cause] += round(row.end - row.start)
    losses = [f"{cause} ({count(number, 'file')})" for cause, number in files.most_common(4)]
    return ", ".join(losses + [f"{cause} ({number} s)" for cause, number in (+seconds).most_common(3)])


def not_needed(clips: Iterable[Clip]) -> list[Rejection]:
    return [clip.rejection(NOT_NEEDED) for clip in clips]


class Mismatch(BaseModel):
    """A transcript (no times), or its text for a stretch, that was not used."""

    transcript: str
    recording: str
    start: float | None = None
    end: float | None = None
    reason: str
    heard: str = ""
    written: str = ""


class Clips(Manifest):
    """What a stage kept, and everything that it and the stages before it left out."""

    clips: list[Clip] = []
    rejected: list[Rejection] = []
    mismatches: list[Mismatch] = []

    def add(self, items: Iterable[Clip | Rejection]) -> None:
        for item in items:
            if isinstance(item, Clip):
                self.clips.append(item)
            else:
                self.rejected.append(item)


class Voiceprint(BaseModel):
    """The folder's main speaker, as one microphone and room give them."""

    centre: list[float]
    usual_likeness: float  # of their own speech to the centre


class Ranking(Clips):
    """One speaker's best clips, and the reserve in the order of its use."""

    reserve: list[Clip] = []
    voiceprints: list[Voiceprint] = []


class SpeakerStats(Manifest):
    speaker: str
    seconds: float
    utterances: int
    f0_median_hz: float | None = None
    f0_p10_hz: float | None = None
    f0_p90_hz: float | None = None
    voiced_ratio: float | None = None
    losses: str = ""  # the main causes of what was left out


class Verdict(SpeakerStats):
    selected: bool
    reason: str


class Utterance(BaseModel):
    """A kept clip with its WAV file."""

    id: str
    speaker: str
    wav: str  # relative to the results folder
    samples: int
    digest: str  # so that a change to the sound alone reaches the stages that follow
    clip: Clip
    text: str = ""
    respelled: str | None = None  # where eSpeak needs other words, such as the dictionary's
    phonemes: str = ""

    @property
    def spoken(self) -> str:
        return self.respelled or self.text


class Utterances(Manifest):
    utterances: list[Utterance]


class Selection(Manifest):
    verdicts: list[Verdict]
    transcribed: list[str]  # the speakers whose figures come from their transcribed clips
    # Each table differs, so the next round always runs. If Snakemake finds a checkpoint's inputs unchanged
    # in mid-run, it drops that job, and starts later ones without the inputs that waited on it.
    stamp: str = Field(default_factory=lambda: uuid.uuid4().hex)

    @property
    def selected(self) -> list[str]:
        return [verdict.speaker for verdict in self.verdicts if verdict.selected]

    @property
    def settled(self) -> bool:
        """Whether every selected speaker is known to hold up after transcription."""
        return set(self.selected) <= set(self.transcribed)


class Corpus(Utterances):
    verdicts: list[Verdict]
    rejected: dict[str, list[Rejection]]  # by speaker
    mismatches: list[Mismatch] = []
