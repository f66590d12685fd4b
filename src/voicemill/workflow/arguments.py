"""The Snakemake arguments of `voicemill run` and `voicemill redo`."""

import argparse
import contextlib
import unicodedata
from collections.abc import Sequence
from pathlib import Path

from snakemake.cli import get_argument_parser, parse_config

from voicemill.config import Settings
from voicemill.corpus.inventory import slug
from voicemill.errors import VoicemillError
from voicemill.workflow.project import Project, project_settings
from voicemill.workflow.results_folder import prepare_results


def read_arguments(arguments: Sequence[str]) -> tuple[argparse.Namespace, Settings]:
    """Snakemake would answer a missing config file or a bad --config with a traceback."""
    given = get_argument_parser().parse_args(list(arguments))
    config_files = [Path(name).absolute() for name in given.configfile or []]
    try:
        overrides = parse_config(given.config)
    except ValueError:
        raise VoicemillError(
            f"Cannot read --config {' '.join(given.config)}. Put any target first, and write keys like this: "
            "--config 'select={count: 3}' sample_rate=24000"
        ) from None
    with contextlib.chdir(given.directory or "."):
        return given, project_settings(config_files, overrides)


def speaker_first(arguments: Sequence[str]) -> list[str]:
    """For `redo -n ann`. Only Snakemake's parser knows which words belong to an option."""
    parser = get_argument_parser()
    targets = parser.parse_known_args(list(arguments))[0].targets
    for index, word in enumerate(arguments):
        if word in targets and parser.parse_known_args(list(arguments[: index + 1]))[0].targets:
            return [word, *arguments[:index], *arguments[index + 1 :]]
    raise VoicemillError("redo needs a speaker. Put the name first, as in: voicemill redo ann -n")


def redo_arguments(speaker: str, arguments: Sequence[str]) -> list[str]:
    """Force the speaker's jobs from `segment` on. With no target, go as far as the project was built."""
    given, settings = read_arguments(arguments)
    with contextlib.chdir(given.directory or "."):
        project = Project(settings, lambda: given.dryrun, lambda: prepare_results(settings.results))
        speaker = unicodedata.normalize("NFC", speaker)
        project.require(speaker, "The command")
        target = [] if given.targets else ["voice" if (project.results / "voice").exists() else "corpus"]
        # Snakemake would skip the speaker's later jobs if the segments came out the same.
        own = (project.work / stage / slug(speaker) for stage in ("speakers", "corrected"))
        later = sorted(path for folder in own for path in folder.glob("[a-z]*.json"))
        forced = project.batch_files(slug(speaker), "clips.json")
        if project.inventory.mixed and not given.dryrun:
            for path in later:  # if forced, they would not wait for the speakers to be found
                path.unlink()
        else:
            forced += later
    return [*target, *arguments, "--forcerun", *map(str, forced)]
