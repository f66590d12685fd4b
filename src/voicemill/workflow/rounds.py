"""Which speakers' jobs the DAG needs, round by round.

Round 0 selects by pitch. Each further round transcribes the selected and selects again, so that the
next in the ranking replaces a speaker whose text did not hold up. Most runs settle in round 1.
"""

from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from voicemill.corpus.inventory import slug
from voicemill.corpus.records import Selection
from voicemill.workflow.console import plain_errors
from voicemill.workflow.project import Project


class Rounds:
    def __init__(self, project: Project, checkpoints: Any) -> None:
        self._project, self._checkpoints = project, checkpoints

    def _wait_for_people(self) -> list[Path]:
        """With mixed recordings, who the speakers are is a checkpoint's result too."""
        project = self._project
        if not project.inventory.mixed:
            return []
        if not project.is_preview():
            self._checkpoints.find_speakers.get()
            with plain_errors():
                project.check_names()
        return [project.speakers.table]

    def of_everyone(self, *names: str) -> Callable[[Any], list[Path]]:
        """An input function for these files of every speaker, selected or not."""
        files = self._project.speaker_files
        return lambda _: [*self._wait_for_people(), *(path for name in names for path in files(name))]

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
        return self._present(sorted({*selection.transcribed, *selection.selected}))

    def _present(self, speakers: list[str]) -> list[str]:
        """A preview's table can name speakers who have gone."""
        return [name for name in speakers if slug(name) in self._project.names]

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
            *self._project.speaker_files(
                "dump.json", self._present(selection.selected) if selection else transcribed
            ),
        ]

    def uncorrected(self, wildcards: Any) -> list[Path]:
        return self._project.speaker_files("transcript.json", self._transcribed(self._last()[1]))

    def wav_folders(self, wildcards: Any) -> list[Path]:
        _, selection = self._last()
        speakers = self._present(selection.selected) if selection else self._transcribed(None)
        return [self._project.results / "corpus" / "wavs" / slug(speaker) for speaker in speakers]
