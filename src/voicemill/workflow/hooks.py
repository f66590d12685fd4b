"""What happens before and after Snakemake's jobs."""

import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

import psutil

from voicemill.corpus.records import Corpus
from voicemill.errors import VoicemillError
from voicemill.files import remove
from voicemill.remote.backend import choose_backend
from voicemill.slurm.node import submitted_settings
from voicemill.slurm.submitted import refuse_while_jobs_are_left
from voicemill.workflow.console import plain_errors
from voicemill.workflow.estimate import check_room
from voicemill.workflow.mishaps import explain_mishaps
from voicemill.workflow.project import Project, project_settings
from voicemill.workflow.prune import prune
from voicemill.workflow.results_folder import drafts_in, prepare_results, why_rebuilt


def open_project(workflow: Any) -> Project:
    """Read the config files anew: Snakemake's reading turns a speaker named 007 into 7."""

    def before_run() -> None:
        if workflow.is_main_process:  # not the Snakemake that runs one job on a cluster's node
            with plain_errors():
                refuse_while_jobs_are_left(settings.results)
                choose_backend(workflow.get_rule("train").resources.get("backend").raw, settings.vast)
                prepare_results(settings.results)
            # Snakemake's lock outlives a killed run. Ours does not, so with it held, that one is stale.
            for lock in Path(".snakemake", "locks").glob("*.lock"):
                lock.unlink()
            # A full disk leaves empty records, of jobs that run again anyway. Each would bring a warning.
            for record in Path(".snakemake", "metadata").glob("*"):
                if record.is_file() and not record.stat().st_size:
                    record.unlink()

    explain_mishaps()
    with plain_errors():
        given = workflow.config_settings
        settings = submitted_settings() or project_settings(given.configfiles, given.config)
        project = Project(settings, lambda: workflow.executor_plugin is None or workflow.dryrun, before_run)
    for line in project.inventory.remarks():
        print(line, file=sys.stderr)
    return project


def disk_check(project: Project, workflow: Any) -> Callable[[Any], list[Path]]:
    """An input function for the targets, since Snakemake has no hook that a dry run calls too."""

    @cache
    def check() -> None:
        if project.is_preview() and (reason := why_rebuilt(project.results)):
            print(f"In a real run, whatever this one shows: {reason}", file=sys.stderr)
        with plain_errors():
            if line := check_room(project):
                print(line, file=sys.stderr)

    def no_files(wildcards: Any) -> list[Path]:
        if workflow.is_main_process:
            check()
        return []

    return no_files


def start() -> None:
    """Take SIGTERM as Ctrl-C. Snakemake's own handler waits for the jobs, for hours, and can deadlock."""

    def stop(number: int, frame: FrameType | None) -> None:
        signal.signal(number, signal.SIG_IGN)
        for job in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                job.terminate()
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)


def fail(project: Project) -> None:
    """The other jobs have ended by now, but those on a cluster may not have."""
    with suppress(VoicemillError):
        refuse_while_jobs_are_left(project.results)
        for draft in drafts_in(project.results):
            remove(draft)


def finish(project: Project, workflow: Any) -> None:
    rules = {job.rule.name for job in workflow.dag.jobs}
    if "tables" in rules and project.corpus_file.exists():
        from voicemill.workflow.summary import summarize  # brings numpy, which a dry run can do without

        corpus = Corpus.load(project.corpus_file)
        prune(project, (verdict.speaker for verdict in corpus.verdicts if verdict.selected))
        summary = summarize(project, corpus, rules)
        print(f"\n{summary}\n", file=sys.stderr)
