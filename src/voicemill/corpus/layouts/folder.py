"""Finding the datasets among the files of a recordings folder."""

import re
from collections.abc import Sequence
from pathlib import Path

from voicemill.corpus.layouts.finder import Finder
from voicemill.corpus.layouts.listing import PAPERWORK, LeftOut, Listing
from voicemill.corpus.layouts.manifest import NoFiles, read_manifest
from voicemill.corpus.layouts.published import read_libri, read_vctk
from voicemill.corpus.layouts.tables import NoManifest
from voicemill.corpus.sidecars import is_sidecar

# Downloaders leave a .json beside each recording, and LibriTTS has two tables for each chapter.
MAY_BE_MANIFEST = re.compile(
    r"(?<!\.trans)(?<!\.book)\.([ct]sv|jsonl|ndjson)$|(manifest|metadata)[^/]*\.(json|xlsx?|ods)$",
    re.IGNORECASE,
)
MEANT_AS_MANIFEST = re.compile(r"(^|/)(manifest|metadata)\.\w+$", re.IGNORECASE)
CORRECTIONS = re.compile(r"(^|/)corrections[^/]*$", re.IGNORECASE)  # they too name recordings and times


def find_datasets(root: Path, files: Sequence[str], finder: Finder) -> Listing:
    """`claimed` leaves the files that are recordings and sidecars like any other."""
    listing = Listing()
    for file in files:
        if MAY_BE_MANIFEST.search(file) and not CORRECTIONS.search(file):
            is_meant = bool(MEANT_AS_MANIFEST.search(file))
            try:
                read_manifest(root, file, finder, listing, may_lack_header=is_meant)
            except NoManifest as error:
                if is_meant or isinstance(error, NoFiles):
                    listing.notes.append(f"Not read as a manifest: {error}")
    for read in (read_vctk, read_libri):
        read(root, [file for file in files if file not in listing.claimed], listing)
    if listing.claimed:
        _claim_the_rest(files, listing)
    return listing


def top_folder(path: str) -> str:
    return path.partition("/")[0] if "/" in path else ""


def _claim_the_rest(files: Sequence[str], listing: Listing) -> None:
    """A dataset's folder, such as clips/, is not a speaker, so nobody owns a file there that has no row."""
    taken = set(map(top_folder, listing.claimed))
    ownerless = {top_folder(row.recording) for row in listing.rows} - {row.speaker for row in listing.rows}
    for file in files:
        if file in listing.claimed or is_sidecar(file):
            continue
        top = top_folder(file)
        if PAPERWORK.search(file) and (top in taken or not top):
            listing.claimed.add(file)
        elif top in ownerless:
            listing.claimed.add(file)
            listing.left_out.append(LeftOut(file, "not listed: no row of the dataset names it"))
