"""The record of what this project has rented, and what that has cost at the most."""

import socket
import time
import uuid
from pathlib import Path

from voicemill.files import Manifest, digest
from voicemill.remote.records import GB, HOUR, Instance, Offer
from voicemill.stored import Stored

FORMAT = 1
FOLDER = "vast"  # in the results folder
LEDGER = "ledger.json"


class Rental(Manifest):
    """Written before the instance is asked for. Times are this machine's Unix times."""

    label: str
    results: Path
    run: str
    offer: Offer
    disk_gb: float
    instance: int | None = None
    started: float
    paid_until: float  # by then the watchdog has ended it, if it hears no more
    ended: float | None = None
    idle_seconds: float = 0  # after that, of storage alone
    has_failed: bool = False
    bytes_in: float = 0
    bytes_out: float = 0

    @property
    def seconds(self) -> float:
        return max(0, (self.ended or min(time.time(), self.paid_until)) - self.started)

    @property
    def dollars(self) -> float:
        storage = self.idle_seconds / (30 * 24 * HOUR) * self.disk_gb * self.offer.storage_cost
        return self.offer.dollars(self.seconds, self.bytes_in, self.bytes_out) + storage

    def __str__(self) -> str:
        return (
            f"{self.instance or self.label}: {self.offer}, {self.seconds / 60:.1f} minutes, "
            f"{self.bytes_in / GB:.1f} GB in, {self.bytes_out / GB:.1f} GB out: ${self.dollars:.2f}"
        )

    def count_out(self, size: float) -> None:
        self.bytes_out += size

    def close(self, found: Instance | None) -> None:
        """It is gone now. `found` is how it was just before, if it was still there."""
        now = time.time()
        self.ended = now if found and found.status == "running" else min(now, self.paid_until)
        self.idle_seconds = now - self.ended if found else 0


class _Stored(Stored):
    IF_DAMAGED = (
        "What has been spent is unknown. Restore it, or remove it to count from zero. "
        "Then run: voicemill vast status"
    )

    format: int = FORMAT
    rentals: list[Rental]


class Ledger:
    """Whoever changes it holds the lock on its folder."""

    def __init__(self, results: Path) -> None:
        self.results, self._file = results.resolve(), results / FOLDER / LEDGER
        # It comes from the place, so that instances are found even when the results have been deleted.
        self._prefix = f"voicemill-{digest(socket.gethostname(), str(self.results))}-"
        self.rentals = _Stored.load(self._file).rentals if self._file.exists() else []

    def save(self) -> None:
        _Stored(rentals=self.rentals).save(self._file)

    def new_label(self) -> str:
        return self._prefix + uuid.uuid4().hex[:8]

    def find(self, label: str | None) -> Rental | None:
        return next((rental for rental in self.rentals if rental.label == label), None)

    def owns(self, label: str | None) -> bool:
        """A project that was moved keeps its instances. A copy of one does not get them."""
        if rental := self.find(label):
            return rental.results == self.results or not (rental.results / FOLDER / LEDGER).exists()
        return (label or "").startswith(self._prefix)

    @property
    def open(self) -> list[Rental]:
        return [rental for rental in self.rentals if rental.ended is None]

    def spent(self, run: str) -> float:
        return sum(rental.dollars for rental in self.rentals if rental.run == run)
