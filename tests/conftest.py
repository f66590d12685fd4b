import os
import shutil
import signal

import pytest
from helpers import Project, write_speaker
from vast_standin.fixtures import never_the_real_vast, vast, vast_api, vast_image  # noqa: F401

from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.config_files import load_settings
from voicemill.corpus.models import fetch_speaker_encoder, fetch_whisper
from voicemill.demo.recordings import SENTENCES, speak

# A shell starts a background job with Ctrl-C ignored, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("VOICEMILL_NO_SKIPS"):
        report.outcome, report.longrepr = "failed", report.longrepr[2]
    return report


@pytest.fixture(scope="session")
def john():
    """A low voice: one array for each of the demo's sentences."""
    return speak("john", SENTENCES)


@pytest.fixture(scope="session")
def linda():
    """A high voice."""
    return speak("ljspeech", SENTENCES)


@pytest.fixture(scope="session")
def settings():
    return load_settings()


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "encoder.onnx"
    fetch_speaker_encoder(path)
    return SpeakerEncoder(path)


@pytest.fixture(scope="session")
def whisper_folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "whisper"
    fetch_whisper("openai/whisper-tiny", path)
    return path


@pytest.fixture(scope="session")
def built(tmp_path_factory, john, linda):
    """A project that has been run to its voice. Tests only read it."""
    project = Project.create(tmp_path_factory.mktemp("built") / "my project")
    recordings = project.folder / "recordings"
    write_speaker(recordings / "john", {"a.mp3": john[:5], "a.wav": john[5:10]})
    write_speaker(recordings / "007", {"-é 'x' $1 {y}.flac": linda[10:]})
    write_speaker(recordings / "NA", {"short.wav": linda[8:10]})
    (recordings / "john" / "empty.mp3").touch()
    (recordings / "john" / "page.mp3").write_text("<html>Not found</html>")
    (recordings / "john" / ".DS_Store").write_text("x")
    project.first_run = project.run()
    return project


@pytest.fixture
def project(built, tmp_path):
    """A copy of the built project, in another place, to change."""
    yield built.copy(tmp_path / "copy")
    shutil.rmtree(tmp_path / "copy")
