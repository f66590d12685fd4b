"""The exports' files. The workflow around them is in test_exports_workflow.py."""

import csv
from collections import Counter

import librosa
import numpy as np
import pyarrow.parquet as pq
import pytest
import soundfile as sf
import torch
import torchaudio
import yaml
from helpers import make_clip
from hypothesis import given, settings, strategies

from voicemill.config import SplitSettings
from voicemill.corpus.inventory import slug
from voicemill.corpus.records import Utterance
from voicemill.datasets.huggingface import write_huggingface
from voicemill.datasets.ljspeech import write_ljspeech
from voicemill.datasets.parts import three_parts
from voicemill.datasets.vits2 import sound
from voicemill.datasets.vits2.folder import LISTS, write_vits2
from voicemill.datasets.vits2.phones import SPACE, text_tokens
from voicemill.datasets.vits2.vocabulary import SPECIALS, build_vocabulary, read_vocabulary
from voicemill.demo.recordings import SENTENCES
from voicemill.errors import VoicemillError
from voicemill.training.data_folder import split

RATE = 22050
SPLIT = SplitSettings(seed=0, validation_share=0.05)
# Ids 1 and 4 belong to speakers who have left.
IDS = {"NA": 0, "gone": 1, "007": 2, 'é "x"|y': 3, "also gone": 4}
TEXTS = ['"An unclosed quote.', "A bar | and a\nbreak.", "None", "It was 2021."]


def utterance(speaker, number, text):
    key = f"{slug(speaker)}_{number}"
    return Utterance(
        id=key,
        speaker=speaker,
        wav=f"{key}.wav",
        samples=0,
        digest="",
        clip=make_clip(text=text),
        text=text.replace("2021", "twenty twenty-one"),
    )


def burst(seconds, rate=RATE, seed=0):
    """Noise between margins that are 50 dB below it."""
    samples = np.random.default_rng(seed).normal(0, 0.05, round((seconds + 0.8) * rate))
    samples[: rate // 2] *= 0.003
    samples[-3 * rate // 10 :] *= 0.003
    return samples.astype(np.float32)


def spoken(results, speaker, number, text, seconds=1.0, rate=RATE):
    own = utterance(speaker, number, text)
    sf.write(results / own.wav, burst(seconds, rate, [IDS[speaker], number]), rate)
    return own


@pytest.fixture
def corpus(tmp_path):
    speakers = ("007", "NA", 'é "x"|y')
    return [spoken(tmp_path, speaker, *text) for speaker in speakers for text in enumerate(TEXTS)]


@pytest.fixture
def told(caplog):
    caplog.set_level("INFO", "voicemill.console")
    return caplog


def vits2(results, utterances, vocabulary=None, rate=RATE):
    """The rows of each list, and the config."""
    folder = results / "vits2"
    write_vits2(utterances, IDS, SPLIT, rate, vocabulary, results, folder, threads=2)
    lists = [[line.split("|") for line in (folder / name).read_text().splitlines()] for name in LISTS]
    return lists, yaml.safe_load((folder / "config.yaml").read_text("ascii"))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("to a church", "t uː _ ˈeɪ _ tʃ ˈɜː tʃ"),
        ("Far, very far!", "f ˈɑːɹ , _ v ˈɛ ɹ i _ f ˈɑːɹ !"),
        ('"Little button."', '" l ˈɪ ɾ əl _ b ˈʌ ʔ n̩ . "'),
        ("along finally", "ɐ l ˈɔ ŋ _ f ˈaɪ n əl i"),
        ("fire - being", "f ˈaɪɚ _ b ˈiː ɪ ŋ"),
        ("U.S.", "j ˌuː ˈɛ s ."),
        (" ", ""),
    ],
)
def test_tokens_are_whole_phones_of_single_words(text, expected):
    assert text_tokens(text) == expected.replace("_", SPACE).split()


