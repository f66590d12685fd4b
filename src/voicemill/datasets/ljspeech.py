"""The LJSpeech layout, with a second table for Piper."""

import csv
import shutil
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from voicemill.corpus.inventory import slug
from voicemill.corpus.records import Utterance
from voicemill.datasets.ownership import mark_ours
from voicemill.files import whole, write_text


def write_ljspeech(
    utterances: Sequence[Utterance], ids: Mapping[str, int], results: Path, folder: Path
) -> None:
    mark_ours(folder)
    # Piper numbers the speakers as it meets them.
    ordered = sorted(utterances, key=lambda utterance: (ids[utterance.speaker], utterance.id))
    lines = defaultdict(list)
    with whole(folder / "wavs") as draft:
        draft.mkdir()
        for utterance in ordered:
            # Not a link: tools that trim or resample in place would change the corpus through it.
            shutil.copyfile(results / utterance.wav, draft / f"{utterance.id}.wav")
            line = f"{utterance.id}|{_field(utterance.clip.text)}|{_field(utterance.text)}\n"
            lines[utterance.speaker].append(line)
    write_text(folder / "metadata.csv", "".join(line for own in lines.values() for line in own))
    with whole(folder / "speakers") as draft:
        draft.mkdir()
        for speaker, own in lines.items():
            write_text(draft / f"{slug(speaker)}.csv", "".join(own))
    # Piper reads quoted CSV, in which one unclosed quote of LJSpeech's table would swallow the next rows.
    with whole(folder / "piper.csv") as draft, draft.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="|", lineterminator="\n").writerows(
            (f"{utterance.id}.wav", utterance.speaker, _field(utterance.spoken)) for utterance in ordered
        )


def _field(text: str) -> str:
    """LJSpeech's table has no way to escape a bar or a line break."""
    return " ".join(text.replace("|", " ").split())
