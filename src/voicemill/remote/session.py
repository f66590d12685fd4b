"""One rental, from its boot to its last snapshot."""

import contextlib
import logging
import time
from pathlib import Path

from voicemill.errors import EXPLAINED, STOPPED, Stopped, VoicemillError
from voicemill.progress import still, tell
from voicemill.remote import homecoming
from voicemill.remote.budget import Budget, Work
from voicemill.remote.host import Report
from voicemill.remote.ledger import Rental
from voicemill.remote.link import CapReached, HostLost, Link
from voicemill.remote.ssh import FRAMING, SshError
from voicemill.remote.waits import Waits
from voicemill.training import snapshots

log = logging.getLogger(__name__)

KILLED = ("vanished", "137", "143", str(STOPPED))  # ends of a job that are the host's doing
MOST_BAD_SNAPSHOTS = 2


class TrainingFailed(VoicemillError):
    pass


class Session:
    """`run` returns when training is over. All else is an exception."""

    def __init__(self, link: Link, rental: Rental, work: Work, budget: Budget, waits: Waits) -> None:
        self._link, self._rental, self._work, self._budget, self._waits = link, rental, work, budget, waits
        self._folder = work.results / work.run
        self._bad_snapshots = 0

    def run(self) -> None:
        self._link.connect()
        self._set_up()
        link, arguments = self._link, (self._work.run, "--snapshot-seconds", self._waits.snapshot)
        link.is_training = True
        link.persist(lambda: link.host.call("start", "train", *arguments))
        self._conclude(*self._follow())

    def rescue(self) -> None:
        """Of a rental whose supervisor died: stop its training, and bring the last snapshot home."""
        link = self._link
        link.is_training = True
        link.connect()
        if link.persist(lambda: link.host.has_begun("train")):
            link.persist(lambda: link.host.report("train"))  # passes over what it said back then
            link.is_ending = True
            self._follow()

    def _set_up(self) -> None:
        link, host, work = self._link, self._link.host, self._work
        tell("The watchdog is armed. Installing, and sending the corpus.")
        link.persist(host.send_code)
        link.persist(lambda: host.call("start", "setup"))
        deadline = time.monotonic() + self._waits.setup
        files = work.files + [path.relative_to(work.results) for path in snapshots.listed(self._folder)[:1]]
        self._rental.bytes_in += sum((work.results / path).stat().st_size for path in files)
        link.persist(lambda: host.connection.upload(work.results, map(str, files), "results/"))
        lines: list[str] = []
        while True:
            report = link.persist(lambda: host.report("setup"))
            lines = (lines + report.lines)[-3:]
            for line in report.lines:
                log.info("set-up: %s", line)
            if report.state == "0":
                return
            if report.state != "running":
                raise HostLost(f"its set-up failed: {' '.join(lines)[-300:]}")
            if time.monotonic() > deadline:
                raise HostLost("its set-up takes too long")
            still("Still installing.")
            link.rest()

    def _follow(self) -> tuple[Report, str]:
        """Take snapshots until training has ended. Returns the last report, and any reason that it gave."""
        link, host = self._link, self._link.host
        reason, newest, made_at = "", None, time.monotonic()
        while True:
            report = link.persist(lambda: host.report("train"))
            for line in report.lines:
                if line.startswith("Error: "):
                    reason = line.removeprefix("Error: ")[:1000]
                else:
                    tell(line[:300])
            if report.state != "running" or time.monotonic() > link.stopped_at + self._waits.silence:
                break
            if (name := homecoming.wanted_snapshot(self._folder, report.files)) and name != newest:
                newest, made_at = name, time.monotonic()
            elif time.monotonic() > made_at + self._waits.snapshot + self._waits.stall:
                raise HostLost("its training makes no progress")
            if not link.is_ending:  # or a newer snapshot is about to come
                with contextlib.suppress(SshError):  # the next report shows what is wrong, and what is newest
                    self._take(report)
            link.rest()
        link.persist(lambda: self._take(report, is_last=True))
        with contextlib.suppress(SshError):
            log.info("the end of the host's log:\n%s", host.output("train"))
        return report, reason

    def _conclude(self, report: Report, reason: str) -> None:
        if report.state == "0":
            if not snapshots.listed(self._folder):
                raise HostLost("it ended training without a snapshot")
        elif report.state != str(EXPLAINED) and self._link.has_stopped_training:
            raise Stopped if self._link.stop.is_asked else CapReached
        elif report.state in KILLED:
            raise HostLost("its training was killed")
        else:
            reason = reason or f"Training crashed, with exit status {report.state}."
            raise TrainingFailed(
                f"{reason}\nAnother host may do no better, so none is tried until you run again."
            )

    def _take(self, report: Report, is_last: bool = False) -> None:
        # Always turning to the newest would bring none home over a line that keeps breaking.
        begun = {own: size for own, size in report.files.items() if homecoming.is_begun(self._folder, own)}
        if not (
            name := homecoming.wanted_snapshot(
                self._folder, report.files if is_last else begun or report.files
            )
        ):
            return
        began, self._budget.snapshot_bytes = time.monotonic(), report.files[name]
        is_whole = name not in begun
        try:
            homecoming.take_snapshot(self._folder, name, report.files[name], self._download)
        except homecoming.BadSnapshot as fault:
            self._bad_snapshots += 1
            if self._bad_snapshots >= MOST_BAD_SNAPSHOTS:
                raise HostLost(f"its snapshot {fault}") from None
            raise SshError(f"the snapshot {fault}") from None
        self._bad_snapshots, seconds = 0, time.monotonic() - began
        # The rest of a download that was cut says little about a whole one.
        self._budget.download_seconds = seconds if is_whole else max(seconds, self._budget.download_seconds)
        steps = snapshots.newest_step(self._folder)
        tell(f"Step {steps} is saved here. ${self._budget.spent:.2f} of ${self._budget.cap:.2f} is spent.")
        with contextlib.suppress(CapReached):  # the last snapshot comes before the curves
            self._link.check()
            if not self._link.is_ending or report.state != "running":
                homecoming.take_events(self._folder, report.files, self._download)

    def _download(self, name: str, target: Path, size: int) -> None:
        missing = FRAMING * (size - homecoming.size_of(target))
        if self._budget.seconds_left(self._rental.offer, bytes_out=missing) <= 0:
            raise CapReached
        self._link.host.connection.download(f"results/{self._work.run}/{name}", target, size)
