"""Asking Slurm about its partitions and jobs."""

import subprocess
from dataclasses import dataclass
from math import inf
from typing import NamedTuple

from snakemake_executor_plugin_slurm.utils import parse_time_to_minutes

from voicemill.errors import VoicemillError, some

PATIENCE_SECONDS = 120


def call(*command: str) -> list[list[str]]:
    """The fields of each line that a Slurm command prints."""
    try:
        done = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
    except FileNotFoundError:
        raise VoicemillError(
            f"Slurm's {command[0]} is not on the PATH. Run this on the cluster's login node, "
            "or without --profile slurm."
        ) from None
    except subprocess.TimeoutExpired:
        raise VoicemillError(f"Slurm's {command[0]} gave no answer in {PATIENCE_SECONDS} s.") from None
    if done.returncode:
        raise VoicemillError(f"Slurm's {command[0]} failed: {done.stderr.strip()}")
    return [line.split("|") for line in done.stdout.splitlines()]


class Status(NamedTuple):
    state: str
    reason: str
    node: str


def statuses(name: str) -> dict[str, Status]:
    """By id, the jobs of this name that Slurm still knows. It forgets one some minutes after its end."""
    rows = call("squeue", "--noheader", "--all", "--states=all", f"--name={name}", "--format=%i|%T|%r|%N")
    return {number: Status(*fields) for number, *fields in rows}


def unfinished(name: str) -> list[str]:
    return [number for (number,) in call("squeue", "--noheader", "--all", f"--name={name}", "--format=%i")]


@dataclass
class Partitions:
    minutes: dict[str, float]  # each one's time limit
    with_gpus: list[str]
    default: str | None

    @classmethod
    def ask(cls) -> "Partitions":
        found = cls({}, [], None)
        # There is a line for each kind of node in a partition.
        for marked, limit, devices in call("sinfo", "--noheader", "--exact", "--format=%P|%l|%G"):
            name = marked.removesuffix("*")
            found.minutes[name] = inf if limit == "infinite" else _minutes(limit)
            if "gpu" in devices and name not in found.with_gpus:
                found.with_gpus.append(name)
            if name != marked:
                found.default = name
        return found

    def for_gpus(self) -> str:
        """Partitions can differ in price, so a choice between them is the user's."""
        if self.default in self.with_gpus:
            return self.default
        if len(self.with_gpus) == 1:
            return self.with_gpus[0]
        if self.with_gpus:
            raise VoicemillError(
                f"These partitions have GPUs: {some(self.with_gpus, 30)}. "
                "Set slurm.gpu_partition in config.yaml to one of them."
            )
        raise VoicemillError(
            "sinfo shows no partition with GPUs. Set slurm.gpu_partition in config.yaml, "
            "or set slurm.gpus to 0 to train on CPUs."
        )

    def longest(self, names: str | None) -> float:
        """The minutes that a job can ask for in all of these partitions, or in the default one."""
        return min(self.minutes.get(name, inf) for name in (names or self.default or "").split(","))


def _minutes(limit: str) -> int:
    """sinfo writes [[days-]hours:]minutes:seconds. The plugin would read 30:00 as thirty hours."""
    return parse_time_to_minutes(limit if limit.count(":") == 2 else f"0:{limit}")
