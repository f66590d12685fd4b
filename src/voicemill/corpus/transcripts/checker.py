"""Gives clips the user's words where the audio bears them out, and notes where it does not."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from voicemill.corpus.doubts import text_of
from voicemill.corpus.given import Given
from voicemill.corpus.records import Clip, Mismatch, Ranking
from voicemill.corpus.transcripts.comparing import Comparison, Part, compare
from voicemill.corpus.transcripts.notes import ABSENT, DIFFERS, STRANGER, UNSAID
from voicemill.corpus.transcripts.settling import settle
from voicemill.corpus.transcripts.sources import Sources
from voicemill.corpus.transcripts.words import key_of
from voicemill.corpus.whisper import Whisper, Window

LEAST_ANCHORS = 3  # fewer words can be found in any text
LEAST_SHARE = 0.4  # of a clip's words
MOST_UNSAID = 200  # words between two clips; more is a jump to another place
SHORT_GAP = 1.5  # seconds; a longer one can hold another person's words
OWN_SHARE = 0.2  # of a recording's clips, that a transcript of its own has at least


class Placed(NamedTuple):
    clip: Clip
    file: str
    span: tuple[int, int]
    following: str  # the written words after the span, one for each place


class Checker:
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._notes: dict[tuple[str, float], list[Mismatch]] = {}
        self._placed: dict[tuple[str, float], Placed] = {}
        self._found: dict[tuple[str, float], dict[str, bool]] = {}  # by transcript

    def check(self, clips: Sequence[Clip], window: Window, whisper: Whisper) -> None:
        """Set the text of those clips of the window that the user's text covers."""
        compared, everything = {}, []
        for index, words in window.words.items():
            heard = [word for word in text_of(words).split() if key_of(word)]
            if comparison := self._compare(clips[index], heard):
                compared[index] = comparison
            everything += comparison.parts if comparison else [Part([word], [], False) for word in heard]
        settle(everything, partial(whisper.surprise, window))
        for index, comparison in compared.items():
            self._apply(clips[index], comparison)

    def forget(self, clip: Clip) -> None:
        """Drop what was noted of a clip: where Whisper went astray, the transcript is not to blame."""
        for notes in (self._notes, self._placed, self._found):
            notes.pop(clip.place, None)

    def _compare(self, clip: Clip, heard: Sequence[str]) -> Comparison | None:
        keys, share = [key_of(word) for word in heard], self.sources.share(clip)
        self.forget(clip)
        self._notes[clip.place], self._found[clip.place] = [], {}
        found = []
        for source in self.sources.of(clip) if heard else ():
            match = source.transcript.find(keys, share)
            file, anchors = source.transcript.file, len(match.anchors)
            least = max(min(LEAST_ANCHORS, len(source.transcript.words)), LEAST_SHARE * len(keys))
            is_there = bool(all(source.flush) or anchors) if source.ready_cut else anchors >= least
            if is_there:
                found.append((match, source))
            elif len(keys) < least and not source.ready_cut:
                continue  # too short to tell
            else:
                self._notes[clip.place] = [_note(clip, file, ABSENT, " ".join(heard))]
            if not source.ready_cut:
                self._found[clip.place][file] = is_there
        if not found:
            return None
        match, source = min(found, key=lambda own: (own[0].cost, own[1].transcript.is_bare))
        return compare(heard, source.transcript, match, source.flush)

    def _apply(self, clip: Clip, comparison: Comparison) -> None:
        transcript, parts = comparison.transcript, comparison.parts
        wrong = [part for part in parts if not part.holds]
        clip.text = comparison.text
        clip.text_from = "transcript" if not wrong else "both" if len(wrong) < len(parts) else None
        self._notes[clip.place] = [_note(clip, transcript.file, DIFFERS, *part.texts) for part in wrong]
        if not wrong:
            end = comparison.span[1]
            following = [word.text * (not word.aside) for word in transcript.words[end : end + MOST_UNSAID]]
            self._placed[clip.place] = Placed(clip, transcript.file, comparison.span, " ".join(following))

    def mismatches(self) -> list[Mismatch]:
        return [*self.sources.unread, *self._strangers(), *self.in_clips()]

    def in_clips(self) -> list[Mismatch]:
        return [*(note for own in self._notes.values() for note in own), *self._unsaid()]

    def _strangers(self) -> Iterator[Mismatch]:
        clips = Counter(
            (file, place[0], there) for place, own in self._found.items() for file, there in own.items()
        )
        for (file, recording, there), absent in clips.items():
            found = clips[file, recording, True]
            if not there and found < OWN_SHARE * (found + absent):
                reason = f"{STRANGER}: it has {found} of the {found + absent} clips that were heard"
                yield Mismatch(transcript=file, recording=recording, reason=reason)

    def _unsaid(self) -> Iterator[Mismatch]:
        """Written words between two clips that have no speech between them."""
        for (_, first), (_, second) in pairwise(sorted(self._placed.items(), key=lambda item: item[0])):
            name, start, end = first.clip.recording, first.clip.end, second.clip.start
            gap = second.span[0] - first.span[1]
            if (name, first.file) != (second.clip.recording, second.file) or not 0 < gap <= MOST_UNSAID:
                continue
            written = " ".join(filter(None, first.following.split(" ")[:gap]))
            if written and end - start < SHORT_GAP and not self.sources.speech_between(name, start, end):
                yield Mismatch(
                    transcript=first.file,
                    recording=name,
                    start=start,
                    end=end,
                    reason=UNSAID,
                    written=written,
                )


def checker_for(root: Path, given: Iterable[Sequence[Any]], ranking: Ranking, spell_numbers: bool) -> Checker:
    """`given` is a job's parameter, in which each `Given` has become a list."""
    return Checker(Sources(root, (Given(*row) for row in given), ranking, spell_numbers))


def _note(clip: Clip, file: str, reason: str, heard: str, written: str = "") -> Mismatch:
    place = {"recording": clip.recording, "start": clip.start, "end": clip.end}
    return Mismatch(transcript=file, **place, reason=reason, heard=heard, written=written)
