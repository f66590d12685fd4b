"""The CPU seconds of the quick commands, of `Voice` and of the service, on a small and a large input.

Prints JSON. The large text has 50,000 characters, which is about an hour of speech.
"""

import argparse
import itertools
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import psutil

from voicemill import Voice

VOICEMILL = [sys.executable, "-m", "voicemill"]
SHORT = "Hello there."
REPLIES = Path(__file__).with_name("replies.tsv").read_text("utf-8").splitlines()[1:]
LINES = [line.split("\t")[0] for line in REPLIES]


def command(*arguments: object, stdin: str = "") -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        words = [*VOICEMILL, *map(str, arguments)]
        subprocess.run(words, input=stdin.encode(), cwd=folder, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return round(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, 2)


def call(action: Callable[[], object]) -> float:
    start = time.process_time()
    action()
    return round(time.process_time() - start, 3)


def lines(number: int) -> str:
    return "\n".join(itertools.islice(itertools.cycle(LINES), number))


def normalize(voice: Path, number: int) -> dict[str, float]:
    config = json.loads((voice / "voice.onnx.json").read_bytes())
    config["voicemill"]["pronunciations"] = {f"name{n}": "somebody" for n in range(5000)}
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "voice.onnx.json").write_text(json.dumps(config))
        return {
            "1 line": command("normalize", stdin=lines(1)),
            f"{number} lines": command("normalize", stdin=lines(number)),
            f"{number // 10} lines, 5000 names": command(
                "normalize", "--voice", folder, stdin=lines(number // 10)
            ),
        }


def in_python(folder: Path, speaker: str, text: str) -> dict[str, float]:
    report = {"load": call(lambda: Voice.load(folder))}
    voice = Voice.load(folder)
    report["say, short"] = call(lambda: voice.say(SHORT, speaker))
    report["first piece, long"] = call(lambda: next(voice.stream(text, speaker)))
    report["say, long"] = call(lambda: voice.say(text, speaker))
    return report | {"peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10}


def served(folder: Path, speaker: str, text: str) -> dict[str, float]:
    """The server's seconds for one request."""
    serve = [*VOICEMILL, "serve", "--voice", str(folder), "--port", "0"]
    with subprocess.Popen(serve, stderr=subprocess.PIPE, text=True) as server:
        try:
            url, process = server.stderr.readline().split()[-1], psutil.Process(server.pid)
            client = httpx.Client(base_url=url, timeout=600, trust_env=False)

            def cost(path: str, times: int, text: str | None = None) -> float:
                before, body = sum(process.cpu_times()[:2]), text and {"input": text, "voice": speaker}
                for _ in range(times):
                    client.request("POST" if text else "GET", path, json=body).raise_for_status()
                return round((sum(process.cpu_times()[:2]) - before) / times, 4)

            return {path: cost(path, 200) for path in ("/health", "/v1/audio/voices", "/")} | {
                "speech, short": cost("/v1/audio/speech", 20, SHORT),
                "speech, a tenth of the long": cost("/v1/audio/speech", 1, text[: len(text) // 10]),
            }
        finally:
            server.terminate()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("voice", type=Path)
    parser.add_argument("--scale", type=float, default=1, help="of the large inputs, up to 2")
    args = parser.parse_args()

    folder, text = args.voice.absolute(), lines(5000).replace("\n", " ")[: round(50_000 * args.scale)]
    speaker = next(iter(json.loads((folder / "voice.onnx.json").read_bytes())["speaker_id_map"]))
    say = ("say", "--voice", folder, f"--speaker={speaker}", "-o", "out.wav")
    report = {
        "--help": command("--help"),
        "init": command("init"),
        "normalize": normalize(folder, round(100_000 * args.scale)),
        "say": {
            "short": command(*say, SHORT),
            "a tenth of the long": command(*say, stdin=text[: len(text) // 10]),
        },
        "Voice": in_python(folder, speaker, text),
        "serve": served(folder, speaker, text),
    }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    main()
