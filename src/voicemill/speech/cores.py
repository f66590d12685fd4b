"""How many threads speak. More than the process may run at once would spin while they wait for each other."""

import os
from contextlib import suppress
from pathlib import Path

MOST = 4  # a piece is too little work for more
QUOTA = Path("/sys/fs/cgroup/cpu.max")  # in a container: its microseconds or "max", and their period


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    with suppress(OSError, ValueError):
        allowed, period = map(int, QUOTA.read_text().split())
        cores = min(cores, allowed // period)
    return max(1, min(cores, MOST))
