"""A model that the cap cut short is up to date only until the cap is raised."""

from pathlib import Path

from voicemill.files import Manifest, remove
from voicemill.training.records import Progress

TRAINED = Path("work", "trained.json")
NOTE = Path("work", "cut_short_by_cap.json")


class CapNote(Manifest):
    cap: float
    run: str
    steps: int


def _note(results: Path) -> CapNote | None:
    return CapNote.load(results / NOTE) if (results / NOTE).exists() else None


def was_cut_short(results: Path, run: str, steps: int) -> bool:
    note = _note(results)
    return note is not None and (note.run, note.steps) == (run, steps)


def is_cap_raised(results: Path, cap: float | None) -> bool:
    """Since it cut the present model short."""
    if not (cap and (note := _note(results)) and cap > note.cap and (results / TRAINED).exists()):
        return False
    trained = Progress.load(results / TRAINED)
    return was_cut_short(results, trained.run, trained.steps)


def reopen_if_cap_raised(results: Path, cap: float | None) -> None:
    if is_cap_raised(results, cap):
        remove(results / TRAINED)
        remove(results / NOTE)
