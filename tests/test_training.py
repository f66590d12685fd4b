"""The espnet recipe, through the workflow."""

import shutil
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
import soundfile as sf
import torch
from espnet2.bin.tts_inference import Text2Speech
from helpers import ESPNET, REPORT_JOBS, jobs_run

from voicemill import VoicemillError
from voicemill.config_files import load_settings
from voicemill.text.phonemes import phonemize, token_ids
from voicemill.training import snapshots
from voicemill.training.base import START
from voicemill.training.espnet.base import TOKEN_TABLE, fetch_checkpoint
from voicemill.training.recipe import load_recipe


@pytest.fixture(scope="module")
def built(built, tmp_path_factory):
    """The built project, switched to the espnet recipe."""
    project = built.copy(tmp_path_factory.mktemp("espnet") / "project")
    project.configure(train=ESPNET)
    project.first_run = project.run()
    return project


def test_a_voice_that_speaks_noise_is_called_unintelligible(built):
    assert "The voice of john is unintelligible" in built.first_run
    assert not (built.results / "voice" / "weights.pth").exists()


def test_a_checkpoint_is_a_base(project):
    first = project.results / project.json("voice/training.json")["run"] / "model.pth"
    project.configure(train={"base": str(first)})
    project.run("--until", "train")
    second = project.results / project.json("work/trained.json")["run"] / "model.pth"
    assert first != second
    old, new = (torch.load(path, weights_only=True) for path in (first, second))
    for name in (TOKEN_TABLE, "tts.generator.decoder.input_conv.weight_v"):
        assert torch.cosine_similarity(old[name].flatten(), new[name].flatten(), 0) > 0.95


def test_a_checkpoint_gives_only_what_fits(built, tmp_path):
    run = built.results / built.json("voice/training.json")["run"]
    train = load_settings(overrides={"train": ESPNET | {"espnet_config": built.folder / "vits.yaml"}}).train
    with pytest.raises(VoicemillError, match="speaks at 22050 Hz, and sample_rate is 24000"):
        fetch_checkpoint(run / "model.pth", load_recipe(train, 24000), tmp_path / "base")
    with pytest.raises(VoicemillError, match="not a file of PyTorch weights"):
        fetch_checkpoint(run / "config.yaml", load_recipe(train, 22050), tmp_path / "base")
    recipe = load_recipe(train, 22050)
    # Without its config, nothing says which tokens it was trained on.
    fetch_checkpoint(Path(shutil.copy(run / "model.pth", tmp_path)), recipe, tmp_path / "base")
    weights = torch.load(tmp_path / "base" / START, weights_only=True)
    assert TOKEN_TABLE not in weights and "tts.generator.text_encoder.proj.weight" in weights
    recipe["tts_conf"]["generator_params"]["hidden_channels"] = 32
    with pytest.raises(VoicemillError, match="not a VITS of the recipe's sizes"):
        fetch_checkpoint(run / "model.pth", recipe, tmp_path / "base")


def test_training_is_recorded(built):
    record = built.json("voice/training.json")
    assert 2 * record["steps"] - record["utterances"] in range(
        1 + record["steps"] // 10 + 1
    )  # the odd clip out
    assert record["seconds"] >= 0.02 * 60
    assert (record["batch_size"], record["device"]) == (2, "cuda" if torch.cuda.is_available() else "cpu")


def test_the_onnx_file_matches_plain_text2speech(built):
    run = built.results / built.json("voice/training.json")["run"]
    espnet = Text2Speech(run / "config.yaml", run / "model.pth", noise_scale=0.0, noise_scale_dur=0.0)
    session = onnxruntime.InferenceSession(built.results / "voice" / "voice.onnx")
    for text, speaker in (("Hi.", 0), ("A sentence that is a good deal longer than the traced one.", 1)):
        tokens = np.array(token_ids(phonemize(text)))
        expected = espnet(tokens, sids=np.array([speaker]))["wav"].numpy()
        feed = {"input": tokens[None], "input_lengths": [len(tokens)], "scales": [0, 1, 0], "sid": [speaker]}
        np.testing.assert_allclose(session.run(None, feed)[0].ravel(), expected, atol=1e-4)


def test_an_interrupted_run_goes_on_to_a_raised_limit(project):
    first = project.json("voice/training.json")
    corpus = project.mtimes("corpus/**/*") | project.mtimes("espnet/**/*")
    run = project.results / first["run"]

    project.configure(train={"max_minutes": 10})
    project.interrupt(first["steps"])
    stopped = torch.load(snapshots.newest(run), weights_only=True)["progress"]
    assert (project.results / "voice" / "voice.onnx").exists()

    project.configure(train={"max_minutes": stopped["seconds"] / 60 + 0.02, "batch_size": 3})
    output = project.run()
    assert f"from step {stopped['steps']}," in output
    assert jobs_run(output) == {"train", "export", "evaluate", "voice", *REPORT_JOBS}
    last = project.json("voice/training.json")
    assert (last["run"], last["batch_size"]) == (first["run"], 3)
    assert last["steps"] > stopped["steps"] >= first["steps"]
    optimizer = torch.load(snapshots.newest(run), weights_only=True)["optimizers"][0]
    assert optimizer["state"][0]["step"] == last["steps"]
    assert project.mtimes("corpus/**/*") | project.mtimes("espnet/**/*") == corpus


def test_24000_hz_reaches_the_waveform(project):
    project.configure(sample_rate=24000)
    project.run()
    project.voicemill("say", "Hello.", "--speaker", "john", "-o", "hello.wav")
    assert sf.info(project.folder / "hello.wav").samplerate == 24000
    assert {sf.info(project.results / row["wav"]).samplerate for row in project.table("utterances")} == {
        24000
    }
