"""Finding the recordings, and sharing them out among jobs by their content."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from voicemill.corpus.given import Given
from voicemill.corpus.sidecars import TRANSCRIPT, TURNS, is_sidecar, pair
from voicemill.errors import VoicemillError
from voicemill.files import digest, file_digest, read_json, write_json

# Cover images and what file managers leave behind. Anything else but a sidecar may hold audio.
NOT_RECORDINGS = re.compile(
    r"^\.|^(__MACOSX|@eaDir|thumbs\.db|desktop\.ini)$|\.(jpe?g|png|gif|webp|bmp)$", re.IGNORECASE
)
MIXED = ""  # in place of a speaker's name, for the recordings that hold several people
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
    """The files of each speaker. `mixed` has those that lie in no folder, or in one of `mixed_folders`."""

    def __init__(self, root: Path, mixed_folders: Iterable[str] = ()) -> None:
        layout = (
            f"Put each speaker's recordings in a folder of their own, {root / '<speaker>' / '<file>'}, "
            f"and episodes with several people directly in {root}."
        )
        if not root.is_dir():
            raise VoicemillError(f"There is no recordings folder at {root.absolute()}.\n{layout}")
        self.root = root
        self.speakers: dict[str, list[str]] = {}
        self.mixed: list[str] = []
        self._sidecars: list[str] = []
        self._known: dict[str, tuple[list[int], str]] = {}
        self.places = {root.resolve()}  # with where its links lead
        for entry in _entries(root):
            if os.path.isdir(entry):  # noqa: PTH112
                # macOS stores accents decomposed, and nobody types them so.
                speaker = unicodedata.normalize("NFC", printable(entry.name))
                self.speakers.setdefault(speaker, []).extend(self._walk(entry, entry.name, {root.resolve()}))
            else:
                self.mixed.extend(self._file(entry, entry.name))
        for name in mixed_folders:
            if (files := self.speakers.pop(unicodedata.normalize("NFC", name), None)) is None:
                raise VoicemillError(f"mixed: there is no folder {name!r} directly in {root}.")
            self.mixed += files
        if not self.recordings:
            raise VoicemillError(f"Found no recordings in {root.absolute()}.\n{layout}")
        self.beside = pair(self.recordings, self._sidecars)

    @property
    def recordings(self) -> list[str]:
        return [*(path for paths in self.speakers.values() for path in paths), *self.mixed]

    def _walk(self, folder: os.DirEntry[str], prefix: str, above: set[Path]) -> Iterator[str]:
        real = Path(folder).resolve()
        if real in above:  # a link back up
            return
        if folder.is_symlink():
            self.places.add(real)
        for entry in _entries(folder):
            if os.path.isdir(entry):  # noqa: PTH112 (DirEntry's own test raises on a loop of links)
                yield from self._walk(entry, f"{prefix}/{entry.name}", above | {real})
            else:
                yield from self._file(entry, f"{prefix}/{entry.name}")

    def _file(self, entry: os.DirEntry[str], path: str) -> Iterator[str]:
        if entry.is_symlink():
            self.places.add(Path(os.path.realpath(entry)))
        elif not entry.is_file():
            return
        if is_sidecar(path):
            self._sidecars.append(path)
        else:
            yield path

    def digest(self, path: str) -> str:
        """Of a recording or a sidecar, after `batches`."""
        return self._known[printable(path)][1]

    def given(self, recordings: Iterable[str]) -> list[Given]:
        """The user's words for these recordings, after `batches`."""
        return [
            Given(printable(path), file, self.digest(file))
            for path in recordings
            for file in self.beside.get(path, ())
            if TRANSCRIPT.search(file)
        ]

    def turn_files(self, sources: Iterable[Source]) -> dict[str, Source]:
        """The RTTM file of each recording that has one, after `batches`."""
        return {
            source.path: Source(file, self.digest(file))
            for source in sources
            for file in sorted(self.beside.get(source.path, ()), key=len)  # a.mp3.rttm wins over a.rttm
            if TURNS.search(file)
        }

    def batches(self, cache_file: Path, preview: bool) -> dict[str, dict[str, list[Source]]]:
        """For each speaker, and for MIXED, the files of each job.

        A file is hashed only when its size or dates have changed. A preview writes nothing, and
        skips new files: they need work whatever they hold.
        """
        old = read_json(cache_file) if cache_file.exists() else {}
        new = self._known
        for path in [*self.recordings, *(file for files in self.beside.values() for file in files)]:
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
        owners = {**self.speakers, MIXED: self.mixed}
        return {speaker: _share_out(paths, new) for speaker, paths in owners.items()}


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
