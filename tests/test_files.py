import pytest

from voicemill.files import whole


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "table.tsv"
    path.write_text("old")
    with pytest.raises(OSError, match="disk full"), whole(path) as draft:
        draft.write_text("ne")
        assert path.read_text() == "old"
        raise OSError("disk full")
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("table.tsv", "old")]


def test_a_folder_is_replaced_as_a_whole(tmp_path):
    for name in ("old", "new"):
        with whole(tmp_path / "wavs") as draft:
            draft.mkdir()
            (draft / name).touch()
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["new", "wavs"]
