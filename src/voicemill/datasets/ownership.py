"""Telling an export's folder from one of the user's with the same name. Light to import."""

from pathlib import Path

from voicemill.errors import VoicemillError

MARKER = ".voicemill"  # no rule's output, so it outlasts a job that fails


def check_ours(folder: Path) -> None:
    """Call before the job: Snakemake deletes whatever stands in the place of an output."""
    if folder.exists() and not folder.is_dir():
        raise VoicemillError(f"{folder} is a file, and the export needs a folder there. Move it.")
    if any(folder.glob("[!.]*")) and not (folder / MARKER).exists():
        raise VoicemillError(
            f"{folder} holds files that the export could replace, and {folder / MARKER} is not there to show "
            "that they are Voicemill's. Move the folder or, if they are, create that file."
        )


def mark_ours(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / MARKER).touch()
