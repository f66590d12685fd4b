"""Snakemake's Slurm executor, extended to resume training and to pass on what the jobs say."""

import asyncio
import contextlib
import shlex
import sys
import time
from collections.abc import AsyncIterator, Iterator
from pathlib import Path
from typing import Any, ClassVar

import snakemake_executor_plugin_slurm as plugin
from snakemake_interface_executor_plugins.executors.base import SubmittedJobInfo
from snakemake_interface_executor_plugins.executors.real import RealExecutor

from voicemill.config import Settings
from voicemill.errors import EXPLAINED, VoicemillError, count
from voicemill.slurm import node, submitted
from voicemill.slurm.commands import PATIENCE_SECONDS, Partitions, Status, call, statuses, unfinished
from voicemill.slurm.endings import ENDED, FORGOTTEN, Tries, ending
from voicemill.training import snapshots

LOG_LINES = 15


def _say(text: str, end: str = "\n") -> None:
    print(text, end=end, file=sys.stderr, flush=True)


def _title(job: Any) -> str:
    return ", ".join(sorted(set(job.rules))) + (f": {count(len(job), 'job')}" if job.is_group() else "")


class Executor(plugin.Executor):
    settings: ClassVar[Settings]

    def __init__(self, workflow: Any, logger: Any) -> None:
        settings = self.settings
        self._name = submitted.name_jobs(settings.results)
        self._channels: dict[str, node.Channel] = {}
        self._last_said: dict[str, str] = {}
        self._wanted_minutes: dict[Any, int] = {}
        self._tries = Tries()
        try:
            self._cluster = self._latest = Partitions.ask()
            for job in workflow.dag.needrun_jobs():
                if not job.is_local:
                    self._partition(job)
        except VoicemillError as error:
            _say(f"Error: {error}")
            sys.exit(1)
        workflow.executor_settings.pass_command_as_script = True  # else a second shell reads the paths
        workflow.executor_settings.array_jobs = None  # they need job steps
        logger.addFilter(lambda record: "SLURM run ID" not in str(record.msg))  # the name takes its place
        super().__init__(workflow, logger)
        self.run_uuid = self._name
        Path(self.tmpdir, node.SETTINGS).write_text(settings.model_dump_json(), encoding="utf-8")

    def _partition(self, job: Any) -> str | None:
        if named := job.resources.get("slurm_partition"):
            return str(named)
        return self._cluster.for_gpus() if job.resources.get("gpu") else None

    def get_partition_arg(self, job: Any) -> str:
        return f"-p {shlex.quote(name)}" if (name := self._partition(job)) else ""

    def get_account_arg(self, job: Any) -> Iterator[str]:
        """The plugin would guess one from past jobs. Slurm knows the user's default, and checks any other."""
        account = job.resources.get("slurm_account")
        yield f"-A {shlex.quote(str(account))}" if account else ""

    def run_job(self, job: Any) -> None:
        try:
            wanted = self._wanted_minutes.setdefault(job, job.resources.runtime)
            with contextlib.suppress(VoicemillError):  # one failed call must not end a run of days
                self._latest = Partitions.ask()
            minutes = min(wanted, self._latest.longest(self._partition(job)))
            if job.is_group():
                job._resources["runtime"] = minutes  # a group's `resources` is a copy
            else:
                job.resources.runtime = minutes
            super().run_job(job)
        except Exception as error:  # the plugin's thread would drop it, and the run would wait for ever
            self.report_job_error(SubmittedJobInfo(job), f"Cannot submit {_title(job)}: {error}")

    def get_job_exec_prefix(self, job: Any) -> str:
        return node.script_prefix(Path(self.tmpdir), job.resources.runtime)

    def get_job_args(self, job: Any) -> str:
        """The node waits until it sees the inputs. They go in a file: Snakemake misquotes some paths."""
        listing = Path(self.tmpdir, f"{job.jobid}.inputs")
        listing.write_text("\n".join([self.tmpdir, *job.get_wait_for_files()]), encoding="utf-8")
        arguments = RealExecutor.get_job_args(self, job, cores=job.threads)
        return f"{arguments} --wait-for-files-file {shlex.quote(str(listing))}"

    def additional_general_args(self) -> str:
        """No job step: srun answers Slurm's SIGTERM with SIGKILL, which leaves no time for a snapshot."""
        return ""

    def report_job_submission(self, info: SubmittedJobInfo, register_job: bool = True) -> None:
        self._channels[str(info.external_jobid)] = node.Channel(Path(self.tmpdir), str(info.external_jobid))
        super().report_job_submission(info, register_job)

    async def check_active_jobs(self, active: list[SubmittedJobInfo]) -> AsyncIterator[SubmittedJobInfo]:
        """The plugin's own would wait for ever on a job that is pre-empted for good, or forgotten."""
        try:
            known = statuses(self._name) if active else {}
        except VoicemillError as error:
            self._say_once("squeue", f"{error}\nThe jobs go on, and so does the asking.")
            known = None
        self._relay()
        for info in active:
            number = str(info.external_jobid)
            status = None if known is None else known.get(number, Status(FORGOTTEN, "", ""))
            title = f"Slurm job {number} ({_title(info.job)})"
            if status and status.state in ENDED and self.wait:
                self._conclude(info, title, status.state)
                continue
            if status and status.state == "RUNNING":
                self._say_once(number, f"{title} runs on {status.node}.")
            elif status and status.state == "PENDING" and status.reason != "None":
                self._say_once(number, f"{title} waits. Slurm's reason: {status.reason}.")
            yield info

    def _conclude(self, info: Any, title: str, state: str) -> None:
        exits = self._channels.pop(info.external_jobid).exits()
        saved = [path for run in self.settings.results.glob("training/*") for path in snapshots.listed(run)]
        found = ending(state, exits, min(info.job.rules))
        action, cause, advice = self._tries.limit(found, (info.job, frozenset(saved)))
        if action == "done":
            self.report_job_success(info)
        elif action in ("again", "resume"):
            _say(f"{title} {cause}. A new job carries on.")
            self.run_job(info.job)
        elif action == "explained":
            self.report_job_error(info)
        else:
            log = info.aux["slurm_logfile"]
            lines = log.read_text(errors="replace").splitlines()[-LOG_LINES:] if log.exists() else []
            self.report_job_error(
                info, f"{title} {cause}. " + (advice or "\n".join([f"{log} ends:", *lines]))
            )

    def print_job_error(self, info: SubmittedJobInfo, msg: str | None = None, **details: Any) -> None:
        if msg:
            _say(f"\nError: {msg.partition('sbatch call:')[0].strip()}\n")
        self._hush()
        super().print_job_error(info, msg, **details)

    def _hush(self) -> None:
        """After these words, the console leaves out Snakemake's own account of a failure."""
        self.logger.error(f"A Slurm job returned non-zero exit status {EXPLAINED}.")

    def _say_once(self, topic: str, text: str) -> None:
        if self._last_said.get(topic) != text:
            self._last_said[topic] = text
            _say(text)

    def _relay(self) -> None:
        for channel in list(self._channels.values()):
            with contextlib.suppress(OSError):  # a hiccup of the file system must not end the run
                _say(channel.news(), end="")

    async def sleep(self) -> None:
        for _ in range(self.workflow.remote_execution_settings.seconds_between_status_checks):
            if self.wait:
                await asyncio.sleep(1)
                self._relay()

    def cancel_jobs(self, active: list[SubmittedJobInfo]) -> None:
        """By name, since `active` lacks the jobs that are being submitted or checked."""
        self.wait = False
        self.wait_thread.join()
        self._job_submission_executor.shutdown(cancel_futures=True)
        try:
            call("scancel", f"--name={self._name}")
            deadline = time.monotonic() + PATIENCE_SECONDS
            while unfinished(self._name) and time.monotonic() < deadline:  # training saves its snapshot
                time.sleep(1)
        except VoicemillError as error:
            _say(f"Error: {error}\nEnd the jobs with: scancel --name={self._name}")
        self._relay()
        self._hush()
