"""Finding the recordings, and sharing them out among jobs by their content."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from voicemill.errors import VoicemillError
from voicemill.files import digest, file_digest, read_json, write_json

# Transcripts, cover images and what file managers leave behind. Anything else may hold audio.
NOT_RECORDINGS = re.compile(
    r"^\.|^(__MACOSX|@eaDir|thumbs\.db|desktop\.ini)$|\.(txt|srt|vtt|jpe?g|png|gif|webp|bmp)$", re.IGNORECASE
)
# A file of this size gets its own job. Among many files it must be larger: a job takes a while to start.
OWN_JOB_BYTES = 1_000_000
MANY_FILES, OWN_JOB_BYTES_AMONG_MANY = 50, 30_000_000
FILES_PER_JOB, BYTES_PER_JOB = 250, 500_000_000


class Source(NamedTuple):
    path: str  # relative to the recordings folder
    digest: str

    @property
    def name(self) -> str:
        return printable(self.path)


def printable(path: str) -> str:
    """Old archives have names that are not UTF-8. Such bytes are shown as \\xe9."""
    return os.fsencode(path).decode("utf-8", "backslashreplace")


def slug(speaker: str) -> str:
    """A name that is safe in a path, a wildcard and an ESPnet key, and that no other speaker gets."""
    if re.fullmatch(r"[a-z0-9_]{1,40}", speaker):
        return speaker
    letters = unicodedata.normalize("NFKD", speaker).encode("ascii", "ignore").decode().lower()
    return "-".join([*re.findall(r"[a-z0-9]+", letters[:30]), digest(speaker)[:8]])


class Inventory:
    """The files of each speaker. `loose` has those that lie in no speaker's folder."""

    def __init__(self, root: Path) -> None:
        layout = f"Put each speaker's recordings in a folder of their own: {root / '<speaker>' / '<file>'}"
        if not root.is_dir():
            raise VoicemillError(f"There is no recordings folder at {root.absolute()}.\n{layout}")
        self.root = root
        self.speakers: dict[str, list[str]] = {}
        self.loose: list[str] = []
        self.places = {root.resolve()}  # with where its links lead
        for entry in _entries(root):
            if entry.is_dir():
                # macOS stores accents decomposed, and nobody types them so.
                speaker = unicodedata.normalize("NFC", printable(entry.name))
                self.speakers.setdefault(speaker, []).extend(self._walk(entry, entry.name, {root.resolve()}))
            else:
                self.loose.append(printable(entry.name))
        if not any(self.speakers.values()):
            raise VoicemillError(f"Found no speaker with recordings in {root.absolute()}.\n{layout}")

    def _walk(self, folder: os.DirEntry[str], prefix: str, above: set[Path]) -> Iterator[str]:
        real = Path(folder).resolve()
        if real in above:  # a link back up
            return
        if folder.is_symlink():
            self.places.add(real)
        for entry in _entries(folder):
            if os.path.isdir(entry):  # noqa: PTH112 (DirEntry's own test raises on a loop of links)
                yield from self._walk(entry, f"{prefix}/{entry.name}", above | {real})
            elif entry.is_symlink() or entry.is_file():
                if entry.is_symlink():
                    self.places.add(Path(os.path.realpath(entry)))
                yield f"{prefix}/{entry.name}"

    def batches(self, cache_file: Path, preview: bool) -> dict[str, dict[str, list[Source]]]:
        """For each speaker, the files of each job.

        A file is hashed only when its size or dates have changed. A preview writes nothing, and
        skips new files: they need work whatever they hold.
        """
        old = read_json(cache_file) if cache_file.exists() else {}
        new: dict[str, tuple[list[int], str]] = {}
        for path in (path for paths in self.speakers.values() for path in paths):
            name, file = printable(path), self.root / path
            try:
                status = file.stat()
                stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
                if name in old and old[name][0] == stamp:
                    new[name] = stamp, old[name][1]
                else:
                    new[name] = stamp, digest(name) if preview and name not in old else file_digest(file)
            except OSError:  # the job will give the reason
                new[name] = [0], digest(name)
        if not preview and {name: list(entry) for name, entry in new.items()} != old:
            write_json(cache_file, new)
        return {speaker: _share_out(paths, new) for speaker, paths in self.speakers.items()}


def _share_out(paths: Sequence[str], known: Mapping[str, tuple[list[int], str]]) -> dict[str, list[Source]]:
    """A long recording is one job, and short ones share a few. Copies of a file meet in one job."""
    sizes = {path: known[printable(path)][0][0] for path in paths}
    long = OWN_JOB_BYTES_AMONG_MANY if len(paths) > MANY_FILES else OWN_JOB_BYTES
    short = [size for size in sizes.values() if size < long]
    # A power of two, which changes seldom as files are added.
    jobs = 1 << max(len(short) // FILES_PER_JOB, sum(short) // BYTES_PER_JOB).bit_length()
    batches = defaultdict(list)
    for path in sorted(paths, key=lambda path: (len(path), path)):  # "a.mp3" before "a (copy).mp3"
        content = known[printable(path)][1]
        key = content if sizes[path] >= long else f"short{int(content, 16) % jobs}"
        batches[key].append(Source(path, content))
    return dict(sorted(batches.items()))


def _entries(folder: Path | os.DirEntry[str]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return sorted((e for e in entries if not NOT_RECORDINGS.search(e.name)), key=lambda e: e.name)
    except OSError as error:
        raise VoicemillError(f"Cannot read the folder {os.fspath(folder)}: {error.strerror}.") from None
