"""Large intermediates that can be freed, and that come back when a job needs them.

If such a file were deleted, Snakemake would rerun its job and all that follows. So it is emptied and keeps
its date, and a note beside it says how it was made.
"""

import os
import runpy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from voicemill.drafts import DRAFT
from voicemill.errors import VoicemillError, check_format
from voicemill.files import read_json, remove, whole, write_json
from voicemill.paths import WORKFLOW
from voicemill.workflow.job import Job

FORMAT = 1
SOUND, MODEL = "audio.flac", "model.bin"
NOTE = ".origin.json"


def _large_file(path: Path) -> Path | None:
    """The file that can be freed, of a job's input or output."""
    if path.name == SOUND:
        return path
    return path / MODEL if path.parent.name == "whisper" else None


def note_origin(script: str, job: Job) -> None:
    """After any job. Only one without inputs can be repeated whatever else has changed since."""
    for output in job.output:
        if not job.input and (file := _large_file(output)):
            note = {"format": FORMAT, "rule": Path(script).stem, "params": job.params}
            note |= {"outputs": [path.name for path in job.output], "bytes": file.stat().st_size}
            write_json(file.with_name(NOTE), note)


def _note(file: Path) -> dict[str, Any]:
    note: dict[str, Any] = read_json(file.with_name(NOTE))
    check_format(note["format"], FORMAT, file.with_name(NOTE))
    return note


def freeable(work: Path) -> list[Path]:
    files = [*work.glob(f"recordings/*/*/{SOUND}"), *work.glob(f"whisper/*/{MODEL}")]
    return sorted(file for file in files if file.with_name(NOTE).exists())


def is_freed(file: Path) -> bool:
    """A batch without any usable recording is empty as it was made."""
    is_empty = file.exists() and file.stat().st_size == 0
    return is_empty and file.with_name(NOTE).exists() and _note(file)["bytes"] > 0


def full_size(file: Path) -> int:
    if is_freed(file):
        return int(_note(file)["bytes"])
    return file.stat().st_size if file.exists() else 0


def free(file: Path) -> None:
    with whole(file) as draft:
        draft.touch()  # takes no room, so it works on a full disk
        _copy_date(file, draft)


def restore(paths: Iterable[Path], recordings: Path, results: Path) -> None:
    """Make again those of a job's inputs that were freed."""
    for path in paths:
        if (file := _large_file(path)) and is_freed(file):
            from voicemill.locks import turn_at  # slow to import, for the many jobs that get by without

            with turn_at(file.parent):
                if is_freed(file):
                    _remake(path, file, recordings, results)


def _remake(output: Path, file: Path, recordings: Path, results: Path) -> None:
    note, scratch = _note(file), file.with_name(f"{DRAFT}.again")
    remove(scratch)
    try:
        outputs = [scratch / name for name in note["outputs"]]
        run = runpy.run_path(str(WORKFLOW / "scripts" / f"{note['rule']}.py"))["main"]
        run(Job(recordings, results, 1, [], outputs, note["params"]))
        records = (path for path in outputs if path.name != output.name)
        if any(path.read_bytes() != output.with_name(path.name).read_bytes() for path in records):
            remove(output)
            raise VoicemillError(
                f"{output} was freed by `voicemill tidy`, and now comes out differently: its recordings or "
                "the decoder have changed. `voicemill run` builds it anew, with all that depends on it."
            )
        again = scratch / file.relative_to(output.parent)
        _copy_date(file, again)
        again.replace(file)
    finally:
        remove(scratch)


def _copy_date(source: Path, target: Path) -> None:
    status = source.stat()
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))
