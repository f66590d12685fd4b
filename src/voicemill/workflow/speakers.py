"""Who the speakers are: those with a folder, and those whom the last run found in the mixed recordings."""

from pathlib import Path

from voicemill.corpus.inventory import Inventory, slug
from voicemill.corpus.people.records import People, Person

MIXED_FOLDER = "mixed-talk"  # under work/recordings/. No speaker's name gives this slug.
TABLE = "people.json"  # under work/
UNKNOWN = "to_be_found"  # stands for the found speakers in a dry run, before there are any


class Speakers:
    """It only reads the table of people. `Rounds` waits for that to be up to date."""

    def __init__(self, inventory: Inventory, table: Path) -> None:
        self._inventory, self.table = inventory, table
        self.folders = {slug(name): name for name in inventory.speakers}
        self._stamp: int | None = None
        self._people: dict[str, Person] = {}
        self._names = self.folders

    def _refresh(self) -> None:
        if not self._inventory.mixed:
            return
        stamp = self.table.stat().st_mtime_ns if self.table.exists() else 0
        if stamp != self._stamp:
            found = People.load(self.table).speakers if stamp else {UNKNOWN: Person()}
            self._stamp, self._people = stamp, {slug(name): person for name, person in found.items()}
            self._names = self.folders | {slug(name): name for name in found}

    @property
    def names(self) -> dict[str, str]:
        """By the name of their folder in the results."""
        self._refresh()
        return self._names

    @property
    def version(self) -> int | None:
        self._refresh()
        return self._stamp

    @property
    def excluded(self) -> list[str]:
        return [name for folder, name in self.names.items() if self.found(folder).excluded]

    @property
    def renamed(self) -> dict[str, str]:
        """What is now the name of each found speaker who no longer goes by their number."""
        return {
            number: name
            for folder, name in self.names.items()
            for number in self.found(folder).found_as
            if number not in self.names.values()
        }

    def found(self, folder: str) -> Person:
        """What a speaker has in the mixed recordings."""
        self._refresh()
        return self._people.get(folder) or Person()
