"""What release 0.1.0 stored opens whole, and what a later release stores is refused.

The files in release_0_1_0/ are as that release wrote them, with long lists cut short. They never change.
"""

import json
import re
import shutil
from pathlib import Path
from zipfile import ZipFile

import pytest
import torch
import yaml

from voicemill import Voice, VoicemillError
from voicemill.config_files import load_settings
from voicemill.corpus.correction_files import read_corrections
from voicemill.errors import check_format
from voicemill.remote.cap_note import NOTE, CapNote
from voicemill.remote.ledger import Ledger
from voicemill.speech.stages import Stages
from voicemill.training.layout import Clip
from voicemill.training.origin import find_origin, load_origin
from voicemill.training.plan import fingerprint
from voicemill.training.records import Progress, Task
from voicemill.training.snapshots import read_snapshot
from voicemill.training.speaker_ids import assign_ids, load_ids, restore_ids

RUN = Path("training/run")
VOICE = "voice/voice.onnx.json"
RECORDINGS = ["ann/episode 1.mp3", "ann/episode 2.mp3"]
CLIP = Clip("k", "train", Path("a.wav"), "0123", "Hi.", "1 2", 0, 9)
RECORDS = {
    "config.yaml": lambda folder: load_settings([folder / "config.yaml"]),
    "training/run/origin.json": lambda folder: load_origin(folder / RUN),
    "training/run/progress.json": lambda folder: Progress.load(folder / RUN / "progress.json"),
    "training/run/task.json": lambda folder: Task.open(folder, RUN),
    str(NOTE): lambda folder: CapNote.load(folder / NOTE),
}
READERS = [
    *RECORDS.items(),
    ("corrections.tsv", lambda folder: read_corrections([folder / "corrections.tsv"], RECORDINGS)),
    ("speaker_ids.json", load_ids),
    ("vast/ledger.json", Ledger),
    (VOICE, lambda folder: Voice.load(folder / "voice")),
    (VOICE, lambda folder: restore_ids(folder, folder / VOICE)),
]


@pytest.fixture
def stored(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("release_0_1_0"), tmp_path / "stored")
    with ZipFile(folder / "voice" / "stages.zip", "w") as archive:  # without the graphs
        archive.write(folder / "voice" / "layout.json", "layout.json")
    return folder


def assert_holds(found, written):
    """A later release may add fields."""
    if isinstance(written, dict):
        for key, value in written.items():
            assert_holds(found[key], value)
    elif isinstance(written, list):
        for pair in zip(found, written, strict=True):
            assert_holds(*pair)
    else:
        assert found == written


@pytest.mark.parametrize("name", RECORDS)
def test_no_field_of_a_record_is_lost(stored, name):
    assert_holds(RECORDS[name](stored).model_dump(mode="json"), yaml.safe_load((stored / name).read_text()))


def test_corrections(stored):
    rows = read_corrections([stored / "corrections.tsv"], RECORDINGS)
    assert [(row.action, row.recording, row.start, row.end, row.value, row.length) for row in rows] == [
        ("text", RECORDINGS[0], 23.196, 26.844, "Hugh has written a part.", 1804.2),
        ("drop", RECORDINGS[0], 65.38, 71.404, "", None),
        ("skip", RECORDINGS[1], 720, None, "", None),
    ]


def test_speaker_ids_come_from_their_record_or_the_voice(stored):
    ids = {"john": 0, "Zoë": 1, "007": 2}
    assert assign_ids(stored, ["ann"]) == ids | {"ann": 3}
    restore_ids(stored, stored / VOICE)
    assert load_ids(stored) == ids


def test_what_was_spent_still_counts(stored):
    ledger = Ledger(stored)
    written = json.loads((stored / "vast" / "ledger.json").read_text())["rentals"]
    assert_holds([rental.model_dump(mode="json") for rental in ledger.rentals], written)
    assert ledger.spent("training/run") == pytest.approx(0.2 + 0.03 + 0.02)


def test_a_voice_folder(stored):
    voice = Voice.load(stored / "voice")
    assert (voice.speakers, voice.sample_rate) == ({"john": 0, "007": 2}, 22050)
    with pytest.raises(VoicemillError, match="'Zoë' was not selected: their recordings were removed"):
        voice.say("Hi.", 1)
    layout = Stages(stored / "voice" / "stages.zip").layout
    assert (layout.flow_reach, layout.source_filter.tune_reach) == (32, 190)


def test_a_run_keeps_the_name_of_its_folder():
    assert fingerprint([CLIP], ["a", "b"], "family") == "37eaccf373c295c8"


def test_a_snapshot(stored):
    progress, path = json.loads((stored / RUN / "progress.json").read_text()), stored / "snapshot.pth"
    torch.save({"format": 1, "progress": progress}, path)
    assert_holds(read_snapshot(path)["progress"].model_dump(), progress)
    torch.save({"format": 99}, path)
    with pytest.raises(VoicemillError, match=r"snapshot\.pth has format version 99"):
        read_snapshot(path)


@pytest.mark.parametrize(("name", "read"), READERS, ids=[name for name, _ in READERS])
def test_a_newer_format_is_refused_and_left_alone(stored, name, read):
    text = (stored / name).read_text("utf-8")
    newer, changes = re.subn(r'((?:format|version)"?[:\s]+)1\b', r"\g<1>99", text)
    (stored / name).write_text(newer if changes else '{"format": 99}', "utf-8")
    before = {path: path.read_bytes() for path in stored.rglob("*.*")}
    with pytest.raises(VoicemillError, match=rf"{name} has format version 99.*Upgrade Voicemill"):
        read(stored)
    assert {path: path.read_bytes() for path in stored.rglob("*.*")} == before


@pytest.mark.parametrize("text", ["", "{", "[]", '{"format": 1}'])
def test_a_damaged_record_of_an_earlier_run_is_named(stored, text):
    (stored / RUN / "model.pth").touch()
    (stored / RUN / "origin.json").write_text(text)
    with pytest.raises(VoicemillError, match=r"origin\.json is damaged"):
        find_origin([CLIP], stored, "family", afresh=False)


def test_an_older_format_passes_and_nonsense_is_not_taken_for_a_newer_one():
    check_format(1, 2, "file")
    for found in (0, -1, "one", None, True):
        with pytest.raises(VoicemillError, match="It should be 2"):
            check_format(found, 2, "file")
