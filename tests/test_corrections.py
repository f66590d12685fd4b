"""The corrections file: how it is read, and what its rows do to a speaker's clips."""

import csv
import io
import random
from itertools import pairwise

import pytest
from helpers import candidates

from voicemill import VoicemillError
from voicemill.config import Quota, SegmentSettings
from voicemill.config_files import load_settings
from voicemill.corpus.correct import IN_THE_WAY, correct
from voicemill.corpus.correction_files import find_files, read_corrections
from voicemill.corpus.corrections import DROPPED, SKIPPED, Correction, Stretches, without_skipped
from voicemill.corpus.inventory import Inventory
from voicemill.corpus.likeness import Listener
from voicemill.corpus.rank import rank
from voicemill.corpus.records import total_seconds
from voicemill.corpus.segment import segment_batch
from voicemill.corpus.transcribe import transcribe
from voicemill.corpus.whisper import Whisper
from voicemill.demo.recordings import episode
from voicemill.workflow.corrections import Corrections

RECORDINGS = ["Zoë/a, b.mp3", "=ann/a.wav", "007/1.wav"]
HEADER = "action\trecording\tstart\tend\tvalue\n"
ROWS = [
    ["action", "recording", "start", "end", "value"],
    ["format", "", "", "", "1"],
    ["text", "Zoë/a, b.mp3", "1.5", "4.25", '"Café," she said; “and a 5" nail”.'],
    ["drop", "'=ann/a.wav", "83.5", "90", ""],
    ["skip", "007/1.wav", "", "", ""],
]
MEANT = [
    ("skip", "007/1.wav", 0, None, ""),
    ("drop", "=ann/a.wav", 83.5, 90, ""),
    ("text", "Zoë/a, b.mp3", 1.5, 4.25, '"Café," she said; “and a 5" nail”.'),
]


def saved(rows=ROWS, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"delimiter": "\t"} | dialect).writerows(rows)
    return text.getvalue()


def read(folder, content=None):
    if content is not None:
        (folder / "corrections.tsv").write_bytes(content.encode() if isinstance(content, str) else content)
    rows = read_corrections(find_files(folder / "corrections.tsv"), RECORDINGS)
    return [(row.action, row.recording, row.start, row.end, row.value) for row in rows]


SAVED_AS = {
    "clean": saved(),
    "UTF-8 with a mark": saved().encode("utf-8-sig"),
    "Unicode text": saved().encode("utf-16"),
    "Windows-1252": saved().encode("cp1252"),
    "CSV": saved(delimiter=","),
    "all quoted": saved(delimiter=",", quoting=csv.QUOTE_ALL),
    "German CSV": saved(delimiter=";")
    .replace("1.5", "1,5")
    .replace("4.25", "4,25")
    .replace(";1\r", ";1,00\r"),
    "old Mac": saved(lineterminator="\r"),
    "typed by hand": "\n".join("\t".join(row).rstrip() for row in ROWS),
    "sorted": saved([ROWS[0], *reversed(ROWS[1:])]),
    "columns moved": saved([row[::-1] for row in ROWS]),
    "a title and empty rows": saved([["My fixes", "", "", "", ""], [], *ROWS, [""] * 5, []]),
    "capitals": saved().replace("action", " Action").replace("drop", "Drop "),
    "notes of two lines": saved([[*ROWS[0], "note"], *([*row, "ask\n\nagain"] for row in ROWS[1:])]),
    "clock times": saved().replace("83.5", "0:01:23.5").replace("90", "1:30").replace("4.25", "4.250s"),
    "Windows paths, Mac accents": saved().replace("Zoë/", "Zoe\u0308\\"),
    "a row twice": saved([*ROWS, ROWS[2]]),
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, way):
    assert read(tmp_path, SAVED_AS[way]) == MEANT


def test_an_unclosed_quote_swallows_no_rows(tmp_path):
    rows = 'text\t007/1.wav\t1\t4\t"Come in\ndrop\t007/1.wav\t5\t8\ntext\t007/1.wav\t9\t12\tand sit."\n'
    assert [row[4] for row in read(tmp_path, HEADER + rows)] == ['"Come in', "", 'and sit."']


