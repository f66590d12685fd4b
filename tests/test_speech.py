import json
import os
import re
import shutil

import numpy as np
import pytest
import soundfile as sf
from helpers import Project
from piper import PiperVoice, SynthesisConfig

from voicemill import Voice, VoicemillError


@pytest.fixture
def folder(built, tmp_path):
    """The voice folder alone, set to speak without randomness."""
    folder = shutil.copytree(built.results / "voice", tmp_path / "voice")
    config = json.loads((folder / "voice.onnx.json").read_text())
    config["inference"] |= {"noise_scale": 0, "noise_w": 0}
    (folder / "voice.onnx.json").write_text(json.dumps(config))
    return folder


@pytest.fixture
def voice(folder):
    return Voice.load(folder)


def test_a_speaker_is_a_name_or_an_id(voice):
    assert voice.speakers == {"007": 0, "john": 1}
    samples = voice.say("Hello.", "john")
    assert (samples.dtype, samples.ndim, voice.sample_rate) == (np.float32, 1, 22050)
    assert np.array_equal(samples, voice.say("Hello.", 1))
    assert np.array_equal(samples, voice.say("Hello.", "1"))
    assert not np.array_equal(samples, voice.say("Hello.", "007"))


def test_the_stream_is_the_speech_in_pieces(voice):
    text = "One. Two? " + "and on " * 100
    pieces = list(voice.stream(text, "john"))
    assert len(pieces) > 3
    assert np.array_equal(np.concatenate(pieces), voice.say(text, "john"))


def test_numbers_are_spoken_as_in_training(voice):
    assert np.array_equal(voice.say("“$5”", 0), voice.say('"five dollars"', 0))


def test_piper_plays_the_same_sound(voice, folder):
    text, options = "Well, is it far?", SynthesisConfig(speaker_id=1, normalize_audio=False)
    (chunk,) = PiperVoice.load(folder / "voice.onnx").synthesize(text, options)
    np.testing.assert_allclose(chunk.audio_float_array, voice.say(text, "john"), atol=1e-5)


@pytest.mark.parametrize("speaker", ["jon", 7, "7", -1, ""])
def test_an_unknown_speaker_is_told_the_known_ones(voice, speaker):
    with pytest.raises(VoicemillError, match=r"Unknown speaker .* 007 \(id 0\), john \(id 1\)"):
        voice.stream("Hello.", speaker)


def test_an_unselected_speaker_is_told_why(voice, built):
    (reason,) = (row["reason"] for row in built.table("speakers") if row["speaker"] == "NA")
    with pytest.raises(VoicemillError, match=re.escape(reason)):
        voice.say("Hello.", "NA")


@pytest.mark.parametrize("text", ["", " \n", "?!...", "😀"])
def test_text_without_words_is_refused(voice, text):
    with pytest.raises(VoicemillError, match="no words"):
        voice.say(text, "john")


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("voice.onnx", "", "voice.onnx is damaged"),
        ("voice.onnx.json", "{", "voice.onnx.json is damaged"),
        ("voice.onnx.json", '{"voicemill": {"format": 2}}', "Upgrade Voicemill"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused(folder, file, content, message):
    (folder / file).write_text(content)
    with pytest.raises(VoicemillError, match=message):
        Voice.load(folder)


def test_the_command_writes_a_wav_without_torch(folder, voice):
    project = Project(folder.parent)
    arguments = ["say", "Hello there.", "--voice", "voice", "--speaker", "007", "-o", "hello.wav"]
    output = project.voicemill(*arguments, env={**os.environ, "PYTHONPROFILEIMPORTTIME": "1"})
    assert re.search(r"\| +onnxruntime$", output, re.M)
    assert not re.search(r"\| +(torch|espnet2|snakemake)$", output, re.M)
    samples, rate = sf.read(project.folder / "hello.wav")
    assert rate == 22050
    np.testing.assert_allclose(samples, voice.say("Hello there.", "007"), atol=1e-4)


def test_normalize_keeps_line_for_line(tmp_path):
    output = Project(tmp_path).voicemill("normalize", input="3 “cats”\n\n?!\n$2\n")
    assert output == 'three "cats"\n\n\ntwo dollars\n'
