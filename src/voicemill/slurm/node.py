"""What passes between the submitting host and a job on a node, through the shared file system."""

import os
import re
import shlex
from pathlib import Path

from voicemill.config import Settings

JOB, STOP_AT = "VOICEMILL_SLURM_JOB", "VOICEMILL_STOP_AT"  # in a job's environment
SETTINGS = "settings.json"
MARGIN_SECONDS = 120  # for the last snapshot
# Training takes a stop for an error that the user must act on. Here it is routine.
STOP_NOTICE = re.compile(r"\n?Error: (Training stopped at step \d+\.).*\n?(?=\n)")

# Around each rule's command on a node. A shell that died of Slurm's SIGTERM would end the job before
# training has saved its snapshot.
RULE_PREFIX = f"""exec 2>>"${JOB}.said"; trap : TERM; trap 'echo $? >>"${JOB}.exits"' EXIT; ("""
RULE_SUFFIX = ")"


def script_prefix(folder: Path, minutes: int) -> str:
    """Before Snakemake in a job's script. Slurm runs it again if it requeues the job."""
    seconds = max(60 * minutes - MARGIN_SECONDS, 30 * minutes)
    variables = f"{JOB}={shlex.quote(str(folder))}/$SLURM_JOB_ID {STOP_AT}=$(($(date +%s) + {seconds}))"
    return f'trap : TERM && export {variables} PYTHONSAFEPATH=1 && : >"${JOB}.exits"'


def submitted_settings() -> Settings | None:
    """On a node, the settings that the run began with: the user may edit config.yaml while a job waits."""
    if JOB not in os.environ:
        return None
    return Settings.model_validate_json(Path(os.environ[JOB]).with_name(SETTINGS).read_bytes())


def stop_at() -> float | None:
    """On a node, the Unix time at which training must stop in order to keep to the job's limit."""
    return float(os.environ[STOP_AT]) if STOP_AT in os.environ else None


class Channel:
    """The submitting host's end."""

    def __init__(self, folder: Path, number: str) -> None:
        self._said, self._exits = folder / f"{number}.said", folder / f"{number}.exits"
        self._said.touch()  # NFS would remember for a while that it was not there
        self._position = 0

    def news(self) -> str:
        """The whole lines that the job has had for the user since the last call."""
        with self._said.open("rb") as file:
            file.seek(self._position)
            lines, end, _ = file.read().rpartition(b"\n")
        self._position += len(lines + end)
        return STOP_NOTICE.sub(r"\1", (lines + end).decode(errors="backslashreplace"))

    def exits(self) -> set[int]:
        """The exit statuses of the job's rules."""
        return set(map(int, self._exits.read_text().split())) if self._exits.exists() else set()