def test_the_vocabulary_has_english_whatever_the_corpus():
    vocabulary = build_vocabulary([])
    assert vocabulary[:6] == ["<pad>", "<unk>", "<bos>", "<eos>", "<space>", "<laugh>"]
    assert len(set(vocabulary)) == len(vocabulary)
    assert set(text_tokens(" ".join(SENTENCES) + " “Bach’s croissant — a loch…”")) <= set(vocabulary)
    assert build_vocabulary(["ʘ", "t", "ʘ"]) == [*vocabulary, "ʘ"]


@pytest.mark.parametrize("rate", [22050, 24000])
def test_sound_matches_torchaudio_and_librosa(tmp_path, rate):
    utterances = [spoken(tmp_path, "NA", number, "Yes.", 1 + number / 7, rate) for number in range(3)]
    data = vits2(tmp_path, utterances, rate=rate)[1]["data"]
    sizes = {key: data[key] for key in ("sample_rate", "n_fft", "win_length", "hop_length", "n_mels")}
    assert list(sizes.values()) == [rate, 2048, 1024, 256, 80]
    mel = torchaudio.transforms.MelSpectrogram(
        **sizes, pad=(2048 - 256) // 2, power=1, center=False, norm="slaney", mel_scale="slaney"
    )
    for own in utterances:
        samples, found_rate = sf.read(tmp_path / "vits2/wavs" / own.wav, dtype="float32")
        original = sf.read(tmp_path / own.wav, dtype="float32")[0]
        trimmed = librosa.effects.trim(original, top_db=40)[0]
        assert found_rate == rate and len(trimmed) < len(original) - rate / 2
        np.testing.assert_allclose(samples, trimmed / np.abs(trimmed).max(), atol=1e-4)
        spec = torch.load(tmp_path / "vits2/wavs" / f"{own.id}.spec.pt")
        assert spec.shape == (80, len(samples) // 256)
        torch.testing.assert_close(spec, mel(torch.from_numpy(samples)), atol=1e-5, rtol=0)


def test_a_silent_clip_stays_silent(tmp_path):
    sf.write(tmp_path / "a.wav", np.zeros(RATE), RATE)
    assert not sound.prepare(tmp_path / "a.wav").any()


def test_vits2_lists_agree_with_the_vocabulary_and_config(tmp_path, corpus):
    lists, config = vits2(tmp_path, corpus)
    folder, data = tmp_path / "vits2", config["data"]
    assert [data["training_files"], data["validation_files"]] == ["train.txt", "val.txt"]
    vocabulary = read_vocabulary(folder / data["vocab_file"])
    assert [Counter(row[1] for row in rows) for rows in lists] == [dict.fromkeys("023", n) for n in (2, 1, 1)]
    found = {
        path: (int(speaker), [vocabulary[int(number)] for number in text.split("\t")])
        for rows in lists
        for path, speaker, text in rows
    }
    assert found == {
        f"wavs/{own.wav}": (IDS[own.speaker], ["<bos>", *text_tokens(own.text), "<eos>"]) for own in corpus
    }
    assert data["n_speakers"] == 5 and config["model"]["gin_channels"] > 0
    assert [(own["name"], own["id"]) for own in config["speakers"]] == [("NA", 0), ("007", 2), ('é "x"|y', 3)]


def test_one_speaker_has_no_ids(tmp_path, corpus):
    lists, config = vits2(tmp_path, corpus[:4])
    assert {len(row) for rows in lists for row in rows} == {2}
    assert config["data"]["n_speakers"] == config["model"]["speaker_cond_layer"] == 0


def test_no_row_is_one_that_vits2_would_skip(tmp_path, corpus, told):
    wordy = spoken(tmp_path, "NA", 4, "Stop. " * 40, 11.4)
    unfit = [
        spoken(tmp_path, "NA", 5, "Too long.", 11.7),
        spoken(tmp_path, "NA", 6, "Short.", 0.1),
        spoken(tmp_path, "NA", 7, "Stop. " * 40),
    ]
    lists, config = vits2(tmp_path, [*corpus, wordy, *unfit])
    rows = [row for rows in lists for row in rows]
    written = {f"wavs/{path.name}" for path in tmp_path.glob("vits2/wavs/*.wav")}
    assert {row[0] for row in rows} == written == {f"wavs/{own.wav}" for own in [*corpus, wordy]}
    assert 200 < max(row[2].count("\t") + 1 for row in rows) <= config["data"]["max_text_len"]
    assert all(32 < (tmp_path / "vits2" / row[0]).stat().st_size // 512 <= 1000 for row in rows)
    assert "leaves out 3 clips" in told.text and "fails unless" not in told.text


def test_corpora_that_vits2_cannot_train_on_are_pointed_out(tmp_path, told):
    with pytest.raises(VoicemillError, match=r"Too few clips remain.*segment.max_seconds at 11"):
        vits2(tmp_path, [spoken(tmp_path, "NA", number, "Yes.", 12) for number in range(2)])
    assert not (tmp_path / "vits2/wavs").exists()
    vits2(tmp_path, [spoken(tmp_path, "NA", number, "Yes.", 4) for number in range(2)])
    assert "fails unless a clip is under 3.5 s" in told.text


def test_a_given_vocabulary_is_kept_and_its_gaps_are_counted(tmp_path, told):
    vocabulary = [*SPECIALS, "s", "j"]
    lists, _ = vits2(tmp_path, [spoken(tmp_path, "NA", number, "Yes.") for number in range(3)], vocabulary)
    assert lists[0][0][1].split("\t") == ["2", "7", "1", "6", "1", "3"]
    assert read_vocabulary(tmp_path / "vits2/vocab.txt") == vocabulary
    assert "lacks 6 of the 18 tokens, which became <unk>: ˈɛ (3), . (3)." in told.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_vocabulary_as_notepad_saves_it(tmp_path, encoding):
    tokens = build_vocabulary([])
    text = "".join(f"{token}\t{number}\r\n" for number, token in enumerate(tokens)) + "\r\n"
    (tmp_path / "vocab.txt").write_bytes(text.encode(encoding))
    assert read_vocabulary(tmp_path / "vocab.txt") == tokens


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("<pad>\t0\na\t2\n", "line 2, should be a token, a tab and the id 1"),
        ("<pad>\n", "line 1"),
        ("a\t0\na\t1\n", "a stands twice"),
        ("a\t0\n", "must begin with <pad>"),
        ("", "must begin with <pad>"),
    ],
)
def test_a_bad_vocabulary_is_refused(tmp_path, text, message):
    (tmp_path / "vocab.txt").write_text(text)
    with pytest.raises(VoicemillError, match=message):
        read_vocabulary(tmp_path / "vocab.txt")


