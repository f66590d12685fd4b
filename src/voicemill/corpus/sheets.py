"""Reading a table that a spreadsheet or a text editor has saved."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from voicemill.errors import VoicemillError
from voicemill.text_files import read_user_text

SEPARATORS = "\t;,"
MOST_BYTES = 50_000_000
# The quote that keeps a spreadsheet from running a cell as a formula.
GUARD = re.compile(r"^'(?='*[=+@-])")
SPREADSHEET_ERROR = re.compile(r"#(NAME\?|VALUE!|REF!|ERROR!)|Err:\d+")
TIME = re.compile(r"(?:(?:(\d\d?):)?(\d{1,4}):)?(\d{1,8}(?:[.,]\d*)?) ?s?")

Lines = Iterator[tuple[int, str]]
Rows = Iterator[tuple[int, dict[str, str]]]


def read_sheet(path: Path, columns: Sequence[str], keys: Sequence[str]) -> Rows:
    """The line number and the cells of each row. The header is the first line with `columns[0]`.

    `keys` are what that column holds.
    """

    def is_row(cells: Sequence[str]) -> bool:
        return len(cells) > 1 and any(cell.strip(' "').lower() in keys for cell in cells)

    if not (text := table_text(path, MOST_BYTES)).strip():
        return
    key, lines = columns[0], numbered(text)
    for _, line in lines:
        separator, header = as_header(line, SEPARATORS)
        if key in header or is_row(line.split(separator)):
            break
    if key not in header:
        raise VoicemillError(
            f"{path} needs a header above its rows, with a column named {key}. "
            "Separate the cells with tabs, commas or semicolons."
        )
    refuse_twice(path, header)
    if missing := [name for name in columns if name not in header]:
        raise VoicemillError(f"{path} has no column named {missing[0]}. It needs {', '.join(columns)}.")
    yield from read_rows(path, lines, header, separator, is_row, header)


def table_text(path: Path, most_bytes: int) -> str:
    if path.stat().st_size > most_bytes:
        raise VoicemillError(f"{path} has over {most_bytes // 10**6} MB, and is too large to be this table.")
    return read_user_text(path)


def numbered(text: str) -> Lines:
    return enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1)


def as_header(line: str, separators: str) -> tuple[str, list[str]]:
    """The separator that gives the most cells, and those in lower case."""
    headers = {mark: [cell.strip().lower() for cell in _cells(line, mark)] for mark in separators}
    return max(headers.items(), key=lambda item: len(item[1]))


def refuse_twice(path: Path, names: Sequence[str]) -> None:
    if twice := [name for name in names if name and names.count(name) > 1]:
        raise VoicemillError(f"{path} has the column {twice[0]} twice. Remove or rename one.")


def read_rows(
    path: Path,
    lines: Lines,
    header: Sequence[str],
    separator: str,
    is_row: Callable[[Sequence[str]], bool],
    prose: Sequence[str],
) -> Rows:
    """The rows below a header. The columns in `prose` may hold sentences.

    `is_row` tells a new row from the next line of a cell, so that an unclosed quote cannot swallow rows.
    """
    rows: list[tuple[int, list[str]]] = []
    is_open = False
    for number, line in lines:
        if not is_open or is_row(line.split(separator)):
            rows.append((number, []))
            is_open = False
        rows[-1][1].append(line)
        is_open ^= line.count('"') % 2 == 1
    for number, text in (row for first, parts in rows for row in _joined(first, parts, separator)):
        cells = _cells(text, separator)
        if "".join(cells[len(header) :]).strip() or _splits_a_sentence(cells, header, separator, prose):
            raise VoicemillError(
                f"{path}, line {number} has more cells than it should. "
                f"Put a cell that holds {separator!r} in double quotes, and close each quote."
            )
        row = {name: _unguarded(cell.strip()) for name, cell in zip(header, cells, strict=False)}
        if any(row.values()):
            yield number, row


def seconds_in(cell: str, source: str) -> float | None:
    if not cell:
        return None
    if not (found := TIME.fullmatch(cell)):
        raise VoicemillError(f"{source}: {cell!r} is not a time. Write 83.5, 83.5s or 0:01:23.")
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in found.groups("0"))
    return round(3600 * hours + 60 * minutes + seconds, 3)


def _splits_a_sentence(cells: list[str], header: Sequence[str], separator: str, prose: Sequence[str]) -> bool:
    """A space after only some of the commas shows that those belong to a sentence."""
    if separator not in ",;":
        return False
    after = [(name, cell[0] == " ") for name, cell in zip(header, cells[1:], strict=False) if cell.strip()]
    return any(spaced and name in prose for name, spaced in after) and not after[0][1]


def _unguarded(cell: str) -> str:
    return GUARD.sub("", cell) if cell.startswith("'") else cell


def _joined(first: int, lines: list[str], separator: str) -> list[tuple[int, str]]:
    """One row if a quoted cell runs over these lines, and else one for each."""
    text = "\n".join(lines).rstrip("\n")
    if len(lines) > 1 and _quoted_cells(text, separator) is None:
        return list(enumerate(lines, first))
    return [(first, text)]


def _cells(line: str, separator: str) -> list[str]:
    # Where the quotes do not add up, they were typed by hand and are part of the text.
    return ('"' in line and _quoted_cells(line, separator)) or line.split(separator)


def _quoted_cells(text: str, separator: str) -> list[str] | None:
    # A space before a quoted cell, as in: a.wav, "Yes, please."
    spaced = bool(re.match(rf'("[^"]*"|[^"{separator}]*)[{separator}] ', text))
    try:
        return next(csv.reader([text], delimiter=separator, strict=True, skipinitialspace=spaced), [])
    except csv.Error:
        return None
