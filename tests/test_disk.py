"""The estimate, `voicemill tidy`, and runs that meet a full disk or a kill."""

import os
import resource
import shutil
import signal
import subprocess
from contextlib import suppress

import numpy as np
import psutil
import pytest
import soundfile as sf
from helpers import BIN, ONE_CORE, RATE, Project, jobs_run, wait_for, write_speaker

from voicemill.audio import containers
from voicemill.config_files import load_settings
from voicemill.errors import VoicemillError
from voicemill.files import write_text
from voicemill.workflow import estimate, freed
from voicemill.workflow import project as projects
from voicemill.workflow.mishaps import explanation


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory, john, linda):
    project = Project.create(tmp_path_factory.mktemp("disk") / "project")
    project.configure(select={"min_seconds": 5, "min_utterances": 2})
    write_speaker(project.folder / "recordings" / "john", {"a.mp3": john[:4]})
    write_speaker(project.folder / "recordings" / "linda", {"a.wav": linda[:3]})
    project.first_run = project.run("corpus")
    return project


def corpus(project):
    files = [*project.results.glob("corpus/*.tsv"), *project.results.glob("corpus/wavs/*/*.wav")]
    return {file.relative_to(project.results): file.read_bytes() for file in files}


def drafts(project):
    return list(project.results.rglob(".partial*"))


def sound(project, speaker):
    (file,) = project.results.glob(f"work/recordings/{speaker}/*/audio.flac")
    return file


def planned(folder, preview):
    settings = load_settings(overrides={"recordings": folder / "recordings", "results": folder / "results"})
    return projects.Project(settings, lambda: preview, lambda: None)


def test_the_estimate_is_near_what_the_run_wrote(unbroken):
    assert "Disk: about " in unbroken.first_run
    files = {folder.name: list(folder.iterdir()) for folder in (unbroken.folder / "recordings").iterdir()}
    written = [*unbroken.results.rglob("*.flac"), *unbroken.results.rglob("*.wav")]
    need = estimate.estimate(files, load_settings(), counting=False)
    assert need.corpus == pytest.approx(sum(file.stat().st_size for file in written), rel=0.3)
    assert estimate.check_room(planned(unbroken.folder, preview=True)) is None


def test_many_files_are_estimated_from_a_few(tmp_path, monkeypatch):
    files = [tmp_path / f"{number}.wav" for number in range(300)]
    for number, file in enumerate(files):
        sf.write(file, np.zeros(1000 + 10 * number), 8000)
    opened, real = [], containers.opened
    monkeypatch.setattr(containers, "opened", lambda path: opened.append(path) or real(path))
    need = estimate.estimate({"ann": files}, load_settings(), counting=False)
    assert need.seconds == pytest.approx(sum(sf.info(file).duration for file in files), rel=0.02)
    assert len(opened) <= 2 * estimate.PROBES


def test_only_a_real_run_that_plainly_cannot_fit_is_refused(tmp_path, monkeypatch):
    file = tmp_path / "recordings" / "ann" / "a.flac"
    file.parent.mkdir(parents=True)
    write_text(tmp_path / "results" / "voicemill.txt", "")
    sf.write(file, np.zeros(600 * 8000), 8000)
    monkeypatch.setattr(estimate, "free_bytes", lambda path: 5e6)
    with pytest.raises(VoicemillError, match=r"(?s)cannot hold this run.*10\.0 minutes.*5\.0 MB is free"):
        estimate.check_room(planned(tmp_path, preview=False))
    assert estimate.check_room(planned(tmp_path, preview=True)).endswith("That may not be enough.")
    sf.write(file, np.zeros(RATE), RATE)
    data = bytearray(file.read_bytes())
    data[22:26] = (10 * 3600 * RATE).to_bytes(4)  # the header's length
    file.write_bytes(data)
    assert "0.0 minutes" in estimate.check_room(planned(tmp_path, preview=False))


def test_after_tidying_the_voice_needs_no_work_and_speaks(project):
    kept = project.mtimes("voice/*") | project.mtimes("training/**/*") | project.mtimes("corpus/**/*")
    assert project.voicemill("tidy").startswith("Freed ")
    assert not (project.results / "work" / "frames").exists()
    assert "Nothing to be done" in project.run()
    assert jobs_run(project.run("ljspeech")) == {"export_ljspeech", "ljspeech"}
    project.voicemill("say", "Hello.", "--voice", "results/voice", "--speaker", "john", "-o", "hello.wav")
    assert all(path.stat().st_mtime_ns == date for path, date in kept.items())


