"""Making sure that the results folder is Voicemill's own, and is what Snakemake takes it to be."""

import os
import sys
import uuid
from collections.abc import Iterable
from pathlib import Path

from voicemill.corpus.people.register import restore_register
from voicemill.drafts import DRAFT
from voicemill.errors import VoicemillError
from voicemill.files import digest, read_json, remove, write_text
from voicemill.locks import claim
from voicemill.training.layout import TOKEN_LIST
from voicemill.training.speaker_ids import RECORD, restore_ids
from voicemill.workflow.speakers import MIXED_FOLDER, TABLE

MARKER = "voicemill.txt"
WRITTEN = ("work", "corpus", "espnet", "training", "voice", "evaluation", "vast", "logs", "report.html")
EXPORTS = ("vits2/", "ljspeech/", "huggingface/")


def check_results(results: Path, recordings: Iterable[Path]) -> None:
    """`recordings` are the real places of the recordings: their folder, and where links in it lead."""
    if str(results).startswith("-") or not set("{}").isdisjoint(str(results)):
        raise VoicemillError("results: Snakemake cannot use a path that holds { or }, or starts with a dash.")
    if results.exists() and not results.is_dir():
        raise VoicemillError(f"results: {results} is a file, not a folder.")
    check_apart(results, WRITTEN, recordings)
    if not (results / MARKER).exists() and (
        taken := [name for name in WRITTEN if (results / name).is_file() or any((results / name).glob("*"))]
    ):
        raise VoicemillError(
            f"{results / taken[0]} holds files that Voicemill would replace, and {results / MARKER} is not "
            "there to show that they are Voicemill's. Set `results` to another folder or, if they are, "
            "create that file."
        )


def check_apart(results: Path, names: Iterable[str], recordings: Iterable[Path]) -> None:
    # As text, since there is a place for each of many thousand links.
    written = [f"{(results / name).resolve()}/" for name in names]
    for place in recordings:
        own = f"{place}/".replace("//", "/")
        if any(own.startswith(folder) or folder.startswith(own) for folder in written):
            raise VoicemillError(
                f"The results folder, {results}, overlaps the recordings in {place}. "
                "Voicemill never writes among recordings: set `results` to another folder."
            )


def lock_results(results: Path) -> None:
    claim(Path(".snakemake", "voicemill"), "this folder")
    claim(results, results)


def drafts_in(results: Path) -> list[Path]:
    """What killed jobs left. Not training's, which can still be saving after its run has died."""
    places = ("", "work/**/", "corpus/", "corpus/wavs/", "espnet/**/", "voice/", "evaluation/", *EXPORTS)
    return [draft for place in places for draft in results.glob(f"{place}{DRAFT}.*")]


def prepare_results(results: Path) -> None:
    """Before a run: lock and mark the folder, and make stale what Snakemake cannot see to be so."""
    lock_results(results)
    work = results / "work"
    restore_register(results, work / TABLE, work / "recordings" / MIXED_FOLDER)
    _tie_to_snakemake(results)
    for draft in drafts_in(results):
        remove(draft)
    for dump in work.glob("speakers/*/dump.json"):
        folder = results / "corpus" / "wavs" / dump.parent.name
        there = set(os.listdir(folder)) if folder.is_dir() else set()  # noqa: PTH208 (no Path for each clip)
        if any(own["wav"].rpartition("/")[2] not in there for own in read_json(dump)["utterances"]):
            dump.unlink()
    if not (results / RECORD).exists():
        restore_ids(results, results / "voice" / "voice.onnx.json")
        remove(results / "espnet" / TOKEN_LIST)


def _markers(results: Path) -> tuple[Path, Path]:
    """Snakemake keeps each output's settings by path, in .snakemake/. Without them it sees no change.

    So the marker has a twin there. If they differ, the results were moved or built from another folder.
    """
    return results / MARKER, Path(".snakemake", "voicemill", digest(str(results)))


def _is_tied(results: Path) -> bool:
    marker, twin = _markers(results)
    return marker.exists() and twin.exists() and marker.read_bytes() == twin.read_bytes()


def why_rebuilt(results: Path) -> str | None:
    """What the user should know if the next run cannot use the last one's work."""
    marker, twin = _markers(results)
    if not _is_tied(results) and (results / "work").exists():
        return f"{results} was built elsewhere or .snakemake/ is gone, so the corpus is rebuilt."
    if twin.exists() and not marker.exists():
        return (
            f"The last run's results folder, {results}, is gone, so all is built anew, with new speaker ids. "
            "If you moved it, stop here, and set `results` in the config to its new place."
        )
    return None


def _tie_to_snakemake(results: Path) -> None:
    if _is_tied(results):
        return
    if reason := why_rebuilt(results):
        print(reason, file=sys.stderr)
    remove(results / "work")
    text = f"Voicemill replaces and removes files in: {', '.join(WRITTEN)}.\n{uuid.uuid4()}\n"
    for marker in _markers(results):
        write_text(marker, text)
