"""Train a voice on a folder of recordings, under several time limits, and have a judge score each.

Prints a line of JSON for each limit. Run it on a quiet machine. Each run goes on from the one before.
"""

import argparse
import json
import sys
from pathlib import Path

import yaml
from harness import judged, stages, timed

RULES = ("fetch_base", "train", "export", "evaluate")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("out", type=Path, help="a folder for the results; a corpus that is there is kept")
    parser.add_argument("--minutes", type=float, nargs="+", default=[30], help="values of train.max_minutes")
    parser.add_argument("--rate", type=int, default=22050)
    parser.add_argument("--model", default="openai/whisper-small")
    parser.add_argument("--judge", help="a command that prints JSON about {voice}, an ONNX file")
    args = parser.parse_args()

    out = args.out.absolute()
    out.mkdir(parents=True, exist_ok=True)
    config = {
        "recordings": str(args.recordings.absolute()),
        "sample_rate": args.rate,
        "transcribe": {"model": args.model},
    }
    run, voice = [sys.executable, "-m", "voicemill", "run"], out / "results" / "voice"
    for minutes in sorted(args.minutes):
        (out / "config.yaml").write_text(yaml.dump(config | {"train": {"max_minutes": minutes}}))
        timed([*run, "corpus", "fetch_base"], out)
        report = {
            "max_minutes": minutes,
            "seconds_after_corpus": timed(run, out),
            "training": json.loads((voice / "training.json").read_text()),
            "stages": {rule: own for rule, own in stages(out / "results" / "logs").items() if rule in RULES},
            **judged(args.judge, voice=voice / "voice.onnx"),
        }
        print(json.dumps(report), flush=True)


if __name__ == "__main__":
    main()
