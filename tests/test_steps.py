"""The steps that both recipes share, in real processes, on made-up data."""

import json
import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from types import SimpleNamespace

import numpy as np
import psutil
import pytest
import torch
from helpers import SMALL_VITS, SMALL_WARM, wait_for
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from voicemill import VoicemillError
from voicemill.config_files import merged
from voicemill.training import lowered, snapshots
from voicemill.training.curves import MOST_POINTS, Curves
from voicemill.training.devices import choose_setup, is_out_of_memory
from voicemill.training.espnet.batches import ClipBatches
from voicemill.training.records import TASK, Progress
from voicemill.training.rehearsal import made_up_task, rehearse
from voicemill.training.state import State
from voicemill.training.warm.groups import WEIGHT

TINY_WARM = {"tts_conf": {"channels": 16, "blocks": 1}, "change": 0}


def make_task(folder, recipe="warm", changes=TINY_WARM, **fields):
    folder.mkdir(exist_ok=True)
    task = made_up_task(recipe, folder, changes).model_copy(update={"max_seconds": 600} | fields)
    task.save(task.folder / TASK)
    return task


def frames_in(path):
    return np.memmap(path, "<f2").reshape(-1, WEIGHT + 1)


@contextmanager
def begin(task, *options):
    command = [sys.executable, "-m", "voicemill.training", task.results, task.run, "--threads=1", *options]
    streams = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, start_new_session=True, **streams) as process:
        try:
            yield process
            process.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def run(task, *options, status=0):
    with begin(task, *options) as process:
        said = process.stderr.read()
    assert process.returncode == status, said
    return said


def latest(task):
    return snapshots.read_newest(task.folder)


def newest_step(task):
    return snapshots.newest_step(task.folder)


def kill_during_a_write(process, task):
    """Freeze the group until it is caught with a snapshot half written."""
    draft = task.folder / "snapshots" / ".partial..unnamed"
    while process.poll() is None:
        if draft.exists():
            os.killpg(process.pid, signal.SIGSTOP)
            time.sleep(0.1)
            if draft.exists():
                return os.killpg(process.pid, signal.SIGKILL)
            os.killpg(process.pid, signal.SIGCONT)
        time.sleep(0.001)
    pytest.fail(process.stderr.read())