def test_a_change_after_tidying_remakes_only_what_it_needs(unbroken, tmp_path):
    plain, tidied = unbroken.copy(tmp_path / "plain"), unbroken.copy(tmp_path / "tidied")
    assert tidied.voicemill("tidy", "-n").startswith("Would free ") and sound(tidied, "john").stat().st_size
    said = tidied.voicemill("tidy", "--configfile", "config.yaml")
    assert "cleaned recordings" in said and "Whisper" in said
    assert sum(file.stat().st_size for file in tidied.results.glob("work/*/*/*/*.flac")) == 0
    (model,) = plain.results.glob("work/whisper/*/model.bin")
    assert freed.full_size(tidied.folder / model.relative_to(plain.folder)) == model.stat().st_size

    for project in (plain, tidied):
        project.configure(speakers={"john": {"segment": {"min_seconds": 4.5}}})
    jobs = jobs_run(tidied.run("corpus"))
    assert jobs == jobs_run(plain.run("corpus")) and "transcribe john" in jobs
    assert corpus(tidied) == corpus(plain) != corpus(unbroken)
    assert sound(tidied, "linda").stat().st_size == 0 and not drafts(tidied)
    assert "Brought back 1 file" in tidied.voicemill("tidy", "--undo")
    assert sound(tidied, "linda").read_bytes() == sound(plain, "linda").read_bytes()


def test_sound_that_comes_back_differently_is_not_used(unbroken, tmp_path, john):
    project = unbroken.copy(tmp_path / "copy")
    freed.free(file := sound(project, "john"))
    write_speaker(project.folder / "recordings" / "john", {"a.mp3": john[:1]})
    with pytest.raises(VoicemillError, match="comes out differently"):
        freed.restore([file], project.folder / "recordings", project.results)
    assert not file.exists() and not drafts(project)


def test_tidy_keeps_out_of_other_folders(tmp_path):
    assert "holds no results" in Project.create(tmp_path).voicemill("tidy", ok=False)


def job_of(process, rule):
    assert process.poll() is None, process.stderr.read()
    for child in psutil.Process(process.pid).children():
        with suppress(psutil.Error):
            if any(word.endswith(f"/{rule}.py") for word in child.cmdline()):
                return child
    return None


def test_full_disks_and_kills_leave_the_corpus_of_an_unbroken_run(unbroken, tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")  # Python 3.13.0 would keep a cut-off .pyc
    project = unbroken.copy(tmp_path / "copy")
    shutil.rmtree(project.results)

    def run_with_files_up_to(size):
        limit = (resource.RLIMIT_FSIZE, (size, size))
        said = project.run("corpus", ok=False, preexec_fn=lambda: resource.setrlimit(*limit))
        assert "There is no room to write" in said and "File too large" in said
        assert not drafts(project)

    run_with_files_up_to(200)  # too little for Snakemake itself
    run_with_files_up_to(100_000)
    options = {"cwd": project.folder, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    for rule, alone in (("clean", True), ("rank", False), ("transcribe", True), ("dump", False)):
        with subprocess.Popen([BIN / "voicemill", "run", "corpus", ONE_CORE], **options) as process:
            try:
                job = wait_for(lambda process=process, rule=rule: job_of(process, rule))
                job.suspend()
                # As if the job had been writing.
                (project.results / "work" / ".partial.left").touch()
                if alone:
                    job.kill()
                    said = process.stderr.read()
                    assert f"Error: A job of the rule {rule} was killed" in said and "runner" not in said
                    assert not drafts(project)
                elif rule == "rank":
                    assert "Another run is at work" in project.voicemill("tidy", ok=False)
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
    project.run("corpus")
    assert corpus(project) == corpus(unbroken) and not drafts(project)


def test_other_messages_of_snakemake_stay_as_they_are():
    assert explanation("Command 'x' returned non-zero exit status 1.") is None
    assert "No space left on device" in explanation("OSError: [Errno 28] No space left on device: 'x'")
