import pytest
from helpers import Project

from voicemill.workflow.arguments import speaker_first


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("-n ann", "ann -n"),
        ("-n ann voice", "ann -n voice"),
        ("--cores 2 ann -n", "ann --cores 2 -n"),
        ("--cores 1 -n 1", "1 --cores 1 -n"),
        ("--directory ann ann", "ann --directory ann"),
    ],
)
def test_options_may_come_before_the_speaker(given, expected):
    assert speaker_first(given.split()) == expected.split()


def test_redo_with_an_option_first(tmp_path):
    project = Project.create(tmp_path)
    (tmp_path / "recordings" / "ann").mkdir(parents=True)
    (tmp_path / "recordings" / "ann" / "a.wav").touch()
    assert "Forced execution" in project.voicemill("redo", "-n", "ann")
    assert "needs a speaker" in project.voicemill("redo", "-n", ok=False)
    assert not project.results.exists()
