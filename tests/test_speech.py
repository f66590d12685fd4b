"""`Voice`, with the warm voice of the built project."""

import json
import math
import re
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soxr
from helpers import Project
from piper import PiperVoice, SynthesisConfig

from voicemill import Voice, VoicemillError
from voicemill.audio.filters import LOUDNESS_METER, FilterChain
from voicemill.audio.levels import PEAK_LIMIT
from voicemill.audio.pitch import tracked_f0
from voicemill.evaluation.scores import SENTENCES
from voicemill.speech.delivery import limited
from voicemill.speech.reader import Reader
from voicemill.speech.sentence import Scales, Sentence
from voicemill.speech.stages import Stages
from voicemill.speech.voice import STALL_SECONDS
from voicemill.text.phonemes import sentences, token_ids
from voicemill.text.reading import phrases

LONG = "Would you like me to look through all of the older letters again, before we send the last parcel off?"


@pytest.fixture
def folder(built, tmp_path):
    """The voice folder alone."""
    yield shutil.copytree(built.results / "voice", tmp_path / "voice")
    shutil.rmtree(tmp_path / "voice")


@pytest.fixture(scope="module")
def voice(built):
    return Voice.load(built.results / "voice", threads=1)


def test_a_speaker_is_a_name_or_an_id(voice):
    assert voice.speakers == {"007": 0, "john": 1}
    samples = voice.say("Hello.", "john")
    assert (samples.dtype, samples.ndim, voice.sample_rate) == (np.float32, 1, 22050)
    assert np.array_equal(samples, voice.say("Hello.", 1))
    assert np.array_equal(samples, voice.say("Hello.", "1"))
    assert not np.array_equal(samples, voice.say("Hello.", "007"))


@pytest.mark.parametrize("speed", [0.5, 1, 3])
def test_the_stream_is_the_speech_in_pieces(voice, speed):
    text = f"{LONG} Two? Yes."
    pieces = list(voice.stream(text, "john", speed=speed))
    assert 0.1 <= len(pieces[0]) / voice.sample_rate < 0.12
    assert all(piece.dtype == np.float32 for piece in pieces)
    np.testing.assert_allclose(np.concatenate(pieces), voice.say(text, "john", speed=speed), atol=1e-5)


@pytest.mark.parametrize("seed", range(8))
def test_a_sentence_may_be_cut_anywhere(built, seed):
    random, stages = np.random.default_rng(seed), Stages(built.results / "voice" / "stages.zip", 1)
    words = " ".join((LONG[:-1].split() * 2)[: random.integers(1, 40)]) + random.choice([".", "?"])
    tokens, scales = (
        token_ids(sentences(words, "en")[0]),
        Scales(0.3 * (seed % 2), random.uniform(0.3, 2), 0.5),
    )
    whole, cut = (Sentence(stages, tokens, 0, scales, np.random.default_rng(seed)) for _ in range(2))
    pieces = []
    while cut.left:
        pieces.append(cut.take(random.integers(1, 4 + 10 * len(pieces))))
    np.testing.assert_allclose(np.concatenate(pieces), whole.take(whole.left), atol=1e-5)


def test_the_first_piece_takes_only_the_opening_through_the_flow(voice, monkeypatch):
    run, frames = Stages.run, []

    def counted(self, stage, **inputs):
        frames.append(len(inputs["sample"]) if stage == "flow" else 0)
        return run(self, stage, **inputs)

    monkeypatch.setattr(Stages, "run", counted)
    next(voice.stream(f"{LONG} {LONG}", "john"))
    assert 0 < sum(frames) < 100


def test_text_in_pieces_is_spoken_before_it_ends(voice):
    text, read = "It costs $1,250.75 today. " + "That is **all** of it. " * 3, []

    def pieces():
        for start in range(0, len(text), 3):
            read.append(start)
            yield text[start : start + 3]

    stream = voice.stream(pieces(), "john")
    assert not read
    first = next(stream)
    assert read[-1] < len(text) / 2
    assert np.array_equal(np.concatenate([first, *stream]), np.concatenate(list(voice.stream(text, "john"))))


def test_speech_starts_early_again_after_a_wait_for_text(voice):
    sizes = []

    def text():
        yield "This first sentence is long enough for its pieces to grow. The"
        time.sleep(2 * STALL_SECONDS)
        sizes.clear()
        yield " second one comes late, and is just as long."

    for piece in voice.stream(text(), "john", pause=0):
        sizes.append(len(piece))
    assert len(sizes) > 1 and sizes[0] < 0.2 * voice.sample_rate


def test_threads_get_what_each_would_alone(voice):
    def speak(number):
        return np.concatenate(list(voice.stream(f"This is caller {number}. Hello?", number % 2, seed=number)))

    with ThreadPoolExecutor(8) as threads:
        for number, samples in enumerate(list(threads.map(speak, range(16)))):
            assert np.array_equal(samples, speak(number))


def test_a_seed_repeats_a_take(voice):
    takes = [voice.say(LONG, "john", seed=seed).tobytes() for seed in (5, 5, 6, None, None)]
    assert takes[0] == takes[1] and len(set(takes)) == 4


def test_speed_changes_the_length_and_not_the_pitch(voice):
    plain, fast = (voice.say(f"{LONG} {LONG}", "john", speed=speed) for speed in (1, 1.5))
    assert len(plain) / len(fast) == pytest.approx(1.5, abs=0.01)
    f0, fast_f0 = (tracked_f0([soxr.resample(own, voice.sample_rate, 16000)]) for own in (plain, fast))
    assert np.median(fast_f0) == pytest.approx(np.median(f0), rel=0.08)


