"""The record of speaker ids. It only grows, and it is no rule's output, so nothing deletes it."""

from collections.abc import Iterable
from pathlib import Path

from voicemill.errors import VoicemillError, check_format
from voicemill.files import read_json, write_json
from voicemill.speech import folder

FORMAT = 1
RECORD = "speaker_ids.json"


def load_ids(results: Path) -> dict[str, int]:
    record = results / RECORD
    if not record.exists():
        return {}
    try:
        stored = read_json(record)
        check_format(stored["format"], FORMAT, record)
        ids = {name: int(number) for name, number in stored["speakers"].items()}
        if len(set(ids.values())) < len(ids) or min(ids.values(), default=0) < 0:
            raise ValueError("an id is negative or stands twice")
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise VoicemillError(
            f"The record of speaker ids, {record}, is damaged ({error}). Restore it from a backup, or "
            "remove it to have it restored from the exported voice."
        ) from None
    return ids


def restore_ids(results: Path, voice_config: Path) -> None:
    """Write a lost record anew from the exported voice, which has every id that a user can have seen."""
    if voice_config.exists():
        with folder.voice_config(voice_config.parent) as config:
            former = {name: own["id"] for name, own in config["voicemill"]["not_selected"].items()}
            ids = former | config["speaker_id_map"]
        _save(results, {name: number for name, number in ids.items() if number is not None})


def _save(results: Path, ids: dict[str, int]) -> None:
    write_json(results / RECORD, {"format": FORMAT, "speakers": ids})


def assign_ids(results: Path, speakers: Iterable[str]) -> dict[str, int]:
    """The ids of everyone who was ever selected. Newcomers get the next free ones."""
    ids = load_ids(results)
    if new := sorted(set(speakers) - set(ids)):
        first = max(ids.values(), default=-1) + 1
        ids |= {name: number for number, name in enumerate(new, first)}
        _save(results, ids)
    return ids
