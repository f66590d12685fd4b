"""A whole run through real Snakemake, as a user sees it."""

import os
import re

import pytest
import soundfile as sf
from helpers import ROOT, Project, write_speaker

STAGES = [
    *("fetch_whisper", "fetch_speaker_encoder", "clean", "segment", "rank", "pitch", "select_speakers"),
    *("transcribe", "confirm_speakers", "dump", "gather", "text", "tables", "data_folder"),
    *("fetch_base", "key_check", "train", "export", "evaluate", "report_corpus", "report_voice"),
]


@pytest.fixture
def fresh(tmp_path):
    (tmp_path / "recordings" / "ann").mkdir(parents=True)
    (tmp_path / "recordings" / "ann" / "a.mp3").touch()
    return Project.create(tmp_path)


@pytest.mark.parametrize("flag", ["-n", "--dag", "--rulegraph"])
def test_a_preview_shows_every_stage_and_does_nothing(fresh, flag):
    cache = fresh.folder / "cache"
    environment = {**os.environ, "HF_HOME": str(cache / "hub"), "XDG_CACHE_HOME": str(cache)}
    output = fresh.snakemake(flag, env={**environment, "PYTHONPROFILEIMPORTTIME": "1"})
    assert [
        stage for stage in STAGES if not re.search(rf'^{stage} +1$|label = "{stage}\b', output, re.M)
    ] == []
    assert not re.search(r"\| +(torch|espnet2)$", output, re.M)
    assert not any(path.exists() for path in (fresh.results, cache / "hub", cache / "voicemill"))


def test_the_utterances_are_real_clips(built):
    rows = built.table("utterances")
    assert list(rows[0])[:7] == ["id", "speaker", "recording", "start", "end", "text", "wav"]
    assert {row["recording"] for row in rows} == {"john/a.mp3", "john/a.wav", "007/-é 'x' $1 {y}.flac"}
    assert any("the bend of the river" in row["text"] for row in rows)
    for row in rows:
        info = sf.info(built.results / row["wav"])
        assert (info.samplerate, info.subtype) == (22050, "PCM_16")
        assert info.duration == pytest.approx(float(row["end"]) - float(row["start"]), abs=0.002)
        assert all(row.values())


def test_every_speaker_has_a_row_and_a_reason(built):
    rows = {row["speaker"]: row for row in built.table("speakers")}
    assert {name: row["selected"] for name, row in rows.items()} == {
        "007": "true",
        "NA": "false",
        "john": "true",
    }
    assert "needs 10" in rows["NA"]["reason"]
    assert float(rows["john"]["f0_median_hz"]) < 150 < float(rows["007"]["f0_median_hz"])


def test_unusable_files_are_listed_and_counted(built):
    files = {
        row["recording"]: row["reason"].split(":")[0] for row in built.table("rejected") if not row["start"]
    }
    assert files == {
        "john/empty.mp3": "empty file",
        "john/page.mp3": "not audio",
    }
    for line in (
        "Speakers: 2 of 3 selected",
        "Kept: ",
        "Rejected: 2 files",
        "Voice: results/voice",
        "Next: voicemill say",
    ):
        assert line in built.first_run


def test_every_rule_has_a_log(built):
    assert {path.stem for path in (built.results / "logs").iterdir()} == set(STAGES)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"recordings": "nowhere"}, "There is no recordings folder at"),
        ({"selcet": {}}, "selcet: unknown key"),
        ({"sample_rate": 8000}, "sample_rate: should be 22050 or 24000"),
        ({"train": {"espnet_config": "config.yaml"}}, "config.yaml cannot set select, train, transcribe"),
        ({"train": {"espnet_config": "vits.yaml"}}, "cannot set tts_conf.discriminator_params"),
        ({"train": {"base": "jhon"}}, "jhon is not a file or a folder, nor the name of a Piper voice"),
        ({"train": {"base": "config.yaml"}}, "An ESPnet checkpoint is for train.recipe: espnet"),
        ({"train": {"base": "en_US-john-medium", "recipe": "espnet"}}, "starts only from an ESPnet"),
        ({"results": "recordings/out"}, "never writes among recordings"),
        ({"select": {"include": ["anne"]}}, "names 'anne', who has no folder"),
    ],
)
def test_a_mistake_gets_one_message(fresh, changes, message):
    fresh.configure(**changes)
    output = fresh.snakemake(ok=False)
    assert message in output
    assert output.count("Error") == 1


def test_files_that_are_not_voicemills_are_never_replaced(fresh):
    theirs = fresh.results / "corpus" / "wavs" / "old"
    theirs.mkdir(parents=True)
    assert "results/corpus holds files that Voicemill would replace" in fresh.run(ok=False)
    (fresh.results / "voicemill.txt").touch()
    (fresh.folder / "recordings" / "bob").symlink_to(theirs)
    assert "never writes among recordings" in fresh.run(ok=False)


def test_thousands_of_failed_downloads_are_only_rejected(fresh):
    for number in range(3000):
        (fresh.folder / "recordings" / "ann" / f"episode {number} of a long series.mp3").touch()
    assert "ann: no usable speech, needs 10 s. Left out: empty file (3001 files)" in fresh.run(
        "corpus", ok=False
    )


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--configfile", "nope.yaml"], "nope.yaml: No such file"),
        (["--config", "select.count=3"], "--config 'select={count: 3}'"),
    ],
)
def test_a_slip_on_the_command_line_is_explained(fresh, arguments, message):
    assert message in fresh.run(*arguments, ok=False)


def test_with_no_eligible_speaker_the_last_words_are_the_shortfalls(project):
    output = project.snakemake("--config", "select={min_voiced_ratio: 0.99}", ok=False)
    assert output.count("Error") == 1
    assert re.search(r"john: voiced ratio 0\.\d+, needs 0.99\nAdd recordings.*\s*$", output)


def test_a_fault_in_the_data_stops_the_run_before_training(project):
    text = project.results / "espnet" / "train" / "text"
    first, *rest = text.read_text().splitlines(keepends=True)
    text.write_text("".join(rest))
    output = project.run(ok=False)
    assert f"results/espnet/train/text: keys are missing: {first.split()[0]}" in output
    assert "Training" not in output


def test_the_next_speaker_replaces_one_who_fails_transcription(tmp_path, john, linda):
    project = Project.create(tmp_path)
    project.configure(select={"count": 1})
    write_speaker(tmp_path / "recordings" / "parrot", {"a.wav": john[:2] * 3})
    write_speaker(tmp_path / "recordings" / "linda", {"a.wav": linda[:7]})
    project.run("corpus")
    linda, parrot = project.table("speakers")
    assert (linda["selected"], parrot["selected"]) == ("true", "false")
    assert parrot["reason"].startswith("after transcription")
    assert "Nothing to be done" in project.run("corpus")


def test_init_writes_a_config_once(tmp_path):
    project = Project(tmp_path)
    project.voicemill("init")
    assert (tmp_path / "config.yaml").read_bytes() == (ROOT / "config" / "config.yaml").read_bytes()
    (tmp_path / "config.yaml").write_text("mine")
    assert "already there" in project.voicemill("init", ok=False)
    assert (tmp_path / "config.yaml").read_text() == "mine"
