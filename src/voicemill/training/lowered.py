"""A batch that was lowered for want of memory stays so when the run goes on with the same memory."""

from dataclasses import replace
from pathlib import Path

from voicemill.errors import VoicemillError
from voicemill.progress import tell
from voicemill.stored import Stored
from voicemill.training.devices import Setup, memory_gb
from voicemill.training.records import LOWERED


class Lowered(Stored):
    wanted: Setup
    memory_gb: int
    batch_size: int


def as_lowered(wanted: Setup, run: Path) -> Setup:
    note = Lowered.load(run / LOWERED) if (run / LOWERED).exists() else None
    if not note or (note.wanted, note.memory_gb) != (wanted, memory_gb(wanted.device)):
        return wanted
    tell(
        f"The batch stays at {note.batch_size}, since memory ran out before. "
        f"To try {wanted.batch_size} again, remove {run / LOWERED}."
    )
    return replace(wanted, batch_size=note.batch_size)


def lower(setup: Setup, wanted: Setup, run: Path) -> Setup:
    if setup.batch_size <= setup.processes:
        (run / LOWERED).unlink(missing_ok=True)  # the batch was not the cause
        raise VoicemillError(
            f"Training ran out of memory on {setup.device}, even with the smallest batch. Free some memory, "
            "lower segment.max_seconds, or train on another machine."
        )
    batch_size = max(setup.processes, setup.batch_size * 2 // 3)
    Lowered(wanted=wanted, memory_gb=memory_gb(wanted.device), batch_size=batch_size).save(run / LOWERED)
    tell(f"Memory ran out with a batch of {setup.batch_size}. Going on with {batch_size}.")
    return replace(setup, batch_size=batch_size)
