"""Writing a file whole or not at all. It stands apart from files.py, so that speaking needs no pydantic."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def whole(path: Path, writer: str = "") -> Iterator[Path]:
    """Yield a draft path, and move the file or folder written there to `path` if the block succeeds.

    Where several may write the same path at once, each gives its own name as `writer`.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next attempt clears what a killed one left.
    draft = path.with_name(f".partial{writer}.{path.name}")
    remove(draft)
    try:
        yield draft
        if draft.is_dir():
            remove(path)
        else:
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        draft.replace(path)
    finally:
        remove(draft)
