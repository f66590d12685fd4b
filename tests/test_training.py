import os
import signal
import subprocess

import numpy as np
import onnxruntime
import pytest
import soundfile as sf
import torch
from espnet2.bin.tts_inference import Text2Speech
from helpers import BIN, jobs_run

from voicemill import VoicemillError
from voicemill.text.phonemes import phonemize, token_ids
from voicemill.training.run import Progress
from voicemill.training.trainer import State


def test_training_is_recorded(built):
    record = built.json("voice/training.json")
    assert record["utterances"] >= 2 * record["steps"] >= 2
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
    snapshot = project.results / first["run"] / "snapshot.pth"

    project.configure(train={"max_minutes": 10})
    options = {"cwd": project.folder, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen([BIN / "voicemill", "run"], **options) as process:
        try:
            assert any(f"from step {first['steps']}," in line for line in process.stderr)
        finally:
            os.killpg(process.pid, signal.SIGINT)
        assert "Training stopped at step" in process.stderr.read()
    stopped = torch.load(snapshot, weights_only=True)["progress"]
    assert (project.results / "voice" / "voice.onnx").exists()

    project.configure(train={"max_minutes": stopped["seconds"] / 60 + 0.02, "batch_size": 3})
    output = project.run()
    assert f"from step {stopped['steps']}," in output
    assert jobs_run(output) == {"train", "export", "voice"}
    last = project.json("voice/training.json")
    assert (last["run"], last["batch_size"]) == (first["run"], 3)
    assert last["steps"] > stopped["steps"] >= first["steps"]
    optimizer = torch.load(snapshot, weights_only=True)["optimizers"][0]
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


def test_weights_that_are_not_finite_never_replace_a_snapshot(tmp_path):
    state = State(torch.nn.Linear(1, 1), [], [], Progress(run="x"))
    state.save(tmp_path / "snapshot.pth")
    sound = (tmp_path / "snapshot.pth").read_bytes()
    state.model.bias.data[0] = float("nan")
    with pytest.raises(VoicemillError, match="diverged"):
        state.save(tmp_path / "snapshot.pth")
    assert (tmp_path / "snapshot.pth").read_bytes() == sound
