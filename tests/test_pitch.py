import numpy as np
import pytest

from voicemill.audio.pitch import pitch_range, speech_f0


@pytest.mark.parametrize("hz", [62, 110, 220, 400])
def test_finds_any_voice_and_leaves_pauses_out(hz):
    time = np.arange(32000) / 16000
    phase = 2 * np.pi * hz * (time + 0.002 * np.sin(2 * np.pi * 3 * time))
    vowel = sum(np.sin(n * phase) / n for n in range(1, 15)) / 10
    clip = np.concatenate([vowel, np.zeros(32000)]).astype(np.float32)
    f0 = speech_f0(clip, *pitch_range([clip]))
    assert np.median(f0) == pytest.approx(hz, rel=0.02)
    assert np.mean(f0 > 0) > 0.9
