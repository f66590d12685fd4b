import random

import pytest
from helpers import make_clip

from voicemill import VoicemillError
from voicemill.config_files import load_settings
from voicemill.corpus.records import Clips, SpeakerStats
from voicemill.corpus.selection import select_speakers


def speaker(name, hz, **changes):
    figures = {"seconds": 120, "utterances": 25, "voiced_ratio": 0.7, "f0_median_hz": hz}
    return SpeakerStats(speaker=name, **figures | changes)


def select(stats, transcripts=None, **settings):
    return select_speakers(stats, load_settings(overrides={"select": settings}).select, transcripts or {})


CHOIR = [speaker(name, hz) for name, hz in zip("abcdef", [80, 85, 90, 140, 230, 240], strict=True)]


@pytest.mark.parametrize(
    ("settings", "winners"),
    [
        ({}, "abcdef"),
        ({"count": "all"}, "abcdef"),
        ({"count": 2}, "ab"),
        ({"count": 2, "order": "highest"}, "ef"),
        ({"count": 3, "order": "spread"}, "adf"),
        ({"count": 1, "order": "spread"}, "d"),
        ({"min_f0_hz": 85, "max_f0_hz": 200}, "bcd"),
        ({"count": 2, "include": ["f"], "max_f0_hz": 200}, "af"),
        ({"count": 2, "exclude": ["a"]}, "bc"),
    ],
)
def test_settings_choose_the_winners(settings, winners):
    selection = select(CHOIR, **settings)
    assert "".join(selection.selected) == winners
    assert [verdict.speaker for verdict in selection.verdicts if verdict.reason] == list("abcdef")


def test_thresholds_are_inclusive():
    assert select([speaker("a", 100, seconds=60, utterances=20, voiced_ratio=0.45)]).selected == ["a"]


def test_asking_for_less_than_the_minimum_lowers_it():
    assert select([speaker("a", 100, seconds=45)], seconds_per_speaker=40).selected == ["a"]


def test_with_nobody_eligible_each_shortfall_is_given():
    stats = [
        speaker("a", 100, seconds=59.99, utterances=12),
        speaker("b", 100, voiced_ratio=0.2),
        SpeakerStats(speaker="c", seconds=0, utterances=0),
    ]
    with pytest.raises(VoicemillError) as error:
        select(stats)
    assert str(error.value).splitlines()[1:4] == [
        "  a: 59.9 s of usable speech, needs 60; 12 utterances, needs 20",
        "  b: voiced ratio 0.2, needs 0.45",
        "  c: no usable speech, needs 60 s",
    ]


def test_a_speaker_who_fails_transcription_is_replaced():
    transcripts = {"a": Clips(clips=[make_clip()] * 5), "b": Clips(clips=[make_clip()] * 30)}
    selection = select(CHOIR, transcripts, count=2)
    assert selection.selected == ["b", "c"]
    assert selection.verdicts[0].reason.startswith("after transcription: 20 s")
    assert not selection.settled


@pytest.mark.parametrize("order", ["lowest", "highest", "spread"])
def test_every_order_fills_the_count(order):
    rng = random.Random(0)
    for _ in range(30):
        stats = [
            speaker(str(n), rng.choice([90, 100, rng.uniform(70, 300)])) for n in range(rng.randint(1, 12))
        ]
        count = rng.randint(1, 12)
        assert len(select(stats, count=count, order=order).selected) == min(count, len(stats))
