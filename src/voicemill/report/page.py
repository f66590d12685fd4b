"""Write report.html. It holds its own data, style and scripts, and plays the sound files around it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader
from pydantic import BaseModel

from voicemill.config import SelectSettings
from voicemill.corpus.correction_files import COLUMNS, FORMATS, LONGEST_NAME, NOT_TEXT
from voicemill.corpus.corrections import OF_PEOPLE, SAME_EDGE
from voicemill.corpus.inventory import printable
from voicemill.corpus.records import Corpus, Quality, Verdict
from voicemill.files import whole
from voicemill.report.coverage import coverage
from voicemill.report.speakers import MEASUREMENTS, cleaned_recordings, speaker_data
from voicemill.report.talk import Talk, talk_data
from voicemill.report.voice import voice_data

SCRIPTS = (
    "base",
    "player",
    "changes",
    "overview",
    "clips",
    "timeline",
    "people",
    "found",
    "coverage",
    "voice",
    "corrections",
    "main",
)
FILE_RULES = {
    "versions": FORMATS,
    "columns": COLUMNS,
    "same_edge": SAME_EDGE,
    "of_people": OF_PEOPLE,
    "longest_name": LONGEST_NAME,
    "not_text": NOT_TEXT,
}


class Setup(BaseModel):
    """What the page needs of the project's settings."""

    rate: int
    select: SelectSettings
    corrections: dict[str, Any]
    voice: Any  # all that the voice depends on, besides the corpus


def write_page(corpus: Corpus, talk: Talk, batch_records: Sequence[Path], setup: Setup, path: Path) -> None:
    results = path.parent
    cleaned = cleaned_recordings(batch_records, setup.rate, results)
    utterances = defaultdict(list)
    for utterance in corpus.utterances:
        utterances[utterance.speaker].append(utterance)
    verdicts = sorted(corpus.verdicts, key=lambda own: own.f0_median_hz or math.inf)
    speakers: list[dict[str, Any]] = []

    # One speaker at a time, to keep memory small. The template asks for `summary` after these.
    def details() -> Iterator[dict[str, Any]]:
        for own in verdicts:
            rejected = corpus.rejected.get(own.speaker, [])
            summary, detail = speaker_data(own, utterances[own.speaker], rejected, cleaned)
            speakers.append(summary)
            yield detail

    found, timelines = talk_data(talk, corpus, cleaned)
    summary: dict[str, Any] = {
        "project": printable(Path.cwd().name),
        "built": datetime.now(UTC).isoformat(timespec="seconds"),
        "speakers": speakers,
        "talk": found,
        "order": setup.select.order,
        "lines": selection_lines(verdicts, setup.select),
        "measurements": [*MEASUREMENTS, *Quality.model_fields],
        "coverage": coverage(corpus.utterances),
        "voice": voice_data(corpus, setup.voice, results),
        "corrections": {**setup.corrections, **FILE_RULES},
    }
    # Not a parameter of the job, because moving the project makes nothing stale.
    own = Path(setup.corrections["path"])
    summary["corrections"] |= {"stem": own.stem, "folder": printable(str(own.parent.resolve()))}
    environment = Environment(loader=PackageLoader(__package__, "assets"), autoescape=True)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "ensure_ascii": False}
    assets = files(__package__) / "assets"
    page = environment.get_template("page.html").stream(
        details=details(),
        timelines=timelines,
        summary=summary,
        style=(assets / "style.css").read_text("utf-8"),
        script="\n".join((assets / f"{name}.js").read_text("utf-8") for name in SCRIPTS),
    )
    with whole(path) as draft:
        page.dump(str(draft), "utf-8")


def selection_lines(verdicts: Sequence[Verdict], select: SelectSettings) -> list[dict[str, Any]]:
    """The pitches at which the selection begins or ends."""
    limits = {"select.min_f0_hz": select.min_f0_hz, "select.max_f0_hz": select.max_f0_hz}
    lines = [{"hz": hz, "label": f"{key}: {hz:g} Hz"} for key, hz in limits.items() if hz]
    ranked = [own for own in verdicts if own.selected and own.speaker not in select.include]
    if (medians := [own.f0_median_hz for own in ranked if own.f0_median_hz]) and select.order != "spread":
        side, hz = ("up to", max(medians)) if select.order == "lowest" else ("down to", min(medians))
        lines.append({"hz": hz, "label": f"selected {side} {hz:.0f} Hz"})
    return lines
