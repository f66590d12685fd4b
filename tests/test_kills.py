"""Whatever ends a run, the same command carries on."""

import os
import shutil
import signal

import psutil
from helpers import wait_for

from voicemill.training import snapshots


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_one_run_outlasts_every_kind_of_kill(project):
    run = project.results / project.json("voice/training.json")["run"]
    shutil.rmtree(run)
    voice, step = project.mtimes("voice/*"), 0
    # Snakemake alone, and then its whole group.
    kills = [
        (os.killpg, signal.SIGKILL),
        (os.kill, signal.SIGTERM),
        (os.kill, signal.SIGKILL),
        (os.killpg, signal.SIGINT),
    ]
    for kill, number in kills:
        with project.training(step) as process:
            family = psutil.Process(process.pid).children(recursive=True)
            kill(process.pid, number)
            said = process.stderr.read()
        wait_for(lambda family=family: all(map(has_ended, family)))
        assert "Traceback" not in said
        if (kill, number) != (os.killpg, signal.SIGKILL):
            before, step = step, snapshots.steps_of(snapshots.newest(run))
            assert step > before and f"Training stopped at step {step}." in said
    assert project.mtimes("voice/*") == voice

    with project.training(step) as process:
        os.killpg(process.pid, signal.SIGSTOP)
        refusal = project.run(ok=False)
        os.killpg(process.pid, signal.SIGKILL)
    assert refusal.strip().endswith("Wait for it to end, or stop it with Ctrl-C, and run again.")

    # The snapshot is past this limit already, so there is only the model to make.
    project.configure(train={"max_minutes": 1e-6})
    assert "Training on" not in project.run("--until", "train")
    assert project.json("work/trained.json")["steps"] == step
