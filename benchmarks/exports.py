"""Time `voicemill run vits2` on a project whose corpus is built, beside a peer on the same clips.

Prints JSON. Run it on a quiet machine. It replaces the project's results/vits2. Snakemake's start-up counts.
"""

import argparse
import contextlib
import json
import sys
import tempfile
from pathlib import Path
from statistics import median
from typing import Any

from harness import filled, stages, timed

from voicemill.corpus.records import Corpus, total_seconds
from voicemill.files import remove
from voicemill.workflow.project import project_settings


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="the folder that `voicemill run` is run in")
    parser.add_argument(
        "--peer",
        help="a command that writes VITS2's data into {out}, from the table {table}, whose WAVs are in "
        "{wavs}/<speaker>/; {config} is the exported config.yaml",
    )
    parser.add_argument("--runs", type=int, default=3, help="of each, in turn; the median counts")
    args = parser.parse_args()

    with contextlib.chdir(args.project):
        results = project_settings([]).results.absolute()
    run = [sys.executable, "-m", "voicemill", "run", "vits2"]
    timed(run, args.project)
    clips = [utterance.clip for utterance in Corpus.load(results / "work" / "corpus.json").utterances]
    paths = {
        "table": results / "corpus" / "utterances.tsv",
        "wavs": results / "corpus" / "wavs",
        "config": results / "vits2" / "config.yaml",
    }
    ours, theirs = [], []
    for _ in range(args.runs):
        remove(results / "vits2" / "wavs")
        ours.append(timed(run, args.project))
        if args.peer:
            with tempfile.TemporaryDirectory() as out:
                theirs.append(timed(filled(args.peer, out=Path(out), **paths)))

    report: dict[str, Any] = {
        "clips": len(clips),
        "minutes": round(total_seconds(clips) / 60, 1),
        "voicemill": {"seconds": ours, "job": stages(results / "logs")["export_vits2"]},
    }
    if args.peer:
        report |= {"peer": {"seconds": theirs}, "times_faster": round(median(theirs) / median(ours), 2)}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
