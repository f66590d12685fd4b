"""Reading a small table that a spreadsheet or a text editor has saved."""

import csv
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from voicemill.errors import VoicemillError
from voicemill.text_files import read_user_text

SEPARATORS = "\t;,"
MOST_BYTES = 50_000_000
# The quote that keeps a spreadsheet from running a cell as a formula.
GUARD = re.compile(r"^'(?='*[=+@-])")


def read_sheet(
    path: Path, columns: Sequence[str], keys: Sequence[str]
) -> Iterator[tuple[int, dict[str, str]]]:
    """The line number and the cells of each row. The header is the first line with `columns[0]`.

    `keys` are what that column holds. They tell a new row from the next line of a cell, so that an
    unclosed quote cannot swallow rows.
    """
    key = columns[0]
    if path.stat().st_size > MOST_BYTES:
        raise VoicemillError(f"{path} has over {MOST_BYTES // 10**6} MB, and is too large to be this table.")
    if not (text := read_user_text(path)).strip():
        return
    lines = enumerate(re.split(r"\r\n|\r|\n", text), 1)
    for _, line in lines:
        headers = {mark: [cell.strip().lower() for cell in _cells(line, mark)] for mark in SEPARATORS}
        separator = max(SEPARATORS, key=lambda mark: len(headers[mark]))
        if key in (header := headers[separator]):
            break
        if _has_key(line, separator, keys):
            raise _no_header(path, key)
    else:
        raise _no_header(path, key)
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise VoicemillError(f"{path} has the column {twice[0]} twice. Remove or rename one.")
    if missing := [name for name in columns if name not in header]:
        raise VoicemillError(f"{path} has no column named {missing[0]}. It needs {', '.join(columns)}.")

    rows: list[tuple[int, list[str]]] = []
    is_open = False
    for number, line in lines:
        if not is_open or _has_key(line, separator, keys):
            rows.append((number, []))
            is_open = False
        rows[-1][1].append(line)
        is_open ^= line.count('"') % 2 == 1
    for number, text in (row for first, parts in rows for row in _joined(first, parts, separator)):
        cells = _cells(text, separator)
        # A space after only some of the commas shows that those belong to a sentence.
        spaced = [cell.startswith(" ") for cell in cells[1:] if cell.strip() and separator != "\t"]
        if any(cell.strip() for cell in cells[len(header) :]) or (any(spaced) and not spaced[0]):
            raise VoicemillError(
                f"{path}, line {number} has more cells than it should. "
                f"Put a cell that holds {separator!r} in double quotes, and close each quote."
            )
        row = {name: GUARD.sub("", cell.strip()) for name, cell in zip(header, cells, strict=False)}
        if any(row.values()):
            yield number, row


def _joined(first: int, lines: list[str], separator: str) -> list[tuple[int, str]]:
    """One row if a quoted cell runs over these lines, and else one for each."""
    text = "\n".join(lines).rstrip("\n")
    try:
        next(csv.reader([text], delimiter=separator, strict=True), None)
    except csv.Error:
        return list(enumerate(lines, first))
    return [(first, text)]


def _cells(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, strict=True), [])
    except csv.Error:  # typed by hand: the quotes are part of the text
        return line.split(separator)


def _has_key(line: str, separator: str, keys: Sequence[str]) -> bool:
    cells = line.split(separator)
    return len(cells) > 1 and any(cell.strip(' "').lower() in keys for cell in cells)


def _no_header(path: Path, key: str) -> VoicemillError:
    return VoicemillError(
        f"{path} needs a header above its rows, with a column named {key}. "
        "Separate the cells with tabs, commas or semicolons."
    )
