import pytest
import yaml

from voicemill import VoicemillError
from voicemill.config import Settings
from voicemill.config_files import load_settings
from voicemill.paths import DEFAULT_CONFIG


def load(tmp_path, text, encoding="utf-8"):
    path = tmp_path / "config.yaml"
    path.write_bytes(text.encode(encoding))
    return load_settings([path])


def test_the_commented_defaults_are_the_whole_schema():
    written = yaml.safe_load(DEFAULT_CONFIG.read_text())
    assert load_settings().model_dump(mode="json") == written
    assert set(written) == set(Settings.model_fields)


def test_a_speaker_overrides_single_keys(tmp_path):
    settings = load(tmp_path, "segment: {min_seconds: 3}\nspeakers:\n  ann: {segment: {max_seconds: 8}}")
    assert (settings.of("ann").segment.min_seconds, settings.of("ann").segment.max_seconds) == (3, 8)
    assert settings.of("bob").segment.max_seconds == 12


def test_names_stay_as_typed(tmp_path):
    names = ["007", "1", "1.10", "no", "true", "2020-01-01", "1e3"]
    listed = ", ".join(names)
    settings = load(tmp_path, f"select: {{include: [{listed}]}}\nspeakers: {{{listed}}}")
    assert settings.select.include == names
    assert list(settings.speakers) == names


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_files_as_editors_save_them(tmp_path, encoding):
    text = "# my voices\r\nclean:\r\n  denoise: Yes\r\nsegment:\r\n"
    text += "select:\r\n  include: [Zoë]\r\n  min_voiced_ratio: .50\r\n"
    settings = load(tmp_path, text, encoding)
    assert settings.clean.denoise is True
    assert (settings.select.include, settings.select.min_voiced_ratio) == (["Zoë"], 0.5)


def test_an_empty_file_gives_the_defaults(tmp_path):
    assert load(tmp_path, "") == load_settings()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("sampel_rate: 22050", "sampel_rate: unknown key. Did you mean sample_rate?"),
        ("select: {cuont: 3}", "select.cuont: unknown key. Did you mean count?"),
        ("max_minutes: 3", "max_minutes: unknown key. It belongs under train"),
        ("select: {max_seconds: 8}", "select.max_seconds: unknown key. It belongs under segment"),
        ("speakers: {ann: {train: {}}}", "speakers.ann.train: unknown key"),
        ("speakers: {ann: {segment: {max_seconds: 99}}}", "speakers.ann.segment.max_seconds: should be"),
        ("sample_rate: 44100", "sample_rate: should be 22050 or 24000, not 44100"),
        ("select: {count: many}", "select.count: should be a valid integer or 'all', not 'many'"),
        ("select: {count: true}", "select.count: should be"),
        ("train: {max_minutes: -1}", "train.max_minutes: should be greater than 0, not -1"),
        ("segment: {min_seconds: 12}", "segment: max_seconds must be at least 1 more"),
        ("select: {include: [a], exclude: [a]}", "a cannot be in both"),
        ("clean: 5", "clean: should be a mapping of keys, not 5"),
        ("train: {}\ntrain: {}", "line 2 is not valid YAML: train stands twice"),
        ("select: [", "is not valid YAML"),
        ("just words", "key: value"),
        ("version: 2", "Upgrade Voicemill"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    with pytest.raises(VoicemillError, match=r"config\.yaml") as error:
        load(tmp_path, text)
    assert message in str(error.value)
