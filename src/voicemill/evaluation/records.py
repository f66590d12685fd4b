"""The evaluation's record, and what counts as a fault."""

from pydantic import BaseModel

from voicemill.files import Manifest

# Far enough above the errors that a small Whisper makes on a clear voice.
MOST_WORD_ERRORS = 25.0
LEAST_PITCH_RANGE = 0.5
MOST_PITCH_ERROR = 3.0


class Score(BaseModel):
    speaker: str
    sample: str  # relative to the results folder
    wer: float  # percent
    likeness: float
    nearest_speaker: str
    pitch_error: float | None = None  # semitones; None if there is no pitch to compare
    pitch_range: float | None = None  # as a share of the speaker's
    heard: str

    @property
    def faults(self) -> list[str]:
        holds = {
            f"unintelligible ({self.wer:.0f}% word errors)": self.wer > MOST_WORD_ERRORS,
            "flat": self.pitch_range is not None and self.pitch_range < LEAST_PITCH_RANGE,
            "at the wrong pitch": (self.pitch_error or 0) > MOST_PITCH_ERROR,
            f"more like {self.nearest_speaker}": self.nearest_speaker != self.speaker,
        }
        return [fault for fault, found in holds.items() if found]


class Evaluation(Manifest):
    scores: list[Score]
