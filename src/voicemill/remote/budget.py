"""What a training run may still spend, and which offers that will pay for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from voicemill.config import VastSettings
from voicemill.remote.ledger import Ledger
from voicemill.remote.records import GB, HOUR, Offer
from voicemill.remote.waits import Waits

INSTALL_BYTES = 10 * GB  # allowed for the image and the packages, which the host downloads out of our sight
LEAST_CUDA = 13.0  # that of the torch in envs/gpu-host.txt
LEAST_COMPUTE_CAPABILITY = 800  # bfloat16


@dataclass(frozen=True)
class Work:
    """What is to be trained. The paths are relative to `results`."""

    results: Path
    run: str
    files: list[Path]
    seconds: float  # of training, at the most
    snapshot_bytes: float  # a guess, until one has been seen


class Budget:
    def __init__(self, cap: float, ledger: Ledger, work: Work, waits: Waits) -> None:
        self.cap, self._ledger, self._work, self._waits = cap, ledger, work, waits
        self.snapshot_bytes, self.download_seconds = work.snapshot_bytes, 0.0

    @property
    def spent(self) -> float:
        return self._ledger.spent(self._work.run)

    @property
    def left(self) -> float:
        return self.cap - self.spent

    def seconds_left(self, offer: Offer, bytes_in: float = 0, bytes_out: float = 0) -> float:
        """Until the instance must be told to go, with so much traffic yet to come."""
        return (self.left - offer.dollars(0, bytes_in, bytes_out)) / offer.dollars(1) - self._waits.margin

    def reserve(self, offer: Offer) -> float:
        """The part of those seconds that pays for a download under way, the last one, and one more try."""
        traffic = offer.dollars(0, bytes_out=3 * self.snapshot_bytes) / offer.dollars(1)
        return self._waits.homecoming + 3 * self.download_seconds + traffic

    def price(self, offer: Offer, seconds: float) -> float:
        """Of a whole rental that trains for so long."""
        waits = self._waits
        around = waits.overhead + self.reserve(offer) + waits.margin
        return offer.dollars(seconds + around, INSTALL_BYTES, seconds / waits.snapshot * self.snapshot_bytes)

    def least_price(self, offer: Offer) -> float:
        return self.price(offer, min(self._work.seconds, self._waits.snapshot))

    def rank(self, offers: list[Offer]) -> list[Offer]:
        """Those that can finish within the cap, by speed for the dollar. Then the others, cheapest first.

        Machines that have failed this project before come last.
        """
        left, failed = self.left, {own.offer.machine_id for own in self._ledger.rentals if own.has_failed}

        def merit(offer: Offer) -> tuple[bool, float, float]:
            price = self.price(offer, self._work.seconds)
            return offer.machine_id not in failed, (offer.dlperf or 1) / price if price <= left else 0, -price

        return sorted((offer for offer in offers if self.least_price(offer) <= left), key=merit, reverse=True)


def query(settings: VastSettings, work: Work) -> dict[str, Any]:
    return {
        "type": "on-demand",
        "rentable": {"eq": True},
        "rented": {"eq": False},
        "external": {"eq": False},
        **({"verified": {"eq": True}} if settings.verified else {}),
        "reliability": {"gte": settings.min_reliability},
        "dph_total": {"lte": settings.max_dollars_per_hour},
        "num_gpus": {"eq": 1},
        "gpu_ram": {"gte": 1000 * settings.min_gpu_gb},
        "gpu_arch": {"eq": "nvidia"},
        "cpu_arch": {"eq": "amd64"},
        "cuda_max_good": {"gte": LEAST_CUDA},
        "compute_cap": {"gte": LEAST_COMPUTE_CAPABILITY},
        "direct_port_count": {"gte": 1},
        "inet_down": {"gte": 200},  # set-up is paid time
        "inet_up": {"gte": 200},  # a snapshot of the espnet recipe must leave before the next is due
        "disk_space": {"gte": settings.disk_gb},
        "duration": {"gte": work.seconds + 2 * HOUR},
        "allocated_storage": settings.disk_gb,
        "order": [["dlperf_per_dphtotal", "desc"]],
        "limit": 100,
    }
