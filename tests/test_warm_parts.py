"""The warm recipe's parts, each alone."""

import json
import shutil

import numpy as np
import onnx
import onnxruntime
import pytest
import soxr
import torch
from helpers import decibels, hiss, hum, mix

from voicemill import VoicemillError
from voicemill.audio.pitch import tracked_f0
from voicemill.demo.recordings import RATE
from voicemill.evaluation.records import Score
from voicemill.piper_hub import download_voice
from voicemill.text.phonemes import sentences, token_ids
from voicemill.training.base import PIPER, RECORD, Base
from voicemill.training.warm.aligner import Aligner
from voicemill.training.warm.fetch import fetch_base
from voicemill.training.warm.piper_weights import load_backbone
from voicemill.training.warm.questions import Questions
from voicemill.training.warm.sound import PITCH, VOICED, analyse, is_quiet
from voicemill.training.warm.synthesizer import Synthesizer
from voicemill.training.warm.teacher import Teacher


@pytest.fixture(scope="module")
def teacher(tmp_path_factory):
    folder = tmp_path_factory.mktemp("teacher") / "base"
    fetch_base("en_US-john-medium", folder)
    return Teacher.load(folder / PIPER)


@pytest.fixture
def piper_file(tmp_path):
    source = download_voice("en_US-john-medium")
    shutil.copyfile(f"{source}.json", tmp_path / "mine.onnx.json")
    return shutil.copyfile(source, tmp_path / "mine.onnx")


@pytest.mark.parametrize("name", ["en_US-john-medium", "en_US-ljspeech-medium"])
def test_the_backbone_gives_the_latents_of_the_piper_file(name):
    model = onnx.load(download_voice(name))
    (decoder,) = (node for node in model.graph.node if "dec.conv_pre.bias" in node.input)
    model.graph.output.add(name=decoder.input[0])
    session, backbone = onnxruntime.InferenceSession(model.SerializeToString()), load_backbone(model.graph)
    for text in ("A", "Well, this is a longer sentence."):
        tokens = token_ids(sentences(text, "en")[0])
        _, expected = session.run(
            None, {"input": [tokens], "input_lengths": [len(tokens)], "scales": [0, 1, 0]}
        )
        found = backbone.latents(*backbone.encode(torch.tensor(tokens), 0.0), 0.0)
        np.testing.assert_allclose(found, expected[0].T, atol=1e-3)


@pytest.mark.parametrize("rate", [22050, 24000])
def test_synthesis_undoes_analysis(john, linda, rate):
    for speech in (john[0], linda[0]):
        speech = soxr.resample(0.3 * speech, RATE, rate)
        sound = analyse(speech, rate)
        again = Synthesizer(rate)(torch.tensor(sound)).numpy()
        assert len(again) == len(speech) // 256 * 256
        assert decibels(again) == pytest.approx(decibels(speech), abs=1.5)
        assert np.abs(analyse(again, rate) - sound)[~is_quiet(sound), 2:-4].mean() < 0.3
        f0, f0_again = (tracked_f0([soxr.resample(own, rate, 16000)]) for own in (speech, again))
        assert np.percentile(f0_again, [20, 80]) == pytest.approx(np.percentile(f0, [20, 80]), rel=0.04)


def test_hum_is_not_taken_for_a_voice(linda):
    speech = np.pad(0.3 * linda[0], RATE)
    clean, hummed = analyse(speech, RATE), analyse(mix(speech, hum(), 24), RATE)
    assert hummed[:70, VOICED].mean() < 0.1
    assert np.percentile(hummed[:, PITCH], 10) == pytest.approx(np.percentile(clean[:, PITCH], 10), abs=0.1)


