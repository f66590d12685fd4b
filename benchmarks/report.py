"""Build the report for a large corpus of generated records, and time it in Chromium.

With --episodes, the corpus is of mixed recordings instead: a host, and two new guests in each.
Prints JSON. Run it on a quiet machine. The page is built by the rule's own script, as a job.
"""

import argparse
import json
import random
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import soundfile as sf
from harness import stages
from playwright.sync_api import Page, sync_playwright

from voicemill.config_files import load_settings
from voicemill.corpus import records
from voicemill.corpus.people import records as people
from voicemill.corpus.selection import select_speakers
from voicemill.demo.recordings import RATE, SENTENCES
from voicemill.paths import WORKFLOW
from voicemill.text.phonemes import phonemize

REASONS = ["noise: the speech is 20 dB above it", "other speaker: likeness 0.61", "no speech"]
SLOT_SECONDS = 8  # a clip, and a stretch that was left out
EPISODE_CLIPS = 300
REPEATS = 5
# Resolves when the frame after the present one is drawn.
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def generate(results: Path, speakers: int, clips: int) -> list[Path]:
    """Every second speaker has one long recording, and the others a file for each clip."""
    rng, phonemes = random.Random(0), {text: phonemize(text) for text in SENTENCES}
    utterances, stats, rejected, batches = [], [], {}, []
    for index in range(speakers):
        name, count = f"p{index:03}", clips // speakers + (index < clips % speakers)
        per_file = count if index % 2 else 1
        length, rejected[name] = per_file * SLOT_SECONDS * RATE, []
        files = [
            records.Recording(
                name=f"{name}/{name}_{n:03}.wav", offset=n * length, length=length, gain=1, damage=[]
            )
            for n in range(count // per_file)
        ]
        batches.append(results / "work" / "recordings" / name / "b" / "audio.json")
        records.CleanedBatch(recordings=files).save(batches[-1])
        for n in range(count):
            file, start, text = files[n // per_file].name, n % per_file * SLOT_SECONDS, rng.choice(SENTENCES)
            end = round(start + rng.uniform(2, 6), 3)
            snr = round(rng.uniform(28, 50), 1)
            clip = records.Clip(
                **{"batch": "b", "recording": file, "start": start, "end": end, "text": text},
                **dict.fromkeys(("pause_before", "pause_after", "longest_pause"), 0.3),
                **{
                    key: round(rng.uniform(0.8, 1), 3)
                    for key in ("likeness", "confidence", "least_confidence")
                },
                quality=records.Quality(
                    snr_db=snr, hum_db=-45, music_db=-60, clipped_share=0, bandwidth_hz=8000
                ),
            )
            key = f"{name}_0123456789_{n:08}"
            wav = f"corpus/wavs/{name}/{key}.wav"
            utterances.append(
                records.Utterance(
                    id=key, speaker=name, wav=wav, samples=1, digest="", clip=clip, phonemes=phonemes[text]
                )
            )
            gap = {"start": end, "end": start + SLOT_SECONDS, "reason": rng.choice(REASONS)}
            rejected[name].append(records.Rejection(recording=file, **gap))
        hz = round(rng.uniform(85, 240), 1)
        pitch = {"f0_median_hz": hz, "f0_p10_hz": 0.8 * hz, "f0_p90_hz": 1.3 * hz, "voiced_ratio": 0.7}
        stats.append(records.SpeakerStats(speaker=name, seconds=4 * count, utterances=count, **pitch))
    select = load_settings(overrides={"select": {"count": "all", "min_seconds": 0}}).select
    verdicts = select_speakers(stats, select, {}).verdicts
    corpus = results / "work" / "corpus.json"
    records.Corpus(utterances=utterances, verdicts=verdicts, rejected=rejected).save(corpus)
    # Only the speaker whose clips are stepped through needs sound.
    for utterance in utterances[: clips // speakers + 1]:
        (results / utterance.wav).parent.mkdir(parents=True, exist_ok=True)
        sf.write(results / utterance.wav, np.zeros(RATE), RATE)
    return [corpus, *batches]


def generate_episodes(results: Path, episodes: int) -> list[Path]:
    rng, found, inputs = np.random.default_rng(0), people.People(), []
    rejected: dict[str, list[records.Rejection]] = {}
    quality = records.Quality(snr_db=40, hum_db=-45, music_db=-60, clipped_share=0, bandwidth_hz=8000)
    for episode in range(episodes):
        place, voices, clips = {"batch": str(episode), "recording": f"{episode}.mp3"}, [], []
        for turn, name in enumerate(["host", f"guest{episode}a", f"guest{episode}b"]):
            turns = [(n * SLOT_SECONDS, n * SLOT_SECONDS + 6) for n in range(turn, EPISODE_CLIPS, 3)]
            centre = rng.normal(size=256).round(4).tolist()
            sound = people.Sound(centre=centre, levelled=centre, usual_likeness=0.9, seconds=40)
            voices.append(people.Voice(**place, digest="", label=name, turns=turns, sound=sound))
            part = people.Part(**place, label=name, found_as=name, uncorrected=name)
            found.speakers.setdefault(name, people.Person()).parts.append(part)
            pauses = dict.fromkeys(("pause_before", "pause_after", "longest_pause"), 0.3)
            own = [
                records.Clip(**place, **pauses, start=a, end=b, quality=quality, voice=name) for a, b in turns
            ]
            rejected.setdefault(name, []).extend(clip.rejection(records.NOT_SELECTED) for clip in own)
            clips += own
        length = EPISODE_CLIPS * SLOT_SECONDS * RATE
        file = records.Recording(name=place["recording"], offset=0, length=length, gain=1, damage=[])
        folder = results / "work" / "recordings" / "mixed" / str(episode)
        records.CleanedBatch(recordings=[file]).save(folder / "audio.json")
        records.Clips(clips=clips).save(folder / "clips.json")
        people.Voices(voices=voices).save(folder / "voices.json")
        inputs += sorted(folder.iterdir())
    verdicts = [
        records.Verdict(speaker=name, seconds=600, utterances=100, selected=False, reason="")
        for name in rejected
    ]
    corpus, table = results / "work" / "corpus.json", results / "work" / "people.json"
    records.Corpus(utterances=[], verdicts=verdicts, rejected=rejected).save(corpus)
    found.save(table)
    return [corpus, table, *inputs]


def build(results: Path, inputs: list[Path]) -> dict[str, float]:
    params = {
        "rate": RATE,
        "select": load_settings().select.model_dump(),
        "corrections": {"path": "corrections.tsv", "files": [], "rows": []},
        "voice": None,
    }
    (results / "logs").mkdir()
    command = [
        *(sys.executable, "-P", "-m", "voicemill.workflow.runner", WORKFLOW / "scripts" / "report_corpus.py"),
        *("--recordings=none", f"--results={results}", f"--log={results / 'logs' / 'report.log'}"),
        *("--input", *inputs, "--output", results / "report.html"),
    ]
    subprocess.run(command, input=json.dumps(params), text=True, check=True)
    return {
        **stages(results / "logs")["report"],
        "page_mb": round((results / "report.html").stat().st_size / 1e6, 1),
    }


def browse(page: Page, address: str, is_mixed: bool) -> dict[str, float]:
    """Milliseconds from each action to the next frame."""

    def view(name: str) -> None:
        page.evaluate("name => new Promise((done) => { onhashchange = done; location.hash = name; })", name)

    def press(label: str) -> None:
        page.locator(f".person button:text-is('{label}')").first.dispatch_event("click")

    of_episodes: dict[str, Callable[[], object]] = {
        "found_speakers": lambda: view("found"),
        "exclude_the_host": lambda: press("Exclude"),
        "split_the_host": lambda: press("Someone else"),
        "timeline_of_the_host": lambda: view("recordings/host"),
    }
    of_folders: dict[str, Callable[[], object]] = {
        "clips": lambda: view("clips/p000"),
        "next_clip": lambda: page.keyboard.press("ArrowDown"),
        "drop": lambda: page.keyboard.press("d"),
        "timeline_of_many_files": lambda: view("recordings/p000"),
        "timeline_of_a_long_file": lambda: view("recordings/p001"),
        "coverage": lambda: view("coverage"),
    }
    actions = {
        "open": lambda: page.goto(address),
        **(of_episodes if is_mixed else of_folders),
        "speakers": lambda: view("speakers"),
    }
    page.goto("about:blank")
    times = {}
    for name, action in actions.items():
        start = time.perf_counter()
        action()
        page.evaluate(PAINTED)
        times[name] = 1000 * (time.perf_counter() - start)
    page.evaluate("localStorage.clear()")
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="a new folder for the results")
    parser.add_argument("--speakers", type=int, default=110)
    parser.add_argument("--clips", type=int, default=44_000)
    parser.add_argument("--episodes", type=int, default=0)
    args = parser.parse_args()
    results = args.out.absolute()
    results.mkdir(parents=True)
    is_mixed = args.episodes > 0
    inputs = (
        generate_episodes(results, args.episodes)
        if is_mixed
        else generate(results, args.speakers, args.clips)
    )
    report: dict[str, Any] = {"build": build(results, inputs)}
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        errors: list[Exception] = []
        page.on("pageerror", lambda error: errors.append(error))
        runs = [browse(page, (results / "report.html").as_uri(), is_mixed) for _ in range(REPEATS)]
    if errors:
        sys.exit(f"The page failed: {errors[0]}")
    report["median_ms"] = {name: round(statistics.median(run[name] for run in runs)) for name in runs[0]}
    print(json.dumps(report))


if __name__ == "__main__":
    main()
