import numpy as np
import soundfile as sf
from helpers import RATE, candidates, hum, mix

from voicemill.audio.copies import is_copy
from voicemill.corpus.duplicates import without_copies
from voicemill.corpus.records import total_seconds
from voicemill.demo.recordings import episode


def sifted(folder, **recordings):
    audio, found = candidates(folder, **recordings)
    result = without_copies([found], audio)
    assert len(result.clips) + len(result.rejected) == len(found.clips) + len(found.rejected)
    return found.clips, result


def test_the_cleanest_of_several_encodings_is_kept(tmp_path, john):
    speech = episode(john[:8])
    sf.write(tmp_path / "a.mp3", mix(speech, hum(), 22), RATE)
    sf.write(tmp_path / "b.ogg", mix(np.pad(speech, (12345, 0)), hum(), 22) / 4, RATE)
    found, result = sifted(tmp_path, master=speech)
    assert result.clips == [clip for clip in found if clip.recording == "master.wav"]
    assert all(
        "duplicate: repeats master.wav" in row.reason for row in result.rejected if row.cause != "no speech"
    )


def test_only_the_shared_part_of_a_rerun_is_dropped(tmp_path, john):
    first = episode(john[:8])
    found, result = sifted(tmp_path, show=np.concatenate([first, episode(john[8:12]), first]))
    assert result.clips == [clip for clip in found if clip.end < found[-1].end - len(first) / RATE + 1]
    assert total_seconds(result.clips) > total_seconds(found) / 2


def test_other_sound_in_the_same_rhythm_stays(tmp_path, john):
    audio, found = candidates(tmp_path, a=episode(john[:6]), b=episode(john[6:]))
    own = [clip for clip in found.clips if clip.recording == "a.wav"]
    found.clips = own + [clip.model_copy(update={"recording": "b.wav"}) for clip in own[:4]]
    assert without_copies([found], audio).clips == found.clips


def test_a_copy_that_is_cut_elsewhere_is_still_a_copy(john):
    first, second, third = john[:3]
    assert is_copy(np.concatenate([first, second]), second)
    assert not is_copy(np.concatenate([first, second]), third)
