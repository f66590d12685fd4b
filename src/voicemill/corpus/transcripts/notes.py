"""What the run says about the user's transcripts. Light to import."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from voicemill.corpus.records import Corpus, Mismatch
from voicemill.errors import count, some

# The reasons for a stretch, and for a whole transcript.
DIFFERS, ABSENT, UNSAID = "the words differ", "not in the transcript", "written but not said"
UNREAD, STRANGER = "not read", "seems to belong to another recording"
LINES = 5


def merged(speakers: Iterable[Iterable[Mismatch]]) -> list[Mismatch]:
    """In order, and each once: the people of one episode share its transcript."""
    rows = {row.model_dump_json(): row for own in speakers for row in own}
    return sorted(rows.values(), key=lambda row: (row.recording, -1 if row.start is None else row.start))


def summary_lines(corpus: Corpus, table: Path) -> list[str]:
    sources = Counter(utterance.clip.text_from for utterance in corpus.utterances)
    if not (corpus.mismatches or sources["transcript"]):
        return []
    partly = f", and {sources['both']} partly" if sources["both"] else ""
    lines = [f"Transcripts: {count(sources['transcript'], 'clip')} with your text{partly}."]
    files = {
        row.transcript: row.reason.removeprefix(f"{UNREAD}: ")
        if row.reason.startswith(UNREAD)
        else f"{row.transcript} {row.reason}."
        for row in corpus.mismatches
        if row.start is None
    }
    if files:
        lines.append("  " + some(files.values(), LINES, "\n  "))
    places = {(row.recording, row.start): None for row in corpus.mismatches if row.start is not None}
    if places:
        where = some((f"{recording} at {start:.0f} s" for recording, start in places), 3)
        lines.append(f"  Your text does not match the audio in {count(len(places), 'place')}: {where}.")
    if corpus.mismatches:
        lines.append(f"  What was not used, and why: {table}")
    return lines
