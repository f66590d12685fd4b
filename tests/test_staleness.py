"""Only stale outputs rebuild. Each test changes a copy of the built project."""

import os
import shutil
import subprocess
import sys
import zipfile

import pytest
from helpers import BIN, ROOT, jobs_run, write_speaker

PER_SPEAKER = ("clean", "segment", "rank", "pitch", "transcribe", "dump")
NOTHING = "Nothing to be done"


def speakers_rebuilt(output):
    return {job.split()[1] for job in jobs_run(output) if job.split()[0] in PER_SPEAKER}


def files_of(project, speaker):
    return project.mtimes(f"**/{speaker}/**/*")


def test_dates_and_places_make_nothing_stale(project):
    for path in (project.folder / "recordings").rglob("*"):
        path.touch()
    (project.folder / "recordings").rename(project.folder / "moved")
    project.configure(recordings="moved")
    assert NOTHING in project.snakemake("-n")
    assert NOTHING in project.snakemake()


def test_results_that_snakemake_does_not_know_are_not_taken_as_current(project):
    project.results = project.results.rename(project.folder / "out")
    (project.folder / "recordings" / "john" / "a.mp3").unlink()
    project.configure(results="out")
    project.run("corpus")
    assert "john/a.mp3" not in {row["recording"] for row in project.table("utterances")}


def test_a_fresh_install_from_the_wheel_rebuilds_nothing(project, tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    site = tmp_path / "site packages"
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(
        site
    )  # every script is now newer than the results
    environment = {**os.environ, "PYTHONPATH": str(site)}
    output = project.run(env=environment)
    assert NOTHING in output
    assert str(site / "voicemill" / "workflow_files") in output
    assert "tables" in jobs_run(project.run("corpus", "--forcerun", "tables", env=environment))


def test_a_new_a_changed_and_a_removed_recording(project, john):
    other, folder = files_of(project, "007"), project.folder / "recordings" / "john"

    def texts():
        return " ".join(
            row["text"] for row in project.table("utterances") if row["recording"] == "john/b.wav"
        )

    write_speaker(folder, {"b.wav": john[22:26]})
    assert speakers_rebuilt(project.run("corpus")) == {"john"}
    assert "Thank you for coming" in texts()

    write_speaker(folder, {"b.wav": john[28:32]})
    os.utime(folder / "b.wav", (0, 0))  # as if restored from an old backup
    assert speakers_rebuilt(project.run("corpus")) == {"john"}
    assert "Thank you for coming" not in texts() and "library" in texts()

    (folder / "b.wav").unlink()
    assert speakers_rebuilt(project.run("corpus")) == {"john"}
    assert texts() == ""
    wavs = {project.results / row["wav"] for row in project.table("utterances")}
    assert set(project.results.glob("corpus/wavs/*/*.wav")) == wavs
    assert files_of(project, "007") == other


def test_an_override_rebuilds_its_speaker_from_that_stage(project):
    other = files_of(project, "john")
    with (project.folder / "config.yaml").open("a") as config:
        config.write("speakers:\n  007: {segment: {min_seconds: 4}}\n")
    output = project.run("corpus")
    assert speakers_rebuilt(output) == {"007"}
    assert "clean 007" not in jobs_run(output)
    rows = [row for row in project.table("utterances") if row["speaker"] == "007"]
    assert min(float(row["end"]) - float(row["start"]) for row in rows) >= 3.999
    assert files_of(project, "john") == other


@pytest.mark.parametrize("cores", ["1", "2"])  # they order the checkpoints differently
def test_redo_rebuilds_one_speaker_and_retrains_nothing(project, cores):
    other, model = files_of(project, "007"), project.mtimes("training/*/*")
    output = project.voicemill("redo", "john", "--cores", cores)
    assert {"segment john", "transcribe john", "dump john"} <= jobs_run(output)
    assert speakers_rebuilt(output) == {"john"}
    assert (files_of(project, "007"), project.mtimes("training/*/*")) == (other, model)
    assert NOTHING in project.run()
    assert "The speakers are: 007, NA, john" in project.voicemill("redo", "jon", ok=False)


def test_the_plain_form_of_redo(project):
    command = (
        f"'{BIN}/snakemake' -s '{ROOT}/Snakefile' corpus --forcerun results/work/recordings/john/*/clips.json"
    )
    other, own = files_of(project, "007"), project.mtimes("corpus/wavs/john/*.wav")
    project.call("bash", "-c", f"{command} results/work/speakers/john/*")
    assert files_of(project, "007") == other
    assert min(project.mtimes("corpus/wavs/john/*.wav").values()) > max(own.values())


def test_a_change_to_an_unselected_speaker_retrains_nothing(project, linda):
    model = project.mtimes("training/*/*")
    write_speaker(project.folder / "recordings" / "NA", {"short.wav": linda[25:26]})
    assert "Training" not in project.run()
    assert project.mtimes("training/*/*") == model
    absent = project.json("voice/voice.onnx.json")["voicemill"]["not_selected"]
    assert "1 utterance," in absent["NA"]["reason"]


def test_a_failed_run_does_not_pass_for_a_finished_one(project):
    project.configure(select={"min_voiced_ratio": 0.99})
    for _ in range(2):
        assert "No speaker is eligible" in project.run("corpus", ok=False)
    project.configure(select={"min_voiced_ratio": 0.45, "count": 1})
    output = project.run("corpus")
    assert speakers_rebuilt(output) == set()
    assert "Left the selection: 007 (id 0)" in output
    assert {row["speaker"] for row in project.table("utterances")} == {"john"}


def test_deleted_outputs_come_back_the_same(project):
    before = project.table("utterances")
    shutil.rmtree(project.results / "corpus" / "wavs" / "john")
    shutil.rmtree(project.results / "work" / "selection" / "round1")
    next(project.results.glob("corpus/wavs/007/*.wav")).unlink()
    assert {job for job in jobs_run(project.run("corpus")) if " " in job} == {"dump john", "dump 007"}
    assert project.table("utterances") == before
    assert all((project.results / row["wav"]).exists() for row in before)


def test_a_removed_model_is_trained_again(project):
    shutil.rmtree(project.results / "training")
    project.interrupt(0)


def test_ids_outlast_a_newcomer_a_leaver_and_a_lost_record(project, linda):
    shutil.rmtree(project.folder / "recordings" / "007")
    write_speaker(project.folder / "recordings" / "0 first", {"a.wav": linda[:7]})
    (project.results / "speaker_ids.json").unlink()
    (project.results / "corpus" / "wavs" / "notes.txt").touch()
    project.configure(train={"max_minutes": 0.05})
    output = project.run()
    assert (project.results / "corpus" / "wavs" / "notes.txt").exists()
    assert project.json("voice/voice.onnx.json")["speaker_id_map"] == {"john": 1, "0 first": 2}
    assert "Left the selection: 007 (id 0)" in output
    assert not list(project.results.glob("corpus/wavs/007")) + list(project.results.glob("work/*/007"))
    assert len(list(project.results.glob("training/*/model.pth"))) == 2
    assert "'007' was not selected" in project.voicemill(
        "say", "Hi.", "--speaker", "0", "-o", "x.wav", ok=False
    )
