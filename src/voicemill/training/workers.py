"""Taking a task's steps on this machine, in one process for each device.

The steps are not taken in the caller's process, since running out of memory can end one without a word.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import asdict
from typing import Any

from voicemill.errors import EXPLAINED, STOPPED, VoicemillError
from voicemill.lifetime import noting
from voicemill.progress import tell
from voicemill.training import snapshots
from voicemill.training.devices import Setup, choose_setup
from voicemill.training.lowered import as_lowered, lower
from voicemill.training.records import Task

OUT_OF_MEMORY = 71  # a worker's exit status
ERROR = "Error: "  # opens the line in which a worker gives its reason
# Keep freed memory. Else each step hands gigabytes back to the system, and faults them in again.
MALLOC = ("hugetlb=1", "mmap_max=0", f"trim_threshold={2**40}")
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


def take_steps(
    task: Task,
    threads: int,
    stop_at: float | None = None,
    snapshot_seconds: float = snapshots.EVERY_SECONDS,
    device: str | None = None,
    log: int = 1,
) -> None:
    """Raises Stopped, after a snapshot, on SIGINT, on SIGTERM and at the Unix time `stop_at`.

    `log` is the file descriptor for all that the libraries print.
    """
    wanted = choose_setup(task, device)
    setup = as_lowered(wanted, task.folder)
    stops: list[int] = []
    with noting(STOP_SIGNALS, stops):
        while True:
            snapshot = snapshots.newest(task.folder)
            resume = snapshot and str(snapshot.absolute())
            orders = {"resume": resume, "stop_at": stop_at, "snapshot_seconds": snapshot_seconds}
            statuses, reasons = _run_workers(task, setup, threads, orders, stops, log)
            if not any(statuses):
                return
            # SIGKILL is how the kernel ends a process when memory is gone.
            is_short_of_memory = bool({OUT_OF_MEMORY, -signal.SIGKILL} & statuses)
            if not is_short_of_memory and EXPLAINED in statuses and not stops:
                raise VoicemillError(reasons[0])
            if stops or statuses & {STOPPED, *(-number for number in STOP_SIGNALS)}:
                raise snapshots.stopped(task.folder)
            if not is_short_of_memory:
                raise VoicemillError(f"Training crashed, with exit status {max(statuses, key=abs)}.")
            setup = lower(setup, wanted, task.folder)


def _run_workers(
    task: Task, setup: Setup, threads: int, orders: dict[str, Any], stops: list[int], log: int
) -> tuple[set[int], list[str]]:
    """The exit statuses, up to the first failure, and the reasons that were given."""
    reasons: list[str] = []

    def relay(worker: subprocess.Popen[str]) -> None:
        for line in worker.stdout or ():
            if line.startswith(ERROR):
                reasons.append(line.removeprefix(ERROR).strip())
            else:
                tell(line.rstrip())

    environment = _environment(max(1, threads // setup.processes))
    workers = []
    with (
        tempfile.TemporaryDirectory() as scratch,
        ThreadPoolExecutor(setup.processes) as pool,
        ExitStack() as end,
    ):
        orders = (
            orders | asdict(setup) | {"results": str(task.results), "run": str(task.run), "scratch": scratch}
        )
        for rank in range(setup.processes):
            own = json.dumps(orders | {"rank": rank, "parent": os.getpid()})
            command = [sys.executable, "-P", "-m", "voicemill.training.worker", own]
            worker = subprocess.Popen(
                command,
                env=environment,
                stdout=subprocess.PIPE,
                stderr=log,
                encoding="utf-8",
                errors="replace",
            )
            end.callback(worker.wait)
            end.callback(worker.kill)  # the peers of one that has failed would wait for it
            pool.submit(relay, worker)
            workers.append(worker)
        while None in (statuses := {worker.poll() for worker in workers}) and statuses <= {None, 0, STOPPED}:
            for worker in workers if stops else ():
                worker.terminate()
            time.sleep(0.05)
    return {status for status in statuses if status is not None}, reasons


def _environment(threads: int) -> dict[str, str]:
    return {
        # By default an idle thread spins for milliseconds, which makes steps crawl on a busy machine.
        "GOMP_SPINCOUNT": "10000",
        **os.environ,
        **dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS"), str(threads)),
        # Peers talk over loopback and meet through a file, so that nothing listens on the network.
        **dict.fromkeys(
            ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"), "lo0" if sys.platform == "darwin" else "lo"
        ),
        "GLIBC_TUNABLES": ":".join(f"glibc.malloc.{own}" for own in MALLOC),
    }
