"""Which run a corpus, recipe and base belong to, and where it starts. No rule deletes a run's folder."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voicemill.config import TrainSettings
from voicemill.files import digest
from voicemill.training import snapshots
from voicemill.training.base import RECORD, START, Base
from voicemill.training.layout import Clip, read_clips, read_tokens
from voicemill.training.origin import Origin, find_origin, load_origin
from voicemill.training.records import MODEL, ORIGIN, PROGRESS
from voicemill.training.speaker_ids import load_ids


@dataclass(frozen=True)
class Plan:
    """The paths are relative to `results`, like those in wav.scp."""

    results: Path
    data: Path
    clips: Sequence[Clip]
    run: Path
    base: Path | None
    recipe: Mapping[str, Any]
    settings: TrainSettings
    origin: Origin

    @property
    def folder(self) -> Path:
        return self.results / self.run

    @property
    def max_seconds(self) -> float:
        return self.origin.allowed_seconds(60 * self.settings.max_minutes)

    @property
    def speaker_rows(self) -> int:
        """With one row ESPnet would build no speaker table, and Piper would send no id."""
        return max(2, max(self.origin.speakers) + 1)

    def start(self) -> tuple[Path | None, list[tuple[int, int]]]:
        """The weights to start from, and for each speaker who is in them, the ids here and there."""
        speakers, parent = self.origin.speakers, self.origin.parent
        if snapshots.listed(self.folder):
            return None, []
        if parent:
            known = load_origin(self.results / parent).speakers
            return Path(parent, MODEL), [(n, n) for n in known if n in speakers]
        if self.base and (self.results / self.base / START).exists():
            ids, rows = load_ids(self.results), Base.load(self.results / self.base / RECORD).speakers
            return self.base / START, [
                (ids[name], n) for name, n in rows.items() if ids.get(name) in speakers
            ]
        return None, []


def choose_run(
    data: Path, base: Path | None, results: Path, recipe: Mapping[str, Any], settings: TrainSettings
) -> Plan:
    family = digest(json.dumps(recipe, sort_keys=True), Base.load(base / RECORD).digest if base else "")
    clips = read_clips(data, results)
    run = Path("training") / fingerprint(clips, read_tokens(data), family)
    # A fresh run goes beside a continued one of the same data, and is then the one to use.
    fresh = run.with_name(f"{run.name}-afresh")
    is_continued = (results / run / ORIGIN).exists() and load_origin(results / run).parent
    if (results / fresh).exists() or (settings.afresh and is_continued):
        run = fresh
    folder = results / run
    has_begun = snapshots.newest(folder) or (folder / PROGRESS).exists()
    if not (has_begun and (folder / ORIGIN).exists()):
        find_origin(clips, results, family, settings.afresh or run == fresh).save(folder / ORIGIN)
    data, base = data.relative_to(results), base and base.relative_to(results)
    return Plan(results, data, clips, run, base, recipe, settings, load_origin(folder))


def fingerprint(clips: Sequence[Clip], tokens: Sequence[str], family: str) -> str:
    """Covers all that the model learns from. The time limit and the batch size can change within a run."""
    rows = sorted(f"{clip.part} {clip.audio} {clip.speaker} {clip.token_ids} {clip.text}" for clip in clips)
    return digest(family, *tokens, *rows)
