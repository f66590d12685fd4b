"""Manifests, and the folders of published corpora."""

import csv
import io
import json
import random

import pytest

from voicemill import VoicemillError
from voicemill.config_files import load_settings
from voicemill.corpus.given import Given
from voicemill.corpus.inventory import Inventory
from voicemill.corpus.layouts import tables
from voicemill.workflow.results_folder import check_results

CLIPS = ["clips/a.wav", "clips/b.wav", "clips/é.wav"]
CLEAN = (
    "audio,speaker,text,start,end\n"
    'clips/a.wav,007,"Well, ""no"".",1204.5,1208\n'
    "clips/b.wav,Zoë,A café.,,\n"
    "clips/é.wav,Zoë,,0.5,3\n"
)
ROWS = [
    ("clips/a.wav", "007", 'Well, "no".', 1204.5, 1208),
    ("clips/b.wav", "Zoë", "A café.", None, None),
    ("clips/é.wav", "Zoë", None, 0.5, 3),
]


def write(root, files):
    """A list makes files that hold their own names."""
    for name, content in (files if isinstance(files, dict) else dict(zip(files, files, strict=True))).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content if isinstance(content, bytes) else content.encode())


def listed(root, content, name="list.csv"):
    write(root, CLIPS)
    write(root, {name: content})
    return Inventory(root / name)


def rows(inventory):
    return [(r.recording, r.speaker, r.text, r.start, r.end) for own in inventory.rows.values() for r in own]


def texts(inventory):
    inventory.batches(inventory.root / "none", preview=True)
    return {given.recording: given.text or given.file for given in inventory.given(inventory.recordings)}


