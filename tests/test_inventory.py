import os
import random
import re

import pytest

from voicemill import VoicemillError
from voicemill.corpus.inventory import Inventory, slug


def make(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    return Inventory(root)


def test_finds_whatever_may_hold_audio(tmp_path):
    litter = ["a/.DS_Store", "a/._x.mp3", "a/Cover.JPG", "a/x.txt", "a/Thumbs.db", "__MACOSX/a/x.mp3"]
    inventory = make(
        tmp_path, dict.fromkeys([*litter, "a/x.mp3", "a/deep/no suffix", "b/y.xyz", "z.mp3"], b"")
    )
    (tmp_path / "a" / "loop").symlink_to(tmp_path / "a")
    assert Inventory(tmp_path).speakers == {"a": ["a/deep/no suffix", "a/x.mp3"], "b": ["b/y.xyz"]}
    assert inventory.mixed == ["z.mp3"]


def test_a_folder_without_speakers_is_explained(tmp_path):
    with pytest.raises(VoicemillError, match="<speaker>"):
        make(tmp_path, {"x.txt": b""})


def test_jobs_follow_content_not_dates(tmp_path):
    root, cache = tmp_path / "in", tmp_path / "digests.json"
    inventory = make(root, {"a/long.wav": b"1" * 2_000_000, "a/short.wav": b"2"})
    before, times = inventory.batches(cache, preview=False), (root / "a/long.wav").stat()
    assert sorted(map(len, before["a"].values())) == [1, 1]

    (root / "a/long.wav").touch()
    assert inventory.batches(cache, preview=True) == before

    (root / "a/long.wav").write_bytes(b"1" * 1_000_000 + b"3" + b"1" * 999_999)
    os.utime(root / "a/long.wav", ns=(times.st_atime_ns, times.st_mtime_ns))
    assert inventory.batches(cache, preview=True) != before


def test_many_short_files_make_few_jobs(tmp_path):
    inventory = make(tmp_path / "in", {f"a/{n}.wav": str(n).encode() for n in range(2100)})
    batches = inventory.batches(tmp_path / "digests.json", preview=True)["a"]
    assert len(batches) == 4
    assert sum(map(len, batches.values())) == 2100
    assert not (tmp_path / "digests.json").exists()


def test_many_files_share_jobs_even_if_each_is_a_megabyte(tmp_path):
    inventory = make(tmp_path / "in", {f"a/{n}.wav": bytes([n]) * 1_100_000 for n in range(60)})
    assert len(inventory.batches(tmp_path / "digests.json", preview=True)["a"]) == 1


def test_a_name_that_is_not_utf8_is_shown_escaped(tmp_path):
    inventory = make(tmp_path / "in", {os.fsdecode(b"a/caf\xe9.mp3"): b"x"})
    ((source,),) = inventory.batches(tmp_path / "digests.json", preview=False)["a"].values()
    assert source.name == r"a/caf\xe9.mp3"


def test_slugs_are_safe_and_distinct():
    rng = random.Random(0)
    names = {"".join(rng.choices("aA1 -_{}$é語'.", k=rng.randint(1, 4))) for _ in range(3000)}
    slugs = set(map(slug, names))
    assert len(slugs) == len(names)
    assert all(re.fullmatch(r"[a-z0-9_][a-z0-9_-]*", name) for name in slugs)
    assert slug("ann_2") == "ann_2"


def test_an_episode_keeps_its_job_however_many_come(tmp_path):
    inventory = make(tmp_path / "in", {f"{n}.mp3": bytes([n]) * 1_100_000 for n in range(60)})
    assert len(inventory.batches(tmp_path / "digests.json", preview=True)[""]) == 60


def test_a_mixed_folder_is_no_dataset(tmp_path):
    files = ["show/show_01_mic1.wav", "show/show_01_mic2.wav", "talks/a.mp3"]
    make(tmp_path, {**dict.fromkeys(files, b"x"), "talks/episodes.csv": b"file,transcript\na.mp3,Hello\n"})
    inventory = Inventory(tmp_path, ["talks"])
    assert inventory.speakers == {"show": files[:2]}
    assert "talks/a.mp3" in inventory.mixed
