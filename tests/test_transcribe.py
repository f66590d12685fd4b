import difflib
import random

import numpy as np
import pytest
import soxr
from helpers import RATE, candidates, make_clip
from huggingface_hub import snapshot_download

from voicemill import VoicemillError
from voicemill.audio.copies import is_copy
from voicemill.config import Quota
from voicemill.corpus.doubts import doubt
from voicemill.corpus.likeness import Listener
from voicemill.corpus.models import fetch_whisper
from voicemill.corpus.rank import rank
from voicemill.corpus.records import total_seconds
from voicemill.corpus.transcribe import transcribe
from voicemill.corpus.whisper import GAP_SECONDS, WINDOW_SECONDS, Whisper, Word, pack
from voicemill.demo.recordings import SENTENCES, episode, speak
from voicemill.text.repeats import plain_words


@pytest.fixture(scope="module")
def whisper(whisper_folder):
    return Whisper(whisper_folder, 2, spell_numbers=True)


def hear(whisper, sentences):
    clips = [soxr.resample(sentence, RATE, 16000) for sentence in sentences]
    return ["".join(word.text for word in words).strip() for words in whisper.hear(clips)]


def agreement(a, b):
    return difflib.SequenceMatcher(None, plain_words(a), plain_words(b)).ratio()


def test_packed_clips_each_get_their_own_words(whisper, linda):
    texts = hear(whisper, linda[:14])
    assert min(map(agreement, texts, SENTENCES)) > 0.75
    assert texts[2].endswith("?")


def test_the_audio_decides_how_a_number_is_written(whisper):
    spoken = ["We met in twenty twenty one.", "We met in two thousand and twenty one."]
    first, second = (plain_words(hear(whisper, [sound])[0]) for sound in speak("ljspeech", spoken))
    assert "twenty" in first and "thousand" not in first
    assert "thousand" in second


def test_a_model_can_be_a_folder_in_either_format(tmp_path, whisper_folder, linda):
    transformers = snapshot_download(
        "openai/whisper-tiny", allow_patterns=["*.json", "*.txt", "model.safetensors"]
    )
    for name, source in (("a", transformers), ("b", whisper_folder)):
        fetch_whisper(str(source), tmp_path / name)
        assert agreement(hear(Whisper(tmp_path / name, 2, True), linda[:1])[0], SENTENCES[0]) > 0.8


def test_a_folder_without_a_model_is_refused(tmp_path):
    (tmp_path / "empty").mkdir()
    with pytest.raises(VoicemillError, match="not a Whisper model"):
        fetch_whisper(str(tmp_path / "empty"), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_dropped_clips_are_replaced_from_the_reserve(tmp_path, whisper, encoder, john):
    backwards = [sentence[::-1] for sentence in john[:3]]
    audio, found = candidates(
        tmp_path, babble=episode(backwards), again=episode(john[3:4] * 3), talk=episode(john[4:14])
    )
    quota, listener = (
        Quota(seconds_per_speaker=24, min_seconds=10, min_utterances=4),
        Listener(audio, encoder),
    )
    result = transcribe(rank([found], listener, quota), audio, whisper, listener, quota)
    recordings = [clip.recording for clip in result.clips]
    assert total_seconds(result.clips) >= 24
    assert "babble.wav" not in recordings and recordings.count("again.wav") <= 1
    assert all(max(agreement(clip.text, text) for text in SENTENCES) > 0.6 for clip in result.clips)
    accounted = [(item.recording, item.start) for item in [*result.clips, *result.rejected]]
    assert all(accounted.count(clip.place) == 1 for clip in found.clips)


def test_a_copy_is_told_from_a_second_take():
    first, second = (soxr.resample(take, RATE, 16000) for take in speak("john", [SENTENCES[0]] * 2))
    assert is_copy(first, np.pad(first[1234:], (0, 500)) / 3)
    assert not is_copy(first, np.resize(second, len(first)))


SOUND = "The old mill stands at the bend of the river, just below the bridge."


@pytest.mark.parametrize(
    ("text", "changes", "reason"),
    [
        (SOUND, {}, None),
        ("", {}, "no words heard"),
        ("... ♪", {}, "no words heard"),
        ("Thank you. Thank you. Thank you. Thank you.", {}, "the text loops"),
        ("Yes.", {}, "too few words for its length"),
        (f"{SOUND} {SENTENCES[1]} {SENTENCES[2]}", {}, "too many words for its length"),
        (SOUND, {"end": 6.0}, "words are missing"),
        (SOUND, {"confidence": 0.5}, "confidence 0.50"),
        (SOUND, {"pause_after": 0}, "the cut may be inside a word"),
    ],
)
def test_doubts(text, changes, reason):
    times = np.linspace(0, 3.9, len(text.split()) + 1)
    words = [Word(f" {word}", times[n], times[n + 1], 0.85) for n, word in enumerate(text.split())]
    assert doubt(make_clip(**{"text": text, "confidence": 0.85} | changes), words) == reason


def test_packing_uses_each_clip_once_and_overfills_no_window():
    rng = random.Random(0)
    for _ in range(50):
        seconds = [rng.uniform(0.5, 28) ** rng.choice([1, 0.5]) for _ in range(rng.randint(0, 40))]
        windows = pack(seconds)
        assert sorted(index for window in windows for index in window) == list(range(len(seconds)))
        assert all(
            sum(seconds[i] + GAP_SECONDS for i in w) - GAP_SECONDS <= WINDOW_SECONDS + 1e-9 for w in windows
        )
