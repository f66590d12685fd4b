import numpy as np
import pytest
import soxr
from helpers import RATE, candidates, hiss, hum, mix, music

from voicemill.config import Quota
from voicemill.corpus.flaws import remark
from voicemill.corpus.likeness import Listener
from voicemill.corpus.pitch_stats import pitch_stats
from voicemill.corpus.rank import rank
from voicemill.corpus.records import Clips, total_seconds
from voicemill.demo.recordings import episode

ALL = Quota(seconds_per_speaker="all", min_seconds=10, min_utterances=2)


def ranked(folder, encoder, quota=ALL, **recordings):
    audio, found = candidates(folder, **recordings)
    return rank([found], Listener(audio, encoder), quota)


def causes(ranking):
    found = {}
    for row in ranking.rejected:
        if row.reason != "no speech":
            found.setdefault(row.recording.removesuffix(".wav"), set()).add(row.reason.split(":")[0])
    return found


def telephone(samples):
    return soxr.resample(soxr.resample(samples, RATE, 8000), 8000, RATE)


def test_each_flaw_is_dropped_with_its_reason(tmp_path, encoder, john, linda):
    sound = episode(john[20:22])
    ranking = ranked(
        tmp_path,
        encoder,
        good=episode(john[:20]),
        noisy=mix(sound, hiss(), 10),
        humming=mix(sound, hum(50) - hum(50) / 8, 6),
        tuneful=mix(sound, music(), 12),
        clipped=np.clip(sound, -0.1, 0.1),
        phoned=telephone(sound),
        guest=episode(linda[:2]),
    )
    assert {clip.recording for clip in ranking.clips} == {"good.wav"}
    found = causes(ranking)
    assert found.pop("humming") <= {"hum", "music"}
    assert found == {
        "noisy": {"noise"},
        "tuneful": {"music"},
        "clipped": {"clipped"},
        "phoned": {"narrow band"},
        "guest": {"other speaker"},
    }
    assert remark(ranking.clips) == ""


def test_a_short_clip_is_not_taken_for_someone_else(tmp_path, encoder, john, linda):
    audio, found = candidates(tmp_path, own=episode(john[:12]), guest=episode(linda[:2]))
    short = [clip.model_copy(update={"start": clip.end - 0.8}) for clip in found.clips]
    ranking = rank([Clips(clips=found.clips + short)], Listener(audio, encoder), ALL)
    assert causes(ranking) == {"guest": {"other speaker"}}
    assert {clip.recording for clip in ranking.clips} == {"own.wav"}


def test_a_guest_who_cuts_in_spoils_the_clip(tmp_path, encoder, john, linda):
    interrupted = np.concatenate([john[20][: -RATE // 2], linda[0][RATE // 4 : 2 * RATE]])
    ranking = ranked(tmp_path, encoder, good=episode(john[:12]), interrupted=episode([interrupted]))
    assert causes(ranking) == {"interrupted": {"other speaker"}}


def test_a_guest_with_a_better_microphone_does_not_take_over(tmp_path, encoder, john, linda):
    ranking = ranked(tmp_path, encoder, host=mix(episode(john[:14]), hiss(), 15), guest=episode(linda[:7]))
    assert {clip.recording for clip in ranking.clips} == {"host.wav"}


@pytest.mark.parametrize("flaw", ["noise", "narrow band"])
def test_mediocre_audio_is_kept_with_a_remark(tmp_path, encoder, john, flaw):
    sound = episode(john[:10])
    ranking = ranked(tmp_path, encoder, talk=mix(sound, hiss(), 12) if flaw == "noise" else telephone(sound))
    assert len(ranking.clips) >= 9
    assert flaw in remark(ranking.clips)


@pytest.mark.parametrize(("seconds", "count"), [(15, 2), (5, 6)])
def test_the_quota_holds_and_recordings_take_turns(tmp_path, encoder, john, seconds, count):
    quota = Quota(seconds_per_speaker=seconds, min_seconds=0, min_utterances=count)
    ranking = ranked(tmp_path, encoder, quota, a=episode(john[:10]), b=episode(john[10:20]))
    kept = ranking.clips
    assert total_seconds(kept) >= seconds and len(kept) >= count
    assert total_seconds(kept[:-1]) < seconds or len(kept) == count
    assert {clip.recording for clip in kept} == {"a.wav", "b.wav"}
    assert ranking.reserve


@pytest.mark.parametrize("mains", [50, 60])
def test_hum_does_not_make_a_voice_seem_deep(tmp_path, linda, mains):
    sound = episode(linda[:6])
    audio, found = candidates(tmp_path, plain=sound, humming=mix(sound, hum(mains), 3))
    plain, humming = (
        pitch_stats("linda", Clips(clips=[c for c in found.clips if c.recording == name]), audio)
        for name in ("plain.wav", "humming.wav")
    )
    assert 180 < plain.f0_median_hz < 260
    assert plain.f0_p10_hz < plain.f0_median_hz < plain.f0_p90_hz
    assert abs(12 * np.log2(humming.f0_median_hz / plain.f0_median_hz)) < 0.5
    assert humming.voiced_ratio > 0.6