@pytest.mark.parametrize("content", [None, "", "\ufeff\r\n", HEADER])
def test_no_rows_are_no_corrections(tmp_path, content):
    assert read(tmp_path, content) == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (HEADER + "rename\tx\nformat\t\t\t\t3", "format version 3.*Upgrade"),
        ("drop\t007/1.wav\t1\t2", "needs a header"),
        ("action recording start end\ndrop 007/1.wav 1 2", "Separate the cells with tabs"),
        ("action\tstart\tstart\n", "column start twice"),
        (HEADER + "\ndorp\t007/1.wav\t1\t2", "line 3: the action 'dorp'"),
        (HEADER + 'text\t007/1.wav\t1\t4\t"Come in\ndorp\t007/1.wav\t5\t8', "line 3: the action 'dorp'"),
        (HEADER + 'text\t007/1.wav\t1\t4\tHe said, "go on\nchecked up to here', "line 3: the action"),
        ("action\trecording\tfrom\tto\nskip\t007/1.wav\t1\t2", "no column named start"),
        ("action,recording,start,end,value,note\ntext,007/1.wav,1,4,Yes, sir.", "holds ',' in double quotes"),
        (HEADER + "skip\t007/1.wave", "line 2: there is no recording.*Did you mean 007/1.wav"),
        (HEADER + "drop\t007/1.wav\t1", "needs the clip's `start` and `end`"),
        (HEADER + "drop\t007/1.wav\t01. Mai\t9", "'01. Mai' is not a time"),
        (HEADER + "drop\t007/1.wav\t5\t2", "end must come after"),
        (HEADER + "text\t007/1.wav\t1\t4\t...", "has no words"),
        (HEADER + "text\t007/1.wav\t1\t4\t#NAME?", "took the text for a formula"),
        (HEADER + "text\t007/1.wav\t1\t400\tHello.", "for one clip"),
        (HEADER + "text\t007/1.wav\t1\t4\tA.\ntext\t007/1.wav\t1\t4\tB.", "line 3 contradicts .*line 2"),
        (HEADER + "text\t007/1.wav\t1\t4\tA.\ntext\t007/1.wav\t3\t6\tB.", "line 2 and .*line 3 overlap"),
        ("action,recording,start,end,value\ntext,007/1.wav,1,4,Yes, sir.", "holds ',' in double quotes"),
        (bytes(range(256)) * 4, "not text that Voicemill can decode"),
    ],
)
def test_a_mistake_is_named(tmp_path, content, message):
    with pytest.raises(VoicemillError, match=message):
        read(tmp_path, content)


def test_saved_files_follow_the_users_own(tmp_path):
    files = {
        "Corrections.tsv.txt": "text\t007/1.wav\t1\t4\tOld.\ndrop\t007/1.wav\t5\t8\ndrop\t007/1.wav\t9\t12",
        "corrections-20270101-090000000.tsv": "text\t007/1.wav\t1\t4\tNew.\nundo drop\t007/1.wav\t5.04\t8",
        "corrections-20270102-090000000 (1).csv": "text\t007/1.wav\t1.000s\t4.000s\tNewest.",
        "corrections - Copy.tsv": "skip\t007/1.wav",
        "corrections.tsv.bak": "skip\t007/1.wav",
    }
    for name, rows in files.items():
        (tmp_path / name).write_text(HEADER + rows)
    assert read(tmp_path) == [("text", "007/1.wav", 1, 4, "Newest."), ("drop", "007/1.wav", 9, 12, "")]
    (tmp_path / "corrections-20270101-090000000.csv").touch()
    with pytest.raises(VoicemillError, match="two versions of one file"):
        read(tmp_path)
    (tmp_path / "corrections.xlsx").touch()
    with pytest.raises(VoicemillError, match="cannot read the workbook"):
        read(tmp_path)


def test_corrections_may_not_lie_in_the_results(tmp_path):
    (tmp_path / "ann").mkdir()
    (tmp_path / "ann" / "a.wav").touch()
    with pytest.raises(VoicemillError, match="Keep your corrections outside"):
        Corrections(load_settings(overrides={"corrections": "results/mine.tsv"}), Inventory(tmp_path), None)


def test_a_stretch_finds_just_the_skips_that_it_overlaps():
    rng = random.Random(0)
    for _ in range(200):
        spans = [sorted(rng.sample(range(40), 2)) for _ in range(rng.randint(1, 8))]
        (start, end), *others = spans
        rows = [Correction(action="skip", recording="a", start=a, end=b) for a, b in sorted(others)]
        found = Stretches(rows, "skip").over("a", start, end)
        assert found == [row for row in rows if row.start < end and row.end > start]


QUOTA = Quota(seconds_per_speaker=14, min_seconds=5, min_utterances=3)


class Speaker:
    def __init__(self, audio, found, whisper, encoder):
        self.audio, self.found, self.whisper, self.encoder = audio, found, whisper, encoder
        self.ranking = rank([found], Listener(audio, encoder), QUOTA)
        self.transcript = transcribe(
            self.ranking.model_copy(deep=True), audio, whisper, Listener(audio, encoder), QUOTA
        )

    def corrected(self, *rows, load_whisper=None):
        transcript, ranking = (own.model_copy(deep=True) for own in (self.transcript, self.ranking))
        listener, load = Listener(self.audio, self.encoder), load_whisper or (lambda: self.whisper)
        return correct(rows, transcript, ranking, self.audio, load, listener, QUOTA)


