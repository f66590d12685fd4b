"""How long the supervisor waits for things, in seconds."""

from dataclasses import dataclass
from typing import Self

from voicemill.config import VastSettings


@dataclass(frozen=True)
class Waits:
    snapshot: float
    heartbeat: float  # without one for this long, the watchdog ends the instance
    boot: float  # from the create to the first heartbeat
    poll: float
    pause: float = 3  # before a call is repeated: about the least interval that the API allows
    reply: float = 30  # for the API, or a short command on the host
    settle: float = 60  # for a new instance to be listed
    silence: float = 300  # for a host that Vast.ai says is running, and for training to stop
    setup: float = 1800
    stall: float = 900  # for a snapshot that is overdue
    destroy: float = 300
    margin: float = 60  # between the watchdog's deadline and the cap
    homecoming: float = 180  # at the least, to stop training and download its snapshot
    overhead: float = 600  # what booting and set-up are expected to take

    @classmethod
    def of(cls, settings: VastSettings) -> Self:
        snapshot = 60 * settings.snapshot_minutes
        return cls(
            snapshot, 60 * settings.heartbeat_minutes, 60 * settings.boot_minutes, min(10, snapshot / 4)
        )
