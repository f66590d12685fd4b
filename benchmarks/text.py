"""Time the text front end on replies and on hostile text, and have a judge score `voicemill normalize`.

Prints JSON. A case is a line of written text, a tab, and a pattern for its spoken words, under a header.
"""

import argparse
import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from harness import filled

from voicemill.text.layout import LONGEST_WORD
from voicemill.text.reading import phrases

# Each is repeated. They aim at the patterns that could backtrack, and at the parser's stacks.
UNITS = (
    "a§1§1,§1.§1-§1:§1/§1 §$1§1½§a.§a-§a@§A.§I §a1§/a§a. §\n§*a §a[§[a](§![a§<a §a`§~~a§a\\§(a§|a§- §> §😀a"
    "§a\u0301§http://a/"
)
HOSTILE = UNITS.split("§")
COLD = """
import time, numpy  # speaking has loaded it by now
start = time.process_time()
from voicemill.text.reading import phrases
next(phrases([{text!r}], True, {{}}))
print(time.process_time() - start)
"""


def milliseconds(text: str) -> float:
    start = time.process_time()
    for _ in phrases([text], True, {}):
        pass
    return 1000 * (time.process_time() - start)


def hostile(unit: str, length: int) -> str:
    """In words of the greatest length that is read."""
    return (unit * ((LONGEST_WORD - 1) // len(unit)) + " ") * (length // LONGEST_WORD)


def cold_milliseconds(text: str) -> int:
    command = [sys.executable, "-c", COLD.format(text=text)]
    return round(1000 * min(float(subprocess.check_output(command)) for _ in range(3)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+")
    parser.add_argument("--judge", help="a command that scores, on {cases}, the command that is added to it")
    args = parser.parse_args()

    report: dict[str, object] = {}
    for cases in args.cases:
        replies = [line.split("\t")[0] for line in cases.read_text("utf-8").splitlines()[1:]]
        times = [statistics.median(milliseconds(reply) for _ in range(5)) for reply in replies]
        own: dict[str, object] = {
            "median_ms": round(statistics.median(times), 2),
            "slowest_ms": round(max(times), 2),
            "ms_per_1000_characters": round(1000 * sum(times) / sum(map(len, replies)), 1),
        }
        if args.judge:
            command = [*filled(args.judge, cases=cases), sys.executable, "-m", "voicemill", "normalize"]
            own["judged"] = subprocess.check_output(command, text=True).splitlines()
        report[str(cases)] = own
    report["import_and_first_sentence_ms"] = {
        "plain": cold_milliseconds("Sure, here it is."),
        "with_markdown_and_numbers": cold_milliseconds("It costs **$5** until May 3."),
    }
    short, long = ({unit: milliseconds(hostile(unit, n)) for unit in HOSTILE} for n in (10_000, 100_000))
    slowest = max(long, key=long.__getitem__)
    report["hostile"] = {
        "slowest": slowest,
        "its_ms_per_1000_characters": round(long[slowest] / 100, 1),
        "most_time_for_10x_the_text": round(max(long[unit] / max(short[unit], 5) for unit in HOSTILE), 1),
    }
    print(json.dumps(report, indent=2, ensure_ascii=False))


if __name__ == "__main__":
    main()
