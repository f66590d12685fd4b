"""Taking a run's steps on rented hosts, one after another, within the cap."""

import contextlib
import math
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from voicemill.config import VastSettings
from voicemill.errors import Stopped, VoicemillError, count
from voicemill.locks import turn_at
from voicemill.progress import tell
from voicemill.remote.access import check_access
from voicemill.remote.api import Api, ApiError
from voicemill.remote.budget import INSTALL_BYTES, Budget, Work, query
from voicemill.remote.cap_note import NOTE, CapNote
from voicemill.remote.homecoming import size_of
from voicemill.remote.ledger import FOLDER, Ledger, Rental
from voicemill.remote.link import CapReached, HostLost, Link
from voicemill.remote.records import GB, Offer
from voicemill.remote.rentals import Rentals
from voicemill.remote.session import Session, TrainingFailed
from voicemill.remote.ssh import Login
from voicemill.remote.stop import Stop
from voicemill.remote.waits import Waits
from voicemill.training import snapshots
from voicemill.training.records import Task

MOST_FAILURES = 3  # hosts in a row that bring no new snapshot
MOST_TAKEN = 10  # offers in a row
SNAPSHOT_BYTES = {"warm": 0.1 * GB, "espnet": 1.5 * GB}  # generous


def work_of(task: Task) -> Work:
    seconds, size = task.max_seconds, SNAPSHOT_BYTES[task.recipe]
    if snapshot := snapshots.read_newest(task.folder):
        seconds, size = seconds - snapshot["progress"].seconds, size_of(snapshots.listed(task.folder)[0])
    return Work(task.results, task.run.as_posix(), task.files, seconds, size)


