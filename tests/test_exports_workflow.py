"""The export targets, through Snakemake."""

import os

import yaml
from helpers import jobs_run

from voicemill.datasets.vits2.vocabulary import SPECIALS, write_vocabulary

TARGETS = ("vits2", "ljspeech", "huggingface")


def exported(project):
    return [{path.stem for path in (project.results / name).rglob("*.wav")} for name in TARGETS]


def clips(project):
    return {row["id"] for row in project.table("utterances")}


def test_exports_follow_the_corpus_and_spare_the_users_files(project):
    output = project.run(*TARGETS)
    assert jobs_run(output) == {*TARGETS, *(f"export_{name}" for name in TARGETS)}
    before, vits2 = clips(project), project.results / "vits2"
    assert exported(project) == [before] * 3
    speakers = yaml.safe_load((vits2 / "config.yaml").read_text())["speakers"]
    assert {own["name"]: own["id"] for own in speakers} == project.json("speaker_ids.json")["speakers"]

    own_files = [project.results / name / "logs" / "G_1000.pth" for name in TARGETS]
    for path in own_files:
        path.parent.mkdir()
        path.write_text("weeks of work")
    vocabulary = project.folder / "my vocab.txt"
    write_vocabulary([*SPECIALS, "t"], vocabulary)
    project.configure(select={"exclude": ["007"]}, vits2={"vocabulary": vocabulary.name})
    assert "which became <unk>" in project.run(*TARGETS)
    assert exported(project) == [clips(project)] * 3 and clips(project) < before
    assert len(list(vits2.glob("wavs/*.spec.pt"))) == len(clips(project))
    assert [path.name for path in project.results.glob("ljspeech/speakers/*.csv")] == ["john.csv"]
    assert (vits2 / "vocab.txt").read_text() == vocabulary.read_text()
    assert all(path.read_text() == "weeks of work" for path in own_files)

    os.utime(vocabulary)
    assert "Nothing to be done" in project.run(*TARGETS, "-n")
    write_vocabulary([*SPECIALS, "s"], vocabulary)
    planned = project.run(*TARGETS, "-n")
    assert "export_vits2" in planned and "export_ljspeech" not in planned


def test_a_folder_of_the_users_is_refused_and_stops_no_other_target(project):
    theirs = project.results / "ljspeech" / "wavs" / "LJ001-0001.wav"
    theirs.parent.mkdir(parents=True)
    theirs.write_text("the real LJSpeech")
    assert "ljspeech holds files that the export could replace" in project.run("ljspeech", ok=False)
    assert "export_huggingface" in project.run("huggingface", "-n")

    # Not even in a folder that an export made, if it has since become the recordings.
    (project.results / "ljspeech" / ".voicemill").touch()
    project.configure(recordings="results/ljspeech")
    assert "overlaps the recordings" in project.run("ljspeech", ok=False)
    assert theirs.read_text() == "the real LJSpeech"
