"""Runs a rule's script as a job: with its files and parameters, a log, and one clear message if it fails."""

import argparse
import gc
import json
import logging
import os
import resource
import runpy
import sys
import time
from pathlib import Path
from typing import Any

from voicemill.drafts import NO_ROOM
from voicemill.errors import EXPLAINED, VoicemillError
from voicemill.lifetime import end_with_parent
from voicemill.progress import console
from voicemill.workflow.room import no_room

# Every rule's action. Snakemake compares this template, not the command that it becomes, so moving or
# reinstalling the code, or moving the recordings, makes nothing stale. A `script:` rule would rerun
# whenever its file is touched. -P keeps the user's own files from hiding modules. Huge pages save the
# tenth of the time that otherwise goes on page faults in large arrays. With exec, Snakemake is the
# job's parent.
COMMAND = (
    "GLIBC_TUNABLES=glibc.malloc.hugetlb=1 exec {PYTHON:q} -P -m voicemill.workflow.runner "
    "{SCRIPTS:q}/{rule}.py "
    "--recordings={RECORDINGS:q} --results={RESULTS:q} --threads={threads} --log={log:q} "
    "--input {input:q} --output {output:q} <<< ''{params:q}"
)


def _arguments() -> dict[str, Any]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script")
    for name in ("recordings", "results", "log"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    for name in ("input", "output"):
        parser.add_argument(f"--{name}", type=Path, nargs="*")
    parser.add_argument("--threads", type=int)
    # The parameters come on stdin, because the size of an argument is limited.
    return {**vars(parser.parse_args()), "params": json.loads(sys.stdin.read().strip() or "{}")}


def _log_to(log: Path) -> None:
    """Libraries print from C as well as from Python, so the descriptors themselves go to the log."""
    console.addHandler(logging.StreamHandler(os.fdopen(os.dup(2), "w", errors="backslashreplace")))
    with log.open("w") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")


def main() -> None:
    start, arguments = time.perf_counter(), _arguments()
    script, log = arguments.pop("script"), arguments.pop("log")
    end_with_parent(os.getppid())
    try:
        _log_to(log)
        # Most jobs are short, and imports leave no garbage worth the collector's passes.
        gc.disable()
        from voicemill.workflow import freed
        from voicemill.workflow.job import Job

        run, job = runpy.run_path(script)["main"], Job(**arguments)
        gc.freeze()
        gc.enable()
        freed.restore(job.input, job.recordings, job.results)
        run(job)
        freed.note_origin(script, job)
        used = sum(
            resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
        )
        peak = used >> (20 if sys.platform == "darwin" else 10)
        took, cpu = time.perf_counter() - start, sum(os.times()[:4])
        logging.info("done in %.2f s, with at most %d MB and %.2f s of CPU", took, peak, cpu)
        return
    except KeyboardInterrupt:
        logging.info("interrupted")
    except VoicemillError as error:
        console.error("\nError: %s\n", error)
        sys.exit(error.status)
    except Exception as error:
        logging.exception("the job failed")
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            console.error("\nError: %s\n", no_room(error.filename or arguments["output"][0], error.errno))
        else:
            console.error("\nError: %s: %s\nThe details are in %s\n", type(error).__name__, error, log)
    sys.exit(EXPLAINED)


if __name__ == "__main__":
    main()
