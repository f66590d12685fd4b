"""Which speakers' jobs the DAG needs, round by round.

Round 0 selects by pitch. Each further round transcribes the selected and selects again, so that the
next in the ranking replaces a speaker whose text did not hold up. Most runs settle in round 1.
"""

from itertools import count
from pathlib import Path
from typing import Any

from voicemill.corpus.inventory import slug
from voicemill.corpus.records import Selection
from voicemill.workflow.project import Project


class Rounds:
    def __init__(self, project: Project, checkpoints: Any) -> None:
        self._project, self._checkpoints = project, checkpoints

    def _table(self, number: int) -> Path:
        return self._project.work / "selection" / f"round{number}" / "selection.json"

    def _selection(self, number: int) -> Selection | None:
        """A real run waits for the checkpoint. A preview goes by the last run's table, if there is one."""
        if self._project.is_preview():
            if not self._table(number).exists():
                return None
        elif number:
            self._checkpoints.confirm_speakers.get(round=number)
        else:
            self._checkpoints.select_speakers.get()
        return Selection.load(self._table(number))

    def _transcribed(self, selection: Selection | None) -> list[str]:
        if selection is None:
            return list(self._project.names.values())
        return sorted({*selection.transcribed, *selection.selected})

    def to_confirm(self, wildcards: Any) -> list[Path]:
        before = int(wildcards.round) - 1
        speakers = self._transcribed(self._selection(before))
        return [self._table(before), *self._project.transcripts(speakers)]

    def _last(self) -> tuple[int, Selection | None]:
        for number in count(1):
            selection = self._selection(number)
            if selection is None or selection.settled:
                break
        return number, selection

    def to_gather(self, wildcards: Any) -> list[Path]:
        number, selection = self._last()
        transcribed = self._transcribed(selection)
        return [
            self._table(number),
            *self._project.transcripts(transcribed),
            *self._project.speaker_files("dump.json", selection.selected if selection else transcribed),
        ]

    def uncorrected(self, wildcards: Any) -> list[Path]:
        return self._project.speaker_files("transcript.json", self._transcribed(self._last()[1]))

    def wav_folders(self, wildcards: Any) -> list[Path]:
        _, selection = self._last()
        speakers = selection.selected if selection else self._transcribed(None)
        return [self._project.results / "corpus" / "wavs" / slug(speaker) for speaker in speakers]
