"""The project's corrections, shared out so that a row makes only its own speaker stale."""

import glob
from collections import defaultdict
from pathlib import Path
from typing import Any

from voicemill.config import Settings
from voicemill.corpus.correction_files import find_files, read_corrections
from voicemill.corpus.corrections import OF_PEOPLE, Action, Correction
from voicemill.corpus.inventory import Inventory, printable, slug
from voicemill.errors import VoicemillError
from voicemill.workflow.speakers import MIXED_FOLDER, Speakers


class Corrections:
    def __init__(self, settings: Settings, inventory: Inventory, speakers: Speakers) -> None:
        self._path, self._speakers = settings.corrections, speakers
        results = settings.results.resolve()
        if results != Path.cwd() and self._path.resolve().is_relative_to(results):
            raise VoicemillError(
                f"corrections: {self._path} lies in {settings.results}, which can be deleted and built "
                "again. Keep your corrections outside it."
            )
        if self._path.is_dir():
            raise VoicemillError(f"corrections: {self._path} is a folder. Name a file, such as one in it.")
        self.files = find_files(self._path)
        named = self._path.parent.glob(f"{glob.escape(self._path.stem)}*.[tc]sv")
        self.unread = sorted(set(named) - set(self.files))
        folders = {slug(name): paths for name, paths in inventory.speakers.items()} | {
            MIXED_FOLDER: inventory.mixed
        }
        owners = {
            printable(path): folder
            for folder, paths in (folders.items() if self.files else ())
            for path in paths
        }
        self.rows = read_corrections(self.files, owners)
        self._by_folder: dict[str, list[Correction]] = defaultdict(list)
        for row in self.rows:
            if row.action in OF_PEOPLE and owners[row.recording] != MIXED_FOLDER:
                raise VoicemillError(
                    f"{row.source}: `{row.action}` is for people found in mixed recordings, and "
                    f"{row.recording} is in a speaker's folder. Rename that, or list it under select.exclude."
                )
            self._by_folder[owners[row.recording]].append(row)

    def of_folder(self, folder: str, action: Action | None = None) -> list[Correction]:
        """The rows for the recordings of a speaker's own folder, or of MIXED_FOLDER."""
        return [row for row in self._by_folder[folder] if action in (None, row.action)]

    def _of_speaker(self, folder: str) -> list[Correction]:
        found = self._speakers.found(folder).corrections
        return self._by_folder[folder] + [row for row in found if row.action not in OF_PEOPLE]

    def skips(self, folder: str) -> list[Correction]:
        return [row for row in self._of_speaker(folder) if row.action == "skip"]

    def of_clips(self, folder: str) -> list[Correction]:
        """All of a speaker's rows, unless `rank` has already seen to them all."""
        rows = self._of_speaker(folder)
        return rows if any(row.action != "skip" for row in rows) else []

    def for_report(self) -> dict[str, Any]:
        return {
            "path": printable(str(self._path)),
            "files": [printable(file.name) for file in self.files],
            "rows": [{**row.model_dump(), "source": printable(row.source)} for row in self.rows],
        }
