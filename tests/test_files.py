import errno
import resource
from contextlib import contextmanager
from unittest.mock import patch

import pytest
import soundfile as sf
from helpers import RATE, clean, hiss

from voicemill.corpus import clean as cleaning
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


def test_an_error_that_is_not_the_disks_passes_through(tmp_path):
    with pytest.raises(KeyError), whole(tmp_path / "x"):
        raise KeyError
    assert not list(tmp_path.iterdir())


@contextmanager
def files_up_to(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        with patch("sys.dont_write_bytecode", True):  # Python 3.13.0 would keep a cut-off .pyc
            yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.parametrize("spool", [0, cleaning.SPOOL_BYTES])
@pytest.mark.parametrize("lacking", [1, 2000, 100_000])
def test_cleaned_sound_that_does_not_fit_fails_with_the_cause(tmp_path, monkeypatch, spool, lacking):
    monkeypatch.setattr(cleaning, "SPOOL_BYTES", spool)
    sf.write(tmp_path / "x.wav", hiss() / 10, RATE)
    size = clean(tmp_path).files["b"].stat().st_size
    for file in (tmp_path / "b").iterdir():
        file.unlink()
    with pytest.raises(OSError) as caught, files_up_to(size - lacking):
        clean(tmp_path)
    assert caught.value.errno == errno.EFBIG
    assert not list((tmp_path / "b").iterdir())


def test_a_folder_of_clips_that_does_not_fit_fails_with_the_cause(tmp_path):
    with pytest.raises(OSError) as caught, files_up_to(10_000), whole(tmp_path / "wavs") as draft:
        draft.mkdir()
        sf.write(draft / "x.wav", hiss() / 10, RATE)
    assert (caught.value.errno, caught.value.filename) == (errno.EFBIG, str(tmp_path / "wavs"))
    assert not list(tmp_path.iterdir())
