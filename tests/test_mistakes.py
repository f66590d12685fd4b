"""A newcomer's mistakes, each of which must get a message that says what to do."""

from pathlib import Path

import pytest
from helpers import Project

from voicemill import VoicemillError
from voicemill.corpus.inventory import Inventory
from voicemill.corpus.people.nobody import nobody_found
from voicemill.corpus.records import CleanedBatch, Rejection
from voicemill.workflow.arguments import redo_arguments
from voicemill.workflow.launch import TARGETS
from voicemill.workflow.results_folder import prepare_results


@pytest.fixture
def project(tmp_path):
    (tmp_path / "recordings" / "ann").mkdir(parents=True)
    (tmp_path / "recordings" / "ann" / "a.wav").touch()
    return Project.create(tmp_path)


def test_the_help_and_a_misspelt_target_list_the_real_targets(project):
    real = project.run("--list-target-rules").split()
    shown = project.voicemill("run", "--help")
    assert all(name in real and f"\n  {name} " in shown for name in TARGETS)
    assert "There is no target 'reprot'. The targets are: voice, report" in project.run(
        "reprot", "-n", ok=False
    )


def test_recordings_that_names_one_recording(project):
    with pytest.raises(VoicemillError, match="is a single recording"):
        Inventory(project.folder / "recordings" / "ann" / "a.wav")


def test_a_folder_without_sound_has_its_files_named(tmp_path):
    batch = CleanedBatch(rejected=[Rejection(recording="notes.pdf", reason="not audio: Invalid data")])
    assert "notes.pdf: not audio" in str(nobody_found(tmp_path, [batch]))


def test_results_that_were_moved_away_are_missed(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("voicemill.workflow.results_folder.lock_results", lambda results: None)
    prepare_results(Path("results"))
    assert not capsys.readouterr().err
    Path("results").rename("elsewhere")
    prepare_results(Path("results"))
    assert "If you moved it" in capsys.readouterr().err


def test_a_dry_run_tells_of_the_rebuild_that_it_cannot_show(project):
    (project.results / "work").mkdir(parents=True)
    (project.results / "voicemill.txt").touch()
    assert "so the corpus is rebuilt" in project.run("corpus", "-n")
    assert (project.results / "work").exists()


def test_redo_takes_in_the_corrected_transcript(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    corrected = Path("results/work/corrected/ann/transcript.json")
    corrected.parent.mkdir(parents=True)
    corrected.touch()
    Path("results/voicemill.txt").touch()
    assert str(corrected) in redo_arguments("ann", ["-n"])
