"""The ways in which the supervisor is asked to stop. Snakemake's end reaches it as SIGTERM."""

import signal
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from voicemill.lifetime import noting
from voicemill.remote.ledger import FOLDER


def _request(results: Path) -> Path:
    return results / FOLDER / "stop"


def ask_to_stop(results: Path) -> None:
    """From another process."""
    with suppress(FileNotFoundError):  # then nothing was ever rented
        _request(results).touch()


class Stop:
    """Requests from before it was made do not count."""

    def __init__(self, results: Path) -> None:
        self._request = _request(results)
        self._earlier = self._requested_at()
        self._signals: list[int] = []

    def _requested_at(self) -> int:
        return self._request.stat().st_mtime_ns if self._request.exists() else 0

    def on_signals(self) -> AbstractContextManager[None]:
        """Signals are only noted, so that none can fall between a create and its record."""
        numbers = [signal.SIGINT, signal.SIGTERM]
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # as it is under nohup
            numbers.append(signal.SIGHUP)
        return noting(numbers, self._signals)

    @property
    def is_asked(self) -> bool:
        return bool(self._signals) or self._requested_at() > self._earlier

    @property
    def is_urgent(self) -> bool:
        return self._signals.count(signal.SIGINT) > 1