@pytest.fixture(scope="module")
def speaker(tmp_path_factory, whisper_folder, encoder, john):
    audio, found = candidates(tmp_path_factory.mktemp("john"), talk=episode(john[:10]))
    return Speaker(audio, found, Whisper(whisper_folder, 1, spell_numbers=True), encoder)


def row(action, clip, **fields):
    place = {"recording": clip.recording, "start": clip.start, "end": clip.end}
    return Correction(action=action, **place | fields)


def test_a_text_changes_its_clip_alone_and_needs_no_whisper(speaker):
    first, *others = speaker.transcript.clips
    fix = row("text", first, start=round(first.start, 1), value="It’s  my text.")
    result = speaker.corrected(fix, load_whisper=pytest.fail)
    assert (result.clips[0].text, result.clips[0].place) == ("It's my text.", first.place)
    assert result.clips[0].corrected
    assert (result.clips[1:], result.rejected) == (others, speaker.transcript.rejected)


def test_a_text_brings_back_a_clip_that_was_left_out(speaker):
    spare = speaker.ranking.reserve[-1]
    ranking = speaker.ranking.model_copy(update={"reserve": []})  # as if `rank` had dropped it
    fix = row("text", spare, start=spare.start + 0.04, value="Keep it.")
    listener = Listener(speaker.audio, speaker.encoder)
    result = correct([fix], speaker.transcript, ranking, speaker.audio, pytest.fail, listener, QUOTA)
    assert [clip.text for clip in result.clips if clip not in speaker.transcript.clips] == ["Keep it."]
    assert [item.place for item in speaker.transcript.rejected if item not in result.rejected] == [
        spare.place
    ]


def test_a_dropped_clip_is_replaced_and_checked_clips_stay_as_they_are(speaker):
    first, second, *others = speaker.transcript.clips
    once = speaker.corrected(
        row("drop", first), row("drop", second), row("text", first, value="Dropped too.")
    )
    new = [clip for clip in once.clips if clip not in others]
    assert new and all(clip.text for clip in new) and total_seconds(once.clips) >= 14
    assert {item.place for item in once.rejected if item.reason == DROPPED} == {first.place, second.place}

    twice = speaker.corrected(row("drop", first), row("drop", second), row("drop", new[0]))
    assert [clip for clip in once.clips if clip not in twice.clips] == [new[0]]
    assert total_seconds(twice.clips) >= 14
    accounted = [item.place for item in [*twice.clips, *twice.rejected]]
    assert all(accounted.count(clip.place) == 1 for clip in speaker.found.clips)


def test_corrections_survive_other_cuts(speaker):
    fixed, *_, dropped = speaker.transcript.clips
    found = segment_batch(speaker.audio, "b", SegmentSettings(min_seconds=0.5, max_seconds=2.5))
    assert not any(row("text", fixed).is_of(clip) for clip in found.clips)
    again = Speaker(speaker.audio, found, speaker.whisper, speaker.encoder)
    result = again.corrected(row("text", fixed, value="My own text."), row("drop", dropped))
    (mine,) = (clip for clip in result.clips if clip.corrected)
    assert (mine.start, mine.end, mine.text) == (fixed.start, fixed.end, "My own text.")
    assert mine.quality.snr_db == pytest.approx(fixed.quality.snr_db, abs=3)
    assert all(a.end - b.start <= 0.2 for a, b in pairwise(result.clips))
    assert all(min(clip.end, dropped.end) - max(clip.start, dropped.start) <= 0.2 for clip in result.clips)
    assert {IN_THE_WAY, DROPPED} <= {item.reason for item in result.rejected}


def test_a_skipped_stretch_takes_every_clip_that_it_touches(speaker):
    clips = speaker.found.clips
    skip = Correction(action="skip", recording="talk.wav", start=clips[1].end - 0.01, end=clips[3].start)
    result = without_skipped(speaker.found, [skip])
    assert result.clips == [clips[0], *clips[3:]]
    assert [item.place for item in result.rejected if item.reason == SKIPPED] == [c.place for c in clips[1:3]]
    assert without_skipped(speaker.found, [Correction(action="skip", recording="talk.wav")]).clips == []


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"length": 12.0}, "when that recording was 12.0 s long"),
        ({"start": 900, "end": 904}, "past its end"),
        ({"recording": "empty.mp3"}, "a file that cannot be used"),
        ({"value": "Far too many words. " * 20}, "more than can be said"),
    ],
)
def test_a_text_that_cannot_be_of_this_audio_is_refused(speaker, fields, message):
    with pytest.raises(VoicemillError, match=message):
        speaker.corrected(row("text", speaker.transcript.clips[0], **{"value": "Hello."} | fields))
