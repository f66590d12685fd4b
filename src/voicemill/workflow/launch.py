"""Starting Snakemake on the packaged workflow."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from voicemill.paths import WORKFLOW

BRIEF = "VOICEMILL_BRIEF"  # in the environment: print one line for each job


def snakemake_command(arguments: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The command and its environment."""
    command = [sys.executable, "-P", "-m", "snakemake", f"--snakefile={WORKFLOW / 'Snakefile'}", *arguments]
    return command, {**os.environ, BRIEF: "1"}


def become_snakemake(arguments: Sequence[str]) -> NoReturn:
    """Replace this process, so that signals and the exit status are Snakemake's own."""
    os.execve(sys.executable, *snakemake_command(arguments))
