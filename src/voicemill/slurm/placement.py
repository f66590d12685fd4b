"""Which rules go to the cluster, and which of their jobs share a Slurm job."""

import os
from typing import Any

from snakemake.shell import shell
from snakemake_interface_executor_plugins.registry import ExecutorPluginRegistry

from voicemill.config import Settings
from voicemill.slurm import node
from voicemill.slurm.executor import Executor

# With slurm.send: all. The other rules fetch models, and nodes are often offline, or take under a second.
GROUPS = {
    "clean": "recordings",
    "segment": "recordings",
    "diarize": "recordings",
    "voiceprint": "voiceprints",
    "rank": "speakers",
    "pitch": "speakers",
    "transcribe": "transcripts",
    "correct": "transcripts",
    "export": "voice",
    "evaluate": "voice",
}


def place_rules(workflow: Any, settings: Settings) -> None:
    """After the last rule. It changes nothing in a run without the Slurm executor."""
    for rule in workflow.rules:
        if settings.slurm.send == "all" and rule.name in GROUPS:
            rule.group = rule.group or GROUPS[rule.name]
        elif rule.name != "train":
            workflow.localrules(rule.name)
    # With a cluster's executor, Snakemake no longer holds the jobs on this host to --cores.
    allowed = workflow.global_resources.get("cpus").value or workflow.cores
    workflow.register_resource("cpus", min(workflow.cores, allowed))
    Executor.settings = settings
    ExecutorPluginRegistry().get_plugin("slurm").executor = Executor
    if node.JOB in os.environ:
        shell.prefix(node.RULE_PREFIX)
        shell.suffix(node.RULE_SUFFIX)
