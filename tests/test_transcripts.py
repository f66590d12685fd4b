"""The user's text against real audio."""

import csv
import json
from pathlib import Path

import numpy as np
import pytest
from helpers import RATE, candidates, make_clip

from voicemill.config import Quota
from voicemill.corpus.correct import correct
from voicemill.corpus.corrections import Correction
from voicemill.corpus.doubts import lacks_filler
from voicemill.corpus.given import Given
from voicemill.corpus.likeness import Listener
from voicemill.corpus.rank import rank
from voicemill.corpus.records import Corpus, Ranking, Utterance
from voicemill.corpus.tables import write_mismatches, write_tables
from voicemill.corpus.transcribe import Vetting, transcribe
from voicemill.corpus.transcripts.checker import checker_for
from voicemill.corpus.transcripts.notes import merged, summary_lines
from voicemill.corpus.whisper import Whisper, Word
from voicemill.demo.recordings import SENTENCES, episode, speak
from voicemill.text.repeats import plain_words


@pytest.fixture(scope="module")
def whisper(whisper_folder):
    return Whisper(whisper_folder, 1, spell_numbers=True)


def checker(folder, ranking, given):
    return checker_for(folder, json.loads(json.dumps(given)), ranking, True)


def hear(folder, whisper, sounds, text, given=None):
    """The clips that pass, and the mismatches."""
    (folder / "audio").mkdir()
    audio, found = candidates(folder / "audio", **sounds)
    (folder / "a.txt").write_text(text)
    own = checker(folder, Ranking(**dict(found)), given or [Given("a.wav", "a.txt")])
    return list(Vetting(audio, own).passed(found.clips, whisper)), own.mismatches()


def test_names_and_numbers_are_as_written_and_as_said(tmp_path, whisper):
    spoken = [
        "Mister Featheringay rowed across to Invermorriston before breakfast.",
        "The bridge was opened in two thousand and twelve, after a long wait.",
        "Nobody has crossed it since nineteen ninety, or so they say.",
    ]
    text = " ".join(spoken).replace("two thousand and twelve", "2012").replace("nineteen ninety", "1990")
    clips, mismatches = hear(tmp_path, whisper, {"a": episode(speak("ljspeech", spoken))}, text)
    assert " ".join(clip.text for clip in clips) == " ".join(spoken)
    assert {clip.text_from for clip in clips} == {"transcript"} and not mismatches


def test_a_transcript_is_used_only_where_it_matches(tmp_path, whisper, linda):
    lines = SENTENCES[:8]
    lines[1] = lines[1].replace("opens her shop", "unlocks the store")
    lines[2] = lines[2].replace(" of tea", "")
    lines[3] = "=cmd()"
    lines[4] = lines[4].replace("large", "really large")
    lines[6] = f"This sentence was cut from the recording. {lines[6]}"
    clips, mismatches = hear(tmp_path, whisper, {"a": episode(linda[:8])}, "\n".join(lines))
    sources = ["transcript", "both", "both", None, "both", "transcript", "transcript", "transcript"]
    assert [clip.text_from for clip in clips] == sources
    assert all(plain_words(clips[n].text) == plain_words(SENTENCES[n]) for n in (0, 1, 2, 4, 5, 6, 7))
    assert [(row.start, row.reason, row.written) for row in merged([mismatches])] == [
        (clips[1].start, "the words differ", "unlocks the store"),
        (clips[2].start, "the words differ", ""),
        (clips[3].start, "not in the transcript", ""),
        (clips[4].start, "the words differ", "really"),
        (clips[5].end, "written but not said", "This sentence was cut from the recording."),
    ]


def test_fillers_and_false_starts_are_in_the_text_or_the_clip_is_dropped(tmp_path, whisper):
    spoken = [
        "Nobody in the village could, um, remember a colder winter.",
        "The train was late, uh, again, so we walked across the fields.",
        "She wrote a long letter and then forgot, then forgot to post it.",
    ]
    clean = [line.replace(", um,", "").replace(", uh,", "").replace("then forgot, ", "") for line in spoken]
    clips, _ = hear(tmp_path, whisper, {"a": episode(speak("john", spoken))}, " ".join(clean))
    said = " ".join(plain_words(" ".join(spoken)))
    assert "both" in {clip.text_from for clip in clips}
    assert all(" ".join(plain_words(clip.text)) in said for clip in clips)


def test_a_clip_is_dropped_where_whisper_nearly_wrote_a_filler():
    words = [Word(" Well", 0, 1, 0.9), Word(" yes.", 1, 2, 0.7, filler=0.3)]
    assert lacks_filler(make_clip(text="Well yes."), words) == "a filler may be missing"
    assert lacks_filler(make_clip(text="Well, um, yes."), words) is None