class Supervisor:
    def __init__(self, results: Path, settings: VastSettings, waits: Waits | None = None) -> None:
        self._results, self._settings, self._waits = results, settings, waits or Waits.of(settings)
        self._cap = check_access(settings)
        (results / FOLDER).mkdir(parents=True, exist_ok=True)
        self._stop, self._api = Stop(results), Api(self._waits)
        self._passed_over: set[int] = set()  # machines

    def clean_up(self) -> None:
        """End what an earlier job may have left. Calls nothing if the ledger is sure that there is none."""
        with self._in_charge() as (rentals, login):
            if rentals.ledger.open:
                try:
                    for instance in rentals.listed():
                        rental = rentals.ledger.find(instance.label)
                        if instance.status == "running" and rental and rental.ended is None:
                            rental.instance = instance.id
                            self._rescue(rentals, rental, login)
                finally:
                    rentals.sweep()
            if self._stop.is_asked:
                raise Stopped("Stopped. The same command carries on.")

    def _rescue(self, rentals: Rentals, rental: Rental, login: Login) -> None:
        """Its host has trained on since the last download, and that is paid for."""
        folder = self._results / rental.run
        if not folder.is_dir():  # the user wants that run no more
            return
        tell(f"Instance {rental.instance} is left from an earlier run. Bringing its last snapshot home.")
        work = Work(self._results, rental.run, [], 0, max(map(size_of, snapshots.listed(folder)), default=0))
        waits = replace(self._waits, boot=self._waits.settle)
        budget = Budget(self._cap, rentals.ledger, work, waits)
        link = Link(rentals, rental, login, budget, self._stop, waits)
        try:
            Session(link, rental, work, budget, waits).rescue()
        except HostLost as lost:
            tell(f"That is given up: {lost}.")
        except CapReached:
            tell("The cap leaves no money for that.")
        except Stopped:
            pass

    @contextlib.contextmanager
    def _in_charge(self) -> Iterator[tuple[Rentals, Login]]:
        with turn_at(self._results / FOLDER), self._stop.on_signals(), tempfile.TemporaryDirectory() as keys:
            rentals = Rentals(self._api, Ledger(self._results), self._waits)
            yield rentals, Login(Path(keys), self._settings.ssh_user)

    def take_steps(self, task: Task) -> None:
        self.supervise(work_of(task))

    def supervise(self, work: Work) -> None:
        """Return when training is over, or when the cap is reached and there is a snapshot to show for it."""
        with self._in_charge() as (rentals, login):
            budget = Budget(self._cap, rentals.ledger, work, self._waits)
            earlier, folder = len(rentals.ledger.rentals), work.results / work.run
            try:
                self._try_hosts(rentals, login, budget, work)
            except Stopped:
                raise snapshots.stopped(folder) from None
            except CapReached as reached:
                text = f"${budget.spent:.2f} of this run's cap of ${self._cap:.2f} is spent. {reached}"
                text = text.strip()
                if not (step := snapshots.newest_step(folder)):
                    raise VoicemillError(f"{text} Nothing is trained yet. Raise vast.max_dollars.") from None
                tell(f"{text} The voice is made from step {step}. To train on, raise vast.max_dollars.")
                CapNote(cap=self._cap, run=work.run, steps=step).save(self._results / NOTE)
            finally:
                if rentals.is_in_doubt:
                    with contextlib.suppress(ApiError):  # its watchdog remains, and so does the next clean-up
                        rentals.sweep()
                _tell_receipt(rentals.ledger.rentals[earlier:], budget)
                if rentals.ledger.open:
                    tell("An instance may be left. To be sure, run: voicemill vast destroy")

    def _try_hosts(self, rentals: Rentals, login: Login, budget: Budget, work: Work) -> None:
        failures, folder = 0, work.results / work.run
        while True:
            rentals.sweep()
            before, rental = snapshots.newest_step(folder), self._rent(rentals, budget, work)
            link = Link(rentals, rental, login, budget, self._stop, self._waits)
            try:
                return Session(link, rental, work, budget, self._waits).run()
            except TrainingFailed:
                rental.has_failed = True
                raise
            except HostLost as lost:
                rental.has_failed = True
                tell(f"Instance {rental.instance} is given up: {lost}.")
                failures = 0 if snapshots.newest_step(folder) > before else failures + 1
                if failures == MOST_FAILURES:
                    raise VoicemillError(
                        f"{count(failures, 'host')} in a row brought nothing. The last was given up: {lost}."
                    ) from None
            finally:
                rentals.release(rental, link.end_by_watchdog)
                tell(f"Instance {rental.instance} is destroyed.")

    def _rent(self, rentals: Rentals, budget: Budget, work: Work) -> Rental:
        for offer in self._offers(budget, work)[:MOST_TAKEN]:
            if self._stop.is_asked:
                raise Stopped
            if offer.machine_id in self._passed_over or not budget.rank([offer]):
                continue
            self._passed_over.add(offer.machine_id)
            price = budget.price(offer, work.seconds)
            outlook = f"up to about ${price:.2f}" if price <= budget.left else "the cap may end it early"
            tell(f"Renting {offer}, offer {offer.id}: {outlook}. ${budget.left:.2f} of the cap is left.")
            most_seconds = budget.seconds_left(offer, INSTALL_BYTES)
            if rental := rentals.rent(offer, work.run, self._settings, most_seconds):
                return rental
            tell("That offer could not be had.")
        raise VoicemillError("None of the best offers on Vast.ai could be had. Run again in a few minutes.")

    def _offers(self, budget: Budget, work: Work) -> list[Offer]:
        settings = self._settings
        if self._stop.is_asked:
            raise Stopped
        offers = [
            offer
            for offer in self._api.search(query(settings, work))
            if offer.dph_total <= settings.max_dollars_per_hour and offer.machine_id not in self._passed_over
        ]
        if not offers:
            raise VoicemillError(
                f"Vast.ai has no {'other ' if self._passed_over else ''}offer with {settings.min_gpu_gb:g} "
                f"GB of GPU memory for ${settings.max_dollars_per_hour:.2f} an hour or less. Try later, or "
                "ease vast.max_dollars_per_hour, min_gpu_gb, min_reliability or verified."
            )
        if not (ranked := budget.rank(offers)):
            least = min(map(budget.least_price, offers))
            raise CapReached(f"The shortest rental that is of use needs ${math.ceil(100 * least) / 100:.2f}.")
        return ranked


def _tell_receipt(rentals: list[Rental], budget: Budget) -> None:
    if billed := [f"  {rental}" for rental in rentals if rental.seconds]:
        total = f"  This training run: ${budget.spent:.2f} of ${budget.cap:.2f}"
        tell("\n".join(["Receipt, as estimated here:", *billed, total]))
