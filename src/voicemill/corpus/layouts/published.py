"""The folders of VCTK, LibriSpeech and LibriTTS. LJSpeech's table is a manifest."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from voicemill.corpus.layouts.listing import Listing, Row
from voicemill.corpus.layouts.tables import MOST_BYTES
from voicemill.corpus.sheets import numbered, table_text

SOUND = r"\.(?:wav|flac|mp3|ogg|opus)"
# wav48/p225/p225_001.wav in 0.80, and wav48_silence_trimmed/p225/p225_001_mic1.flac in 0.92.
VCTK = re.compile(
    rf"(?:(?P<base>.*/)?(?P<folder>wav[^/]*)/)?(?P<speaker>[^/]+)/(?P<id>(?P=speaker)_\d+)(?P<mic>_mic[12])?{SOUND}"
)
# 84/121123/84-121123-0000.flac in LibriSpeech, and 84/121123/84_121123_000007_000001.wav in LibriTTS.
LIBRI = re.compile(rf"(?P<folder>.*/)?(?P<id>(?P<chapter>(?P<speaker>\d+)[-_]\d+)(?:-\d+|_\d+_\d+)){SOUND}")


def read_vctk(root: Path, files: Sequence[str], listing: Listing) -> None:
    present, home = set(files), root.resolve().name
    clips: dict[tuple[str, str], Row] = {}
    for path in sorted(files):  # so that the first microphone is taken, where there are two
        if not (found := VCTK.fullmatch(path)):
            continue
        base, folder, speaker, name, mic = found.groups("")
        text = f"{base}txt/{speaker}/{name}.txt"
        if (
            text in present
            or (mic and re.fullmatch(r"p\d{3}|s5", speaker))
            or (folder or home).startswith("wav48")
        ):
            clips.setdefault((base, name), Row(path, speaker, text if text in present else ""))
            listing.claimed |= {path, text}
    listing.rows += clips.values()


def read_libri(root: Path, files: Sequence[str], listing: Listing) -> None:
    present = set(files)
    chapters = defaultdict(list)
    readers = defaultdict(set)
    for found in filter(None, map(LIBRI.fullmatch, files)):
        chapters[found["folder"] or "", found["chapter"], found["speaker"]].append(found)
        readers[found.string.partition("/")[0]].add(found["speaker"])
    for (folder, chapter, speaker), clips in chapters.items():
        top = folder.partition("/")[0]
        if len(readers[top]) == 1 and speaker not in (*folder.split("/"), root.resolve().name):
            speaker = top  # the user has filed one reader under a name
        table = f"{folder}{chapter}.trans.{'txt' if '-' in chapter else 'tsv'}"
        texts = _chapter_texts(root / table) if table in present else {}
        for clip in clips:
            if clip["id"] in texts:
                listing.rows.append(Row(clip.string, speaker, table, *texts.pop(clip["id"])))
            elif (own := f"{folder}{clip['id']}.normalized.txt") in present:
                listing.rows.append(Row(clip.string, speaker, own))
            elif table in present:
                listing.rows.append(Row(clip.string, speaker))
            else:
                continue
            listing.claimed |= {clip.string, table}
        for name, (line, _) in texts.items():
            listing.leave_out(Row(posixpath.join(folder, name), speaker, table, line), "missing file")


def _chapter_texts(table: Path) -> dict[str, tuple[int, str | None]]:
    """By id. LibriSpeech has `id text`, and LibriTTS has the id, the book's text and the spoken one."""
    separator, texts = "\t" if table.suffix == ".tsv" else " ", {}
    for number, line in numbered(table_text(table, MOST_BYTES)):
        name, _, text = line.strip().partition(separator)
        if name:
            texts[name] = number, text.rpartition("\t")[2].strip() or None
    return texts
