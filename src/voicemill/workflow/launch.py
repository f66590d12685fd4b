"""Starting Snakemake on the packaged workflow."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from voicemill.paths import WORKFLOW

BRIEF = "VOICEMILL_BRIEF"  # in the environment: print one line for each job
TARGETS = {
    "voice": "the default: the corpus and the report, then training, export and evaluation",
    "report": "the corpus, and a page on which to hear and correct it",
    "corpus": "the clips and their tables",
    "vits2": "the corpus, exported for VITS2",
    "ljspeech": "the corpus, exported for readers of LJSpeech and for Piper's trainer",
    "huggingface": "the corpus, exported for datasets.load_dataset",
}


def _profile(name: str) -> str:
    """A packaged profile's folder, unless the user has a profile of that name in this folder."""
    packaged = {folder.name: str(folder) for folder in (WORKFLOW / "profiles").iterdir()}
    is_own = any(Path(name).glob("config*.yaml")) or any(Path(name).glob("profile*.yaml"))
    return name if is_own else packaged.get(name, name)


def _with_profiles(arguments: Sequence[str]) -> list[str]:
    """Snakemake would not look for them beside the Snakefile."""
    resolved = list(arguments)
    for index, argument in enumerate(arguments):
        if argument.startswith("--profile="):
            resolved[index] = f"--profile={_profile(argument.partition('=')[2])}"
        elif index and arguments[index - 1] == "--profile":
            resolved[index] = _profile(argument)
    return resolved


def snakemake_command(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The command and its environment."""
    command = [sys.executable, "-P", "-m", "snakemake", f"--snakefile={WORKFLOW / 'Snakefile'}"]
    return [*command, *_with_profiles(arguments)], {**os.environ, BRIEF: "1"}


def become_snakemake(arguments: Sequence[str]) -> NoReturn:
    """Replace this process, so that signals and the exit status are Snakemake's own."""
    os.execve(sys.executable, *snakemake_command(arguments))
