"""The memory and time that each rule's jobs ask for. docs/slurm.md has the measurements behind them.

A cluster kills a job that takes more than it asked for, so each figure leaves room: memory is about twice
the measured peak, and time suits a core that is several times slower.
"""

from collections.abc import Callable, Iterable
from functools import cache
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple

from voicemill.corpus.inventory import Source
from voicemill.workflow.freed import full_size
from voicemill.workflow.project import Project
from voicemill.workflow.speakers import MIXED_FOLDER

# Lengths are not known before decoding. This is 32 kbit/s, so most files seem longer than they are.
BYTES_PER_HOUR = 14_400_000
MOST_HOURS = 12  # of one file; a larger one is video, or not compressed
START_MINUTES = 10  # imports are slow on a shared file system


class Need(NamedTuple):
    mb: int
    mb_per_hour: int = 0
    minutes_per_hour: float = 0
    speech: str = (
        "corpus"  # whose hours: the job's "batch" or "speaker", the speaker's "kept", or the corpus's
    )
    with_whisper: bool = False


LIGHT = Need(400, 20, 1)
NEEDS = {
    "fetch_whisper": Need(6000),
    "fetch_speaker_encoder": Need(2000),
    "fetch_base": Need(3000),
    "clean": Need(400, 0, 1, "batch"),
    "segment": Need(700, 10, 1.5, "batch"),
    "diarize": Need(900, 20, 3, "batch"),
    "voiceprint": Need(1000, 4, 0.5, "speaker"),
    "find_speakers": Need(1000),
    "rank": Need(1000, 4, 0.5, "speaker"),
    "pitch": Need(500, 0, 5, "kept"),
    "transcribe": Need(1800, 10, 240, "kept", with_whisper=True),
    "correct": Need(1800, 10, 60, "kept", with_whisper=True),
    "dump": Need(400, 0, 2, "kept"),
    "train": Need(8000, 20, 20),
    "export": Need(3000),
    "export_vits2": Need(3000, 20, 2),
    "evaluate": Need(1800, 0, 60, with_whisper=True),
    "report_voice": Need(1000, 20, 2),
}
WHISPER_MB_PER_MB = 6
ESPNET_FACTOR = 2  # of training's memory


class Needs:
    def __init__(self, project: Project) -> None:
        self._project, self._settings = project, project.settings
        # Anew for each table of people, which a checkpoint writes in mid-run.
        self._kept = cache(lambda folder, version: self._kept_hours(folder))
        self._corpus = cache(self._corpus_hours)

    def __call__(self, rule: str) -> dict[str, Any]:
        """A rule's `resources`. None of them makes an output stale."""
        need, slurm = NEEDS.get(rule, LIGHT), self._settings.slurm
        resources: dict[str, Callable[..., int] | int | str | None] = {
            "mem_mb": lambda wildcards: self.megabytes(rule, need, wildcards),
            "runtime": lambda wildcards: self.minutes(rule, need, wildcards),
            "cpus": lambda wildcards, threads: threads,
            "slurm_account": slurm.account,
            "slurm_partition": slurm.cpu_partition,
        }
        if rule == "train" and slurm.gpus:
            resources |= {"gpu": slurm.gpus, "nodes": 1, "slurm_partition": slurm.gpu_partition}
        return {name: value for name, value in resources.items() if value is not None}

    def megabytes(self, rule: str, need: Need, wildcards: Any) -> int:
        mb = need.mb + need.mb_per_hour * self._hours(need, wildcards)
        if need.with_whisper:
            mb += WHISPER_MB_PER_MB * full_size(self._project.whisper(wildcards) / "model.bin") / 1e6
        if rule == "train":
            mb *= max(1, self._settings.slurm.gpus)  # a process for each
            mb *= ESPNET_FACTOR if self._settings.train.recipe == "espnet" else 1
        return ceil(mb)

    def minutes(self, rule: str, need: Need, wildcards: Any) -> int:
        minutes = START_MINUTES + need.minutes_per_hour * self._hours(need, wildcards)
        if rule == "train":
            minutes = min(minutes + 1.2 * self._settings.train.max_minutes, self._settings.slurm.job_minutes)
        return ceil(minutes)

    def _hours(self, need: Need, wildcards: Any) -> float:
        if need.speech == "corpus":
            return self._corpus(self._project.speakers.version)
        if need.speech == "kept":
            return self._kept(wildcards.speaker, self._project.speakers.version)
        if need.speech == "speaker":
            return self._speaker_hours(wildcards.speaker)
        folder = getattr(wildcards, "speaker", MIXED_FOLDER)
        return self._recorded_hours(self._project.batches[folder][wildcards.batch])

    def _recorded_hours(self, sources: Iterable[Source]) -> float:
        sizes = (self._project.inventory.size(source.path) for source in sources)
        return sum(min(size / BYTES_PER_HOUR, MOST_HOURS) for size in sizes)

    def _speaker_hours(self, folder: str) -> float:
        return self._recorded_hours(self._project.sources(folder))

    def _kept_hours(self, folder: str) -> float:
        select, segment = self._settings.select, self._project.own(folder).segment
        seconds = max(select.wanted_seconds, select.min_utterances * segment.max_seconds)
        return min(seconds / 3600, self._speaker_hours(folder))

    def _corpus_hours(self, version: int | None) -> float:
        count = self._settings.select.count
        hours = (self._kept(folder, version) for folder in self._project.names)
        return sum(sorted(hours, reverse=True)[: None if count == "all" else count])


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except OSError:  # not made yet
        return 0