@settings(derandomize=True, deadline=None, max_examples=30, database=None)
@given(strategies.lists(strategies.integers(1, 30), max_size=4), strategies.integers(0, 9))
def test_parts_hold_each_clip_once_and_train_on_everyone(counts, seed):
    counts, own_split = [2, *counts], SplitSettings(seed=seed, validation_share=0.1)
    clips = [utterance(f"s{s}", n, f"word{n}") for s, number in enumerate(counts) for n in range(number)]
    parts = three_parts(clips, own_split)
    assert sorted(own.id for part in parts for own in part) == sorted(own.id for own in clips)
    for least, part in enumerate(parts, 1):
        assert {own.speaker for own in part} == {
            f"s{s}" for s, number in enumerate(counts) if number >= least
        }
    assert {own.id for own in parts[1]} == {own.id for own in split(clips, own_split)[1]}
    assert three_parts(clips[::-1], own_split) == parts


def test_parts_are_shuffled_by_the_seed():
    clips = [utterance(speaker, n, f"word{n}") for speaker in "ab" for n in range(30)]
    first, second = (three_parts(clips, SplitSettings(seed=seed, validation_share=0.1)) for seed in (0, 1))
    speakers = [own.speaker for own in first[0]]
    assert speakers != sorted(speakers) and first[0] != second[0]


