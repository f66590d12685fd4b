"""Renting an instance and ending it, such that none is ever lost track of."""

import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from voicemill.config import VastSettings
from voicemill.errors import VoicemillError
from voicemill.progress import still, tell
from voicemill.remote.api import Api, ApiError, NoAnswer, Refusal
from voicemill.remote.budget import INSTALL_BYTES
from voicemill.remote.ledger import Ledger, Rental
from voicemill.remote.records import Instance, Offer
from voicemill.remote.waits import Waits

ONSTART = Path(__file__).with_name("onstart.sh")


def onstart(url: str, deadline: float, heartbeat: float) -> str:
    return f"set -- {shlex.quote(url)} {int(deadline)} {int(heartbeat)}\n{ONSTART.read_text()}"


class Rentals:
    """All but `listed` and `end` need the ledger's lock."""

    def __init__(self, api: Api, ledger: Ledger, waits: Waits) -> None:
        self.api, self.ledger, self._waits = api, ledger, waits
        self.is_in_doubt = False  # a create got no answer, and its instance may yet appear

    def listed(self) -> list[Instance]:
        return [instance for instance in self.api.instances() if self.ledger.owns(instance.label)]

    def rent(self, offer: Offer, run: str, settings: VastSettings, most_seconds: float) -> Rental | None:
        """None if the offer could not be had."""
        waits, now = self._waits, time.time()
        deadline = now + min(most_seconds, waits.boot + waits.heartbeat)
        rental = Rental(
            label=self.ledger.new_label(),
            results=self.ledger.results,
            run=run,
            offer=offer,
            disk_gb=settings.disk_gb,
            started=now,
            paid_until=deadline + waits.margin,
            bytes_in=INSTALL_BYTES,
        )
        order = {
            "client_id": "me",
            "image": settings.image,
            "disk": settings.disk_gb,
            "label": rental.label,
            "env": {},
            "onstart": onstart(self.api.url, deadline, waits.heartbeat),
            "runtype": "ssh_direc ssh_proxy",  # sic
            "cancel_unavail": True,
        }
        self.ledger.rentals.append(rental)
        self.ledger.save()
        try:
            rental.instance, is_starting = self.api.create(offer.id, order)
        except Refusal:
            self._void(rental)
            raise
        except NoAnswer:
            tell("Vast.ai did not say whether that worked. Looking for the instance.")
            rental.instance = self._look_for(rental.label)
            is_starting = rental.instance is not None
            self.is_in_doubt |= not is_starting
        if rental.instance is None:
            self._void(rental)
        elif not is_starting:
            rental.bytes_in = 0
            self.release(rental)
        self.ledger.save()
        return rental if is_starting else None

    def release(self, rental: Rental, otherwise: Callable[[], None] = lambda: None) -> None:
        """`otherwise` is another way to end it, for when the API does not."""
        assert rental.instance is not None
        found = self._destroy(rental.instance, otherwise)
        rental.close(found)
        self.ledger.save()

    def sweep(self, but: Rental | None = None) -> list[Instance]:
        """End all of this project's instances, and close the ledger's accounts."""
        left = [instance for instance in self.listed() if not but or instance.id != but.instance]
        for instance in left:
            self.end(instance)
            if rental := self.ledger.find(instance.label):
                rental.instance, rental.bytes_in = instance.id, max(rental.bytes_in, INSTALL_BYTES)
                rental.close(instance)
                self.ledger.save()
        for rental in self.ledger.open:
            if rental is not but:
                rental.close(None)
                self.ledger.save()
        return left

    def end(self, instance: Instance) -> Instance:
        self._destroy(instance.id, lambda: None)
        tell(f"Instance {instance.id}, which this project had left, is destroyed.")
        return instance

    def _void(self, rental: Rental) -> None:
        rental.ended, rental.bytes_in = rental.started, 0
        self.ledger.save()

    def _look_for(self, label: str) -> int | None:
        deadline = time.monotonic() + self._waits.settle
        while True:
            if found := [instance.id for instance in self.listed() if instance.label == label]:
                return found[0]
            if time.monotonic() > deadline:
                return None
            time.sleep(self._waits.poll)

    def _destroy(self, instance: int, otherwise: Callable[[], None]) -> Instance | None:
        """Return once it is gone, with how it last was."""
        deadline, last = time.monotonic() + self._waits.destroy, None
        with suppress(ApiError):  # only the account needs it
            last = self.api.show(instance)
        while True:
            reason = "Vast.ai still lists it."
            try:
                self.api.destroy(instance)
            except ApiError as error:
                reason = str(error)
            with suppress(ApiError):
                if self.api.show(instance) is None:
                    return last
            otherwise()
            if time.monotonic() > deadline:
                raise VoicemillError(
                    f"Cannot confirm that instance {instance} is destroyed, so it may still be billed. "
                    f"{reason}\nIf it runs, its watchdog ends it. To be sure, run: voicemill vast destroy"
                )
            still(f"Still destroying instance {instance}. {reason}")
            time.sleep(self._waits.pause)