@pytest.mark.parametrize(("how", "unit"), [({}, 0.2), ({"pause": 0.5}, 0.5), ({"speed": 2}, 0.1)])
def test_pauses_follow_the_layout(voice, how, unit):
    pieces = voice.stream("Hi there. Take these:\n\n- milk\n- eggs\n\nThanks.", "john", **how)
    pauses = [len(piece) / voice.sample_rate / unit for piece in pieces if not piece.any()]
    assert pauses == pytest.approx([1, 3, 2, 3], abs=0.01)


@pytest.mark.parametrize(
    "how",
    [*({"speed": own} for own in (0, 5, math.nan, "1", True)), {"pause": -1}, {"seed": -1}, {"seed": 0.5}],
)
def test_a_bad_setting_is_refused_at_the_call(voice, how):
    with pytest.raises(VoicemillError, match=f"The {next(iter(how))} must be"):
        voice.stream(iter(["Hello."]), "john", **how)


def test_speakers_are_equally_loud(voice):
    levels = []
    for speaker in voice.speakers:
        samples, meter = voice.say(" ".join(SENTENCES), speaker), FilterChain([LOUDNESS_METER], 22050)
        list(meter([samples]))
        levels.append(meter.lufs)
    # The level itself depends on the words. The corpus is at -23.
    assert np.ptp(levels) < 1 and np.mean(levels) == pytest.approx(-20, abs=2)


def test_peaks_are_limited_smoothly():
    samples = np.linspace(-3, 3, 6001, dtype=np.float32)
    found = limited(samples.copy())
    assert np.abs(found).max() <= np.float32(PEAK_LIMIT)
    assert np.diff(found).min() >= 0 and np.diff(found).max() < 0.0011
    assert np.array_equal(found[abs(samples) < 0.5], samples[abs(samples) < 0.5])


@pytest.mark.parametrize("text", ["and on " * 100, "it is 777777, " * 20, "x-" * 300])
def test_an_endless_sentence_is_cut_up_and_loses_nothing(built, text):
    config = built.json("voice/voice.onnx.json")
    names = {ids[0]: phoneme for phoneme, ids in config["phoneme_id_map"].items()}
    pauses, tokens = zip(*Reader(config, {}).read([text], 1), strict=True)
    parts = ["".join(names[token] for token in own[2:-1:2]) for own in tokens]
    whole = [sentence for phrase in phrases([text], True, {}) for sentence in sentences(phrase.words, "en")]
    assert "".join(parts).replace(" ", "") == "".join(whole).replace(" ", "")
    assert len(parts) > len(whole) and max(map(len, parts)) <= 400 and sum(pauses) == len(whole) - 1
    assert "," not in text or all(part.endswith(",") for part in parts[:-1])


def test_pronunciations_come_from_the_config_and_the_caller(project, voice):
    project.configure(text={"pronunciations": {"Zed": "apple", "Yod": "pear"}})
    project.run("--until", "export", "--allowed-rules", "export")
    own = Voice.load(project.results / "voice", {"yod": "plum"})
    assert np.array_equal(own.say("Ask Zed or Yod.", 0), voice.say("Ask apple or plum.", 0))
    with pytest.raises(VoicemillError, match="needs words on both sides"):
        Voice.load(project.results / "voice", {"Yod": None})


def test_every_file_of_the_folder_is_remade_when_missing(built):
    outputs = built.snakemake("--summary")
    assert all(f"results/voice/{file.name}\t" in outputs for file in (built.results / "voice").iterdir())


def test_numbers_are_spoken_as_in_training(voice):
    assert np.array_equal(voice.say("“$5”", 0), voice.say('"five dollars"', 0))


def test_piper_plays_the_same_sound(folder):
    config = json.loads((folder / "voice.onnx.json").read_text())
    config["inference"] |= {"noise_scale": 0, "noise_w": 0}
    config["voicemill"]["gains"]["john"] = 0
    (folder / "voice.onnx.json").write_text(json.dumps(config))
    voice, piper = Voice.load(folder), PiperVoice.load(folder / "voice.onnx")
    for text, speed in (("No.", 1), ("Well, is it far?", 1), (LONG, 1), (LONG, 2)):
        options = SynthesisConfig(speaker_id=1, length_scale=1 / speed, normalize_audio=False)
        (chunk,) = piper.synthesize(text, options)
        # The two add in different orders. A millionth in the pitch is enough to shift the later pulses.
        found = np.concatenate(list(voice.stream(text, "john", speed=speed)))
        assert np.std(found - limited(chunk.audio_float_array)) < 0.003 * np.std(found)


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
        voice.stream(text, "john")
    with pytest.raises(VoicemillError, match="no words"):
        voice.say(iter(text), "john")


def test_a_changed_or_missing_model_is_refused(folder):
    with (folder / "stages.zip").open("r+b") as file:
        file.seek(10_000_000)  # among the weights
        file.write(b"other bytes")
    with pytest.raises(VoicemillError, match=r"stages\.zip is damaged"):
        Voice.load(folder)
    (folder / "stages.zip").unlink()
    with pytest.raises(VoicemillError, match=r"stages\.zip is missing"):
        Voice.load(folder)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("stages.zip", "", "stages.zip is damaged"),
        ("voice.onnx.json", "{", "voice.onnx.json is damaged"),
        ("voice.onnx.json", '{"voicemill": {"format": 2}}', "Upgrade Voicemill"),
    ],
)
def test_a_folder_that_cannot_be_used_is_refused(folder, file, content, message):
    (folder / file).write_text(content)
    with pytest.raises(VoicemillError, match=message):
        Voice.load(folder)


def test_normalize_keeps_line_for_line(tmp_path):
    output = Project(tmp_path).voicemill("normalize", input="3 “cats”\n\n?!\n$2\n")
    assert output == 'three "cats"\n\n\ntwo dollars\n'