def test_music_gets_none_of_the_text(tmp_path, whisper, linda):
    time = np.arange(RATE // 2) / RATE
    notes = [220 * 2 ** (step / 12) for step in (0, 4, 7, 12, 7, 4) * 3]
    tune = np.concatenate([sum(np.sin(2 * np.pi * k * hz * time) / k for k in (1, 2, 3)) for hz in notes]) / 8
    text = f"{SENTENCES[0]}\n[music]\n♪ Thank you for watching ♪\n{SENTENCES[1]}"
    clips, mismatches = hear(tmp_path, whisper, {"a": episode([linda[0], tune, linda[1]])}, text)
    assert [clip.text for clip in clips] == SENTENCES[:2] and not mismatches


def test_a_tables_text_is_checked_and_used_whole(tmp_path, whisper, linda):
    sounds = {name: episode([linda[n]]) for n, name in enumerate("abc")}
    sounds |= {"long": episode(linda[3:6]), "rows": episode(linda[6:8])}
    middle = len(episode(linda[6:7])) / RATE
    given = [
        Given("a.wav", "t.csv", text=f'"{SENTENCES[0]}"'),
        Given("b.wav", "a.txt"),
        Given("c.wav", "t.csv", text="Quite another thing entirely."),
        Given("long.wav", "t.csv", text=" ".join(SENTENCES[3:6])),
        Given("rows.wav", "t.csv", text=SENTENCES[7], start=middle, end=99),
        Given("rows.wav", "t.csv", text=SENTENCES[6], start=0, end=middle),
    ]
    clips, mismatches = hear(tmp_path, whisper, sounds, f"{SENTENCES[1]} Or later.", given)
    used = [clip.text for clip in clips if clip.text_from == "transcript"]
    assert used == [f'"{SENTENCES[0]}"', *SENTENCES[3:8]]
    assert [(row.recording, row.written) for row in mismatches] == [
        ("b.wav", "Or later."),
        ("c.wav", "Quite another thing entirely."),
    ]


def test_matching_clips_win_and_the_run_names_the_other_transcripts(tmp_path, whisper, encoder, linda):
    (tmp_path / "audio").mkdir()
    audio, found = candidates(tmp_path / "audio", a=episode(linda[:4]), b=episode(linda[4:8]))
    (tmp_path / "a.txt").write_text(" ".join(SENTENCES[:4]))
    (tmp_path / "=b.txt").write_text(" ".join(SENTENCES[8:]))
    (tmp_path / "a.srt").write_bytes(bytes(range(256)) * 4)
    given = [Given("a.wav", "a.srt"), Given("a.wav", "a.txt"), Given("b.wav", "=b.txt")]
    quota, listener = Quota(seconds_per_speaker=12, min_seconds=5, min_utterances=2), Listener(audio, encoder)
    ranking = rank([found], listener, quota)
    result = transcribe(ranking, audio, whisper, listener, quota, checker(tmp_path, ranking, given))
    own = [clip for clip in result.clips if clip.recording == "a.wav"]
    assert len(own) >= 2 and all(clip.text in SENTENCES[:4] for clip in own)
    assert max(clip.doubt for clip in own) < 0.5

    first = own[0]
    row = Correction(recording="a.wav", start=first.start, end=first.end, action="text", value="The mill.")
    result = correct(
        [row], result, ranking, audio, lambda: whisper, listener, quota, checker(tmp_path, ranking, given)
    )
    utterances = [Utterance(id="", speaker="x", wav="", samples=0, digest="", clip=c) for c in result.clips]
    corpus = Corpus(
        utterances=utterances, verdicts=[], rejected={}, mismatches=merged([result.mismatches] * 2)
    )
    summary = "\n".join(summary_lines(corpus, Path("mismatches.tsv")))
    assert summary.count("a.srt is not text that Voicemill can decode") == 1
    assert "=b.txt seems to belong to another recording" in summary

    paths = [tmp_path / name for name in ("utterances", "speakers", "rejected", "mismatches")]
    write_tables(corpus, *paths[:3])
    write_mismatches(corpus, paths[3])
    clips, rows = (
        list(csv.DictReader(paths[n].read_text().splitlines(), dialect="excel-tab")) for n in (0, 3)
    )
    assert [clip["text_from"] for clip in clips[:2]] == ["correction", "transcript"]
    assert {row["transcript"] for row in rows} == {"a.srt", "'=b.txt"}
