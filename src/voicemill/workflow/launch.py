"""Starting Snakemake on the packaged workflow."""

import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from voicemill.paths import WORKFLOW


def snakemake_command(arguments: Sequence[str]) -> list[str]:
    return [sys.executable, "-P", "-m", "snakemake", f"--snakefile={WORKFLOW / 'Snakefile'}", *arguments]


def become_snakemake(arguments: Sequence[str]) -> NoReturn:
    """Replace this process, so that signals and the exit status are Snakemake's own."""
    os.execv(sys.executable, snakemake_command(arguments))
