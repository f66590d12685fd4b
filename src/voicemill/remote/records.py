"""Vast.ai's offers and instances, as far as they are read here."""

from ipaddress import ip_address
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field

GB = 1e9
HOUR = 3600


def printable(text: str) -> str:
    """Text from a stranger must not steer the user's terminal."""
    return "".join(character if character.isprintable() else " " for character in text)


Text = Annotated[str, AfterValidator(printable)]
Price = Annotated[float, Field(ge=0)]


class Offer(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, defer_build=True)

    id: int
    machine_id: int
    gpu_name: Text
    gpu_ram: float = 0  # MB
    dlperf: float | None = None  # Vast.ai's score of speed
    geolocation: Text | None = None
    dph_total: Annotated[float, Field(gt=0)]  # dollars an hour, with the disk
    inet_down_cost: Price  # dollars a GB, into the host
    inet_up_cost: Price
    storage_cost: Price  # dollars a GB and month

    def __str__(self) -> str:
        place = f" in {self.geolocation}" if self.geolocation else ""
        return f"{self.gpu_name} ({self.gpu_ram / 1000:.0f} GB){place} at ${self.dph_total:.3f} an hour"

    def dollars(self, seconds: float, bytes_in: float = 0, bytes_out: float = 0) -> float:
        traffic = bytes_in * self.inet_down_cost + bytes_out * self.inet_up_cost
        return seconds * self.dph_total / HOUR + traffic / GB


class Instance(BaseModel):
    model_config = ConfigDict(defer_build=True)

    id: int
    label: str | None = None
    actual_status: Text | None = None
    gpu_name: Text | None = None
    dph_total: float | None = None
    public_ipaddr: str | None = None
    ports: Any = None

    @property
    def status(self) -> str:
        return self.actual_status or "starting"

    @property
    def is_dead(self) -> bool:
        return self.status in ("exited", "stopped", "unknown", "offline")

    @property
    def address(self) -> tuple[str, int] | None:
        """Of its sshd, once it has one. Parsed, because the host's owner has a say in it."""
        try:
            return str(ip_address((self.public_ipaddr or "").strip())), int(
                self.ports["22/tcp"][0]["HostPort"]
            )
        except (LookupError, TypeError, ValueError):
            return None
