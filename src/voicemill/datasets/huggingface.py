"""An audio folder for Hugging Face's `datasets`."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from voicemill.config import SplitSettings
from voicemill.corpus.records import Utterance
from voicemill.datasets.ownership import mark_ours
from voicemill.datasets.parts import three_parts
from voicemill.files import whole, write_text

SPLITS = ("train", "validation", "test")
CARD = """---
{header}---

Clips of speech with their text, exported by Voicemill. `text` has the words as they are spoken, and
`original_text` has them as they were written or transcribed. `phonemes` is eSpeak's IPA.
"""


def write_huggingface(
    utterances: Sequence[Utterance],
    ids: Mapping[str, int],
    settings: SplitSettings,
    results: Path,
    folder: Path,
) -> None:
    mark_ours(folder)
    # The reader refuses a split with no rows.
    parts = {name: part for name, part in zip(SPLITS, three_parts(utterances, settings), strict=True) if part}
    with whole(folder / "data") as draft:
        for name, part in parts.items():
            (draft / name).mkdir(parents=True)
            for utterance in part:
                shutil.copyfile(results / utterance.wav, draft / name / f"{utterance.id}.wav")
            # In CSV or JSON the reader guesses types, and speakers 007 and 2024-05-01 would not stay names.
            # pandas would store large strings, which datasets 3 refuses as file names.
            table = pa.Table.from_pylist([_row(utterance, ids) for utterance in part])
            pq.write_table(table, draft / name / "metadata.parquet")
    # Without this list, the reader would take its splits from any file that the user puts in the folder.
    files = [{"split": name, "path": f"data/{name}/*"} for name in parts]
    header = {
        "task_categories": ["text-to-speech"],
        "configs": [{"config_name": "default", "data_files": files}],
    }
    write_text(folder / "README.md", CARD.format(header=yaml.safe_dump(header, sort_keys=False)))


def _row(utterance: Utterance, ids: Mapping[str, int]) -> dict[str, object]:
    return {
        "file_name": f"{utterance.id}.wav",
        "id": utterance.id,
        "text": utterance.text,
        "original_text": utterance.clip.text,
        "phonemes": utterance.phonemes,
        "speaker": utterance.speaker,
        "speaker_id": ids[utterance.speaker],
        "seconds": round(utterance.clip.seconds, 3),
    }
