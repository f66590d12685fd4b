"""Take a prepared run's steps on this machine. Progress goes to stderr, and the log to stdout."""

import argparse
import logging
import sys
from pathlib import Path

import torch

from voicemill.errors import VoicemillError
from voicemill.progress import console
from voicemill.training import snapshots
from voicemill.training.records import Task
from voicemill.training.workers import take_steps


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m voicemill.training", description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("run", type=Path, help="relative to the results folder")
    parser.add_argument("--stop-at", type=float, metavar="UNIX_TIME")
    parser.add_argument("--snapshot-seconds", type=float, default=snapshots.EVERY_SECONDS)
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    args = parser.parse_args()
    console.addHandler(logging.StreamHandler())
    console.setLevel(logging.INFO)
    try:
        take_steps(Task.open(args.results, args.run), args.threads, args.stop_at, args.snapshot_seconds)
    except VoicemillError as error:
        console.error("Error: %s", error)
        sys.exit(error.status)


if __name__ == "__main__":
    main()
