import os
import re
import shutil
import signal
import subprocess
from contextlib import contextmanager
from types import SimpleNamespace

import psutil
import pytest
from cluster import start_cluster
from helpers import BIN, ESPNET, ONE_CORE, ROOT, jobs_run, wait_for

from voicemill.config_files import load_settings
from voicemill.errors import VoicemillError
from voicemill.slurm.commands import Partitions
from voicemill.slurm.endings import Tries, ending
from voicemill.workflow.needs import Needs
from voicemill.workflow.project import Project

PROFILE = ("--profile", "slurm", "--seconds-between-status-checks=1")
TRAIN = ("results/work/trained.json", *PROFILE)


@pytest.fixture
def cluster(tmp_path):
    with start_cluster(tmp_path) as started:
        yield started


@pytest.fixture
def submitted(built, cluster, tmp_path):
    """A copy of the built project, with a name that a shell would misread, whose runs are on the cluster."""
    project = built.copy(tmp_path / "ann's $HOME")
    project.command = [*cluster.inside(project.folder), BIN / "voicemill", "run", ONE_CORE]
    project.run = lambda *arguments, **options: project.call(*project.command, *arguments, **options)
    yield project
    shutil.rmtree(project.folder)


@contextmanager
def running(project, *arguments):
    """The cluster's end takes the run with it."""
    log = project.folder / "run.log"
    with log.open("w") as file:
        process = subprocess.Popen([*project.command, *arguments], stderr=file, start_new_session=True)

    def says(pattern):
        def heard():
            has_ended, text = process.poll() is not None, log.read_text()
            found = re.search(pattern, text, re.DOTALL)
            assert found or not has_ended, text
            return found

        return wait_for(heard)

    def send(number):
        """To Snakemake, which is the child of nsenter."""
        (child,) = psutil.Process(process.pid).children()
        child.send_signal(number)
        assert process.wait(300)
        return log.read_text()

    yield SimpleNamespace(says=says, send=send)


def test_all_heavy_jobs_go_in_groups_and_nothing_is_retrained(submitted, cluster):
    submitted.configure(slurm={"send": "all", "cpu_partition": "gpu"})
    assert "Nothing to be done" in submitted.run(*PROFILE)
    models, clips = submitted.mtimes("training/*/model.pth"), submitted.table("utterances")
    shutil.rmtree(submitted.results / "work" / "whisper")
    (submitted.folder / "recordings" / "episode.mp3").write_text("x")  # brings in the rules for episodes

    output = submitted.run(*PROFILE, "--forcerun", "clean", "train", "export")

    jobs = cluster.jobs()
    assert [job["Comment"] for job in jobs] == [
        "rule_recordings_clean_diarize_segment",
        "rule_voiceprints_voiceprint",
        "rule_speakers_pitch_rank",
        "rule_transcripts_transcribe",
        "rule_train",
        "rule_voice_evaluate_export",
    ], output
    assert [job.get("TresPerJob") for job in jobs] == [None, None, None, None, "gres:gpu:1", None]
    assert {job["JobState"] for job in jobs} == {"COMPLETED"}
    assert jobs[0]["TimeLimit"] == "00:20:00"  # the partition's
    assert "fetch_whisper" in jobs_run(output) and "Next: voicemill say" in output
    assert (submitted.mtimes("training/*/model.pth"), submitted.table("utterances")) == (models, clips)
    assert "Nothing to be done" in submitted.run()


def test_training_outlasts_the_time_limit_and_preemption(submitted, cluster):
    submitted.configure(train=ESPNET | {"max_minutes": 60})
    config = (submitted.folder / "config.yaml").read_text()
    cluster.update(MaxTime="1")
    with running(submitted, *TRAIN) as run:
        run.says(r"job 1 \(train\) runs on node")
        cluster.update(MaxTime="20")
        (submitted.folder / "config.yaml").write_text("half: [edited")
        run.says(r"job 1 \(train\) used up its time")
        first = int(run.says(r"used up.*?from step (\d+),")[1])
        (worker,) = cluster.processes("voicemill.training.worker")
        began = worker.cpu_times().user
        wait_for(lambda: worker.cpu_times().user > began + 1)
        cluster.preempt()
        stopped = run.says(r"used up.*stopped at step (\d+)\.\n.*was pre-empted")[1]
        assert run.says(r"pre-empted.*from step (\d+),")[1] == stopped
        assert int(stopped) > first
        output = run.send(signal.SIGINT)
    assert "Error" not in output and "Training stopped" in output.rpartition("from step")[2], output
    jobs = [job for job in cluster.jobs() if job["Partition"] == "gpu"]
    assert [job["JobState"] for job in jobs[1:]] == ["PREEMPTED", "CANCELLED"]
    assert [job["TimeLimit"] for job in jobs] == ["00:01:00", "00:20:00", "00:20:00"]

    (submitted.folder / "config.yaml").write_text(config)
    submitted.configure(train={"max_minutes": 0.0001})
    submitted.run(TRAIN[0])
    assert submitted.json("work/trained.json")["steps"] >= int(stopped)


