"""The texts that the user has given for one speaker's clips."""

from bisect import bisect, bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from voicemill.corpus.given import Given
from voicemill.corpus.inventory import printable
from voicemill.corpus.records import Clip, Mismatch, Ranking
from voicemill.corpus.transcripts.finding import Transcript
from voicemill.corpus.transcripts.notes import UNREAD
from voicemill.corpus.transcripts.reading import read_transcript
from voicemill.corpus.transcripts.words import written_words
from voicemill.errors import VoicemillError

CLIP_WORDS = 60  # the most that one clip holds
TRANSCRIPTS_HELD = 8  # clips come in the order of their recordings


class Source(NamedTuple):
    transcript: Transcript
    ready_cut: bool = False
    flush: tuple[bool, bool] = (False, False)  # whether the clip has the text's first word, and its last


class Sources:
    def __init__(self, root: Path, given: Iterable[Given], ranking: Ranking, spell_numbers: bool) -> None:
        self._root, self._spell_numbers = root, spell_numbers
        self._transcript = lru_cache(TRANSCRIPTS_HELD)(self._read)
        self._files: dict[str, list[str]] = defaultdict(list)
        self._rows: dict[str, list[Given]] = defaultdict(list)
        self.unread: list[Mismatch] = []
        for row in sorted(given, key=lambda row: row.start or 0):
            if row.text is not None:
                self._rows[row.recording].append(row)
                continue
            try:
                read_transcript(root / row.file)  # also those of recordings that no clip is taken from
                self._files[row.recording].append(row.file)
            except VoicemillError as error:
                name, reason = printable(row.file), printable(f"{UNREAD}: {error}")
                self.unread.append(Mismatch(transcript=name, recording=row.recording, reason=reason))
        self._speech: dict[str, list[float]] = defaultdict(list)  # the middle of each stretch of it
        spoken = [row for row in ranking.rejected if row.cause != "no speech"]
        for item in ranking.clips + ranking.reserve + spoken:
            if item.start is not None and item.end is not None:
                self._speech[item.recording].append((item.start + item.end) / 2)
        for times in self._speech.values():
            times.sort()

    def cover(self, clip: Clip) -> bool:
        return clip.recording in self._files or self._row(clip) is not None

    def of(self, clip: Clip) -> Iterator[Source]:
        if row := self._row(clip):
            flush = (
                not self.speech_between(clip.recording, row.start or 0, clip.start),
                not self.speech_between(clip.recording, clip.end, row.end or float("inf")),
            )
            yield Source(self._transcript(row.file, row.text), True, flush)
        else:
            for transcript in map(self._transcript, self._files[clip.recording]):
                # Datasets such as VCTK keep each ready-cut clip's text in a file of its own.
                whole = len(self._speech[clip.recording]) == 1 and len(transcript.words) <= CLIP_WORDS
                yield Source(transcript, whole, (whole, whole))

    def speech_between(self, recording: str, start: float, end: float) -> bool:
        times = self._speech[recording]
        return bisect(times, start) < bisect_left(times, end)

    def share(self, clip: Clip) -> float:
        """How much of its recording's speech comes before the clip."""
        times = self._speech[clip.recording]
        return bisect(times, clip.start) / max(1, len(times))

    def _row(self, clip: Clip) -> Given | None:
        rows, middle = self._rows.get(clip.recording, []), (clip.start + clip.end) / 2
        place = bisect(rows, middle, key=lambda row: row.start or 0)
        return rows[place - 1] if place and middle < (rows[place - 1].end or float("inf")) else None

    def _read(self, file: str, text: str | None = None) -> Transcript:
        text = read_transcript(self._root / file) if text is None else text
        return Transcript(printable(file), written_words(text, self._spell_numbers))
