"""Time speaking, beside Piper on the same voice.onnx and ESPnet's Text2Speech on a stock VITS.

Prints a line of JSON for each part. Run it on a quiet machine. Each program has a process of its own, with
its default threads.
"""

import argparse
import json
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import httpx
import psutil
import yaml

from voicemill.paths import RECIPES, WORKFLOW

PARTS = ("first_audio", "throughput", "command", "load")
FIRST_SECONDS = 0.1
REPEATS = 5
FRAMES_PER_TOKEN = 2  # about what a trained VITS gives

type Speak = Callable[[str], Iterable[float]]  # the seconds in each piece, as it is made


def voicemill(folder: Path, whole: bool) -> Speak:
    from voicemill import Voice

    voice = Voice.load(folder)
    speaker = next(iter(voice.speakers))
    # Pauses cost nothing, and Piper makes none.
    if whole:
        return lambda text: [len(voice.say(text, speaker, pause=0)) / voice.sample_rate]
    return lambda text: (len(piece) / voice.sample_rate for piece in voice.stream(text, speaker, pause=0))


def piper(folder: Path, whole: bool) -> Speak:
    from piper import PiperVoice

    voice = PiperVoice.load(folder / "voice.onnx")
    return lambda text: (len(own.audio_float_array) / own.sample_rate for own in voice.synthesize(text))


def espnet(folder: Path, whole: bool) -> Speak:
    """The espnet recipe's model. Its weights are random, which does not change the work for a frame."""
    import numpy as np
    from espnet2.bin.tts_inference import Text2Speech
    from espnet2.tasks.gan_tts import GANTTSTask

    from voicemill.text.phonemes import phonemize, token_ids, token_list

    recipe = yaml.safe_load((RECIPES / "espnet.yaml").read_text())
    recipe["tts_conf"]["generator_params"]["spks"] = 2
    config = (
        GANTTSTask.get_default_config() | recipe | {"token_list": token_list(), "use_preprocessor": False}
    )
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "config.yaml")
        file.write_text(yaml.safe_dump(config))
        model = Text2Speech(file)

    def speak(text: str) -> list[float]:
        tokens = np.array(token_ids(phonemize(text)))
        frames = np.full(len(tokens), FRAMES_PER_TOKEN)
        return [len(model(tokens, sids=np.array([0]), durations=frames)["wav"]) / model.fs]

    return speak


def listen(speak: Speak, text: str) -> dict[str, float]:
    """`in_hand` is the least sound that a player, started at `first`, had left when a piece came."""
    start, seconds, first, in_hand = time.perf_counter(), 0.0, None, float("inf")
    for piece in speak(text):
        now = time.perf_counter() - start
        if first is not None:
            in_hand = min(in_hand, seconds - (now - first))
        seconds += piece
        if first is None and seconds >= FIRST_SECONDS:
            first = now
    return {"first": first or now, "in_hand": in_hand, "took": now, "seconds": seconds}


def _measure(
    program: Any, folder: Path, whole: bool, texts: list[str], repeats: int
) -> list[dict[str, float]]:
    speak, found = program(folder, whole), []
    listen(speak, texts[0])
    for runs in zip(*([listen(speak, text) for text in texts] for _ in range(repeats)), strict=True):
        medians = {name: median(run[name] for run in runs) for name in runs[0]}
        found.append(medians | {"in_hand": min(run["in_hand"] for run in runs)})
    return found


def measure(*arguments: Any) -> list[dict[str, float]]:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(_measure, *arguments).result()


def first_audio(args: argparse.Namespace, sentences: list[str]) -> dict[str, Any]:
    longest = sorted(sentences, key=len)[-2:]
    cases = {
        "sentence": sentences,
        "long_sentence": [f"{longest[0][:-1]}, and {longest[1]}"],
        "long_reply": [" ".join((sentences * 12)[start : start + 12]) for start in range(3)],
    }
    report = {}
    for name, texts in cases.items():
        ours, theirs = (measure(program, args.voice, False, texts, 3) for program in (voicemill, piper))
        report[name] = {
            "words": median(len(text.split()) for text in texts),
            "voicemill_ms": round(1000 * median(own["first"] for own in ours), 1),
            "piper_ms": round(1000 * median(own["first"] for own in theirs), 1),
            "times_sooner": round(
                median(b["first"] / a["first"] for a, b in zip(ours, theirs, strict=True)), 2
            ),
            "least_ms_in_hand": round(1000 * min(own["in_hand"] for own in ours)),
        }
    return report


