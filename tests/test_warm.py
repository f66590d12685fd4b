"""The warm recipe, through the workflow."""

import shutil

import jiwer
import numpy as np
import onnxruntime
import pytest
import soundfile as sf
import soxr
import torch
from helpers import REPORT_JOBS, jobs_run, write_speaker

from voicemill import Voice
from voicemill.audio.pitch import tracked_f0
from voicemill.corpus.models import fetch_whisper
from voicemill.corpus.whisper import Whisper
from voicemill.evaluation.records import Evaluation
from voicemill.evaluation.scores import SENTENCES
from voicemill.export.warm_model import load_trained
from voicemill.text.phonemes import sentences, token_ids
from voicemill.text.repeats import plain_words
from voicemill.training import snapshots

MORE_SENTENCES = [
    "Our neighbour sells fresh eggs and vegetables on Saturday mornings.",
    "I could not find my glasses anywhere in the house last night.",
    "Most of the students finished their homework before dinner.",
    "She asked the driver to stop in front of the hospital.",
    "A good night of sleep makes almost everything easier.",
    "We are going to visit my grandmother at the end of the summer.",
]


@pytest.fixture
def voice(built):
    return Voice.load(built.results / "voice")


def scores(project):
    return {
        score.speaker: score for score in Evaluation.load(project.results / "work/evaluation.json").scores
    }


def f0_of(voice, text, speaker):
    return tracked_f0([soxr.resample(voice.say(text, speaker), voice.sample_rate, 16000)])


@pytest.fixture(scope="module")
def assert_good(tmp_path_factory):
    """On six sentences Whisper tiny's own errors vary by ten points, so words get a steadier judge."""
    folder = tmp_path_factory.mktemp("judge") / "whisper"
    fetch_whisper("openai/whisper-base", folder)
    whisper, texts = Whisper(folder, 1, spell_numbers=True), SENTENCES + MORE_SENTENCES

    def check(project, speakers):
        found, voice = scores(project), Voice.load(project.results / "voice")
        assert {name: score.faults for name, score in found.items()} == {name: [] for name in speakers}
        for name, score in found.items():
            assert score.pitch_error < 1.5 and 0.7 < score.pitch_range < 1.4, score
            clips = [soxr.resample(voice.say(text, name), voice.sample_rate, 16000) for text in texts]
            heard = "".join(word.text for words in whisper.hear(clips) for word in words)
            wer = 100 * jiwer.wer(*(" ".join(plain_words(own)) for own in (" ".join(texts), heard)))
            print(f"{name}: {wer:.1f}% word errors, pitch {score.pitch_error} and {score.pitch_range}")
            assert wer < 15, heard

    return check


def test_the_voices_are_intelligible_distinct_and_not_flat(built, assert_good):
    assert_good(built, ["007", "john"])
    assert "Evaluation: " in built.first_run and "The voice of" not in built.first_run
    table = (built.results / "evaluation" / "speakers.tsv").read_text()
    for score in scores(built).values():
        assert score.sample in table and sf.info(built.results / score.sample).duration > 10


def test_training_ends_by_itself_and_exports_its_best_step(project):
    record = project.json("voice/training.json")
    assert record["converged"] and 0 < record["best_step"] < record["steps"]
    learner = torch.load(snapshots.newest(project.results / record["run"]), weights_only=True)["model"]
    exported = torch.load(project.results / "voice" / "weights.pth", weights_only=True)
    assert torch.equal(exported["networks.timbre.last.weight"], learner["best.timbre.last.weight"])
    assert not torch.equal(exported["networks.timbre.last.weight"], learner["average.timbre.last.weight"])
    project.configure(train={"max_minutes": 500})
    assert "Training on" not in project.run("--until", "train")


def test_the_voice_folder_credits_its_base(built):
    config = built.json("voice/voice.onnx.json")
    base = config["voicemill"]["base"]
    assert (base["name"], base["licence"].lower()) == ("en_US-john-medium", "public domain")
    assert config["espeak"]["voice"] == "en"


@pytest.mark.parametrize(
    "text", ["No.", "Ann, why is it so?", "Is a far longer sentence than the traced one right?"]
)
def test_the_onnx_file_matches_the_model(built, text):
    trained = load_trained(built.results / built.json("voice/training.json")["run"])
    tokens = token_ids(sentences(text, "en")[0], trained.id_map)
    feed = {"input": [tokens], "input_lengths": [len(tokens)], "scales": [0, 1.1, 0], "sid": [0]}
    with torch.no_grad():
        expected = trained.model.eval()(*map(torch.tensor, feed.values())).numpy().ravel()
    found = onnxruntime.InferenceSession(built.results / "voice" / "voice.onnx").run(None, feed)[0].ravel()
    assert np.std(found - expected) < 0.05 * np.std(expected)


@pytest.mark.parametrize("speaker", ["john", "007"])
def test_only_a_yes_or_no_question_ends_high(voice, speaker):
    def ending(text):
        f0 = f0_of(voice, text, speaker)
        return 12 * np.log2(np.median(f0[-5:]) / np.median(f0))

    assert ending("Would you like some more?") > 3
    assert ending("Whales are mammals?") > 3
    assert max(ending("You would like some more."), ending("Where are we going now?")) < 2


def test_each_speaker_keeps_their_pace(project, linda, assert_good):
    slow = [soxr.resample(sentence, 1, 1.15) for sentence in linda[:20]]  # slower, and deeper
    write_speaker(project.folder / "recordings" / "slow", {"a.wav": slow})
    first, before = project.json("voice/training.json"), scores(project)
    project.run()
    voice, text = Voice.load(project.results / "voice"), "It takes a while to say all of this. " * 4
    assert len(voice.say(text, "slow")) / len(voice.say(text, "007")) == pytest.approx(1.15, abs=0.07)

    # A newcomer is a small change, so the run goes on from the last one.
    assert project.json("voice/training.json")["continued_from"] == first["run"]
    assert voice.speakers == {"007": 0, "john": 1, "slow": 2}
    assert_good(project, voice.speakers)
    assert all(scores(project)[name].likeness > score.likeness - 0.03 for name, score in before.items())

    project.configure(train={"afresh": True, "max_minutes": 0.01})
    project.run("--until", "train")
    fresh = project.json("work/trained.json")
    assert "continued_from" not in fresh
    shutil.rmtree(project.results / fresh["run"].removesuffix("-afresh"))
    project.configure(train={"afresh": False, "max_minutes": 0.02})
    assert f"from step {fresh['steps']}," in project.run("--until", "train")


def test_24000_hz_has_the_same_pitch_and_pace(project, voice, assert_good):
    project.configure(sample_rate=24000)
    project.run()
    assert_good(project, ["007", "john"])
    other, text = Voice.load(project.results / "voice"), "It takes a while to say all of this. " * 4
    assert other.sample_rate == 24000
    assert len(other.say(text, "john")) / 24000 == pytest.approx(
        len(voice.say(text, "john")) / 22050, rel=0.05
    )


def test_an_earlier_voice_is_a_base(project, assert_good):
    project.configure(train={"base": "results/voice", "max_minutes": 0.002})
    assert "Copy it" in project.run(ok=False)
    shutil.copytree(project.results / "voice", project.folder / "earlier")
    project.configure(train={"base": "earlier"})
    output = project.run()
    assert jobs_run(output) == {"fetch_base", "train", "export", "evaluate", "voice", *REPORT_JOBS}
    assert project.json("voice/training.json")["steps"] < 100
    assert_good(project, ["007", "john"])
    assert project.json("voice/voice.onnx.json")["voicemill"]["base"]["name"] == "en_US-john-medium"
