"""`voicemill tidy`: free the intermediates, so that Snakemake sees no change."""

from collections.abc import Iterable
from pathlib import Path

from voicemill.config import Settings
from voicemill.corpus.inventory import Inventory
from voicemill.errors import VoicemillError, count
from voicemill.files import remove
from voicemill.slurm.submitted import refuse_while_jobs_are_left
from voicemill.workflow import freed
from voicemill.workflow.results_folder import MARKER, drafts_in, lock_results
from voicemill.workflow.room import size


def tidy(results: Path, dry_run: bool) -> str:
    """Returns what to tell the user."""
    _take(results)
    work = results / "work"
    large = [file for file in freed.freeable(work) if file.stat().st_size]
    frames = list(work.glob("frames"))  # no rule's output: training makes what it lacks
    drafts = [draft for draft in drafts_in(results) if draft.parent not in frames]
    kinds = {
        "cleaned recordings": _bytes(file for file in large if file.name == freed.SOUND),
        "the copy of Whisper": _bytes(file for file in large if file.name == freed.MODEL),
        "prepared training data": _bytes(frames),
        "unfinished files": _bytes(drafts),
    }
    if not dry_run:
        for path in frames + drafts:
            remove(path)
        for file in large:
            freed.free(file)
    if not (total := sum(kinds.values())):
        return f"There is nothing to free in {results}."
    parts = ", ".join(f"{size(number)} of {kind}" for kind, number in kinds.items() if number)
    lines = [
        f"{'Would free' if dry_run else 'Freed'} {size(total)} in {results}: {parts}.",
        "The corpus, the voice and the checkpoints stay. A later run makes again only what it needs.",
    ]
    if kinds["cleaned recordings"] and (results / "report.html").exists():
        lines.append("The report plays only the kept clips; `voicemill tidy --undo` brings back the rest.")
    return "\n".join(lines)


def untidy(settings: Settings) -> str:
    _take(settings.results)
    root = Inventory(settings.recordings, settings.mixed).root
    files = freed.freeable(settings.results / "work")
    sounds = [file for file in files if file.name == freed.SOUND and freed.is_freed(file)]
    freed.restore(sounds, root, settings.results)
    return f"Brought back {count(len(sounds), 'file')} of cleaned recordings, {size(_bytes(sounds))}."


def _take(results: Path) -> None:
    if not (results / MARKER).exists():
        raise VoicemillError(f"{results} holds no results of Voicemill. Run this in your project's folder.")
    refuse_while_jobs_are_left(results)
    lock_results(results)


def _bytes(paths: Iterable[Path]) -> int:
    files = (file for path in paths for file in (path.rglob("*") if path.is_dir() else [path]))
    return sum(file.lstat().st_size for file in files if file.is_file())
