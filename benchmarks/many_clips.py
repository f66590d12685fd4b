"""Build a corpus from many short clips in VCTK's layout, and report what each rule costs.

The clips are runs of words of about a second, cut from a folder of speech. Its manifest.tsv has the
columns path, speaker, text and word_times ("0.32-0.46 0.54-0.80 ..."). Prints JSON. On a folder that is
already built, it only times the dry run and the run with nothing to do.
"""

import argparse
import csv
import json
import sys
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice
from pathlib import Path

import numpy as np
import soundfile as sf
import yaml
from harness import stages, timed

from voicemill.audio.decode import Decoder
from voicemill.audio.levels import Samples

RATE = 16000
Reading = tuple[Samples, list[str], list[list[float]]]  # the sound, its words, and their times


def readers(speech: Path) -> list[list[dict[str, str]]]:
    rows = defaultdict(list)
    with (speech / "manifest.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            if len(row["word_times"].split()) == len(row["text"].split()):
                rows[row["speaker"]].append(row)
    return list(rows.values())


def reading(speech: Path, row: dict[str, str]) -> Reading:
    times = [[float(time) for time in word.split("-")] for word in row["word_times"].split()]
    return np.concatenate(list(Decoder(speech / row["path"], RATE))), row["text"].lower().split(), times


def phrases(readings: list[Reading]) -> Iterator[tuple[Samples, str]]:
    """Without end: each pass over the readings begins at another word."""
    for skipped in count():
        for sound, words, times in readings:
            first = skipped % 3
            for last in range(first, len(words)):
                start, end = max(0, times[first][0] - 0.04), times[last][1] + 0.06
                if end - start >= 0.7:
                    yield sound[round(start * RATE) : round(end * RATE)], " ".join(words[first : last + 1])
                    first = last + 1


def make_set(speech: Path, folder: Path, speakers: int, clips: int) -> None:
    sources, random = readers(speech), np.random.default_rng(0)
    for index, rows in enumerate(sources[:speakers]):
        readings = [reading(speech, row) for row in rows]
        for turn, number in enumerate(range(index, speakers, len(sources))):
            name = f"p{225 + number}"
            for part in ("wav48", "txt"):
                (folder / part / name).mkdir(parents=True)
            for clip, (sound, text) in enumerate(islice(phrases(readings), clips), 1):
                padded = np.pad(sound, RATE // 20)
                padded = padded + random.normal(0, 1e-4, len(padded))  # no two files are the same
                # Another rate makes another voice of the same reader.
                sf.write(folder / "wav48" / name / f"{name}_{clip:03}.wav", padded, RATE + 400 * turn)
                (folder / "txt" / name / f"{name}_{clip:03}.txt").write_text(f"{text.capitalize()}.\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path)
    parser.add_argument("out", type=Path, help="a folder for the set and its results")
    parser.add_argument("--speakers", type=int, default=110)
    parser.add_argument("--clips", type=int, default=400, help="of each speaker")
    parser.add_argument("--cores", default="all")
    args = parser.parse_args()

    out = args.out.absolute()
    if not (out / "config.yaml").exists():
        make_set(args.speech, out / "recordings", args.speakers, args.clips)
        config = {
            "segment": {"min_seconds": 0.5},
            "select": {"count": "all", "seconds_per_speaker": "all", "min_seconds": 5, "min_utterances": 5},
            "transcribe": {"model": "openai/whisper-tiny"},
        }
        (out / "config.yaml").write_text(yaml.dump(config))
    lengths = [sf.info(path).duration for path in out.glob("recordings/wav48/*/*.wav")]
    hours = sum(lengths) / 3600

    run = [sys.executable, "-m", "voicemill", "run", "corpus", "--cores", args.cores]
    report: dict[str, object] = {"clips": len(lengths), "hours": round(hours, 2)}
    if not (out / "results" / "espnet").exists():
        report |= {"first_dry_run_seconds": timed([*run, "-n"], out), "seconds": timed(run, out)}
    report |= {"dry_run_seconds": timed([*run, "-n"], out), "nothing_to_do_seconds": timed(run, out)}
    rules = {rule: own for rule, own in stages(out / "results" / "logs").items() if "fetch" not in rule}
    costs = {rule: round(own["cpu_seconds"] / hours, 1) for rule, own in rules.items()}
    report["cpu_seconds_per_hour"] = {**costs, "all": round(sum(costs.values()), 1)}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