def throughput(args: argparse.Namespace, sentences: list[str]) -> dict[str, Any]:
    report = {}
    for program, repeats in ((voicemill, REPEATS), (piper, REPEATS), (espnet, 1)):
        found = measure(program, args.voice, True, sentences, repeats)
        speed = sum(own["seconds"] for own in found) / sum(own["took"] for own in found)
        report[f"{program.__name__}_times_real_time"] = round(speed, 1)
    return report


def command(args: argparse.Namespace, sentences: list[str]) -> dict[str, Any]:
    speaker = str(json.loads((args.voice / "voice.onnx.json").read_bytes())["default_speaker_id"])
    with TemporaryDirectory() as scratch:
        wav = f"{scratch}/out.wav"
        commands = {
            "voicemill": ["say", sentences[0], "--voice", args.voice, "--speaker", speaker, "-o", wav],
            "piper": ["-m", args.voice / "voice.onnx", "-s", speaker, "-f", wav, "--", sentences[0]],
        }
        seconds: dict[str, list[float]] = {name: [] for name in commands}
        for _ in range(1 + 2 * REPEATS):  # the first run fills the caches
            for name, arguments in commands.items():
                start = time.perf_counter()
                subprocess.run([sys.executable, "-m", name, *arguments], check=True)
                seconds[name].append(time.perf_counter() - start)
    return {f"{name}_ms": round(1000 * median(own[1:])) for name, own in seconds.items()}


def load(args: argparse.Namespace, sentences: list[str]) -> dict[str, Any]:
    """Texts of many lengths, in every speaker and format. Each fiftieth client hangs up."""
    serve = [sys.executable, "-m", "voicemill", "serve", "--voice", args.voice, "--port", "0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(1) as log:
        try:
            url, process = server.stderr.readline().split()[-1], psutil.Process(server.pid)
            complaints = log.submit(server.stderr.read)
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                speakers = [own["name"] for own in client.get("/v1/audio/voices").json()["voices"]]
                request = partial(_request, client, sentences, speakers)
                start, answers, memory, files = time.perf_counter(), [], [], []
                with ThreadPoolExecutor(args.clients) as clients:
                    for sixth in range(6):
                        answers += clients.map(request, range(sixth, args.requests, 6))
                        memory.append(round(process.memory_info().rss / 1e6))
                        files.append(process.num_fds())
                seconds = time.perf_counter() - start
            status = Path(f"/proc/{server.pid}/status").read_text()
        finally:
            server.terminate()
    return {
        "requests": len(answers),
        "errors": answers.count(False),
        "server_log": complaints.result(),
        "seconds": round(seconds, 1),
        "mb_after_each_sixth": memory,
        "open_files_after_each_sixth": files,
        "peak_mb": round(int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6),
    }


def _request(client: httpx.Client, sentences: list[str], speakers: list[str], number: int) -> bool:
    hangs_up, words = number % 50 == 49, sentences[number % len(sentences)].split()
    body = {
        "input": " ".join(sentences if hangs_up else words[: 1 + number % 7]),
        "voice": speakers[number // 7 % len(speakers)],
        "response_format": ("mp3", "wav", "opus", "flac", "pcm")[number % 5],
        "seed": number,
    }
    try:
        with client.stream("POST", "/v1/audio/speech", json=body) as response:
            return response.is_success and bool(next(response.iter_raw()) if hangs_up else response.read())
    except httpx.HTTPError:
        return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voice", type=Path, help="a voice folder")
    own_sentences = WORKFLOW / "src" / "voicemill" / "evaluation" / "sentences.txt"
    parser.add_argument("--sentences", type=Path, default=own_sentences, help="a file with one on each line")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--requests", type=int, default=3000)
    args = parser.parse_args()
    sentences = [line for line in args.sentences.read_text("utf-8").splitlines() if line.strip()]
    for part in (first_audio, throughput, command, load):
        if part.__name__ in args.parts:
            print(json.dumps({part.__name__: part(args, sentences)}), flush=True)


if __name__ == "__main__":
    main()
