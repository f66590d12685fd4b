"""Ready-cut clips, from their trimming to a whole run."""

import csv

import numpy as np
import pytest
import soundfile as sf
from helpers import Project, clean, jobs_run

from voicemill.corpus.layouts.listing import ReadyClip
from voicemill.corpus.ready import trim_batch
from voicemill.corpus.records import LONGEST_PAUSE, Clips
from voicemill.demo.recordings import RATE, SENTENCES


def silence(seconds):
    return np.random.default_rng(0).normal(0, 1e-4, round(seconds * RATE))


def tight(sentence):
    """From full voice to full voice."""
    loud = np.flatnonzero(np.abs(sentence) > 0.25 * np.abs(sentence).max())
    return sentence[loud[0] : loud[-1]]


def in_turn(sentences, pause=0.6):
    """One recording, and the times of each sentence in it."""
    ends = np.cumsum([len(own) / RATE + pause for own in sentences])
    spans = [
        (round(end - len(own) / RATE, 2), round(end, 2)) for own, end in zip(sentences, ends, strict=True)
    ]
    return np.concatenate([part for own in sentences for part in (silence(pause), own)]), spans


def trimmed(folder, settings, samples, *listed):
    sf.write(folder / "a.wav", samples, RATE)
    result = Clips()
    result.add(trim_batch(clean(folder), "b", {"a.wav": listed or [ReadyClip()]}, settings.segment))
    return result


def test_a_clip_is_trimmed_and_not_cut_at_its_pauses(tmp_path, settings, john):
    speech = np.concatenate([tight(john[0]), silence(1.2), tight(john[1])])
    result = trimmed(tmp_path, settings, np.concatenate([silence(2), speech, silence(0.7)]))
    (clip,) = result.clips
    assert (clip.start, clip.end) == pytest.approx((1.9, 2.1 + len(speech) / RATE), abs=0.03)
    assert [(row.start, row.end, row.reason) for row in result.rejected] == [(0, clip.start, "no speech")]


def test_a_clips_own_edges_are_no_cuts_inside_a_word(tmp_path, settings, john):
    (clip,) = trimmed(tmp_path, settings, tight(john[0])).clips
    assert clip.seconds == pytest.approx(len(tight(john[0])) / RATE, abs=0.01)
    assert clip.pause_before == clip.pause_after == LONGEST_PAUSE


def test_a_clip_that_is_too_long_is_cut_in_its_pauses(tmp_path, settings, john):
    samples = tight(in_turn(john[:6])[0])
    clips = trimmed(tmp_path, settings, samples).clips
    assert len(samples) / RATE > settings.segment.max_seconds
    assert all(clip.seconds <= settings.segment.max_seconds for clip in clips)
    assert (clips[0].start, clips[-1].end) == pytest.approx((0, len(samples) / RATE), abs=0.02)
    assert clips[0].pause_before == clips[-1].pause_after == LONGEST_PAUSE


@pytest.mark.parametrize("seconds", [0.5, 1.5])
def test_a_short_clip_is_rejected_as_that(tmp_path, settings, john, seconds):
    result = trimmed(tmp_path, settings, np.append(tight(john[0])[: round(seconds * RATE)], silence(2)))
    assert (result.clips, [row.cause for row in result.rejected]) == ([], ["too short"])


def test_only_the_listed_stretches_of_a_recording_are_used(tmp_path, settings, john):
    samples, spans = in_turn([tight(own) for own in john[:3]])
    listed = [ReadyClip(*spans[0], "a"), ReadyClip(spans[1][0], spans[1][0] + 0.01, "b")]
    result = trimmed(
        tmp_path, settings, samples, *listed, ReadyClip(spans[2][0], 99, "b"), ReadyClip(100, 103, "a")
    )
    assert [clip.voice for clip in result.clips] == ["a", "b"]
    found = [time for clip in result.clips for time in (clip.start, clip.end)]
    assert found == pytest.approx([*spans[0], *spans[2]], abs=0.02)
    assert [(row.cause, row.voice, row.start) for row in result.rejected] == [
        ("too short", "b", spans[1][0]),
        ("not listed", None, pytest.approx(spans[1][0] + 0.01)),
        ("past the end", "a", 100),
    ]


def test_a_manifest_builds_a_corpus_and_a_new_text_rebuilds_one_speaker(tmp_path, john, linda):
    project, outside = Project.create(tmp_path / "project"), tmp_path / "outside"
    project.configure(recordings="list.csv", select={"min_seconds": 4, "min_utterances": 2})
    outside.mkdir()
    talk, spans = in_turn([(john, linda)[n % 2][n] for n in range(8)])
    sf.write(outside / "talk.flac", talk, RATE)
    rows = [[outside / "talk.flac", ("John", "007")[n % 2], SENTENCES[n], *spans[n]] for n in range(8)]
    for n in (8, 9):
        sf.write(project.folder / f"{n}.wav", john[n], RATE)
    rows += [["8.wav", "John", SENTENCES[8]], ["9.wav", "John", "<NO_TEXT>"], ["gone.wav", "John"]]

    def run():
        with (project.folder / "list.csv").open("w", encoding="utf-8-sig", newline="") as file:
            csv.writer(file, delimiter=";").writerows([["Path", "Speaker", "Text", "Start", "End"], *rows])
        return project.run("corpus")

    output = run()
    assert "list.csv, line 11 has <NO_TEXT>" in output
    assert "missing file: list.csv, line 12" in [row["reason"] for row in project.table("rejected")]
    assert len(list(project.results.glob("work/recordings/*/*/audio.flac"))) == 2
    assert list(outside.iterdir()) == [outside / "talk.flac"]
    kept = project.table("utterances")
    assert {row["speaker"] for row in kept} == {"John", "007"}
    assert {row["recording"] for row in kept} > {str(outside / "talk.flac")}
    for row in (row for row in kept if row["recording"].endswith("talk.flac")):
        start, end = float(row["start"]), float(row["end"])
        assert [own[1] for own in rows[:8] if own[3] <= start < end <= own[4]] == [row["speaker"]]

    rows[1][2] = rows[1][2].upper()
    rows[:8] = reversed(rows[:8])
    jobs = jobs_run(run())
    assert "transcribe 007" in jobs
    assert {job for job in jobs if " " in job} <= {"transcribe 007", "dump 007"}