@pytest.mark.parametrize("samples", [np.zeros(RATE), 0.1 * hiss(1)])
def test_sound_without_a_voice_is_finite_and_unvoiced(samples):
    sound = analyse(samples.astype(np.float32), RATE)
    assert np.isfinite(sound).all() and sound[:, VOICED].mean() < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_the_aligner_finds_a_known_warp_and_pause(teacher, seed):
    random, chosen = np.random.default_rng(seed), slice(20 + 10 * seed, 30 + 10 * seed)
    truths, sounds = [], []
    for sound in teacher.sounds[chosen]:
        truth = np.cumsum(np.repeat(random.uniform(0.6, 1.5, len(sound)), 20)).astype(int)
        truth = truth[truth < len(sound)]
        quietest = 30 + np.argmin(sound[truth][30:-30, 2:].sum(1))
        truths.append(np.insert(truth, quietest, np.full(40, truth[quietest])))
        sounds.append(sound[truths[-1]])
    paths = Aligner(teacher.latents, teacher.sounds).align(teacher.latents[chosen], sounds)
    assert all((np.diff(path) >= 0).all() for path in paths)
    errors = [
        np.abs(path - truth)[~is_quiet(own)] for path, truth, own in zip(paths, truths, sounds, strict=True)
    ]
    assert np.mean(np.concatenate(errors) <= 2) > 0.95


@pytest.mark.parametrize("espeak_voice", ["en", "en-us"])
@pytest.mark.parametrize(
    ("text", "rises"),
    [
        *(
            (text, True)
            for text in ("Really?", "Was it you?", "White or red?", "Houses?", '"Will you come?"')
        ),
        *((text, False) for text in ("It was.", "Why?", "Where is it?", "What's that?", "How do you do?")),
        *((text, False) for text in ("What are you doing?", "Who are they?", "When did it end?")),
        *((text, False) for text in ("How'd it go?", "Ann, where are you?", "And why not?", "Who, me?")),
        *((text, True) for text in ("Ann, are you there?", "And you?", "Do you know where it is?")),
    ],
)
def test_which_sentences_rise(teacher, espeak_voice, text, rises):
    tokens = torch.tensor(token_ids(sentences(text, espeak_voice)[0], teacher.id_map))
    rise = Questions(espeak_voice, teacher.id_map).rise(tokens, torch.ones(100))
    assert (rise[0], rise[-1]) == (0, rises)


def test_a_piper_file_is_a_base_and_its_card_states_the_licence(piper_file, tmp_path):
    fetch_base(str(piper_file), tmp_path / "base")
    assert Base.load(tmp_path / "base" / RECORD).credit.licence.startswith("not known")
    (tmp_path / "MODEL_CARD").write_text("# Model card\n\n* URL: none\n* License: CC BY-NC 4.0\n")
    fetch_base(str(piper_file), tmp_path / "base")
    assert Base.load(tmp_path / "base" / RECORD).credit.licence == "CC BY-NC 4.0"


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"espeak": {"voice": "de"}}, "it speaks de, not English"),
        ({"num_speakers": 9}, "several speakers"),
        ({"audio": {"sample_rate": 16000}}, "speaks at 16000 Hz"),
        ({"phoneme_type": "text"}, "does not read eSpeak's phonemes"),
        ({"audio": None}, "not a Piper voice's config"),
    ],
)
def test_an_unfit_config_is_refused(piper_file, changes, reason):
    config = piper_file.with_suffix(".onnx.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | changes))
    with pytest.raises(VoicemillError, match=reason):
        fetch_base(str(piper_file), piper_file.with_name("base"))


def test_an_unfit_model_or_folder_is_refused(piper_file, tmp_path):
    for content, reason in ((b"<html>Not found</html>", "not an ONNX model"), (b"", "no weights for")):
        piper_file.write_bytes(content)
        with pytest.raises(VoicemillError, match=reason):
            fetch_base(str(piper_file), tmp_path / "base")
    with pytest.raises(VoicemillError, match=r"no weights\.pth"):
        fetch_base(str(tmp_path), tmp_path / "base")
    assert not (tmp_path / "base").exists()


def test_a_flat_voice_is_a_fault():
    fields = {"speaker": "a", "sample": "", "wer": 0, "likeness": 1, "nearest_speaker": "a", "heard": ""}
    assert Score(**fields, pitch_error=0.2, pitch_range=0.9).faults == []
    assert Score(**fields, pitch_error=0.2, pitch_range=0.1).faults == ["flat"]
