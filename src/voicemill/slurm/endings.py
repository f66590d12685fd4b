"""What to do about a Slurm job that has ended."""

from collections import Counter
from collections.abc import Hashable
from signal import SIGKILL
from typing import Literal, NamedTuple

from voicemill.errors import EXPLAINED, STOPPED

MOST_TRIES = 3
FORGOTTEN = "FORGOTTEN"  # not one of Slurm's states: squeue no longer lists the job
INTERRUPTIONS = {
    "PREEMPTED": "was pre-empted",
    "NODE_FAIL": "lost its node",
    "BOOT_FAIL": "lost its node",
}
ENDED = {
    "COMPLETED",
    "FAILED",
    "CANCELLED",
    "TIMEOUT",
    "DEADLINE",
    "OUT_OF_MEMORY",
    FORGOTTEN,
    *INTERRUPTIONS,
}


class Ending(NamedTuple):
    """`resume` submits the job again if it is getting somewhere, and `again` does so in any case."""

    action: Literal["done", "again", "resume", "explained", "fail"]
    cause: str = ""
    advice: str = ""


def ending(state: str, exits: set[int], rule: str) -> Ending:
    """`exits` are the exit statuses of the job's rules, and `rule` is its first."""
    more = f"Ask for more, as in: --set-resources {rule}:"
    # Slurm notes a process that was killed for memory even if training went on with a smaller batch.
    if state == "COMPLETED" or (state in (FORGOTTEN, "OUT_OF_MEMORY") and exits == {0}):
        return Ending("done")
    if state == "CANCELLED":
        return Ending("fail", "was cancelled", "The same command carries on.")
    if state in INTERRUPTIONS:
        return Ending("again" if state == "PREEMPTED" else "resume", INTERRUPTIONS[state])
    if EXPLAINED in exits:
        return Ending("explained")
    if STOPPED in exits or (state == "TIMEOUT" and rule == "train"):
        return Ending("resume", "used up its time", "Raise slurm.job_minutes, or choose another partition.")
    if state == "TIMEOUT":
        return Ending("fail", "ran out of time", f"{more}runtime=600")
    if state == "OUT_OF_MEMORY" or 128 + SIGKILL in exits:
        return Ending("fail", "was killed, most likely for want of memory", f"{more}mem_mb=32000")
    return Ending("fail", "failed")


class Tries:
    """Keeps a job that gets nowhere from being submitted, and billed, for ever."""

    def __init__(self) -> None:
        self._counts: Counter[Hashable] = Counter()

    def limit(self, found: Ending, reached: Hashable) -> Ending:
        """`reached` stands for the job and for how far it has come."""
        if found.action != "resume":
            return found
        self._counts[reached] += 1
        if self._counts[reached] < MOST_TRIES:
            return found
        return Ending("fail", f"{found.cause}, and {MOST_TRIES} tries have got no further", found.advice)
