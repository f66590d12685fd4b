"""What datasets say about their clips."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import inf
from typing import Any, NamedTuple

# What comes with a dataset and holds no sound, whatever else is unknown about it.
PAPERWORK = re.compile(
    r"\.([ct]sv|jsonl?|md|pdf|html|lab|textgrid|raw|pt|npy|zip|tar|gz|bz2)$"
    r"|(^|/)(readme|licen[sc]e|copying|notice)[^./]*$",
    re.IGNORECASE,
)
MOST_OVERLAP = 0.3  # seconds that two rows may share: tools pad their segments


class Row(NamedTuple):
    """One ready-cut clip. Paths are relative to the recordings folder, unless a manifest leads out of it."""

    recording: str
    speaker: str
    file: str = ""  # the table that has this row or, without a `line`, the clip's own text file
    line: int = 0
    text: str | None = None
    start: float | None = None
    end: float | None = None

    @property
    def source(self) -> str:
        return f"{self.file}, line {self.line}"

    @property
    def has_text_file(self) -> bool:
        return bool(self.file) and not self.line

    @property
    def span(self) -> tuple[float, float]:
        return self.start or 0.0, inf if self.end is None else self.end


class ReadyClip(NamedTuple):
    """Where a ready-cut clip lies in its recording. It has no text, so that a new text cuts nothing anew."""

    start: float = 0
    end: float | None = None
    speaker: str | None = None  # only in a recording that several speakers share


def ready_clips(params: Mapping[str, Any]) -> dict[str, list[ReadyClip]]:
    """By recording, from a job's parameters."""
    return {name: [ReadyClip(*own) for own in listed] for name, listed in params["ready"].items()}


class LeftOut(NamedTuple):
    recording: str
    reason: str


@dataclass
class Listing:
    rows: list[Row] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)  # for the user, about what was used all the same
    claimed: set[str] = field(default_factory=set)  # the files that are accounted for

    def leave_out(self, row: Row, cause: str, detail: str = "") -> None:
        self.left_out.append(LeftOut(row.recording, f"{cause}: {row.source}{detail}"))

    def by_recording(self) -> dict[str, list[Row]]:
        """Each recording's rows in the order of time, without those that repeat or contradict others."""
        found = defaultdict(list)
        for row in self.rows:
            found[row.recording].append(row)
        kept = {path: own if len(own) == 1 else self._apart(own) for path, own in sorted(found.items())}
        return {path: own for path, own in kept.items() if own}

    def _apart(self, rows: list[Row]) -> list[Row]:
        same = defaultdict(list)
        for row in sorted(rows, key=lambda row: (row.span, row.speaker, row.file, row.line)):
            same[row.span, row.speaker].append(row)
        distinct = [self._one_of(copies) for copies in same.values()]
        clashes: dict[Row, Row] = {}
        furthest = distinct[0]
        for row in distinct[1:]:
            if furthest.span[1] - row.span[0] > MOST_OVERLAP or furthest.span[0] == row.span[0]:
                clashes[row] = furthest
                if row.speaker != furthest.speaker:  # both hold two voices
                    clashes.setdefault(furthest, row)
            furthest = max(furthest, row, key=lambda row: row.span[1])
        for row, other in clashes.items():
            self.leave_out(row, "overlapping row", f" overlaps {other.source}")
        return [row for row in distinct if row not in clashes]

    def _one_of(self, copies: list[Row]) -> Row:
        """A clip can stand in a table of everything, and again in one for training."""
        first, *others = [row for row in copies if row.text] or copies
        if other := next((row for row in others if row.text != first.text), None):
            self.notes.append(f"{first.source} and {other.source} differ in text, so Whisper's is used.")
            return first._replace(text=None)
        return first
