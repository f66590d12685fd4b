"""Time `voicemill run corpus` on a folder of recordings, beside a peer, and have a judge score both.

Prints JSON. Run it on a quiet machine. Models are fetched before the clock starts.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

import yaml
from harness import filled, judged, stages, timed

from voicemill.corpus.models import fetch_speaker_encoder, fetch_whisper


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path)
    parser.add_argument("out", type=Path, help="a new folder for the results")
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--count", type=int, default=50, help="speakers to select")
    parser.add_argument(
        "--peer",
        help="a command that writes {out}/utterances.tsv from {recordings}; {model} is the same Whisper, "
        "in CTranslate2's format",
    )
    parser.add_argument("--judge", help="a command that prints JSON about {table}")
    args = parser.parse_args()

    recordings, out = args.recordings.absolute(), args.out.absolute()
    out.mkdir(parents=True)
    fetch_whisper(args.model, out / "whisper")
    fetch_speaker_encoder(out / "encoder.onnx")
    config = {
        "recordings": str(recordings),
        "select": {"count": args.count},
        "transcribe": {"model": args.model},
    }
    (out / "config.yaml").write_text(yaml.dump(config))

    run = [sys.executable, "-m", "voicemill", "run", "corpus"]
    ours = {
        "dry_run_seconds": timed([*run, "-n"], out),
        "seconds": timed(run, out),
        "nothing_to_do_seconds": timed(run, out),
        **judged(args.judge, table=out / "results" / "corpus" / "utterances.tsv"),
        "stages": stages(out / "results" / "logs"),
    }
    report: dict[str, Any] = {"voicemill": ours}
    if args.peer:
        seconds = timed(filled(args.peer, recordings=recordings, model=out / "whisper", out=out / "peer"))
        report["peer"] = {"seconds": seconds, **judged(args.judge, table=out / "peer" / "utterances.tsv")}
        report["times_faster"] = round(seconds / ours["seconds"], 2)
    print(json.dumps(report))


if __name__ == "__main__":
    main()
