"""Recordings of several people, through the workflow."""

import re
import shutil

import numpy as np
import pytest
import soundfile as sf
import soxr
from helpers import ONE_CORE, Project, clean, jobs_run, mix, music, write_speaker

from voicemill.audio.overlap import OverlapDetector
from voicemill.corpus.inventory import Source
from voicemill.corpus.likeness import Listener
from voicemill.corpus.people.diarize import diarize_batch
from voicemill.corpus.people.models import fetch_overlap
from voicemill.corpus.people.rttm import Turn, read_rttm, rttm_text
from voicemill.demo.recordings import RATE


def talk(path, **people):
    """They take turns, a sentence each. Returns the true turns."""
    parts, turns = [np.zeros(RATE)], []
    for sentences in zip(*people.values(), strict=True):
        for name, sentence in zip(people, sentences, strict=True):
            start = sum(map(len, parts)) / RATE
            turns.append(Turn(start, start + len(sentence) / RATE, name))
            parts += [sentence / 2, np.zeros(RATE // 4)]
    sound = np.concatenate([*parts, np.zeros(RATE)])
    path.parent.mkdir(parents=True, exist_ok=True)
    sf.write(path, sound + np.random.default_rng(0).normal(0, 1e-4, len(sound)), RATE)
    return turns


def heard(turns, start, end):
    return {turn.label for turn in turns if min(turn.end, float(end)) - max(turn.start, float(start)) > 0.2}


def diarize(folder, encoder, settings):
    audio, names = clean(folder), [path.name for path in folder.glob("*.wav")]
    return audio, *diarize_batch(audio, "b", [Source(n, n) for n in names], {}, encoder, settings.segment)


@pytest.fixture(scope="module")
def child(linda):
    """A third voice."""
    return [soxr.resample(sentence, 1.35 * RATE, RATE) for sentence in linda]


def test_the_number_of_people_is_found_and_a_clip_holds_one(tmp_path, john, linda, child, encoder, settings):
    truth = {
        "one.wav": talk(tmp_path / "one.wav", john=john[:8]),
        "three.wav": talk(tmp_path / "three.wav", john=john[:6], linda=linda[6:12], child=child[12:18]),
    }
    _, found, voices = diarize(tmp_path, encoder, settings)
    assert [voice.recording for voice in voices.voices] == ["one.wav"] + 3 * ["three.wav"]
    pairs = {(clip.part, *heard(truth[clip.recording], clip.start, clip.end)) for clip in found.clips}
    assert sorted(pair[1:] for pair in pairs) == [("child",), ("john",), ("john",), ("linda",)]
    speech = sum(turn.end - turn.start for turns in truth.values() for turn in turns)
    assert sum(clip.seconds for clip in found.clips) > 0.75 * speech


def test_speech_over_music_is_not_another_person(tmp_path, john, linda, encoder, settings):
    talk(
        tmp_path / "a.wav", john=[*john[:6], *(mix(own, music(), 3) for own in john[6:12])], linda=linda[:12]
    )
    *_, voices = diarize(tmp_path, encoder, settings)
    assert sum(voice.sound is not None for voice in voices.voices) == 2


def test_a_word_over_the_speaker_rules_the_clip_out(tmp_path, john, linda, encoder, settings):
    spoiled = john[2].copy()
    spoiled[RATE : RATE + RATE // 2] += linda[7][RATE // 10 :][: RATE // 2]
    turns = talk(tmp_path / "a.wav", john=[*john[:2], spoiled, *john[3:6]], linda=linda[:6])
    audio, found, voices = diarize(tmp_path, encoder, settings)
    fetch_overlap(settings.diarize.overlap_model, tmp_path / "overlap.onnx")
    listener = Listener(audio, encoder, OverlapDetector(tmp_path / "overlap.onnx"))
    faults = listener.compare(found.clips, [voice.sound for voice in voices.voices])
    kept = [clip for clip, fault in zip(found.clips, faults, strict=True) if not fault]
    assert len(kept) >= 9
    assert not any(clip.start < turns[4].start + 1.25 < clip.end for clip in kept)


def test_episodes_from_the_first_run_to_names_and_given_turns(tmp_path, john, linda, child):
    project = Project.create(tmp_path / "podcast")
    project.configure(mixed=["season 1"], select={"seconds_per_speaker": 15, "min_utterances": 3})
    recordings = project.folder / "recordings"
    write_speaker(recordings / "John", {"solo.wav": john[:3]})
    truth = {"season 1/é 1.flac": talk(recordings / "season 1/é 1.flac", john=john[3:9], linda=linda[9:15])}
    (recordings / "notes.pdf").write_text("%PDF")

    def people():
        found = {}
        for row in project.table("utterances"):
            turns = truth.get(row["recording"], [Turn(0, 99, "john")])
            found.setdefault(row["speaker"], set()).update(heard(turns, row["start"], row["end"]))
        return found

    assert "diarize" in project.run("corpus", "-n")
    assert "2 speakers in 1 recording with several people, among them John" in project.run("corpus")
    (her,) = people().keys() - {"John"}
    assert people() == {"John": {"john"}, her: {"linda"}}
    assert ("", "notes.pdf") in {(row["speaker"], row["recording"]) for row in project.table("rejected")}
    written = read_rttm(project.results / "corpus/rttm/season 1/é 1.flac.rttm", "é 1.flac", 999)
    assert {(turn.label, *heard(truth["season 1/é 1.flac"], *turn[:2])) for turn in written} == {
        ("John", "john"),
        (her, "linda"),
    }
    assert not jobs_run(project.run("corpus"))

    # A new episode, with the user's own turns. It is first by name, and has nothing of John's.
    before = project.mtimes("work/recordings/*/*/*.json")
    truth["a.wav"] = talk(recordings / "a.wav", Kim=child[:6], SPEAKER_01=linda[:6])
    (recordings / "a.rttm").write_text(rttm_text("a.wav", truth["a.wav"]))
    jobs = jobs_run(project.run("corpus"))
    assert f"rank {her}" in jobs and not [job for job in jobs if "john" in job]
    assert before.items() <= project.mtimes("work/recordings/*/*/*.json").items()
    assert people()["Kim"] == {"Kim"} and people()[her] <= {"linda", "SPEAKER_01"} and len(people()) == 3

    order = re.findall(r"^\[\d+/\d+\] (.+)$", project.voicemill("redo", her, ONE_CORE), re.MULTILINE)
    assert order.index("find_speakers") < order.index(f"rank {her}") < order.index(f"transcribe {her}")
    assert not [job for job in order if "transcribe" in job and her not in job]

    # The names hold when all results are gone.
    kim, linda_turn = truth["a.wav"][0], truth["season 1/é 1.flac"][1]
    (project.folder / "corrections.tsv").write_text(
        "action\trecording\tstart\tend\tvalue\n"
        f"name\tseason 1/é 1.flac\t{linda_turn.start}\t{linda_turn.end}\t007\n"
        f"exclude\ta.wav\t{kim.start}\t{kim.end}\t\n"
    )
    shutil.rmtree(project.results)
    project.configure(select={"exclude": ["John"], "include": ["007"]})
    project.run("corpus")
    assert {row["speaker"]: row["reason"] for row in project.table("speakers")} == {
        "007": "listed in select.include",
        "John": "listed in select.exclude",
        "Kim": "excluded by your corrections",
    }
    (number,) = project.json("work/people.json")["speakers"]["007"]["found_as"]
    assert "is now called '007'" in project.voicemill("redo", number, "-n", ok=False)
    project.configure(select={"include": ["voice09"]})
    assert "the numbers are given anew" in project.run("corpus", ok=False)
