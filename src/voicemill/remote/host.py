"""A rented host: the calling side of host.sh and of the watchdog's lease."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from voicemill.paths import WORKFLOW
from voicemill.remote.records import printable
from voicemill.remote.ssh import Connection, SshError

PACKAGE = Path(__file__).resolve().parents[1]
REQUIREMENTS = WORKFLOW / "envs" / "gpu-host.txt"


@dataclass(frozen=True)
class Report:
    state: str  # "running", "vanished", or the exit status
    files: dict[str, int]  # in the run's subfolders, with their sizes
    lines: list[str]  # new ones in the job's log


class Host:
    def __init__(self, connection: Connection, run: str) -> None:
        self.connection, self._run = connection, run
        self._read: dict[str, int] = {}

    def renew(self, seconds: float) -> None:
        """Have the watchdog wait so long, by the host's own clock. Fails unless it is armed."""
        self.connection.run(
            "if flock -n armed true; then echo its watchdog is not armed >&2; exit 1; fi && "
            f"echo $(($(date +%s) + {int(seconds)})) > lease.new && mv lease.new lease"
        )

    def send_code(self) -> None:
        found = (path.relative_to(PACKAGE.parent) for path in PACKAGE.rglob("*") if path.is_file())
        names = [str(path) for path in found if "__pycache__" not in path.parts]
        self.connection.upload(PACKAGE.parent, names, "code/")
        for file in (REQUIREMENTS, PACKAGE / "remote" / "host.sh"):
            self.connection.upload(file.parent, [file.name], "")

    def call(self, *words: object) -> bytes:
        return self.connection.run(shlex.join(["bash", "host.sh", *map(str, words)]))

    def has_begun(self, job: str) -> bool:
        return bool(self.connection.run(f"find . -maxdepth 1 -name {job}.log"))

    def output(self, job: str) -> str:
        """The end of what a job wrote besides its progress."""
        text = self.connection.run(f"tail -c 65536 {job}.out").decode(errors="replace")
        return "\n".join(map(printable, text.splitlines()))

    def report(self, job: str) -> Report:
        offset = self._read.get(job, 0)
        head, gap, text = self.call("report", job, offset, self._run).partition(b"\n\n")
        state, *listing = head.decode(errors="replace").split("\n")
        if not gap or not re.fullmatch(r"running|vanished|[0-9]{1,3}", state):
            raise SshError("the host's report makes no sense")
        if state == "running" and b"\n" in text:  # its last line may be unfinished
            text = text[: text.rindex(b"\n") + 1]
        self._read[job] = offset + len(text)
        rows = (re.fullmatch(r"([0-9]{1,15}) (.+)", line) for line in listing)
        lines = [printable(line) for line in text.decode(errors="replace").splitlines() if line.strip()]
        return Report(state, {row[2]: int(row[1]) for row in rows if row}, lines)
