"""The cells of a manifest, under Voicemill's names for its columns."""

import json
import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from voicemill.corpus.sheets import Rows, as_header, numbered, read_rows, refuse_twice, table_text
from voicemill.errors import VoicemillError

MOST_BYTES, MOST_LINES = 200_000_000, 1_000_000
SEPARATORS = "\t;,|"
TITLE_LINES = 100
# Without case, spaces and punctuation. Where a table has several, the first one counts.
NAMES = {
    "audio": "audiofilepath audiopath audiofile audiofilename filepath path filename wavpath wavfile "
    "wavfilename audio file recording wav clip",
    "speaker": "speaker speakername speakerid spk spkid voice reader clientid",
    "text": "normalizedtext textnormalized normalizedtranscription text transcript transcription sentence",
    "start": "start starttime startseconds startsec starts begin offset",
    "end": "end endtime endseconds endsec ends stop",
    "start_ms": "startms",
    "end_ms": "endms",
    "duration": "duration durations",
}
AUDIO_NAME = re.compile(r'\.(wav|flac|mp[34]|m4a|ogg|opus|aac|aiff?|webm|mkv|wma)[ "]*$', re.IGNORECASE)
JSON_START = re.compile(r"[^\s,\[\]]")


class NoManifest(VoicemillError):
    """The file is something else, which is no fault if it only lies among the recordings."""


def read_table(path: Path, may_lack_header: bool) -> Rows:
    """Each row's line number and cells."""
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers", ".parquet"):
        raise NoManifest(f"{path} is not a text file. Save it as CSV.")
    try:
        text = table_text(path, MOST_BYTES)
    except (VoicemillError, OSError) as error:
        raise NoManifest(str(error)) from None
    if max(text.count("\n"), text.count("\r")) > MOST_LINES:
        raise NoManifest(f"{path} has over {MOST_LINES:,} lines. Keep the speakers that you need.")
    if text[:1000].lstrip("[ \t\r\n").startswith("{"):
        return _json_rows(path, text)
    lines = numbered(text)
    for _, line in islice(lines, TITLE_LINES):
        separator, header = as_header(line, SEPARATORS)
        if _lists_clips(columns := _columns(header)):
            refuse_twice(path, [name for name in header if name in columns.values()])
            names = {name: column for column, name in columns.items()}
            header = [names.get(name, "") for name in header]
            return read_rows(path, lines, header, separator, partial(_is_row, header), ["text"])
    if may_lack_header and "|" in text[:1000]:
        return _bar_rows(text)
    raise _no_columns(path)


def _columns(names: Iterable[str]) -> dict[str, str]:
    """The table's own name for each column that it has."""
    plain = {re.sub(r"[\W_]", "", name.lower()): name for name in names}
    found = {column: [plain[name] for name in own.split() if name in plain] for column, own in NAMES.items()}
    return {column: own[0] for column, own in found.items() if own}


def _lists_clips(columns: Container[str]) -> bool:
    """Not a title such as "Audio", nor a downloader's list of files."""
    return "audio" in columns and ("speaker" in columns or "text" in columns)


def _is_row(header: Sequence[str], cells: Sequence[str]) -> bool:
    return len(cells) >= len(header) or any(map(AUDIO_NAME.search, cells))


def _no_columns(path: Path) -> NoManifest:
    return NoManifest(
        f"{path} needs a header above its rows, with the columns audio and speaker, and optionally text, "
        "start and end. Separate the cells with tabs, commas or semicolons."
    )


def _json_objects(path: Path, text: str) -> Iterator[tuple[int, dict[str, Any]]]:
    """One on each line, or in an array. Numbers stay as they were typed."""
    decoder = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None)
    number, counted, end = 1, 0, 0
    while found := JSON_START.search(text, end):
        number, counted = number + text.count("\n", counted, found.start()), found.start()
        try:
            values, stop = decoder.raw_decode(text, counted)
        except (ValueError, RecursionError):
            values = None
        if not isinstance(values, dict):
            fault = VoicemillError if end else NoManifest
            raise fault(f"{path}, line {number} is not a JSON object. Write one on each line.")
        yield number, values
        end = stop


def _json_rows(path: Path, text: str) -> Rows:
    known: dict[tuple[str, ...], dict[str, str]] = {}
    for number, values in _json_objects(path, text):
        keys = tuple(values)
        if keys not in known:
            if not known and not _lists_clips(_columns(keys)):
                raise NoManifest(f"{path}, line {number} needs the keys audio and speaker.")
            known[keys] = _columns(keys)
        cells = {column: values[name] for column, name in known[keys].items()}
        if isinstance(cells.get("audio"), dict):  # as Hugging Face's datasets write it
            cells["audio"] = cells["audio"].get("path")
        for column, cell in cells.items():
            if not isinstance(cell, str | None) or re.search("[\ud800-\udfff]", cell or ""):
                raise VoicemillError(
                    f"{path}, line {number}: {known[keys][column]} is not a text or a number."
                )
        yield number, {column: (cell or "").strip() for column, cell in cells.items()}


def _bar_rows(text: str) -> Rows:
    """LJSpeech's id|text|normalized text, or id|speaker|text as for Piper and VITS. Nothing is quoted."""
    rows = [
        (number, line.split("|")) for number, line in numbered(text) if "|" in line and line.strip("| \t")
    ]
    wide = [cells for _, cells in rows if len(cells) > 2]
    # A text is about as long as its normalized form, and a name is not.
    names = sum(len(cells[1].split()) <= 3 and 2 * len(cells[1]) < len(cells[-1]) for cells in wide)
    with_speakers = 2 * names > len(wide) or 4 * len({cells[1] for cells in wide}) <= len(wide) > 0
    for number, (audio, *cells) in rows:
        row = {"audio": audio.strip(), **({"speaker": cells.pop(0).strip()} if with_speakers else {})}
        yield number, {**row, "text": next((cell.strip() for cell in reversed(cells) if cell.strip()), "")}
