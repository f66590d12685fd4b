"""`voicemill vast status` and `voicemill vast destroy`."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from voicemill.config import VastSettings
from voicemill.errors import count
from voicemill.locks import LOCK
from voicemill.remote.api import Api
from voicemill.remote.ledger import FOLDER, Ledger
from voicemill.remote.rentals import Rentals
from voicemill.remote.stop import ask_to_stop
from voicemill.remote.waits import Waits


def status(results: Path, settings: VastSettings) -> None:
    waits, ledger = Waits.of(settings), Ledger(results)
    instances = Rentals(Api(waits), ledger, waits).listed()
    print(f"This project has {count(len(instances), 'instance')} on Vast.ai.")
    for instance in instances:
        price = f", ${instance.dph_total:.3f} an hour" if instance.dph_total else ""
        print(f"  {instance.id}: {instance.gpu_name}, {instance.status}{price}")
    for run in dict.fromkeys(rental.run for rental in ledger.rentals):
        print(f"Spent on {run}, as estimated here: ${ledger.spent(run):.2f}")


def destroy(results: Path, settings: VastSettings) -> None:
    """A supervisor at work is asked to stop first, or it would replace its host."""
    waits = Waits.of(settings)
    api, lock = Api(waits), FileLock(results / FOLDER / LOCK)
    is_ours = (results / FOLDER).exists() and _take(lock, results, waits)
    try:
        rentals = Rentals(api, Ledger(results), waits)
        for instance in rentals.sweep() if is_ours else map(rentals.end, rentals.listed()):
            print(f"Instance {instance.id} is destroyed.")
    finally:
        lock.release()
    print("This project has no instance left on Vast.ai.")


def _take(lock: FileLock, results: Path, waits: Waits) -> bool:
    with suppress(Timeout):
        lock.acquire(blocking=False)
        return True
    print("A run is at work. Asking it to bring its last snapshot home and stop.", flush=True)
    ask_to_stop(results)
    with suppress(Timeout):
        lock.acquire(timeout=waits.silence)
    return lock.is_locked
