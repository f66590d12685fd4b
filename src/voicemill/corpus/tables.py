"""The corpus's public tables."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from voicemill.corpus.flaws import remark
from voicemill.corpus.records import Clip, Corpus, Mismatch, Quality
from voicemill.files import whole

UTTERANCE_COLUMNS = [
    *("id", "speaker", "recording", "start", "end", "text", "wav", "phonemes"),
    *Quality.model_fields,
    *("pause_before", "pause_after", "longest_pause", "likeness", "least_likeness"),
    *("confidence", "least_confidence", "penalty", "corrected", "text_from"),
]
SPEAKER_COLUMNS = [
    *("speaker", "selected", "reason", "seconds", "utterances"),
    *("f0_median_hz", "f0_p10_hz", "f0_p90_hz", "voiced_ratio", "remark"),
]
REJECTED_COLUMNS = ["speaker", "recording", "start", "end", "reason"]

# What a spreadsheet would run. A plain name such as "-ann" or "@ann" calls nothing, and stays as it is.
FORMULA = re.compile(r"\s*(?:=|[@+-].*[(|!])", re.DOTALL)


def write_tables(corpus: Corpus, utterances: Path, speakers: Path, rejected: Path) -> None:
    clips = defaultdict(list)
    for utterance in corpus.utterances:
        clips[utterance.speaker].append(utterance.clip)
    write_table(
        utterances,
        UTTERANCE_COLUMNS,
        [
            {**dict(row.clip.quality), **dict(row.clip), **dict(row), "text_from": _text_from(row.clip)}
            for row in corpus.utterances
        ],
    )
    write_table(
        speakers,
        SPEAKER_COLUMNS,
        [{**dict(row), "remark": remark(clips[row.speaker])} for row in corpus.verdicts],
    )
    write_table(
        rejected,
        REJECTED_COLUMNS,
        [{"speaker": speaker, **dict(row)} for speaker, rows in corpus.rejected.items() for row in rows],
    )


def write_mismatches(corpus: Corpus, path: Path) -> None:
    write_table(path, list(Mismatch.model_fields), [dict(row) for row in corpus.mismatches])


def _text_from(clip: Clip) -> str:
    return "correction" if clip.corrected else clip.text_from or "whisper"


def write_table(path: Path, columns: Sequence[str], rows: Sequence[dict[str, Any]]) -> None:
    table = pd.DataFrame(rows, columns=columns).map(_as_text)
    with whole(path) as draft:
        table.to_csv(draft, sep="\t", index=False, lineterminator="\r\n", encoding="utf-8")


def _as_text(cell: Any) -> Any:
    if isinstance(cell, bool):
        return str(cell).lower()
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
