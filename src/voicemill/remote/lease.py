"""The heartbeat. It never lets the watchdog wait past the cap, so the cap holds when this machine is gone."""

import time

from voicemill.remote.budget import Budget
from voicemill.remote.host import Host
from voicemill.remote.ledger import Ledger, Rental
from voicemill.remote.ssh import SshError
from voicemill.remote.waits import Waits


class Lease:
    def __init__(self, rental: Rental, ledger: Ledger, budget: Budget, waits: Waits) -> None:
        self._rental, self._ledger, self._budget, self._waits = rental, ledger, budget, waits
        self._granted = 0.0  # the end of the lease that the host is known to have

    @property
    def has_run_out(self) -> bool:
        return time.time() > self._rental.paid_until

    @property
    def is_running(self) -> bool:
        """So surely that the watchdog cannot have acted."""
        return time.time() < self._granted - self._waits.margin

    def renew(self, host: Host) -> None:
        """Call as often as you like: it does nothing until the lease is some way off what it should be."""
        rental, waits = self._rental, self._waits
        seconds = min(waits.heartbeat, self._budget.seconds_left(rental.offer))
        end, before = time.time() + seconds, rental.paid_until
        if -waits.margin / 4 < end - self._granted < waits.heartbeat / 10:
            return
        rental.paid_until = max(before, end + waits.margin / 2)
        self._ledger.save()
        try:
            host.renew(seconds)
            self._granted, rental.paid_until = end, end + waits.margin / 2
        except SshError:
            rental.paid_until = before
            raise
        finally:
            self._ledger.save()
