"""What the benchmarks share: timing a command, calling a judge, and reading the jobs' logs."""

import json
import re
import shlex
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any


def timed(command: list[str], folder: Path | None = None) -> float:
    start = time.perf_counter()
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if result.returncode:
        sys.exit(f"{shlex.join(command)} failed:\n{result.stdout}{result.stderr}")
    return round(time.perf_counter() - start, 1)


def filled(template: str, **paths: Path) -> list[str]:
    return [word.format(**paths) for word in shlex.split(template)]


def judged(template: str | None, **paths: Path) -> dict[str, Any]:
    return json.loads(subprocess.check_output(filled(template, **paths))) if template else {}


def stages(logs: Path) -> dict[str, dict[str, float]]:
    """For each rule, its jobs' seconds added up, and the memory of its largest job."""
    jobs = defaultdict(list)
    for log in sorted(logs.rglob("*.log")):
        if found := re.search(r"done in ([\d.]+) s, with at most (\d+) MB and ([\d.]+) s", log.read_text()):
            jobs[Path(log.relative_to(logs).parts[0]).stem].append(
                (float(found[1]), int(found[2]), float(found[3]))
            )
    return {
        rule: {
            "seconds": round(sum(job[0] for job in own), 1),
            "peak_mb": max(job[1] for job in own),
            "cpu_seconds": round(sum(job[2] for job in own), 1),
        }
        for rule, own in jobs.items()
    }
