"""The pronunciation dictionary, from the settings to the training data and the `normalize` command."""

import json

import pytest
from helpers import Project

from voicemill.config_files import load_settings
from voicemill.errors import VoicemillError
from voicemill.text.normalize import pronounce
from voicemill.text.phonemes import phonemize, token_ids
from voicemill.text.pronunciations import Dictionary
from voicemill.text.reading import phrases
from voicemill.training.layout import PARTS, read_rows

ENTRIES = {
    "nguyen": "win",
    "win": "lose",
    "US": "you ess",
    "Node.js": "node jay ess",
    "C3PO": "see threepio",
    "Saoirse": "seer sha",
    "Saoirse Doe": "our guest",
    "D’Arcy": "darsy",
    "St. John": "sinjin",
}


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("Nguyen's and NGUYEN", "win's and win"),
        ("winter twin", "winter twin"),
        ("US and us", "you ess and us"),
        ("**Node.js** and C3PO", "node jay ess and see threepio"),
        ("SAOIRSE, Saoirse  Doe", "seer sha, our guest"),
        ("D'Arcy met St. John", "darsy met sinjin"),
    ],
)
def test_entries(written, spoken):
    assert [phrase.words for phrase in phrases([written], True, ENTRIES)] == [spoken]


def test_a_transcript_is_not_markdown():
    transcript = "1. Go ~~on~~ <b> [then](stop) - 2 more"
    assert pronounce(transcript, True, Dictionary({})) == "one. Go on b, then, stop, two more"


@pytest.mark.parametrize("said", [None, "", "?", ["a"]])
def test_an_entry_without_words_is_refused(said):
    with pytest.raises(VoicemillError, match=r"text\.pronunciations: the entry 'Ito' needs words"):
        load_settings(overrides={"text": {"pronunciations": {"Ito": said}}})


def test_normalize_with_a_voice(tmp_path):
    project = Project(tmp_path)
    assert "not a voice folder" in project.voicemill("normalize", "--voice", ".", input="", ok=False)
    own = {"format": 1, "spell_numbers": False, "pronunciations": ENTRIES}
    (tmp_path / "voice.onnx.json").write_text(json.dumps({"voicemill": own}))
    lines = "\ufeff# Nguyen has 2\r\n```\n🎉\ncaf\xe9".encode() + b" \xff ok"
    (tmp_path / "lines").write_bytes(lines)
    with (tmp_path / "lines").open() as file:
        assert project.voicemill("normalize", "--voice", ".", stdin=file) == "win has 2.\n\n\ncafé ok\n"


def test_training_reads_the_dictionary(project):
    def rows(name):
        return dict(row for part in PARTS for row in read_rows(project.results / "espnet" / part / name))

    model, written = project.mtimes("training/*/*"), [row["text"] for row in project.table("utterances")]
    project.configure(text={"pronunciations": {"Nguyen": "win"}})
    project.run("--until", "export")
    assert project.mtimes("training/*/*") == model
    assert project.voicemill("normalize", "--voice", "results/voice", input="Nguyen") == "win\n"

    project.configure(text={"pronunciations": {"the": "thuh"}})
    project.run("corpus", "key_check")
    assert [row["text"] for row in project.table("utterances")] == written
    texts, tokens = rows("text"), rows("token_ids")
    assert " thuh " in " ".join(texts.values()) and " the " not in " ".join(texts.values())
    for key, text in texts.items():
        assert tokens[key] == " ".join(map(str, token_ids(phonemize(text))))
