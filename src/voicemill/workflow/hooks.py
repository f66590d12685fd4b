"""What happens before and after Snakemake's jobs."""

import signal
import sys
from contextlib import suppress
from pathlib import Path
from types import FrameType
from typing import Any

import psutil

from voicemill.corpus.records import Corpus
from voicemill.remote.backend import choose_backend
from voicemill.slurm.node import submitted_settings
from voicemill.slurm.submitted import refuse_while_jobs_are_left
from voicemill.workflow.console import plain_errors
from voicemill.workflow.project import Project, project_settings
from voicemill.workflow.results_folder import prepare_results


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

    with plain_errors():
        given = workflow.config_settings
        settings = submitted_settings() or project_settings(given.configfiles, given.config)
        project = Project(settings, lambda: workflow.executor_plugin is None or workflow.dryrun, before_run)
    for line in project.inventory.remarks():
        print(line, file=sys.stderr)
    return project


def start() -> None:
    """Take SIGTERM as Ctrl-C. Snakemake's own handler waits for the jobs, for hours, and can deadlock."""

    def stop(number: int, frame: FrameType | None) -> None:
        signal.signal(number, signal.SIG_IGN)
        for job in psutil.Process().children():
            with suppress(psutil.NoSuchProcess):
                job.terminate()
        raise KeyboardInterrupt

    signal.signal(signal.SIGTERM, stop)


def finish(project: Project, workflow: Any) -> None:
    rules = {job.rule.name for job in workflow.dag.jobs}
    if "tables" in rules and project.corpus_file.exists():
        from voicemill.workflow.summary import summarize  # brings numpy, which a dry run can do without

        corpus = Corpus.load(project.corpus_file)
        project.prune(verdict.speaker for verdict in corpus.verdicts if verdict.selected)
        summary = summarize(project, corpus, "evaluate" in rules, "report_corpus" in rules)
        print(f"\n{summary}\n", file=sys.stderr)
