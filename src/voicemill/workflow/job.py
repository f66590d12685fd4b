"""What a script knows of its job: files, parameters, a log, and one clear message if it fails."""

import argparse
import json
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voicemill.errors import VoicemillError
from voicemill.files import Manifest
from voicemill.progress import console

# Every rule's action. Snakemake compares this template, not the command that it becomes, so moving or
# reinstalling the code, or moving the recordings, makes nothing stale. A `script:` rule would rerun
# whenever its file is touched. -P keeps the scripts' names from hiding modules.
COMMAND = (
    "{PYTHON:q} -P {SCRIPTS:q}/{rule}.py --recordings={RECORDINGS:q} --results={RESULTS:q} "
    "--threads={threads} --log={log:q} --input {input:q} --output {output:q} --params {params:q}"
)
# The exit status of a job that has told the user what went wrong.
EXPLAINED = 3


@dataclass(frozen=True)
class Job:
    recordings: Path
    results: Path
    threads: int
    log: Path
    input: list[Path]
    output: list[Path]
    params: dict[str, Any]

    def inputs(self, name: str) -> list[Path]:
        """The inputs with this file name."""
        return [path for path in self.input if path.name == name]

    def only(self, name: str) -> Path:
        (path,) = self.inputs(name)
        return path

    def by_speaker[M: Manifest](self, name: str, kind: type[M]) -> dict[str, M]:
        """Per-speaker inputs, loaded. The parameter `speakers` has the name for each speaker's folder."""
        return {self.params["speakers"][path.parent.name]: kind.load(path) for path in self.inputs(name)}


@contextmanager
def running() -> Iterator[Job]:
    parser = argparse.ArgumentParser()
    for name in ("recordings", "results", "log"):
        parser.add_argument(f"--{name}", type=Path, required=True)
    for name in ("input", "output"):
        parser.add_argument(f"--{name}", type=Path, nargs="*")
    parser.add_argument("--threads", type=int)
    parser.add_argument("--params", type=json.loads, nargs="?", const={})
    job = Job(**vars(parser.parse_args()))

    # Libraries print from C as well as from Python, so the descriptors themselves go to the log.
    console.addHandler(logging.StreamHandler(os.fdopen(os.dup(2), "w", errors="backslashreplace")))
    with job.log.open("w") as log:
        os.dup2(log.fileno(), 1)
        os.dup2(log.fileno(), 2)
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    try:
        yield job
    except KeyboardInterrupt:
        sys.exit(EXPLAINED)
    except Exception as error:
        if isinstance(error, VoicemillError):
            console.error("\nError: %s\n", error)
        else:
            logging.exception("the job failed")
            console.error("\nError: %s: %s\nThe details are in %s\n", type(error).__name__, error, job.log)
        sys.exit(EXPLAINED)
    logging.info("done")