def test_a_run_that_is_killed_and_damaged_ends_as_an_unbroken_one(tmp_path):
    whole, broken = (make_task(tmp_path / name, batch_size=2) for name in ("a", "b"))
    for path in tmp_path.glob("*/*.f16"):  # with nothing to gain on the held-out frames, it ends at step 400
        frames_in(path)[1800:] = 0
    run(whole)

    with begin(broken, "--snapshot-seconds=0") as process:
        wait_for(lambda: newest_step(broken) > 10)
        kill_during_a_write(process, broken)
    damaged, sound = snapshots.listed(broken.folder)[:2]
    with damaged.open("r+b") as file:  # among the weights, where torch would not notice
        file.seek(damaged.stat().st_size // 2)
        file.write(b"bad")

    with begin(broken, "--snapshot-seconds=0") as process:
        wait_for(lambda: newest_step(broken) > 110)
        os.killpg(process.pid, signal.SIGTERM)
        said = process.stderr.read()
    assert process.returncode == 75 and f"stopped at step {newest_step(broken)}." in said
    assert "is damaged" in said and f"from step {snapshots.steps_of(sound)}," in said

    run(broken)
    expected, found = latest(whole), latest(broken)
    for name in ("steps", "utterances", "best_step", "validation_loss", "converged"):
        assert getattr(found["progress"], name) == getattr(expected["progress"], name)
    torch.testing.assert_close(found["model"], expected["model"], rtol=0, atol=0)
    moments = [own["optimizers"][0]["state"] for own in (found, expected)]
    torch.testing.assert_close(*moments, rtol=0, atol=0)
    assert len(snapshots.listed(broken.folder)) == 2 and not list(broken.folder.glob("snapshots/.*"))

    events = EventAccumulator(str(whole.folder / "tensorboard")).Reload()
    assert [event.step for event in events.Scalars("valid/error")] == [100, 200, 300, 400]
    assert events.Audio("model")[-1].length_frames > 22050 and events.Scalars("train/envelope")


def test_two_processes_take_the_step_that_one_would(tmp_path):
    """With no noise in the step, the mean of the halves' gradients is the whole batch's."""
    moments = []
    for processes in (1, 2):
        changes = merged(TINY_WARM, {"tts_conf": {"dropout": 0, "input_noise": 0}, "grad_clip": -1})
        fields = {"processes": processes, "max_seconds": 1e-9, "precision": "float32"}
        task = make_task(tmp_path / str(processes), changes=changes, **fields)
        run(task)
        snapshot = latest(task)
        assert (snapshot["progress"].processes, snapshot["progress"].steps) == (processes, 1)
        state = snapshot["optimizers"][0]["state"]
        moments.append(state[max(state)]["exp_avg"])  # the gradient of one bias
    assert torch.cosine_similarity(*moments, 0) > 0.9999
    assert float(moments[1].norm() / moments[0].norm()) == pytest.approx(1, abs=0.01)


def test_two_processes_stop_together_and_one_goes_on(tmp_path):
    task = make_task(tmp_path, "espnet", SMALL_VITS, processes=2, batch_size=4)
    with begin(task) as process:
        assert "on 2 x cpu" in process.stderr.readline() or torch.cuda.is_available()
        wait_for(lambda: any(path.stat().st_size > 300 for path in task.folder.glob("tensorboard/*")))
        psutil.Process(process.pid).children()[1].terminate()
        assert "Training stopped" in process.stderr.read()
    first = latest(task)["progress"]
    assert first.utterances == 4 * first.steps > 0

    task = make_task(tmp_path, "espnet", SMALL_VITS, batch_size=2, max_seconds=first.seconds + 1e-9)
    run(task)
    assert latest(task)["optimizers"][1]["state"][0]["step"] == first.steps + 1
    events = EventAccumulator(str(task.folder / "tensorboard")).Reload()
    assert events.Audio("model") and events.Scalars("valid/mel")


def test_running_out_of_memory_lowers_the_batch(tmp_path, monkeypatch):
    task = make_task(tmp_path, changes=SMALL_WARM, batch_size=1500, max_seconds=1e-9, precision="float32")
    with begin(task) as process:
        # First as the kernel does it, and then as an allocator does.
        wait_for(psutil.Process(process.pid).children)[0].kill()
        assert "with a batch of 1500. Going on with 1000" in process.stderr.readline()
        assert "from step 0" in process.stderr.readline()
        (worker,) = psutil.Process(process.pid).children()
        worker.rlimit(psutil.RLIMIT_AS, (worker.memory_info().vms,) * 2)
        assert "Going on with 666" in process.stderr.read()
    assert process.returncode == 0 and latest(task)["progress"].batch_size == 666

    def next_batch(**changes):
        return lowered.as_lowered(choose_setup(task.model_copy(update=changes)), task.folder).batch_size

    assert (next_batch(), next_batch(batch_size=1200)) == (666, 1200)
    task.model_copy(update={"max_seconds": latest(task)["progress"].seconds + 1e-9}).save(task.folder / TASK)
    with begin(task) as process:
        assert "The batch stays at 666" in process.stderr.read()
    assert (latest(task)["progress"].steps, latest(task)["progress"].batch_size) == (2, 666)
    monkeypatch.setattr(lowered, "memory_gb", lambda device: 10**6)
    assert next_batch() == 1500


def test_the_check_takes_steps_of_both_recipes():
    lines = list(rehearse(0.2, {"warm": TINY_WARM, "espnet": SMALL_VITS}))
    assert [lines[0].split()[:2], lines[-1].split()[:2]] == [["warm", "works"], ["espnet", "works"]]


def test_no_batch_is_larger_than_asked_for():
    keys = [f"{number:02}" for number in range(63)]
    factory = SimpleNamespace(
        sampler=[keys], dataset=dict(zip(keys, keys, strict=True)), collate_fn=lambda own: (0, {"keys": own})
    )
    batches = ClipBatches(factory, 32, 0)
    assert sorted(batches.at(step)[0]["keys"] for step in (2, 3)) == [keys[:32], keys[32:]]


def test_a_failed_allocation_is_told_from_other_errors():
    with pytest.raises(RuntimeError) as failed:
        torch.empty(2**50)
    assert is_out_of_memory(failed.value) and not is_out_of_memory(RuntimeError("shapes differ"))


def test_a_batch_that_is_not_finite_is_skipped_and_many_stop_the_run(tmp_path):
    task = make_task(tmp_path, batch_size=2)
    frames_in(tmp_path / "0.f16")[500:700, 0] = np.nan
    with begin(task, "--snapshot-seconds=0") as process:
        wait_for(lambda: newest_step(task) > 80)
        for path in tmp_path.glob("*.f16"):
            frames_in(path)[:, 0] = np.nan
        said = process.stderr.read()
    assert process.returncode == 3 and "diverged" in said and "not finite" in said
    snapshot = latest(task)
    assert 40 < snapshot["optimizers"][0]["state"][0]["step"] < snapshot["progress"].steps
    assert all(values.isfinite().all() for values in snapshot["model"].values())
    json.dumps(snapshot["progress"].model_dump(), allow_nan=False)


def test_weights_that_are_not_finite_never_reach_a_snapshot(tmp_path):
    state = State(torch.nn.Linear(1, 1), [], [], 0, Progress(run="x"))
    state.model.bias.data[0] = float("nan")
    with pytest.raises(VoicemillError, match="diverged"):
        state.save(tmp_path)
    assert not snapshots.listed(tmp_path)


def test_the_history_stays_short_and_a_blow_up_stops_the_run(tmp_path):
    progress = Progress(run="x")
    curves = Curves(tmp_path, progress, "loss", 60)
    for progress.steps in range(1, 3 * MOST_POINTS + 1):
        curves.add({"loss": 1.0})
        curves.note({} if progress.steps % 50 else {"loss": 2.0})
    steps = [point.step for point in progress.history]
    assert len(steps) == MOST_POINTS and steps[0] == 1 and np.diff(steps).max() < 10
    assert sum(bool(point.valid) for point in progress.history) == 3 * MOST_POINTS // 50
    curves.add({"loss": 11.0})
    with pytest.raises(VoicemillError, match="rose from 1 to 11"):
        curves.note({})
