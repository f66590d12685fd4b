"""What happens before and after Snakemake's jobs."""

import sys
from typing import Any

from voicemill.corpus.records import Corpus
from voicemill.errors import VoicemillError
from voicemill.workflow.project import Project, project_settings


def open_project(workflow: Any) -> Project:
    """Read the config files anew: Snakemake's reading turns a speaker named 007 into 7."""
    try:
        settings = project_settings(workflow.config_settings.configfiles, workflow.config_settings.config)
        return Project(settings, lambda: workflow.executor_plugin is None or workflow.dryrun)
    except VoicemillError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)


def finish(project: Project, workflow: Any) -> None:
    rules = {job.rule.name for job in workflow.dag.jobs}
    if "tables" in rules and project.corpus_file.exists():
        from voicemill.workflow.summary import summarize  # brings numpy, which a dry run can do without

        corpus = Corpus.load(project.corpus_file)
        project.prune(verdict.speaker for verdict in corpus.verdicts if verdict.selected)
        print(f"\n{summarize(project, corpus, 'evaluate' in rules)}\n", file=sys.stderr)
