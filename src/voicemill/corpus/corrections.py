"""The user's corrections. Each names a stretch of a recording, so it outlasts any way of cutting it."""

import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import accumulate
from typing import Literal

from pydantic import BaseModel, Field

from voicemill.corpus.records import Clip, Clips, Rejection
from voicemill.errors import VoicemillError

Action = Literal["text", "drop", "skip", "name", "exclude"]
OF_PEOPLE = ("name", "exclude")  # these concern whoever speaks in the stretch, wherever else they do

SAME_EDGE = 0.1  # seconds by which a row's times may miss those of its clip
SAME_LENGTH = 0.2  # seconds by which another encoding changes a recording's length
SILENT_EDGES = 0.2  # seconds that a clip may share with a dropped one: both have a margin of silence
SKIPPED = "your corrections: marked as not to be used"
DROPPED = "your corrections: dropped"


class Correction(BaseModel):
    action: Action
    recording: str
    start: float = 0
    end: float | None = None  # None is the recording's end
    value: str = ""
    length: float | None = None  # of the recording, when the row was written
    # Not among a job's parameters, so that moving a row makes nothing stale.
    source: str = Field("", exclude=True)

    @property
    def stop(self) -> float:
        return math.inf if self.end is None else self.end

    @property
    def where(self) -> str:
        return f"The correction `{self.action}` at {self.start:.3f} s of {self.recording}"

    def is_of(self, clip: Clip | Rejection) -> bool:
        if clip.start is None or clip.end is None:
            return False
        return max(abs(clip.start - self.start), abs(clip.end - self.stop)) <= SAME_EDGE


class Stretches:
    """Finds the rows of some actions that a stretch of a recording runs into."""

    def __init__(self, corrections: Iterable[Correction], *actions: Action) -> None:
        self._rows: dict[str, list[Correction]] = defaultdict(list)
        for row in sorted(corrections, key=lambda row: row.start):
            if row.action in actions:
                self._rows[row.recording].append(row)
        self._reach = {
            name: list(accumulate((row.stop for row in rows), max)) for name, rows in self._rows.items()
        }

    def over(self, recording: str, start: float, end: float) -> list[Correction]:
        rows, found = self._rows.get(recording, []), []
        for index in range(bisect_left(self._reach.get(recording, []), start), len(rows)):
            if (row := rows[index]).start >= end:
                break
            slack = 0 if row.action == "skip" else min(SILENT_EDGES, (row.stop - row.start) / 2)
            if min(end, row.stop) - max(start, row.start) > slack:
                found.append(row)
        return found


def check_times(corrections: Iterable[Correction], lengths: Mapping[str, float]) -> None:
    """Times that were meant for other audio would give a clip the wrong words, or spare the wrong stretch."""
    for row in corrections:
        where = row.where
        if (length := lengths.get(row.recording)) is None:
            if row.action == "text":
                raise VoicemillError(f"{where} is for a file that cannot be used. Remove that row.")
        elif row.length is not None and abs(row.length - length) > SAME_LENGTH:
            raise VoicemillError(
                f"{where} was made when that recording was {row.length:.1f} s long, and it now is "
                f"{length:.1f} s. Remove its rows or, if their times still hold, empty their `length` cells."
            )
        elif row.start >= length or (row.action == "text" and row.stop > length + SAME_EDGE):
            raise VoicemillError(f"{where} lies past its end, at {length:.1f} s. Correct that row's times.")


def without_skipped(batch: Clips, corrections: Iterable[Correction]) -> Clips:
    skips, result = Stretches(corrections, "skip"), Clips(rejected=list(batch.rejected))
    for clip in batch.clips:
        if skips.over(clip.recording, clip.start, clip.end):
            result.rejected.append(clip.rejection(SKIPPED))
        else:
            result.clips.append(clip)
    return result