FORMS = {
    "clean": CLEAN,
    "windows": CLEAN.replace("\n", "\r\n").replace("/", "\\").encode("cp1252"),
    "excel": CLEAN.encode("utf-8-sig"),
    "old mac": CLEAN.replace("\n", "\r"),
    "title": "Audio\nMy clips, May\n,,,,\n" + CLEAN.replace("\n", "\n\n") + ",,,,\n",
    "spaces": CLEAN.replace(",", ", ").replace("Well,  ", "Well, "),
    "space before the text": CLEAN.replace(",A caf", ", A caf"),
    "line break in a cell": CLEAN.replace("Well, ", "Well,\n"),
    "bare names": CLEAN.replace("clips/", "").replace(".wav", ""),
    "case and accents": CLEAN.replace("a.wav", "A.WAV").replace("é.wav", "e\u0301.wav"),
    "from another machine": CLEAN.replace("clips/", "C:\\Users\\me\\clips\\"),
    "german": "sep=;\nFile Name;Speaker ID;Transcript;Start (s);End (s)\n"
    'clips/a.wav;007;"Well, ""no"".";1.204,5;1208\nclips/b.wav;Zoë;A café.\nclips/é.wav;Zoë;;0,5;3,0\n',
    "unicode text": (
        'x\tSPEAKER\tPath\ttext\tstart\tend\n1\t007\tclips/a.wav\tWell, "no".\t20:04.5\t0:20:08\n'
        "2\tZoë\t./clips/b.wav\tA café.\tNA\tNA\n3\tZoë\tclips/é.wav\t\t5e-01\t3\n"
    ).encode("utf-16"),
    "milliseconds": CLEAN.replace("start,end", "start_ms,end_ms")
    .replace("1204.5,1208", "1204500,1208000")
    .replace("0.5,3", "500,3000"),
    "nemo": '{"audio_filepath": "clips/a.wav", "speaker": "007", "text": "Well, \\"no\\".", '
    '"offset": 1204.5, "duration": 3.5}\n\n{"audio_filepath": "clips/b.wav", "speaker": "Zoë", '
    '"text": "A café.", "duration": 2}\n'
    '{"audio": {"path": "clips/é.wav"}, "speaker": "Zoë", "text": null, "start": 0.5, "end": 3}',
    "json array": json.dumps(
        [dict(zip(["path", "spk", "text", "start", "end"], r, strict=True)) for r in ROWS], indent=1
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_manifest_reads_the_same_however_it_was_saved(tmp_path, form):
    inventory = listed(tmp_path, FORMS[form])
    assert rows(inventory) == ROWS
    assert inventory.speakers == {"007": CLIPS[:1], "Zoë": CLIPS[1:]}
    assert inventory.remarks() == []


def test_any_text_survives_a_csv_writer(tmp_path):
    rng = random.Random(0)
    for _ in range(200):
        said = ["x" + "".join(rng.choices("ab ,;|\t\"'", k=rng.randint(0, 8))) for _ in CLIPS]
        table = io.StringIO()
        writer = csv.writer(table, delimiter=rng.choice(",;\t|"), quoting=rng.choice([0, csv.QUOTE_ALL]))
        writer.writerows([("audio", "text", "speaker"), *zip(CLIPS, said, "abc", strict=True)])
        assert [row[2] for row in rows(listed(tmp_path, table.getvalue()))] == [
            " ".join(s.split()) for s in said
        ]


def test_rare_characters_stay_as_they_are(tmp_path):
    assert rows(listed(tmp_path, CLEAN.replace("A café.", "镜埂诧幢" * 3)))[1][2] == "镜埂诧幢" * 3


def test_an_unclosed_quote_swallows_no_rows(tmp_path):
    table = 'path\tspeaker\ttext\nclips/a.wav\ta\t"Go on.\nclips/b.wav\ta\tNo.\nclips/é.wav\ta\tStop."\n'
    assert [row[2] for row in rows(listed(tmp_path, table))] == ['"Go on.', "No.", 'Stop."']


def test_rows_that_cannot_be_used_are_named_with_their_lines(tmp_path):
    inventory = listed(
        tmp_path,
        "Title\naudio,speaker,text,start,end\nclips/gone.wav,a\n\nclips/a.wav,a,<NO_TEXT>\nclips/b.wav,,Hi.\n"
        "clips/b.wav,a,Hi.,3,2\nclips/é.wav,a,,0,5\nclips/é.wav,b,,4,9\nclips/é.wav,b,,8.9,12\n",
    )
    assert rows(inventory) == [("clips/a.wav", "a", None, None, None), ("clips/é.wav", "b", None, 8.9, 12)]
    assert sorted(inventory.remarks()) == [
        "Left out clips/b.wav (no length: list.csv, line 7 ends no later than it starts).",
        "Left out clips/b.wav (no speaker: list.csv, line 6).",
        "Left out clips/gone.wav (missing file: list.csv, line 3).",
        "Left out clips/é.wav (overlapping row: list.csv, line 8 overlaps list.csv, line 9).",
        "Left out clips/é.wav (overlapping row: list.csv, line 9 overlaps list.csv, line 8).",
        "list.csv, line 5 has <NO_TEXT> for a text, so Whisper's is used.",
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header"),
        ("clips/a.wav,ann\n", "needs a header"),
        ("audio,speaker,Speaker\n", "column speaker twice"),
        ("audio,speaker\nelsewhere/a.wav,a\n", "no file that exists, such as 'elsewhere/a.wav' in line 2"),
        ("audio,speaker,text\nclips/a.wav,a,Yes, please\n", "line 2 has more cells"),
        ("audio,speaker,text,note\nclips/a.wav,a,Yes, please\n", "line 2 has more cells"),
        ("audio,speaker,start\nclips/a.wav,a,soon\n", "line 2: 'soon' is not a time"),
        ("audio,speaker,start\nclips/a.wav,a,-1\n", "line 2: '-1' is not a time"),
        ("audio,speaker,end\nclips/a.wav,a,480000\n", "line 2 has a time past 24 hours"),
        ('{"audio": "clips/a.wav", "text": ""}\n{"audio": \n', "line 2 is not a JSON object"),
        ('{"audio": "clips/a.wav", "speaker": ["a"]}', "line 1: speaker is not a text"),
        ('{"sound": "clips/a.wav"}', "needs the keys audio and speaker"),
        ("audio,speaker" + "\n" * 1_000_001, "over 1,000,000 lines"),
    ],
    ids=lambda value: value[:30],
)
def test_a_manifest_that_could_be_misread_is_refused(tmp_path, content, message):
    with pytest.raises(VoicemillError, match=message):
        listed(tmp_path, content)


def test_a_huge_manifest_is_refused_unread(tmp_path):
    with (tmp_path / "list.csv").open("wb") as file:
        file.truncate(tables.MOST_BYTES + 1)
    with pytest.raises(VoicemillError, match="over 200 MB"):
        Inventory(tmp_path / "list.csv")


def test_paths_may_be_absolute_or_lead_out_of_the_folder(tmp_path):
    write(tmp_path, ["out/x.wav", "out/y.wav", "out/y.txt"])
    table = f"audio,speaker\n{tmp_path}/in/clips/a.wav,a\n{tmp_path}/out/x.wav,a\n../out/y.wav,a\n"
    inventory = listed(tmp_path / "in", table)
    assert inventory.speakers == {"a": ["../out/y.wav", f"{tmp_path}/out/x.wav", "clips/a.wav"]}
    assert texts(inventory) == {"../out/y.wav": "../out/y.txt"}


def test_results_may_lie_beside_a_manifest_but_not_over_its_files(tmp_path):
    write(tmp_path, ["x.wav", "results/voicemill.txt", "results/corpus/wavs/a/y.wav"])
    check_results(tmp_path / "results", listed(tmp_path, "audio,speaker\nx.wav,a\n").places)
    with pytest.raises(VoicemillError, match="overlaps"):
        check_results(
            tmp_path / "results", listed(tmp_path, "audio,speaker\nresults/corpus/wavs/a/y.wav,a").places
        )


def test_the_order_of_rows_and_their_text_do_not_reach_the_cutting(tmp_path):
    def jobs(table):
        inventory = listed(tmp_path, table)
        batches = inventory.batches(tmp_path / "digests.json", preview=False)
        given = {name: inventory.given(paths) for name, paths in inventory.speakers.items()}
        return batches, inventory.ready(inventory.recordings), given

    header, *lines = CLEAN.splitlines()
    before, reworded = jobs(CLEAN), jobs(CLEAN.replace("A café", "A bar"))
    assert jobs("\n".join(["Title", header, *reversed(lines)])) == before
    assert reworded[:2] == before[:2]
    assert reworded[2] == {**before[2], "Zoë": [Given("clips/b.wav", "list.csv", text="A bar.")]}


def test_a_manifest_among_the_recordings_speaks_for_the_files_that_it_lists(tmp_path):
    write(
        tmp_path,
        [*CLIPS, "clips/extra.wav", "ann/1.wav", "ann/talk.mp3", "bob/talk.mp3", "LICENSE", "show.mp3"],
    )
    write(
        tmp_path,
        {"all.csv": CLEAN + "ann/1.wav,ann,One.\n", "train.csv": CLEAN, "bob/talk.tsv": "start\tend\ttext"},
    )
    inventory = Inventory(tmp_path)
    assert inventory.speakers == {
        "007": CLIPS[:1],
        "Zoë": CLIPS[1:],
        "ann": ["ann/talk.mp3", "ann/1.wav"],
        "bob": ["bob/talk.mp3", "bob/talk.tsv"],
    }
    assert inventory.mixed == ["show.mp3"]
    assert sorted(inventory.rows) == ["ann/1.wav", *CLIPS]
    assert inventory.remarks() == ["Left out clips/extra.wav (not listed: no row of the dataset names it)."]


def test_a_list_of_episodes_is_no_manifest(tmp_path):
    write(tmp_path, {"ann/1.mp3": "", "ann/episodes.csv": "filename,title,duration\n1.mp3,One,3600\n"})
    assert Inventory(tmp_path).rows == {}


def test_a_broken_manifest_among_the_recordings_is_pointed_out(tmp_path):
    write(tmp_path, {"ann/1.wav": "", "manifest.csv": "ann/1.wav,ann\n", "old.csv": "file,text\n2.wav,Two."})
    no_header, no_files = Inventory(tmp_path).remarks()
    assert "manifest.csv needs a header" in no_header
    assert "old.csv names no file that exists" in no_files


def test_without_a_speaker_column_the_folders_name_the_speakers(tmp_path):
    write(tmp_path, ["audio/ann/1.wav", "bob/wavs/1.wav"])
    inventory = listed(tmp_path, "file_name,text\naudio/ann/1.wav,A.\nbob/wavs/1.wav,B.\nclips/a.wav,C.\n")
    assert set(inventory.speakers) == {"ann", "bob", tmp_path.name}
    assert "names no speakers" in inventory.remarks()[0]


PUBLISHED = {
    "LJSpeech-1.1": (
        {
            "README": "",
            "metadata.csv": 'LJ001-0001|"In 1455, he|"In fourteen fifty-five, he\nLJ001-0002|said."|said."\n',
            "wavs/LJ001-0001.wav": "",
            "wavs/LJ001-0002.wav": "",
        },
        {
            "LJSpeech-1.1": {
                "wavs/LJ001-0001.wav": '"In fourteen fifty-five, he',
                "wavs/LJ001-0002.wav": 'said."',
            }
        },
    ),
    "piper": (
        {"metadata.csv": "1|ann|Good morning to you.\n2|bob|And to you.\n", "wav/1.wav": "", "wav/2.wav": ""},
        {"ann": {"wav/1.wav": "Good morning to you."}, "bob": {"wav/2.wav": "And to you."}},
    ),
    "VCTK-Corpus": (
        [
            *("COPYING", "README", "speaker-info.txt", "txt/p225/p225_001.txt", "wav48/p225/p225_001.wav"),
            *("wav48/p315/p315_001.wav", "wav48/p315/p315_002.raw"),
        ],
        {
            "p225": {"wav48/p225/p225_001.wav": "txt/p225/p225_001.txt"},
            "p315": {"wav48/p315/p315_001.wav": None},
        },
    ),
    "VCTK-Corpus-0.92": (
        [
            *("update.txt", "txt/s5/s5_001.txt", "wav48_silence_trimmed/log.txt"),
            *(f"wav48_silence_trimmed/s5/s5_{name}.flac" for name in ("001_mic1", "001_mic2", "002_mic2")),
        ],
        {
            "s5": {
                "wav48_silence_trimmed/s5/s5_001_mic1.flac": "txt/s5/s5_001.txt",
                "wav48_silence_trimmed/s5/s5_002_mic2.flac": None,
            }
        },
    ),
    "LibriSpeech": (
        {
            "SPEAKERS.TXT": "",
            "dev-clean/84/12/84-12.trans.txt": "84-12-0000 GO ON\n",
            "dev-clean/84/12/84-12-0000.flac": "",
            "test-other/9/3/9-3.trans.txt": "9-3-0001 IT'S SO\n",
            "test-other/9/3/9-3-0001.flac": "",
        },
        {
            "84": {"dev-clean/84/12/84-12-0000.flac": "GO ON"},
            "9": {"test-other/9/3/9-3-0001.flac": "IT'S SO"},
        },
    ),
    "LibriTTS": (
        {
            "speakers.tsv": "READER\tGENDER\tSUBSET\tNAME\n",
            "dev-clean/84/12/84_12.book.tsv": "",
            "dev-clean/84/12/84_12.trans.tsv": '84_12_000007_000001\t"Mr. X\t"mister X\n',
            "dev-clean/84/12/84_12_000007_000001.wav": "",
            "dev-clean/84/12/84_12_000007_000001.original.txt": "",
            "dev-clean/84/12/84_12_000007_000001.normalized.txt": "",
            "dev-clean/84/13/84_13_01_00.wav": "",
            "dev-clean/84/13/84_13_01_00.normalized.txt": "",
        },
        {
            "84": {
                "dev-clean/84/12/84_12_000007_000001.wav": '"mister X',
                "dev-clean/84/13/84_13_01_00.wav": "dev-clean/84/13/84_13_01_00.normalized.txt",
            }
        },
    ),
}


@pytest.mark.parametrize("name", PUBLISHED)
@pytest.mark.parametrize("is_root", [True, False])
def test_published_folders_need_no_setting(tmp_path, name, is_root):
    files, expected = PUBLISHED[name]
    write(tmp_path / name, files)
    write(tmp_path, ["zed/talk.mp3"])
    inventory = Inventory(tmp_path / name if is_root else tmp_path)
    said = {path: text.removeprefix(f"{name}/") for path, text in texts(inventory).items()}
    found = {
        speaker: {path.removeprefix(f"{name}/"): said.get(path) for path in paths}
        for speaker, paths in inventory.speakers.items()
    }
    assert found == expected | ({} if is_root else {"zed": {"zed/talk.mp3": None}})
    assert set(inventory.rows) == set(inventory.recordings) - {"zed/talk.mp3"}
    assert (inventory.mixed, inventory.remarks()) == ([], [])


def test_a_reader_who_is_filed_under_a_name_keeps_it(tmp_path):
    write(
        tmp_path, {"ann/12/84-12.trans.txt": "84-12-0000 GO\n84-12-0001 ON\n", "ann/12/84-12-0000.flac": ""}
    )
    inventory = Inventory(tmp_path)
    assert list(inventory.speakers) == ["ann"]
    assert inventory.remarks() == [
        "Left out ann/12/84-12-0001 (missing file: ann/12/84-12.trans.txt, line 2)."
    ]


def test_a_config_from_notepad_reads_as_a_clean_one(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_bytes("select:\r\n\tcount:\xa0all\r\n\tinclude: [Zoë]\r\n".encode("utf-16"))
    assert load_settings([config]) == load_settings(
        overrides={"select": {"count": "all", "include": ["Zoë"]}}
    )
    config.write_text('recordings: "data\\list.csv"')
    with pytest.raises(VoicemillError, match=r"line 1 .* Write paths with /"):
        load_settings([config])
