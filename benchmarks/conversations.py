"""Make conversations that are harder than taking turns, with the truth about every second.

Writes OUT/recordings/*.flac and OUT/truth.json. SPEECH is a table of clips with the columns path,
speaker, text and word_times (`start-end` for each word), such as LibriSpeech with a forced alignment.
"""

import argparse
import csv
import json
from itertools import cycle
from pathlib import Path

import numpy as np
import soundfile as sf
from scipy import signal

from voicemill.audio.decode import Decoder

RATE = 22050
CASES = {
    "quick": "turns of 1 to 8 s, 0.05 to 0.4 s apart",
    "overlap": "as quick, and four turns in ten begin 0.3 to 2 s before the last has ended",
    "interjections": "in half of the turns another person says a word or two, in a pause or over the speaker",
    "microphones": "each person has another microphone and room in a third of their episodes",
}


def phrases(rows, folder, rng, lengths):
    """A person's speech, without end, in phrases: samples and timed words."""
    for row in cycle(rows):
        samples = np.concatenate(list(Decoder(folder / row["path"], RATE)))
        samples *= 0.05 / samples.std()
        times = [tuple(map(float, span.split("-"))) for span in row["word_times"].split()]
        words = [(*span, word) for span, word in zip(times, row["text"].split(), strict=True)]
        first, wanted = 0, rng.uniform(*lengths)
        for index, (_, end, _) in enumerate(words):
            pause = words[index + 1][0] - end if index + 1 < len(words) else 1
            if pause == 1 or (end - words[first][0] >= wanted and pause >= min(0.2, wanted / 20)):
                start = max(0, words[first][0] - 0.06)
                timed = [(a - start, b - start, word) for a, b, word in words[first : index + 1]]
                yield samples[round(start * RATE) : round((end + min(0.1, pause)) * RATE)], timed
                first, wanted = index + 1, rng.uniform(*lengths)


def microphone(rng):
    """Three peaks or dips of up to 9 dB, less bass, and a small room."""
    hz = np.fft.rfftfreq(1024, 1 / RATE) + 1
    bumps = (
        rng.uniform(-9, 9) * np.exp(-(np.log2(hz / at) ** 2))
        for at in rng.uniform(0.7, 1.4, 3) * [250, 1000, 4000]
    )
    colour = signal.firwin2(513, hz - 1, 10 ** (sum(bumps) / 20) * hz / (hz + rng.uniform(40, 200)), fs=RATE)
    room = rng.normal(size=RATE // 4) * np.exp(-np.arange(RATE // 4) / RATE * 7 / rng.uniform(0.15, 0.35))
    room *= 0.35 / np.linalg.norm(room)
    room[0] = 1
    return signal.fftconvolve(colour, room)[256:]


def episode(talkers, turns, remarks, case, seconds, rng):
    tracks = {name: np.zeros((seconds + 60) * RATE, np.float32) for name in talkers}
    truth, now, name = {"spans": [], "words": []}, 1.0, None

    def say(who, phrase, at):
        samples, words = phrase
        tracks[who][round(at * RATE) :][: len(samples)] += samples
        truth["spans"].append({"start": at, "end": at + len(samples) / RATE, "kind": "clean", "speaker": who})
        truth["words"] += [[at + start, at + end, word] for start, end, word in words]
        return at + len(samples) / RATE

    def another():
        return str(rng.choice([other for other in talkers if other != name]))

    while now < seconds:
        name = another()
        if case == "overlap" and rng.random() < 0.4:
            now = max(truth["spans"][-1]["start"] if truth["spans"] else 0, now - rng.uniform(0.3, 2))
        start, now = now, say(name, next(turns[name]), now)
        if case == "interjections" and rng.random() < 0.5:
            who = another()
            if rng.random() < 0.5:
                now = max(now, say(who, next(remarks[who]), rng.uniform(start, now)))
            else:
                now = say(who, next(remarks[who]), now + rng.uniform(0.05, 0.3))
                now = say(name, next(turns[name]), now + rng.uniform(0.05, 0.3))
        now += rng.uniform(0.05, 0.4)
    if case == "microphones":
        track = tracks[talkers[0]]
        changed = signal.oaconvolve(track, microphone(rng))[: len(track)]
        tracks[talkers[0]] = changed * track.std() / changed.std()
    sound = sum(track * 10 ** (rng.uniform(-3, 3) / 20) for track in tracks.values())[
        : round((now + 1) * RATE)
    ]
    truth["words"].sort()
    return 0.8 * sound / np.abs(sound).max() + rng.normal(0, 5e-5, len(sound)), truth


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument(
        "case", choices=CASES, help="; ".join(f"{name}: {text}" for name, text in CASES.items())
    )
    parser.add_argument("--people", type=int, default=8)
    parser.add_argument("--episodes", type=int, default=8, help="of three people each")
    parser.add_argument("--seconds", type=int, default=360, help="of an episode")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()

    rng = np.random.default_rng(args.seed)
    with args.speech.open() as table:
        rows = [
            row for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE) if row["word_times"]
        ]
    people = rng.permutation(sorted({row["speaker"] for row in rows}))[: args.people].tolist()
    own = {name: [row for row in rows if row["speaker"] == name] for name in people}
    lengths = (1, 8) if args.case in ("quick", "overlap") else (4, 15)
    turns = {name: phrases(own[name], args.speech.parent, rng, lengths) for name in people}
    remarks = {name: phrases(own[name][::-1], args.speech.parent, rng, (0.25, 0.7)) for name in people}
    (args.out / "recordings").mkdir(parents=True)
    truth = {}
    for number in range(args.episodes):
        talkers, name = (
            [people[(number + step) % len(people)] for step in (0, 1, 3)],
            f"talk {number + 1}.flac",
        )
        sound, truth[name] = episode(talkers, turns, remarks, args.case, args.seconds, rng)
        sf.write(args.out / "recordings" / name, sound, RATE)
    (args.out / "truth.json").write_text(json.dumps(truth))


if __name__ == "__main__":
    main()
