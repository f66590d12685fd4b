"""Each rule's CPU time and peak memory on one recording of several lengths, and the disk that it takes.

Prints JSON. The recordings are the given one over and over. Its repeats are found and dropped, which is
work that a real recording does not need. Models are fetched before the clock starts.
"""

import argparse
import json
import re
import shutil
import subprocess
import sys
import time
from itertools import cycle
from pathlib import Path
from typing import Any

import av
import yaml
from harness import stages, timed

from voicemill.audio.containers import MAX_HOURS
from voicemill.corpus.models import fetch_speaker_encoder, fetch_whisper

VOICEMILL = [sys.executable, "-m", "voicemill"]


def repeat(source: Path, target: Path, minutes: float) -> None:
    """Packets are copied, so this takes seconds."""
    target.parent.mkdir(parents=True)
    with av.open(source) as old, av.open(target, "w") as new:
        track = old.streams.audio[0]
        stream, ticks = new.add_stream_from_template(track), 0
        for data, length in cycle([(bytes(own), own.duration) for own in old.demux(track) if own.duration]):
            if ticks >= minutes * 60 * track.time_base.denominator:
                return
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.duration = stream, track.time_base, length
            packet.pts = packet.dts = ticks
            new.mux(packet)
            ticks += length


def megabytes(folder: Path) -> int:
    return round(sum(path.stat().st_size for path in folder.rglob("*") if path.is_file()) / 1e6)


def measure(source: Path, folder: Path, minutes: float, model: str) -> dict[str, Any]:
    repeat(source, folder / "recordings" / "reader" / f"long{source.suffix}", minutes)
    (folder / "config.yaml").write_text(yaml.dump({"transcribe": {"model": model}}))
    run, logs = [*VOICEMILL, "run", "corpus", "--cores=1"], folder / "results" / "logs"
    if minutes > 60 * MAX_HOURS:
        timed([*run, "--until", "clean"], folder)
        (log,) = logs.glob("clean/*/*.log")
        return {"refused": "too long" in log.read_text(), "clean": stages(logs)["clean"]}
    start = time.perf_counter()
    said = subprocess.run(run, cwd=folder, capture_output=True, text=True)
    if said.returncode:
        sys.exit(said.stderr)
    report = {"seconds": round(time.perf_counter() - start, 1), "stages": stages(logs)}
    report |= {"estimate": re.findall("Disk: .*", said.stderr), "results_mb": megabytes(folder / "results")}
    timed([*VOICEMILL, "tidy"], folder)
    return report | {"tidied_mb": megabytes(folder / "results")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path, help="an MP3 or M4A file with minutes of one speaker")
    parser.add_argument("out", type=Path, help="a new folder, for the logs")
    parser.add_argument(
        "--minutes", type=float, nargs="+", default=[42, 420], help="past the limit, the refusal is timed"
    )
    parser.add_argument("--model", default="openai/whisper-base")
    args = parser.parse_args()

    args.out.mkdir(parents=True)
    fetch_whisper(args.model, args.out / "whisper")
    fetch_speaker_encoder(args.out / "encoder.onnx")
    report = {}
    for minutes in args.minutes:
        folder = args.out / f"{minutes:g}"
        report[f"{minutes:g} minutes"] = measure(args.recording, folder, minutes, args.model)
        shutil.rmtree(folder / "recordings")
    print(json.dumps(report))


if __name__ == "__main__":
    main()
