"""Staying in touch with a host: waiting for it, the heartbeat, and telling its faults from our own."""

import contextlib
import logging
import math
import time
from collections.abc import Callable

from voicemill.errors import Stopped, VoicemillError
from voicemill.progress import still, tell
from voicemill.remote.api import ApiError, NoAnswer
from voicemill.remote.budget import Budget
from voicemill.remote.host import Host
from voicemill.remote.lease import Lease
from voicemill.remote.ledger import Rental
from voicemill.remote.rentals import Rentals
from voicemill.remote.ssh import Connection, Login, SshError
from voicemill.remote.stop import Stop
from voicemill.remote.waits import Waits

log = logging.getLogger(__name__)


class HostLost(Exception):
    """Another host may do better. The message completes "it is given up: ..."."""


class CapReached(Exception):
    pass


class Link:
    def __init__(
        self, rentals: Rentals, rental: Rental, login: Login, budget: Budget, stop: Stop, waits: Waits
    ) -> None:
        assert rental.instance is not None
        self._rentals, self._rental, self._instance = rentals, rental, rental.instance
        self._login, self._budget, self.stop, self._waits = login, budget, stop, waits
        self._lease = Lease(rental, rentals.ledger, budget, waits)
        self.host = Host(Connection(login, waits.reply, self.check, rental.count_out), rental.run)
        self._is_connected = self.is_ending = self.is_training = False
        self.stopped_at = math.inf  # when the host was told to stop training
        self._swept_at, self._quiet_until = time.monotonic(), 0.0

    @property
    def has_stopped_training(self) -> bool:
        return self.stopped_at < math.inf

    def connect(self) -> None:
        """Return once the host has taken a heartbeat, which shows that its watchdog is armed."""
        api, began, has_key, state = self._rentals.api, time.monotonic(), False, "it is not listed"
        while (waited := time.monotonic() - began) < self._waits.boot:
            try:
                instance = api.show(self._instance)
                if instance.is_dead if instance else waited > self._waits.settle:
                    raise HostLost(f"it is {instance.status if instance else 'gone'}")
                if instance:
                    state = f"it is {instance.status}"
                    if not has_key:
                        with contextlib.suppress(ApiError):  # it may have worked all the same
                            has_key = api.add_key(self._instance, self._login.public_key)
                    if instance.status == "running" and instance.address:
                        self.host.connection.point_at(instance.address)
                        self._lease.renew(self.host)
                        self._is_connected = True
                        return
            except (ApiError, SshError) as error:
                state = str(error)
                log.info("not ready: %s", state)
            still(f"Waiting for the host: {state}")
            self.rest()
        raise HostLost(f"it was not ready in {self._waits.boot / 60:.3g} minutes ({state})")

    def persist[T](self, action: Callable[[], T]) -> T:
        """Repeat it for as long as the fault may be our own network's."""
        silent_since, is_offline = math.inf, False
        while True:
            self.check()
            began = time.monotonic()
            try:
                return action()
            except SshError as error:
                fault = str(error)
                log.info("ssh: %s", fault)
            now = time.monotonic()
            # Only a transfer that is getting somewhere lasts so long.
            silent_since = now if now > began + self._waits.silence else min(silent_since, now)
            try:
                self._require_alive()
            except NoAnswer:
                if not is_offline:
                    tell("Neither the host nor Vast.ai answers: this machine seems to be offline. Waiting.")
                is_offline = True
                if not self.stop.is_asked:  # a user who has asked to stop will not wait for long
                    silent_since = time.monotonic()
            except ApiError as error:
                log.info("%s", error)
            if time.monotonic() > silent_since + self._waits.silence:
                raise HostLost(f"it does not answer ({fault})")
            self.rest()

    def _require_alive(self) -> None:
        """An instance that has failed stays listed. One that is being destroyed may look so for a moment."""
        instance = self._rentals.api.show(self._instance)
        if instance and instance.is_dead:
            self.rest()
            instance = self._rentals.api.show(self._instance)
        if not instance and self._lease.is_running:
            raise VoicemillError(
                f"Instance {self._instance} was destroyed from outside, as in Vast.ai's console, so no other "
                "is rented. The same command carries on from the last snapshot here."
            )
        if not instance or instance.is_dead:
            raise HostLost(f"it is {instance.status if instance else 'gone'}")

    def rest(self) -> None:
        end = time.monotonic() + self._waits.poll
        while time.monotonic() < end:
            time.sleep(min(0.2, self._waits.poll))
            self.check()

    def check(self) -> None:
        """All that must not wait, even during a transfer."""
        offer = self._rental.offer
        left = self._budget.seconds_left(offer)
        is_near_cap = left <= self._budget.reserve(offer)
        if self.stop.is_urgent or (self.stop.is_asked and not self.is_training):
            raise Stopped
        if self._lease.has_run_out:
            raise HostLost("it has had no heartbeat for too long")
        if (self.stop.is_asked or is_near_cap) and self.is_training and not self.is_ending:
            self.is_ending = True
            why = "Stopping (a second Ctrl-C skips this)" if self.stop.is_asked else "The cap is near"
            tell(f"{why}: bringing the last snapshot home.")
        if left <= 0 or (is_near_cap and not self.is_training):
            raise CapReached
        if self._is_connected and time.monotonic() > self._quiet_until:
            try:
                self._lease.renew(self.host)
                if self.is_ending and not self.has_stopped_training:
                    self.host.call("stop")
                    self.stopped_at = time.monotonic()
            except SshError as error:
                log.info("ssh: %s", error)
                self._quiet_until = time.monotonic() + self._waits.poll
        if self._rentals.is_in_doubt and time.monotonic() > self._swept_at + self._waits.settle:
            with contextlib.suppress(ApiError):
                self._rentals.sweep(but=self._rental)
            self._swept_at = time.monotonic()

    def end_by_watchdog(self) -> None:
        if self._is_connected:
            with contextlib.suppress(SshError):
                self.host.renew(0)
