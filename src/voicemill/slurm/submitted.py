"""Slurm's jobs outlive a killed run, and its locks. So the results folder notes that there may be some."""

import shutil
from pathlib import Path

from voicemill.errors import VoicemillError
from voicemill.files import digest, write_text
from voicemill.slurm.commands import unfinished

RECORD = ".slurm-jobs"


def name_jobs(results: Path) -> str:
    name = f"voicemill-{digest(str(results.resolve()))[:8]}"
    write_text(results / RECORD, name)
    return name


def refuse_while_jobs_are_left(results: Path) -> None:
    """With any profile. Results that were copied off the cluster have nobody to ask, and no jobs."""
    record = results / RECORD
    if record.exists() and shutil.which("squeue") and (left := " ".join(unfinished(record.read_text()))):
        raise VoicemillError(
            f"An earlier run on {results} still has jobs in Slurm. "
            f"Wait for them, or end them with: scancel {left}"
        )
