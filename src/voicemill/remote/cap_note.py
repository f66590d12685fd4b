"""A model that the cap cut short is up to date only until the cap is raised."""

from pathlib import Path

from voicemill.files import Manifest, remove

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


def reopen_if_cap_raised(results: Path, cap: float | None) -> None:
    if cap and (note := _note(results)) and cap > note.cap:
        remove(results / "work" / "trained.json")
        remove(results / NOTE)
