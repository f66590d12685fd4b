"""Driving the supervisor from a test."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace

from vast_standin.machine import USER
from voicemill.config_files import load_settings
from voicemill.remote.ledger import Ledger
from voicemill.remote.stop import ask_to_stop
from voicemill.remote.supervisor import Supervisor
from voicemill.remote.waits import Waits

CAP = 2
# Only the pauses are short. A test shortens the one limit that it means to reach.
QUICK = Waits(snapshot=120, heartbeat=900, boot=120, poll=0.2, pause=0.01, reply=60)


def vast_settings(**changes):
    return load_settings(overrides={"vast": {"max_dollars": CAP, "ssh_user": USER} | changes}).vast


def supervisor(results, settings=None, **waits):
    return Supervisor(results, vast_settings(**settings or {}), replace(QUICK, **waits))


@contextmanager
def meanwhile(results, action):
    """Act beside a supervisor, which needs the main thread. If the action fails, the supervisor stops."""
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(action)
        future.add_done_callback(lambda _: future.exception() and ask_to_stop(results))
        try:
            yield
        finally:
            future.result()


def assert_settled(service, results, cap=CAP):
    """Nothing is left, and the ledger has counted all that the service bills, within the cap."""
    ledger = Ledger(results)
    assert not service.alive and not ledger.open
    assert service.bill <= sum(rental.dollars for rental in ledger.rentals) <= cap