def test_a_training_error_is_shown_and_not_retried(submitted, cluster):
    for path in [
        *submitted.results.glob("training/*/model.pth"),
        *submitted.results.glob("training/*/snap*/*"),
    ]:
        path.unlink()
    output = submitted.run(*TRAIN, ok=False)
    assert output.count("Error") == 1 and "holds no sound snapshot" in output
    assert [job["JobState"] for job in cluster.jobs()] == ["FAILED"]


def test_what_slurm_refuses_or_holds_back_is_explained(submitted, cluster):
    (submitted.results / "work" / "trained.json").unlink()
    output = submitted.run(*TRAIN, "--config", "slurm={gpu_partition: nope}", ok=False)
    assert "invalid partition specified: nope" in output and "--snakefile" not in output

    cluster.update(State="DOWN")
    with running(submitted, *TRAIN) as run:
        run.says("waits. Slurm's reason: PartitionDown")
        run.send(signal.SIGKILL)
    (job,) = cluster.jobs()
    assert f"scancel {job['JobId']}" in submitted.run(*TRAIN, ok=False)
    cluster.call("scancel", job["JobId"])

    with running(submitted, *TRAIN) as run:
        run.says("waits")
        assert "Stopping" in run.send(signal.SIGTERM)
    assert [job["JobState"] for job in cluster.jobs()] == ["CANCELLED"] * 2


def test_without_slurm_a_dry_run_works_and_a_run_says_why_not(project, tmp_path):
    (project.results / "work" / "trained.json").unlink()
    (tmp_path / "bin").mkdir()
    for name in ("bash", "which"):
        (tmp_path / "bin" / name).symlink_to(shutil.which(name))
    environment = os.environ | {"PATH": str(tmp_path / "bin")}
    train = (TRAIN[0], "--profile", ROOT / "slurm")  # plain Snakemake, through the checkout's link
    assert re.search(r"\nrule train:.*?gpu=1", project.snakemake(*train, "-n", env=environment), re.DOTALL)
    assert "sinfo is not on the PATH" in project.snakemake(*train, ok=False, env=environment)


def test_no_job_took_more_than_it_would_ask_for(built, monkeypatch):
    monkeypatch.chdir(built.folder)
    needs = Needs(Project(load_settings([built.folder / "config.yaml"]), lambda: True, lambda: None))
    logs = list(built.results.glob("logs/**/*.log"))
    assert len(logs) > 20
    for log in logs:
        rule, *values = log.relative_to(built.results / "logs").with_suffix("").parts
        wildcards = (
            SimpleNamespace(**dict(zip(("speaker", "batch"), values, strict=False))) if values else None
        )
        peak = int(re.search(r"with at most (\d+) MB", log.read_text())[1])
        assert peak < needs(rule)["mem_mb"](wildcards), log


def test_needs_grow_with_the_recordings(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for speaker, size in {"short": 10**6, "long": 10**8}.items():
        (tmp_path / "recordings" / speaker).mkdir(parents=True)
        with (tmp_path / "recordings" / speaker / "a.mp3").open("w") as file:
            file.truncate(size)
    project = Project(
        load_settings(overrides={"select": {"seconds_per_speaker": "all"}}), lambda: True, lambda: None
    )
    short, long = (
        SimpleNamespace(speaker=name, batch=min(project.batches[name])) for name in ("short", "long")
    )
    for rule in ("segment", "rank", "transcribe"):
        for resource in ("mem_mb", "runtime"):
            assert Needs(project)(rule)[resource](long) > Needs(project)(rule)[resource](short)


@pytest.mark.parametrize(
    ("state", "exits", "rule", "action"),
    [
        ("TIMEOUT", set(), "train", "resume"),
        ("TIMEOUT", {0, 143}, "clean", "fail"),
        ("NODE_FAIL", set(), "train", "resume"),
        ("PREEMPTED", {143}, "clean", "again"),
        ("CANCELLED", {75}, "train", "fail"),
        ("OUT_OF_MEMORY", {0}, "train", "done"),
        ("OUT_OF_MEMORY", {0, 137}, "clean", "fail"),
        ("FORGOTTEN", {0}, "train", "done"),
        ("FORGOTTEN", {75}, "train", "resume"),
        ("FORGOTTEN", set(), "train", "fail"),
        ("FAILED", {1}, "train", "fail"),
    ],
)
def test_endings(state, exits, rule, action):
    assert ending(state, exits, rule).action == action


def test_only_a_job_that_gets_nowhere_is_given_up():
    tries, stopped, preempted = Tries(), ending("FAILED", {75}, "train"), ending("PREEMPTED", {75}, "train")
    assert {tries.limit(preempted, 0).action for _ in range(10)} == {"again"}
    assert {tries.limit(stopped, step).action for step in range(10)} == {"resume"}
    assert [tries.limit(stopped, 9).action for _ in range(2)] == ["resume", "fail"]


def test_a_choice_between_gpu_partitions_is_the_users():
    assert Partitions({}, ["a100", "main"], "main").for_gpus() == "main"
    with pytest.raises(VoicemillError, match="a100, h100"):
        Partitions({}, ["a100", "h100"], "main").for_gpus()
    with pytest.raises(VoicemillError, match="no partition with GPUs"):
        Partitions({}, [], "main").for_gpus()