def test_torchaudio_reads_the_ljspeech_folder(tmp_path, corpus, monkeypatch):
    write_ljspeech(corpus, IDS, tmp_path, tmp_path / "ljspeech")
    monkeypatch.setattr(torchaudio, "load", sf.read)  # its own needs TorchCodec
    rows = list(torchaudio.datasets.LJSPEECH(tmp_path, url="ljspeech.tar.bz2"))
    assert len(rows) == len(corpus)
    assert [row[1:] for row in rows[:4]] == [
        (RATE, '"An unclosed quote.', '"An unclosed quote.'),
        (RATE, "A bar and a break.", "A bar and a break."),
        (RATE, "None", "None"),
        (RATE, "It was 2021.", "It was twenty twenty-one."),
    ]
    np.testing.assert_array_equal(rows[0][0], sf.read(tmp_path / corpus[4].wav)[0])
    lines = (tmp_path / "ljspeech/metadata.csv").read_text("utf-8").splitlines()
    assert (tmp_path / "ljspeech/speakers/007.csv").read_text("utf-8").splitlines() == lines[4:8]


def test_pipers_table_keeps_quotes_and_names_in_the_order_of_ids(tmp_path, corpus):
    write_ljspeech(corpus, IDS, tmp_path, tmp_path / "ljspeech")
    with (tmp_path / "ljspeech/piper.csv").open(encoding="utf-8") as file:
        rows = list(csv.reader(file, delimiter="|"))
    assert [row[1:] for row in rows[::4]] == [[name, TEXTS[0]] for name in ("NA", "007", 'é "x"|y')]
    assert {row[0] for row in rows} == {path.name for path in tmp_path.glob("ljspeech/wavs/*")}


def test_respellings_reach_the_trainers_that_use_espeak(tmp_path):
    utterances = [spoken(tmp_path, "NA", number, "Siobhan") for number in range(2)]
    for own in utterances:
        own.respelled = "shivawn"
    lists, _ = vits2(tmp_path, utterances)
    vocabulary = read_vocabulary(tmp_path / "vits2/vocab.txt")
    assert [vocabulary[int(number)] for number in lists[0][0][1].split()][1:-1] == text_tokens("shivawn")
    write_ljspeech(utterances, IDS, tmp_path, tmp_path / "ljspeech")
    assert (tmp_path / "ljspeech/piper.csv").read_text().endswith("|NA|shivawn\n")
    assert (tmp_path / "ljspeech/metadata.csv").read_text().endswith("|Siobhan|Siobhan\n")


def test_the_hugging_face_card_lists_typed_tables_with_their_sound(tmp_path, corpus):
    folder = tmp_path / "huggingface"
    # With two clips, there is none for testing.
    for utterances, names in [
        (corpus, ["train", "validation", "test"]),
        (corpus[:2], ["train", "validation"]),
    ]:
        write_huggingface(utterances, IDS, SPLIT, tmp_path, folder)
        (config,) = yaml.safe_load((folder / "README.md").read_text().split("---")[1])["configs"]
        assert [own["split"] for own in config["data_files"]] == names
        found = []
        for own in config["data_files"]:
            files = {path.name: path for path in folder.glob(own["path"])}
            stored = pq.read_table(files.pop("metadata.parquet"))
            assert stored.schema.field("file_name").type == "string"
            table = stored.to_pandas()
            assert set(table.file_name) == set(files)
            found += zip(table.id, table.speaker, table.speaker_id, table.text, strict=True)
        assert sorted(found) == sorted(
            (own.id, own.speaker, IDS[own.speaker], own.text) for own in utterances
        )
        assert len(list(folder.rglob("*.wav"))) == len(utterances)
