"""Commands, uploads and downloads over SSH, with a key made for one run and none of the user's settings."""

import os
import select
import shlex
import signal
import subprocess
import time
from collections.abc import Callable, Iterable
from pathlib import Path

from voicemill.remote.access import KEY_VARIABLE
from voicemill.remote.records import printable

HOME = "voicemill"  # the folder on the host that holds all that is ours
MAX_REPLY_BYTES = 1 << 20
STALLED = 4  # a transfer is given up after so many timeouts without data
# What the host sends besides the data, with room to spare: for each connection, and as a factor.
HANDSHAKE_BYTES, FRAMING = 8000, 1.02


class SshError(Exception):
    pass


class Login:
    """A new key, in a private folder that the caller removes."""

    def __init__(self, folder: Path, user: str) -> None:
        command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "voicemill", "-f", "key"]
        subprocess.run(command, cwd=folder, check=True, stdin=subprocess.DEVNULL, start_new_session=True)
        self.folder, self.user, self.public_key = folder, user, (folder / "key.pub").read_text().strip()


class Connection:
    """`meanwhile` is called often during a transfer, and may raise. `meter` is told of bytes received."""

    def __init__(
        self, login: Login, timeout: float, meanwhile: Callable[[], None], meter: Callable[[float], None]
    ) -> None:
        self._folder, self._user, self._timeout = login.folder, login.user, timeout
        self._meanwhile, self._meter = meanwhile, meter

    def point_at(self, address: tuple[str, int]) -> None:
        """From here on, only the host key that is seen first is accepted."""
        folder, timeout = self._folder, self._timeout
        (folder / "known_hosts").unlink(missing_ok=True)
        options = {
            "HostName": address[0],
            "Port": address[1],
            "User": self._user,
            # Commands run in the folder, so no path needs quoting for ssh or rsync.
            "IdentityFile": "key",
            "UserKnownHostsFile": "known_hosts",
            "GlobalKnownHostsFile": "/dev/null",
            "StrictHostKeyChecking": "accept-new",  # Vast.ai does not publish a host's key
            "IdentitiesOnly": "yes",
            "IdentityAgent": "none",
            "BatchMode": "yes",
            "ConnectTimeout": max(1, round(timeout / 2)),
            "ServerAliveInterval": max(1, round(timeout / 3)),
            "LogLevel": "ERROR",
        }
        (folder / "config").write_text("".join(f"{name} {value}\n" for name, value in options.items()))

    def run(self, command: str) -> bytes:
        """A short command, in our folder on the host."""
        reply, deadline = bytearray(), time.monotonic() + self._timeout

        def check() -> None:
            if time.monotonic() > deadline:
                raise SshError("the host takes too long to answer")

        self._pump(_ssh(command), reply.extend, MAX_REPLY_BYTES, check)
        return bytes(reply)

    def upload(self, source: Path, names: Iterable[str], target: str) -> None:
        (self._folder / "names").write_bytes(b"\0".join(map(os.fsencode, names)))
        options = ["-rtL", "--partial", "--from0", "--files-from=names", "--rsh=ssh -F config"]
        options.append(f"--timeout={round(STALLED * self._timeout)}")
        command = ["rsync", *options, f"{source.absolute()}/", f"host:{HOME}/{target}"]
        self._pump(command, len, MAX_REPLY_BYTES, self._meanwhile)

    def download(self, source: str, target: Path, size: int) -> None:
        """Append what `target` lacks of `size` bytes.

        Not by rsync: a bare stream gives the host no say in a file's name, kind or length.
        """
        with target.open("ab") as file:
            missing = size - file.tell()
            command = f"tail -c +{file.tell() + 1} {shlex.quote(source)} | head -c {missing}"
            self._pump(_ssh(command), file.write, missing, self._meanwhile)
            if file.tell() < size:
                raise SshError(f"the download of {source} was cut off")

    def _pump(
        self, command: list[str], take: Callable[[bytes], object], limit: int, check: Callable[[], None]
    ) -> None:
        environment = {name: value for name, value in os.environ.items() if name != KEY_VARIABLE}
        # In a session of its own, so that Ctrl-C reaches only the supervisor.
        process = subprocess.Popen(
            command,
            cwd=self._folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        self._meter(HANDSHAKE_BYTES)
        with process:
            try:
                pipes, complaint = [pipe for pipe in (process.stdout, process.stderr) if pipe], b""
                heard_at = time.monotonic()
                while pipes:
                    check()
                    if ready := select.select(pipes, [], [], 0.2)[0]:
                        heard_at = time.monotonic()
                    elif command[0] == "ssh" and time.monotonic() > heard_at + STALLED * self._timeout:
                        raise SshError("the host has stopped sending")
                    for pipe in ready:
                        if not (chunk := os.read(pipe.fileno(), 1 << 20)):
                            pipes.remove(pipe)
                        elif pipe is process.stderr:
                            complaint = (complaint + chunk)[-300:]
                        elif (limit := limit - len(chunk)) < 0:
                            raise SshError("the host sends more than it was asked for")
                        else:
                            self._meter(FRAMING * len(chunk))
                            take(chunk)
                if process.wait():
                    said = printable(complaint.decode(errors="replace")).strip()
                    raise SshError(said or f"{command[0]} ended with status {process.returncode}")
            finally:
                if process.poll() is None:
                    os.killpg(process.pid, signal.SIGKILL)


def _ssh(command: str) -> list[str]:
    return ["ssh", "-F", "config", "host", f"cd ~/{HOME} && {command}"]
