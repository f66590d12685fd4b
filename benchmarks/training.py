"""Time the training steps of both recipes on a built corpus, beside a peer.

Prints a line of JSON for each. Run it on a quiet machine. It changes the project's models and its voice.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

from harness import judged, stages, timed

CASES = {
    "warm": {"recipe": "warm"},
    "espnet": {"recipe": "espnet"},
    "espnet-float32": {"recipe": "espnet", "precision": "float32"},
}


def measure(project: Path, train: dict[str, object]) -> dict[str, object]:
    """From scratch, but for the base."""
    results = project / "results"
    for folder in ("training", "work/frames"):
        shutil.rmtree(results / folder, ignore_errors=True)
    run = [sys.executable, "-m", "voicemill", "run", "--config", f"train={json.dumps(train)}", "--until"]
    timed([*run, "key_check", *(["fetch_base"] if train["recipe"] == "warm" else [])], project)
    start = time.perf_counter()
    with subprocess.Popen([*run, "train"], cwd=project, stderr=subprocess.PIPE, text=True) as process:
        began = [time.perf_counter() for line in process.stderr or () if line.startswith("Training on")]
    if process.returncode:
        sys.exit(f"Training failed: see {results / 'logs/train.log'}")
    record = json.loads((results / "work/trained.json").read_text())
    return {
        **{name: record[name] for name in ("recipe", "device", "precision", "batch_size", "steps")},
        "utterances_per_second": round(record["utterances"] / record["seconds"], 3),
        "seconds_to_first_step": round(began[0] - start, 1),
        "job": stages(results / "logs")["train"],
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a copy of a project, with its corpus in results/")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=list(CASES))
    parser.add_argument("--minutes", type=float, default=1)
    parser.add_argument("--batch-size", type=int, default=4)
    parser.add_argument("--peer", help="a command that times stock ESPnet on {results}, and prints JSON")
    args = parser.parse_args()

    for case in args.cases:
        train = CASES[case] | {"max_minutes": args.minutes, "batch_size": args.batch_size}
        print(json.dumps(measure(args.project, train)), flush=True)
    if args.peer:
        print(json.dumps({"peer": judged(args.peer, results=args.project / "results")}))


if __name__ == "__main__":
    main()
