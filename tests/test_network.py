"""With no network, a missing model gets a message, and one that was fetched before just works."""

import os
import shutil
import socket
import subprocess
import sys

import pytest
from helpers import Project
from huggingface_hub import constants

from voicemill.corpus.models import fetch_whisper
from voicemill.errors import VoicemillError
from voicemill.piper_hub import download_card, download_voice

VOICE, WHISPER = "en_US-john-medium", "openai/whisper-tiny"
ADVICE = "cannot be reached .* Connect to the network and run the same command again"


@pytest.fixture
def closed():
    """An address on loopback that refuses every connection."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


@pytest.fixture
def unplug(closed, monkeypatch):
    return lambda: monkeypatch.setattr(constants, "ENDPOINT", closed)


@pytest.fixture
def empty_hub(tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "hub"


def test_the_first_demo_says_what_to_do_and_leaves_no_half_recordings(tmp_path, closed):
    environment = {**os.environ, "HF_ENDPOINT": closed, "HF_HUB_CACHE": str(tmp_path / "hub")}
    (line,) = Project(tmp_path).voicemill("demo", ok=False, env=environment).splitlines()[1:]
    assert f"{closed} cannot be reached" in line
    assert not list(tmp_path.glob("voicemill-demo/*"))


def test_a_voice_that_was_fetched_needs_no_network(unplug):
    before = download_voice(VOICE), download_card(VOICE)
    unplug()
    assert (download_voice(VOICE), download_card(VOICE)) == before


def test_a_voice_is_found_after_the_repository_has_moved_on(unplug, empty_hub):
    repository = empty_hub / "models--rhasspy--piper-voices"
    folder = repository / "snapshots/old/en/en_US/john/medium"
    for path in (folder, repository / "snapshots/new", repository / "refs"):
        path.mkdir(parents=True)
    (repository / "refs/main").write_text("new")
    (folder / f"{VOICE}.onnx").touch()
    unplug()
    with pytest.raises(VoicemillError, match=ADVICE):
        download_voice(VOICE)
    (folder / f"{VOICE}.onnx.json").touch()
    (folder / "MODEL_CARD").write_text("License: CC0")
    assert (download_voice(VOICE), download_card(VOICE)) == (folder / f"{VOICE}.onnx", "License: CC0")


def test_a_converted_whisper_needs_no_network(whisper_folder, unplug, tmp_path, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    unplug()
    fetch_whisper(WHISPER, tmp_path / "whisper")
    assert (tmp_path / "whisper/model.bin").read_bytes() == (whisper_folder / "model.bin").read_bytes()


def test_a_whisper_in_the_hubs_cache_is_used_only_if_it_is_whole(whisper_folder, unplug, request, tmp_path):
    repository = request.getfixturevalue("empty_hub") / "models--some--whisper"
    snapshot = repository / "snapshots" / ("a" * 40)
    shutil.copytree(whisper_folder, snapshot, ignore=shutil.ignore_patterns("model.bin"))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text(snapshot.name)
    unplug()
    with pytest.raises(VoicemillError, match=ADVICE):
        fetch_whisper("some/whisper", tmp_path / "whisper")
    assert not (tmp_path / "whisper").exists()
    shutil.copy(whisper_folder / "model.bin", snapshot)
    fetch_whisper("some/whisper", tmp_path / "whisper")
    assert (tmp_path / "whisper/model.bin").exists()


def test_onnx_runtime_keeps_no_record_to_report(tmp_path):
    """Its telemetry begins with an id and a queue in the user's cache."""
    environment = {name: value for name, value in os.environ.items() if name != "ORT_DISABLE_TELEMETRY"}
    program = "import os, voicemill; assert os.environ['ORT_DISABLE_TELEMETRY']; import onnxruntime"
    homes = {"HOME": str(tmp_path), "XDG_CACHE_HOME": str(tmp_path)}
    subprocess.run([sys.executable, "-c", program], env=environment | homes, check=True)
    assert not list(tmp_path.iterdir())
