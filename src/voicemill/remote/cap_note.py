"""A model that the cap cut short is up to date only until the cap is raised."""

from pathlib import Path

from voicemill.stored import Stored

NOTE = Path("work", "cut_short_by_cap.json")  # each train job removes it, and writes it again if it holds


class CapNote(Stored):
    cap: float
    run: str
    steps: int


def cutting_cap(results: Path, run: str, steps: int) -> float | None:
    """The cap that ended this run at this step, if one did."""
    note = CapNote.load(results / NOTE) if (results / NOTE).exists() else None
    return note.cap if note and (note.run, note.steps) == (run, steps) else None


def was_cut_short(results: Path, run: str, steps: int) -> bool:
    return cutting_cap(results, run, steps) is not None
