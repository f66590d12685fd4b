"""Finding the recordings, and sharing them out among jobs by their content."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import filterfalse
from pathlib import Path
from typing import NamedTuple

from voicemill.corpus.given import Given
from voicemill.corpus.layouts.finder import Finder
from voicemill.corpus.layouts.folder import find_datasets, top_folder
from voicemill.corpus.layouts.listing import LeftOut, Listing, ReadyClip
from voicemill.corpus.layouts.manifest import read_manifest
from voicemill.corpus.layouts.tables import AUDIO_NAME
from voicemill.corpus.sidecars import TRANSCRIPT, TURNS, is_sidecar, pair
from voicemill.corpus.walk import files_in, folders_in
from voicemill.errors import VoicemillError, some
from voicemill.files import digest, file_digest, read_json, write_json

MIXED = ""  # in place of a speaker's name, for the recordings that hold several people
# A file of this size gets its own job. Among a speaker's many it must be larger: a job is slow to start.
OWN_JOB_BYTES = 1_000_000
MANY_FILES, OWN_JOB_BYTES_AMONG_MANY = 50, 30_000_000
FILES_PER_JOB, BYTES_PER_JOB = 1000, 500_000_000
MOST_REMARKS = 10


class Source(NamedTuple):
    path: str  # relative to the recordings folder
    digest: str

    @property
    def name(self) -> str:
        return printable(self.path)


def printable(path: str) -> str:
    """Old archives have names that are not UTF-8. Such bytes are shown as \\xe9."""
    return path if path.isascii() else os.fsencode(path).decode("utf-8", "backslashreplace")


def slug(speaker: str) -> str:
    """A name that is safe in a path, a wildcard and an ESPnet key, and that no other speaker gets."""
    if re.fullmatch(r"[a-z0-9_]{1,40}", speaker):
        return speaker
    letters = unicodedata.normalize("NFKD", speaker).encode("ascii", "ignore").decode().lower()
    return "-".join([*re.findall(r"[a-z0-9]+", letters[:30]), digest(speaker)[:8]])


class Inventory:
    """The files of each speaker. `mixed` has those that lie in no folder, in one of `mixed_folders`,
    or under several speakers in a manifest.

    `recordings` is a folder or a manifest. `rows` has what datasets say of their recordings, and `left_out`
    and `notes` what is wrong with those datasets.
    """

    def __init__(self, recordings: Path, mixed_folders: Iterable[str] = ()) -> None:
        self.root = root = recordings.parent if recordings.is_file() else recordings
        layout = (
            f"Put each speaker's recordings in a folder of their own, {root / '<speaker>' / '<file>'}, "
            f"and episodes with several people directly in {root}. Or name a manifest or a dataset's folder."
        )
        if not root.is_dir():
            advice = f"Run this in your project's folder, or set `recordings` in config.yaml.\n{layout}"
            advice = "Write the path with /, not \\." if "\\" in str(root) else advice
            raise VoicemillError(f"There is no recordings folder at {root.absolute()}.\n{advice}")
        if recordings.is_file() and AUDIO_NAME.search(recordings.name):
            raise VoicemillError(
                f"recordings: {recordings} is a single recording. Name a folder, with a folder for each "
                "speaker in it, and any episodes with several people beside those."
            )
        self.speakers: dict[str, list[str]] = {}
        self.mixed: list[str] = []
        self._shared: set[str] = set()
        self._known: dict[str, tuple[list[int], str]] = {}
        files: list[str] = []
        folders: list[str] = []
        finder, listing, mixed = Finder(root), Listing(), set(map(_speaker, mixed_folders))
        self.places = finder.places  # of the recordings, with where links lead
        if recordings.is_file():
            read_manifest(root, recordings.name, finder, listing, may_lack_header=True)
        else:
            files, folders = files_in(root, self.places), folders_in(root)
            listing = find_datasets(root, [f for f in files if _speaker(top_folder(f)) not in mixed], finder)
        self._add_files([path for path in files if path not in listing.claimed], folders, listing)
        for name in sorted(mixed):
            if (own := self.speakers.pop(name, None)) is None:
                raise VoicemillError(f"mixed: there is no folder {name!r} directly in {root}.")
            self.mixed += own
        names = {name: _speaker(name) for name in {row.speaker for row in listing.rows}}
        listing.rows = [
            row if names[row.speaker] == row.speaker else row._replace(speaker=names[row.speaker])
            for row in listing.rows
        ]
        self.rows = listing.by_recording()
        self._add_rows()
        self.left_out = sorted(LeftOut(*map(printable, row)) for row in listing.left_out)
        self.notes = list(map(printable, listing.notes))
        if not self.recordings:
            advice = "\n".join(self.remarks()) or layout
            raise VoicemillError(f"Found no recordings in {recordings.absolute()}.\n{advice}")
        without_text = [
            path
            for path in self.recordings
            if path not in self.rows or not all(row.text or row.has_text_file for row in self.rows[path])
        ]
        sidecars = [
            path for path in files + finder.sidecars if path not in listing.claimed and is_sidecar(path)
        ]
        self.beside = pair(without_text, sidecars)

    def _add_files(self, files: Iterable[str], folders: Iterable[str], listing: Listing) -> None:
        of_datasets = set(map(top_folder, listing.claimed))
        self.speakers |= {_speaker(name): [] for name in folders if name not in of_datasets}
        for path in filterfalse(is_sidecar, files):
            folder = top_folder(path)
            (self.speakers.setdefault(_speaker(folder), []) if folder else self.mixed).append(path)

    def _add_rows(self) -> None:
        for path, rows in self.rows.items():
            owners = [self.speakers.setdefault(speaker, []) for speaker in {row.speaker for row in rows}]
            if len(owners) == 1:
                owners[0].append(path)
            else:  # so that it is cleaned once
                self.mixed.append(path)
                self._shared.add(path)
        self.speakers = dict(sorted(self.speakers.items()))

    @property
    def recordings(self) -> list[str]:
        return [*(path for paths in self.speakers.values() for path in paths), *self.mixed]

    def remarks(self) -> list[str]:
        """What the user should know of their datasets, in a few lines."""
        lines = [f"Left out {row.recording} ({row.reason})." for row in self.left_out[:MOST_REMARKS]]
        if more := self.left_out[MOST_REMARKS:]:
            lines.append(f"Left out {len(more)} more, which rejected.tsv lists.")
        return lines + some(self.notes, 2 * MOST_REMARKS, "\n").splitlines()

    def digest(self, path: str) -> str:
        """Of a recording or a sidecar, after `batches`."""
        return self._known[printable(path)][1]

    def size(self, path: str) -> int:
        return self._known[printable(path)][0][0]

    def ready(self, recordings: Iterable[str]) -> dict[str, list[ReadyClip]]:
        """The ready-cut clips in those of these recordings that have any."""
        return {
            printable(path): [
                ReadyClip(row.start or 0, row.end, row.speaker if path in self._shared else None)
                for row in self.rows[path]
            ]
            for path in recordings
            if path in self.rows
        }

    def given(self, recordings: Iterable[str], speakers: Container[str] | None = None) -> list[Given]:
        """The user's words for these recordings, after `batches`. Of a shared one, those of `speakers`."""
        found = []
        for path in recordings:
            name = printable(path)
            for row in self.rows.get(path, ()):
                if row.text and (speakers is None or row.speaker in speakers):
                    found.append(Given(name, row.file, "", row.text, row.start, row.end))
            for file in filter(TRANSCRIPT.search, self._beside(path)):
                found.append(Given(name, file, self.digest(file)))
        return found

    def _beside(self, path: str) -> list[str]:
        return [
            *self.beside.get(path, ()),
            *(row.file for row in self.rows.get(path, ()) if row.has_text_file),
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
        root = os.fspath(self.root)
        for path in (file for recording in self.recordings for file in (recording, *self._beside(recording))):
            name = printable(path)
            try:
                status = os.stat(os.path.join(root, path))  # noqa: PTH116, PTH118 (a Path costs more than the call)
                stamp = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
                if name in old and old[name][0] == stamp:
                    new[name] = stamp, old[name][1]
                else:
                    new[name] = (
                        stamp,
                        digest(name) if preview and name not in old else file_digest(self.root / path),
                    )
            except OSError:  # the job will give the reason
                new[name] = [0], digest(name)
        if not preview and {name: list(entry) for name, entry in new.items()} != old:
            write_json(cache_file, new)
        # A speaker's jobs read mixed batches beside their own, and tell them apart by key.
        mixed = {f"mixed{key}": own for key, own in _share_out(self.mixed, new, OWN_JOB_BYTES).items()}
        filed = {
            speaker: _share_out(
                paths, new, OWN_JOB_BYTES_AMONG_MANY if len(paths) > MANY_FILES else OWN_JOB_BYTES
            )
            for speaker, paths in self.speakers.items()
        }
        return {**filed, MIXED: mixed}


def _share_out(
    paths: Sequence[str], known: Mapping[str, tuple[list[int], str]], long: int
) -> dict[str, list[Source]]:
    """A long recording is one job, and short ones share a few. Copies of a file meet in one job."""
    sizes = {path: known[printable(path)][0][0] for path in paths}
    short = [size for size in sizes.values() if size < long]
    # A power of two, which changes seldom as files are added.
    jobs = 1 << max(len(short) // FILES_PER_JOB, sum(short) // BYTES_PER_JOB).bit_length()
    batches = defaultdict(list)
    for path in sorted(paths, key=lambda path: (len(path), path)):  # "a.mp3" before "a (copy).mp3"
        content = known[printable(path)][1]
        key = content if sizes[path] >= long else f"short{int(content, 16) % jobs}"
        batches[key].append(Source(path, content))
    return dict(sorted(batches.items()))


def _speaker(name: str) -> str:
    """macOS stores accents decomposed, and nobody types them so."""
    return unicodedata.normalize("NFC", printable(name))
