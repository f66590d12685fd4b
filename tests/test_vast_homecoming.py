"""What a host sends is not believed."""

import os

import pytest
import torch

from voicemill.files import file_digest, write_text
from voicemill.remote import homecoming
from voicemill.remote.cap_note import NOTE, CapNote
from voicemill.remote.records import Instance
from voicemill.training import snapshots
from voicemill.training.records import FORMAT, MODEL, TRAINED, Progress
from voicemill.workflow.training import is_unfinished


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (str(self.path),)


def holding(steps):
    return {"format": FORMAT, "progress": {"run": "", "steps": steps}, "model": {"weight": torch.ones(2)}}


def take(run, steps, content=None, damage=b""):
    file = run.with_name("on the host")
    torch.save(content or holding(steps), file)
    name, sent = f"snapshots/{steps:09}-{file_digest(file)}.pth", file.read_bytes() + damage
    homecoming.take_snapshot(run, name, len(sent), lambda _, target, __: target.write_bytes(sent))


def test_only_sound_snapshots_displace_older_ones(tmp_path):
    run = tmp_path / "run"
    for steps in (1, 2, 3):
        take(run, steps)
    for fault, how in {
        "is damaged": {"damage": b"x"},
        "holds something else": {"content": MakesFolder(tmp_path / "made")},
        "is misnamed": {"content": holding(1)},
        "is of another model": {"content": holding(4) | {"model": {}}},
    }.items():
        with pytest.raises(homecoming.BadSnapshot, match=fault):
            take(run, 4, **how)
    with pytest.raises(homecoming.BadSnapshot, match="too large"):
        homecoming.take_snapshot(run, f"snapshots/000000004-{'0' * 16}.pth", 10**12, None)
    assert [snapshots.steps_of(path) for path in run.rglob("*.*") if path.is_file()] in ([2, 3], [3, 2])
    assert not (tmp_path / "made").exists()


def test_only_known_names_are_asked_for(tmp_path):
    snapshot, events = f"snapshots/000000004-{'0' * 16}.pth", "tensorboard/events.out.tfevents.1.host.2.0"
    others = [
        *(f"{before}{name}" for name in (snapshot, events) for before in ("../", "/", "x/")),
        *(f"{name}{after}" for name in (snapshot, events) for after in ("/../../../x", "\n", "; true")),
        *("model.pth", "snapshots/../task.json", "snapshots/999999999-x.pth"),
    ]
    files, asked = dict.fromkeys([snapshot, events, *others], 5), []
    assert homecoming.wanted_snapshot(tmp_path, files) == snapshot
    homecoming.take_events(tmp_path, files, lambda name, target, size: asked.append(target))
    homecoming.take_events(tmp_path, {events: 10**12}, lambda name, target, size: asked.append(target))
    assert asked == [tmp_path / events]


@pytest.mark.parametrize(
    ("address", "port", "expected"),
    [(" 127.0.0.1\n", "22", ("127.0.0.1", 22)), ("-oX=y", "22", None), ("127.0.0.1", "22\nX y", None)],
)
def test_an_address_is_only_an_address(address, port, expected):
    assert Instance(id=1, public_ipaddr=address, ports={"22/tcp": [{"HostPort": port}]}).address == expected


def test_only_a_raised_cap_or_a_lost_model_reopens_training(tmp_path):
    CapNote(cap=2, run="run", steps=5).save(tmp_path / NOTE)
    assert not is_unfinished(tmp_path, 3)
    write_text(tmp_path / "run" / MODEL, "")
    for cap, steps, reopens in ((None, 5, False), (1, 5, False), (2, 5, False), (3, 9, False), (3, 5, True)):
        Progress(run="run", steps=steps).save(tmp_path / TRAINED)
        assert is_unfinished(tmp_path, cap) == reopens
    (tmp_path / "run" / MODEL).unlink()
    assert is_unfinished(tmp_path, None)
