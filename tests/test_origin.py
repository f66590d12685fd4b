"""Which earlier run a new one goes on from."""

import os

import numpy as np
import pytest
import soundfile as sf

from voicemill.training.layout import read_clips
from voicemill.training.origin import Origin, find_origin
from voicemill.training.records import Progress


def origin_of(results, train, valid, family="a", afresh=False):
    """Clips are numbers. Each ten of them are one speaker's."""
    for part, clips in (("train", train), ("valid", valid)):
        (results / "data" / part).mkdir(parents=True, exist_ok=True)
        for clip in clips:
            sf.write(results / f"{clip}.wav", np.full(9, clip / 100), 22050)
        files = {
            "wav.scp": "{0}.wav",
            "text": "Words.",
            "utt2sid": "{1}",
            "token_ids": "1",
            "speech_shape": "9",
        }
        for name, value in files.items():
            rows = (f"{clip} {value.format(clip, clip // 10)}\n" for clip in clips)
            (results / "data" / part / name).write_text("".join(rows))
    return find_origin(read_clips(results / "data", results), results, family, afresh)


def finish(results, name, origin, date=0):
    run = results / "training" / name
    origin.save(run / "origin.json")
    (run / "model.pth").touch()
    Progress(run=name, seconds=100).save(run / "progress.json")
    os.utime(run / "progress.json", (date, date))


@pytest.fixture
def results(tmp_path):
    finish(tmp_path, "first", origin_of(tmp_path, range(2, 18), [0, 1, 18, 19]))
    return tmp_path


def test_a_newcomer_is_a_small_change(results):
    origin = origin_of(results, [*range(2, 18), *range(20, 24)], [0, 1, 18, 19, 24])
    assert (origin.parent, origin.change, origin.changed_speakers) == ("training/first", 0.2, [2])
    assert origin.allowed_seconds(100) == pytest.approx(20)


def test_a_large_change_another_recipe_or_the_setting_starts_afresh(results):
    assert origin_of(results, range(2, 60), [0]).parent is None
    assert origin_of(results, range(2, 6), [0]).parent is None
    assert origin_of(results, range(2, 18), [0, 1], family="b").parent is None
    assert origin_of(results, range(2, 18), [0, 1], afresh=True).parent is None


def test_of_equals_the_newest_is_the_parent(results):
    finish(results, "second", origin_of(results, range(2, 18), [0, 1, 18, 19], afresh=True), date=1)
    assert origin_of(results, range(3, 18), [0, 1, 18, 19]).parent == "training/second"


def test_a_clip_that_an_ancestor_learned_does_not_judge(results):
    finish(results, "second", origin_of(results, range(3, 18), [0, 1, 18, 19]), date=1)
    (results / "training" / "first" / "model.pth").unlink()
    origin = origin_of(results, range(4, 18), [0, 2, 3, 18, 19])
    assert (origin.parent, origin.not_held_out) == ("training/second", ["2", "3"])
    assert origin_of(results, [0, 1, *range(6, 20)], range(2, 6)).parent is None


@pytest.mark.parametrize(("limit", "allowed"), [(50, 5), (100, 10), (130, 40)])
def test_a_continued_run_gets_time_in_proportion(limit, allowed):
    origin = Origin(family="", clips={}, speakers=[], change=0.1, inherited_seconds=100)
    assert origin.allowed_seconds(limit) == pytest.approx(allowed)
