"""Reading the corrections: the user's own file, then those that the report saved beside it."""

import difflib
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import pairwise
from math import isclose
from pathlib import Path
from typing import get_args

from voicemill.corpus.corrections import OF_PEOPLE, SAME_EDGE, SILENT_EDGES, Action, Correction
from voicemill.corpus.sheets import SPREADSHEET_ERROR, read_sheet, seconds_in
from voicemill.errors import VoicemillError, check_format
from voicemill.text.normalize import is_speakable

# The version that brought each action. A saved file states the least that it needs.
FORMATS = {"text": 1, "drop": 1, "skip": 1, "name": 2, "exclude": 2}
FORMAT = max(FORMATS.values())
COLUMNS = ("action", "recording", "start", "end", "value", "length")
ACTIONS = (*get_args(Action), *(f"undo {action}" for action in get_args(Action)))
CLIP_SECONDS = (0.5, 28)  # as for the settings under `segment`
LONGEST_NAME = 100
# Before a name that a spreadsheet could take for a number, a date, a truth value or an error. It gets a
# quote, as a formula does in any cell. The page uses this pattern too.
NOT_TEXT = r"(?!'*[=+@-])(?=.*[0-9]|'*(?:#|true$|false$))"

Key = tuple[Action, str, float, float]  # with the recording, the start and the end


def find_files(path: Path) -> list[Path]:
    """`corrections.tsv`, then `corrections-<date and time>.tsv`, under any name that saving gives them."""
    copy = r"( ?\(\d+\))?(\.\w+)*"
    name = re.compile(rf"(?i){re.escape(path.stem)}(-\d{{8}}-\d{{6,9}}(-\d+| copy| - Copy)?)?{copy}")
    beside = (file for file in path.parent.glob("*") if name.fullmatch(file.name))
    found = []
    for file in beside:
        if file.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
            raise VoicemillError(
                f"Voicemill cannot read the workbook {file}. Save it as tab-separated text or CSV, "
                "and move the workbook elsewhere."
            )
        if file == path or file.suffix.lower() in (".tsv", ".csv", ".txt"):
            found.append(file)
    dated = sorted((file.name[len(path.stem) :].split(".")[0], file) for file in found)
    for (date, first), (next_date, second) in pairwise(dated):
        if date == next_date:  # as when a spreadsheet has saved one as CSV
            raise VoicemillError(f"{first} and {second} are two versions of one file. Move one elsewhere.")
    return [file for _, file in dated]


def read_corrections(files: Collection[Path], recordings: Collection[str]) -> list[Correction]:
    """A row replaces that of an earlier file with the same action and stretch, and `undo` removes it."""
    rows: dict[Key, Correction] = {}
    for file in files:
        own: dict[Key, tuple[bool, Correction]] = {}
        for is_undo, row in _read(file):
            key = row.action, _typed(row.recording), row.start, row.stop
            if key in own and (own[key][0], own[key][1].value) != (is_undo, row.value):
                raise VoicemillError(f"{row.source} contradicts {own[key][1].source}. Remove one of them.")
            own[key] = is_undo, row
        for key, (is_undo, row) in own.items():
            if not rows.pop(key, None) and is_undo:
                for near in [old for old in rows if _is_near(old, key)]:
                    del rows[near]
            if not is_undo:
                rows[key] = row
    if rows:
        names = {_typed(name): name for name in recordings} | {name: name for name in recordings}
        for row in rows.values():
            row.recording = _recording(row, names)
    corrections = sorted(rows.values(), key=lambda row: (row.recording, row.start, row.stop, row.action))
    for first, second in pairwise(row for row in corrections if row.action == "text"):
        if first.recording == second.recording and first.stop - second.start > SILENT_EDGES:
            raise VoicemillError(f"The texts in {first.source} and {second.source} overlap. Remove one.")
    return corrections


def _is_near(first: Key, second: Key) -> bool:
    return first[:2] == second[:2] and all(map(partial(isclose, abs_tol=SAME_EDGE), first[2:], second[2:]))


def _read(path: Path) -> Iterator[tuple[bool, Correction]]:
    rows = list(read_sheet(path, COLUMNS[:4], ("format", *ACTIONS)))
    # The version is a row, so that it is found wherever sorting has put it.
    for _, cells in rows:
        if cells.get("action", "").lower() == "format":
            stated = cells.get("value") or next(filter(str.isdigit, cells.values()), "none")
            if (version := re.sub(r"[.,]0*$", "", stated)) not in map(str, FORMATS.values()):
                check_format(version, FORMAT, path)
    for number, cells in rows:
        source, action = f"{path}, line {number}", " ".join(cells.get("action", "").lower().split())
        if action == "format":
            continue
        if action not in ACTIONS:
            raise VoicemillError(f"{source}: the action {action!r} is none of {', '.join(ACTIONS)}.")
        start, end, length = (seconds_in(cells.get(name, ""), source) for name in ("start", "end", "length"))
        row = Correction(
            action=action.removeprefix("undo "),
            recording=cells.get("recording", ""),
            start=start or 0,
            end=end,
            value=" ".join(cells.get("value", "").split()) if action in ("text", "name") else "",
            length=length,
            source=source,
        )
        if row.action != "skip" and (start is None or end is None):
            raise VoicemillError(f"{source}: `{action}` needs the clip's `start` and `end`.")
        if row.stop <= row.start:
            raise VoicemillError(f"{source}: the end must come after the start.")
        if SPREADSHEET_ERROR.fullmatch(row.value):
            raise VoicemillError(f"{source}: a spreadsheet took the {action} for a formula. Type it again.")
        if action == "text":
            _check_text(row)
        if action == "name":
            row.value = re.sub(f"(?i)^'{NOT_TEXT}", "", row.value)
            if not 0 < len(row.value) <= LONGEST_NAME:
                raise VoicemillError(f"{source}: `name` needs a `value` of 1 to {LONGEST_NAME} characters.")
        yield action.startswith("undo"), row


def _check_text(row: Correction) -> None:
    if not is_speakable(row.value):
        raise VoicemillError(f"{row.source}: `value` has no words. To be rid of the clip, use `drop`.")
    least, most = CLIP_SECONDS
    if not least <= round(row.stop - row.start, 3) <= most:
        raise VoicemillError(f"{row.source}: a text is for one clip, of {least} to {most} s.")


def _typed(name: str) -> str:
    """As the name comes out of a keyboard, on any system."""
    return unicodedata.normalize("NFC", " ".join(name.split())).replace("\\", "/")


def _recording(row: Correction, names: Mapping[str, str]) -> str:
    if name := names.get(row.recording) or names.get(_typed(row.recording)):
        return name
    hint = "".join(f" Did you mean {name}?" for name in difflib.get_close_matches(row.recording, names, 1))
    if_gone = "remove its rows"
    if row.action in OF_PEOPLE:
        if_gone = (
            "give this row a stretch of that person in another: without it, they are back under a number"
        )
    raise VoicemillError(
        f"{row.source}: there is no recording {row.recording!r} in the recordings folder.{hint} "
        f"Correct the name or, if that recording is gone, {if_gone}."
    )
