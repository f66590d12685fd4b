"""Real training on the stand-in's instances, and all that can go wrong once it has begun."""

import logging
import os
import shutil
import signal
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil
import pytest
from helpers import BIN, ESPNET, ONE_CORE, ROOT, Project, jobs_run, wait_for
from vast_standin.machine import USER
from vast_standin.runs import CAP, assert_settled, meanwhile, supervisor
from vast_standin.service import KEY, offer

from voicemill.errors import VoicemillError
from voicemill.remote.ledger import Ledger
from voicemill.training import snapshots
from voicemill.training.records import TASK, Task

VAST = {"max_dollars": CAP, "ssh_user": USER, "snapshot_minutes": 0.02}
ON_VAST = ("--profile", "vast", "--until", "train")


@pytest.fixture(scope="module")
def begun(built, tmp_path_factory):
    """A run of the espnet recipe that was begun on this machine, and that will not end by itself."""
    project = built.copy(tmp_path_factory.mktemp("begun") / "project")
    project.configure(train=ESPNET, vast=VAST)
    project.run("--until", "train")
    project.configure(train={"max_minutes": 30})
    return project


@pytest.fixture
def going(begun, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    project = begun.copy(tmp_path / "copy")
    run = Path(project.json("work/trained.json")["run"])
    project.task = Task.open(project.results, run).model_copy(update={"max_seconds": 1800})
    project.task.save(project.task.folder / TASK)
    project.step = lambda: snapshots.newest_step(project.task.folder)
    yield project
    shutil.rmtree(project.folder)


@contextmanager
def under_way(project):
    """`voicemill run`, once a snapshot has come home."""
    options = {"cwd": project.folder, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    first = project.step()
    with subprocess.Popen([BIN / "voicemill", "run", ONE_CORE, *ON_VAST], **options) as process:
        try:
            seen = ""
            while "is saved here" not in seen:
                line = process.stderr.readline()
                assert line, seen
                seen += line
            assert f"from step {first}," in seen
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def files_with(secret, *folders):
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if "venv" not in path.parts and secret.encode() in path.read_bytes()]


def test_the_profile_asks_for_a_cap_and_a_key_before_any_job(vast_api, tmp_path, monkeypatch):
    project = Project.create(tmp_path / "project")
    (project.folder / "recordings" / "ann").mkdir(parents=True)
    (project.folder / "recordings" / "ann" / "a.wav").touch()
    monkeypatch.delenv("VAST_API_KEY")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert "train" in project.run("--profile=vast", "-n")
    from_checkout = (BIN / "snakemake", "--profile", "vast", "--directory", project.folder)
    for output in (
        project.run("--profile", "vast", ok=False),
        Project(ROOT).call(*from_checkout, ok=False),
    ):
        assert "Set vast.max_dollars" in output and "no Vast.ai API key" in output
    assert not project.results.exists() and not vast_api.calls


def test_a_voice_comes_back_and_the_key_goes_nowhere(vast, project):
    project.configure(vast=VAST | {"max_dollars": None})
    with_cap = ("--profile", "vast", "--config", "vast={max_dollars: 2}")
    assert not jobs_run(project.run(*with_cap)) and not vast.calls

    shutil.rmtree(project.results / "training")
    project.configure(train={"max_minutes": 0.03})
    output = project.run(*with_cap)
    assert {"train", "export"} <= jobs_run(output)
    total = f"This training run: ${Ledger(project.results).rentals[0].dollars:.2f} of $2.00"
    for line in ("Renting RTX 3090", "Training on cpu from step 0", "is saved here", total):
        assert line in output
    assert_settled(vast, project.results)
    (host,) = vast.machines
    record = project.json("voice/training.json")
    assert record["steps"] == host.steps()[-1] and record["seconds"] >= 1.8
    assert any((project.results / record["run"] / "tensorboard").iterdir())
    assert KEY not in output + str(vast.bodies) and not files_with(KEY, project.folder, host.home)
    assert not files_with("PRIVATE KEY", project.folder, host.folder)
    assert not files_with(host.key, project.folder)

    vast.calls.clear()
    assert not jobs_run(project.run())
    assert jobs_run(project.run(*with_cap, "--until", "train", "--forcerun", "train")) == {"train"}
    assert not vast.calls
    assert "Spent on training/" in project.voicemill("vast", "status")


@pytest.mark.parametrize("how", ["Ctrl-C", "SIGTERM", "SIGKILL"])
def test_a_run_that_is_ended_brings_its_last_step_home(vast, going, how):
    with under_way(going) as process:
        if how == "Ctrl-C":
            assert "Another run is at work" in going.run(*ON_VAST, ok=False)
            assert not any(KEY in " ".join(own.cmdline()) for own in psutil.Process(process.pid).children())
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.send_signal(signal.Signals[how])
        output = process.stderr.read()
    (host,) = vast.machines
    assert f"Training stopped at step {host.steps()[-1]}." in output and "Receipt" in output
    assert going.step() == host.steps()[-1]
    assert_settled(vast, going.results)


def test_the_watchdog_ends_the_instance_of_a_killed_supervisor(vast, going, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(going.folder))  # it leaves its SSH key behind
    with under_way(going) as process:
        (host,), (job,) = vast.machines, psutil.Process(process.pid).children()
        job.kill()
        process.stderr.read()
    assert vast.alive and host.bill(until=host.lease()) < CAP
    assert snapshots.newest(going.task.folder) == snapshots.listed(going.task.folder)[0]
    host.set_clock(15 * 60)
    assert wait_for(lambda: host.destroyed_by) == "watchdog"
    assert "no instance left" in going.voicemill("vast", "destroy")
    assert_settled(vast, going.results)


def test_a_rerun_brings_home_what_the_host_of_a_killed_supervisor_has_trained(vast, going, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(going.folder))
    with under_way(going) as process:
        (host,), (job,) = vast.machines, psutil.Process(process.pid).children()
        job.kill()
        process.stderr.read()
    wait_for(lambda: host.steps()[-1] > going.step())
    going.configure(train={"max_minutes": 0.001})
    assert "Bringing its last snapshot home" in going.run(*ON_VAST)
    assert going.step() == host.steps()[-1]
    assert vast.machines == [host] and (host.folder / "train.status").read_text() == "75\n"
    assert_settled(vast, going.results)


def test_a_cut_download_a_lost_network_and_a_lost_host(vast, going, caplog):
    first, size = going.step(), snapshots.newest(going.task.folder).stat().st_size
    at_loss = []

    def misfortunes():
        wait_for(lambda: going.step() > first)
        (host,) = vast.machines
        assert not host.cuts

        vast.is_reachable = host.is_reachable = False
        wait_for(lambda: "seems to be offline" in caplog.text)
        meanwhile_made = wait_for(lambda: [step for step in host.steps() if step > going.step()])
        vast.is_reachable = host.is_reachable = True
        wait_for(lambda: going.step() >= meanwhile_made[0])
        assert vast.machines == [host]

        wait_for(lambda: going.step() == host.steps()[-1])
        host.halt("offline")
        at_loss.extend(host.steps())
        wait_for(lambda: len(vast.machines) == 2 and going.step() > at_loss[-1])
        os.kill(os.getpid(), signal.SIGTERM)

    vast.on_create = lambda host: host.cuts.extend([size // 3] * 2)
    running = supervisor(going.results, snapshot=2)
    with meanwhile(going.results, misfortunes), pytest.raises(VoicemillError, match="stopped"):
        running.take_steps(going.task)
    assert any(f"from step {step}," in caplog.text for step in at_loss[-2:] if step > first)
    assert vast.machines[0].destroyed <= vast.machines[1].created
    assert_settled(vast, going.results)


def test_the_cap_leaves_a_model_that_any_machine_can_train_on(vast, going):
    size = snapshots.newest(going.task.folder).stat().st_size
    vast.offers = [offer(1, inet_up_cost=0.35e9 / size)]  # traffic, not this machine's speed, reaches the cap
    first, output = going.step(), going.run(*ON_VAST)
    (host,) = vast.machines
    assert "The cap is near" in output and f"The voice is made from step {host.steps()[-1]}." in output
    assert going.json("work/trained.json")["steps"] == host.steps()[-1] > first
    assert_settled(vast, going.results)

    assert "The shortest rental that is of use" in going.run(*ON_VAST, "--forcerun", "train")
    assert vast.machines == [host]
    assert not jobs_run(going.run("--until", "train"))
    raised = (*ON_VAST, "--config", f"vast={{max_dollars: {CAP + 0.01}}}")
    assert "\nrule train:" in going.run(*raised, "-n")
    assert jobs_run(going.run(*raised)) == {"train"} and not jobs_run(going.run(*raised))

    seconds = snapshots.read_newest(going.task.folder)["progress"].seconds
    going.configure(train={"max_minutes": seconds / 60 + 0.005})
    assert f"from step {host.steps()[-1]}," in going.run("--until", "train")


def test_a_training_error_is_not_tried_on_another_host(vast, going):
    going.task.options["optim_conf"]["lr"] = 1e9
    going.task.save(going.task.folder / TASK)
    shutil.rmtree(going.task.folder / "snapshots")
    with pytest.raises(VoicemillError, match=r"(?s)Training (diverged|failed).*none is tried"):
        supervisor(going.results).take_steps(going.task)
    assert len(vast.machines) == 1
    assert_settled(vast, going.results)
