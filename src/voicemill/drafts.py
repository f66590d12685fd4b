"""Writing a file whole or not at all. It stands apart from files.py, so that speaking needs no pydantic."""

import errno
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from voicemill.errors import VoicemillError

DRAFT = ".partial"
NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
PROBE_BYTES = 1 << 20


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
    draft = path.with_name(f"{DRAFT}{writer}.{path.name}")
    remove(draft)
    try:
        yield draft
        if draft.is_dir():
            remove(path)
        else:
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
        draft.replace(path)
    except VoicemillError:
        raise
    except Exception as error:
        cause = error if isinstance(error, OSError) and error.errno else _refusal(draft)
        if cause is None or cause.errno not in NO_ROOM:
            raise
        # The first error names the draft, the source of a copy, or nothing.
        raise OSError(cause.errno, cause.strerror, str(path)) from error
    finally:
        remove(draft)


def _refusal(draft: Path) -> OSError | None:
    """Why the draft cannot grow, if so. libsndfile, torch and others do not pass on why a write failed."""
    try:
        with (draft / DRAFT if draft.is_dir() else draft).open("ab") as file:
            file.write(os.urandom(PROBE_BYTES))
    except OSError as error:
        return error
    return None
