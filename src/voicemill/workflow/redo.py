"""Snakemake's arguments for rebuilding one speaker."""

import unicodedata
from collections.abc import Sequence
from pathlib import Path

from voicemill.corpus.inventory import slug
from voicemill.workflow.project import Project, project_settings


def redo_arguments(speaker: str, arguments: Sequence[str]) -> list[str]:
    """Force the speaker's jobs from `segment` on. With no target given, go as far as the project has been built."""
    from snakemake.cli import get_argument_parser, parse_config

    given = get_argument_parser().parse_args(list(arguments))
    settings = project_settings(map(Path, given.configfile or []), parse_config(given.config))
    project = Project(settings, is_preview=lambda: given.dryrun)
    speaker = unicodedata.normalize("NFC", speaker)
    project.require(speaker, "The command")
    target = [] if given.targets else ["voice" if (project.results / "voice").exists() else "corpus"]
    # Snakemake would skip the speaker's later jobs if the segments came out the same.
    folder = slug(speaker)
    forced = project.batch_files(folder, "clips.json") + sorted(
        project.work.glob(f"speakers/{folder}/[a-z]*.json")
    )
    return [*target, *arguments, "--forcerun", *map(str, forced)]
