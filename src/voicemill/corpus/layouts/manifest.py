"""From a manifest's rows to clips."""

import posixpath
import re
from collections.abc import Mapping
from pathlib import Path

from voicemill.corpus.layouts.finder import USUAL_FOLDERS, Finder
from voicemill.corpus.layouts.listing import Listing, Row
from voicemill.corpus.layouts.tables import NoManifest, read_table
from voicemill.corpus.sheets import SPREADSHEET_ERROR, seconds_in
from voicemill.errors import VoicemillError, some

NO_TEXT = re.compile(rf"<\s*no[_ ]text\s*>|{SPREADSHEET_ERROR.pattern}", re.IGNORECASE)
NO_TIME = ("", "na", "n/a", "nan", "null", "none")
EXPONENT = re.compile(r"\d(\.\d+)?e[-+]?\d\d?", re.IGNORECASE)
# With decimals after them, thousands cannot be taken for decimals: 1,204.5 or 1.204,5.
THOUSANDS = re.compile(r"(?<=\d)[.,'\s](?=\d{3}[.,]\d)")
LATEST_SECONDS = 24 * 3600


class NoFiles(NoManifest):
    """It has a manifest's columns, but is about files that are not here."""


def read_manifest(root: Path, file: str, finder: Finder, listing: Listing, may_lack_header: bool) -> None:
    """Add to `listing`. A row that cannot be used is left out, but one that may be misread stops the run."""
    path, beside = root / file, posixpath.dirname(file)
    table = list(read_table(path, may_lack_header))
    found = [finder.find(cells.get("audio", ""), beside) for _, cells in table]
    if not any(found):
        example = f", such as {table[0][1].get('audio', '')!r} in line {table[0][0]}" if table else ""
        raise NoFiles(
            f"{path} names no file that exists{example}. Give paths from {path.parent.absolute()}, "
            "or absolute ones."
        )
    has_speakers = any("speaker" in cells for _, cells in table)
    home, guessed = root.resolve().name, set()
    for (line, cells), recording in zip(table, found, strict=True):
        speaker, text = " ".join(cells.get("speaker", "").split()), " ".join(cells.get("text", "").split())
        if recording and not has_speakers:
            guessed.add(speaker := _folder_name(file, recording) or home)
        start, end = _times(cells, path, line)
        row = Row(recording or cells.get("audio", ""), speaker, file, line, text or None, start, end)
        if not recording:
            listing.leave_out(row, "missing file")
        elif not speaker:
            listing.leave_out(row, "no speaker")
        elif row.span[1] <= row.span[0]:
            listing.leave_out(row, "no length", " ends no later than it starts")
        elif NO_TEXT.fullmatch(text):
            listing.notes.append(f"{row.source} has {text} for a text, so Whisper's is used.")
            listing.rows.append(row._replace(text=None))
        else:
            listing.rows.append(row)
    if guessed and not beside and (len(guessed) > 1 or file != "metadata.csv"):  # LJSpeech is one reader
        listing.notes.append(f"{file} names no speakers, so they go by folder: {some(sorted(guessed), 5)}.")
    listing.claimed |= {file, *filter(None, found)}


def _folder_name(file: str, recording: str) -> str:
    """The speaker's folder that the manifest lies in, or else the one that the recording does."""
    folders = recording.split("/")[:-1]
    if recording.startswith(("/", "../")):
        folders.reverse()
    own = [name for name in folders if name.lower() not in (*USUAL_FOLDERS, "..", "")]
    return next(iter([*file.split("/")[:-1], *own]), "")


def _decimal(cell: str) -> str:
    return f"{float(cell):f}" if EXPONENT.fullmatch(cell) else THOUSANDS.sub("", cell)


def _times(cells: Mapping[str, str], path: Path, line: int) -> tuple[float | None, float | None]:
    def seconds(column: str) -> float | None:
        for name, unit in ((column, 1), (f"{column}_ms", 0.001)):
            if (cell := cells.get(name, "")).lower() not in NO_TIME:
                return round(unit * (seconds_in(_decimal(cell), f"{path}, line {line}") or 0), 3)
        return None

    start, end = seconds("start"), seconds("end")
    # Alone, a duration only describes the file.
    if start is not None and end is None and (duration := seconds("duration")):
        end = round(start + duration, 3)
    if max(start or 0, end or 0) > LATEST_SECONDS:
        raise VoicemillError(
            f"{path}, line {line} has a time past {LATEST_SECONDS // 3600} hours. Give times in seconds, "
            "or name the columns start_ms and end_ms."
        )
    return start, end
