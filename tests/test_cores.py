import os

import pytest

from voicemill.speech import cores


@pytest.mark.parametrize(
    ("affinity", "quota", "expected"),
    [
        (64, None, 4),
        (1, None, 1),
        (3, "max 100000\n", 3),
        (64, "250000 100000\n", 2),
        (64, "50000 100000\n", 1),
        (2, "800000 100000\n", 2),
    ],
)
def test_speaking_keeps_to_the_cores_that_it_may_use(tmp_path, monkeypatch, affinity, quota, expected):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(affinity)))
    monkeypatch.setattr(cores, "QUOTA", tmp_path / "cpu.max")
    if quota:
        cores.QUOTA.write_text(quota)
    assert cores.usable_cores() == expected
