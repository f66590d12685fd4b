"""Matching and naming voices, on made-up voiceprints; and RTTM."""

import numpy as np
import pytest

from voicemill import VoicemillError
from voicemill.audio.voiceprint import unit
from voicemill.corpus.corrections import Correction
from voicemill.corpus.people.naming import find_people
from voicemill.corpus.people.records import Sound, Voice, Voices
from voicemill.corpus.people.register import RECORD, Register, load_register, restore_register
from voicemill.corpus.people.rttm import Turn, label_by_turns, name_in, read_rttm, rttm_text
from voicemill.corpus.people.turns import label_pieces


def vector(seed, like=None, cosine=0.6):
    """A unit vector at this cosine to another."""
    like = unit(np.ones(256)) if like is None else like
    other = np.random.default_rng(seed).normal(size=256)
    return cosine * like + np.sqrt(1 - cosine**2) * unit(other - other @ like * like)


PEOPLE = {name: vector(number) for number, name in enumerate("abcdefgh")}


def sound(own):
    return Sound(centre=own.tolist(), levelled=own.tolist(), usual_likeness=0.85, seconds=40)


def show(recording, talkers, people=PEOPLE, in_turn=True, seed=0, **fields):
    """Turns of 10 s. Talker n has the n-th, or speaks in one go."""
    return [
        Voice(
            batch=recording,
            recording=recording,
            digest=recording,
            label=name,
            turns=[
                (start, start + 10)
                for start in (10 * (n + len(talkers) * k if in_turn else 5 * n + k) for k in range(5))
            ],
            sound=sound(vector([seed, *(recording + name).encode()], people[name], 0.985)),
            **fields,
        )
        for n, name in enumerate(talkers)
    ]


def row(action, recording, talker, value=""):
    return Correction(
        action=action, recording=recording, start=10 * talker + 1, end=10 * talker + 5, value=value
    )


def who(voices, register=None, folders=None, rows=(), used=()):
    """Each speaker's parts, as "a1 a2" for talker a in shows 1 and 2."""
    people = find_people(voices, folders or {}, rows, register or Register(), used)
    return {
        name: " ".join(sorted(part.label + part.recording for part in person.parts))
        for name, person in people.speakers.items()
    }


@pytest.mark.parametrize("seed", range(10))
def test_episodes_come_and_go_in_any_order_and_nobody_is_renamed(seed):
    rng, register, names = np.random.default_rng(seed), Register(), {}
    shows = [show(str(n), rng.choice(list(PEOPLE), 3, replace=False).tolist()) for n in range(10)]
    for _ in range(8):
        voices = [voice for own in shows if rng.random() < 0.4 for voice in own]
        register = Register.model_validate_json(register.model_dump_json())
        found = who(voices, register)
        assert sum(len(parts.split()) for parts in found.values()) == len(voices)
        for name, parts in found.items():
            (talker,) = {part[0] for part in parts.split()}
            assert names.setdefault(talker, name) == name
    assert len(set(names.values())) == len(names)


def test_a_lost_record_is_restored_from_the_last_run(tmp_path):
    register, voices = Register(), show("1", "ab") + show("2", "cb")
    who(show("2", "cb"), register)  # so that the numbers are not those of a first run
    find_people(voices, {}, [], register, ()).save(tmp_path / "people.json")
    Voices(voices=voices).save(tmp_path / "batch" / "voices.json")
    restore_register(tmp_path, tmp_path / "people.json", tmp_path)
    later = [*voices, *show("3", "ca")]
    assert who(later, load_register(tmp_path)) == who(later, register) != who(later)


def test_a_recording_analysed_again_keeps_its_names():
    register = Register()
    before = who(show("1", "ab") + show("2", "bc"), register)
    assert who(show("2", "cb", seed=1) + show("1", "ba", seed=1), register) == before


def test_given_turns_part_two_people_who_were_heard_as_one():
    twins, register = {"a": PEOPLE["a"], "b": vector(9, PEOPLE["a"], 0.93)}, Register()
    who(show("1", "x", {"x": unit(twins["a"] + twins["b"])}), register)
    assert sorted(who(show("1", "ab", twins, given=True), register).values()) == ["a1", "b1"]


def test_the_case_of_a_given_name_does_not_count():
    voices = show("1", "a", given=True, name="ANN") + show("2", "b", given=True, name="Ann")
    assert who(voices, used=["Ann"]) == {"Ann": "a1 b2"}
    assert who(voices, rows=[row("name", "1", 0, "Anna")]) == {"Anna": "a1 b2"}


def test_people_who_talk_with_each_other_are_two_however_alike():
    twins = {"a": PEOPLE["a"], "b": vector(9, PEOPLE["a"], 0.93)}
    assert sorted(who(show("1", "ab", twins)).values()) == ["a1", "b1"]
    assert len(who(show("1", "ab", twins), folders={"ann": [sound(twins["a"])]})) == 2


def test_a_doubtful_match_needs_a_shared_recording_and_is_used_last():
    takes = {"a": PEOPLE["a"], "b": vector(9, PEOPLE["a"], 0.86)}
    assert len(who(show("1", "a", takes) + show("2", "b", takes))) == 2
    voices = show("1", "ab", takes, in_turn=False) + show("2", "a", takes)
    (person,) = find_people(voices, {}, [], Register(), []).speakers.values()
    assert [part.penalty for part in person.parts] == [0, 1, 0]


def test_a_doubtful_match_that_fits_two_people_is_not_made():
    takes = {"a": vector(8, PEOPLE["c"], 0.86), "b": vector(9, PEOPLE["c"], 0.86), "c": PEOPLE["c"]}
    later = show("1", "defc", takes | {name: PEOPLE[name] for name in "def"}, in_turn=False)[-1:]
    assert len(who(show("1", "a", takes) + later)) == 1
    assert len(who(show("1", "ab", takes) + later)) == 3


def test_a_found_speaker_joins_the_folder_that_they_match():
    found = who(show("1", "ab"), folders={"ann": [sound(PEOPLE["a"])], "cy": [sound(PEOPLE["c"])], "x": []})
    assert found == {"ann": "a1", "voice02": "b1"}


def test_a_name_that_once_had_an_id_is_not_given_again():
    assert list(who(show("1", "ab"), used=["voice01"])) == ["voice02", "voice03"]


def test_names_follow_the_voice_whatever_its_number():
    rows = [row("name", "1", 1, "Bo")]
    assert who(show("1", "ab") + show("2", "bc"), rows=rows)["Bo"] == "b1 b2"
    assert who(show("0", "hgb") + show("1", "ab"), rows=rows)["Bo"] == "b0 b1"


def test_one_name_merges_and_two_names_split():
    rows = [row("name", "1", 0, "Ann"), row("name", "1", 1, "Ann")]
    assert who(show("1", "ab") + show("2", "b"), rows=rows) == {"Ann": "a1 b1 b2"}
    twins = {"a": PEOPLE["a"], "b": vector(9, PEOPLE["a"], 0.94)}
    voices = [voice for n, name in enumerate("abab") for voice in show(str(n), name, twins)]
    assert len(who(voices)) == 1
    rows = [row("name", "0", 0, "Ann"), row("name", "1", 0, "Bo")]
    assert who(voices, rows=rows) == {"Ann": "a0 a2", "Bo": "b1 b3"}


def test_a_name_is_a_folder_in_any_case():
    assert "Ann Lee" in who(show("1", "ab"), folders={"Ann Lee": []}, rows=[row("name", "1", 0, "ann_lee")])


def test_rows_go_to_whoever_speaks_there():
    skip = Correction(action="skip", recording="1", start=5, end=15)
    rows = [row("exclude", "2", 1), row("drop", "1", 0), skip]
    people = find_people(show("1", "abc") + show("2", "ab"), {}, rows, Register(), []).speakers.values()
    found = {own.parts[0].label: (own.excluded, [r.action for r in own.corrections]) for own in people}
    assert found == {"a": (False, ["drop", "skip"]), "b": (True, ["exclude", "skip"]), "c": (False, [])}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([row("exclude", "1", 40)], "not clear who speaks"),
        ([Correction(action="name", recording="1", start=5, end=15, value="x")], "several people"),
        ([row("name", "1", 0, "Ann"), row("name", "1", 2, "Bo")], "Remove one"),
    ],
)
def test_a_row_that_means_nobody_or_two_is_refused(rows, message):
    with pytest.raises(VoicemillError, match=message):
        who(show("1", "ab"), rows=rows)


def test_a_name_in_rttm_spreads_and_a_correction_renames_it():
    voices = show("1", "a", given=True, name="Ann") + show("2", "ab") + show("3", "c", given=True, name="Ann")
    assert who(voices)["Ann"] == "a1 a2 c3"
    assert who(voices, rows=[row("name", "1", 0, "Anna")])["Anna"] == "a1 a2 c3"


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 2}', "Upgrade"), ("{", "damaged"), ("[]", "damaged")]
)
def test_a_record_that_cannot_be_read_is_refused(tmp_path, text, message):
    (tmp_path / RECORD).write_text(text)
    with pytest.raises(VoicemillError, match=message):
        load_register(tmp_path)


@pytest.mark.parametrize("seed", range(5))
def test_two_who_sound_alike_are_told_apart_in_quick_turns(seed):
    rng = np.random.default_rng(seed)
    pair = [PEOPLE["a"], vector(9, PEOPLE["a"], 0.85)]
    talkers = rng.integers(2, size=90).tolist()
    pieces = [(1.8 * n, 1.8 * n + 1.6) for n in range(len(talkers))]
    moments = [vector([seed, n], pair[own], 0.86)[None] for n, own in enumerate(talkers)]
    labels = label_pieces(pieces, moments)
    assert len({(label, own) for label, own in zip(labels, talkers, strict=True) if label is not None}) == 2
    assert len(set(labels) - {None}) == 2 and labels.count(None) < 10
    assert set(label_pieces(pieces, [vector([seed, n], pair[0], 0.86)[None] for n in range(90)])) == {0}


TURNS = [Turn(0.5, 3, "ann"), Turn(3, 7.25, "spk_1")]
RTTM = rttm_text("shows/my talk.mp3", TURNS)


@pytest.mark.parametrize(
    "saved",
    [
        RTTM.encode(),
        RTTM.replace("\n", "\r\n").encode("utf-16"),
        RTTM.replace(" ", "\t").replace(".", ",").encode("utf-8-sig"),
        RTTM.replace("my_talk", "my talk 2").replace(" <NA>\n", "\n").encode(),
        f";; a comment\nSPKR-INFO x 1 <NA> <NA> <NA> unknown ann <NA>\n\n{RTTM}".encode(),
        (RTTM + RTTM.replace("my_talk", "other")).encode(),
    ],
)
def test_rttm_as_tools_save_it(tmp_path, saved):
    (tmp_path / "a.rttm").write_bytes(saved)
    assert read_rttm(tmp_path / "a.rttm", "shows/my talk.mp3", 8) == TURNS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no SPEAKER lines"),
        (RTTM.replace("3.000", "three"), "line 2"),
        (RTTM.replace("0.500", "nan"), "line 1"),
        (RTTM.replace("3.000", "3000"), "must be seconds"),
        (RTTM.replace("my_talk", "x", 1).replace("my_talk", "y"), "no turns for my_talk"),
    ],
)
def test_bad_rttm_is_explained(tmp_path, text, message):
    (tmp_path / "a.rttm").write_text(text)
    with pytest.raises(VoicemillError, match=message):
        read_rttm(tmp_path / "a.rttm", "my talk.mp3", 8)


def test_given_turns_may_be_rough_but_not_overlap():
    turns = [Turn(0, 4.2, "a"), Turn(4.2, 12, "b"), Turn(9, 9.3, "a")]
    assert label_by_turns([(0.1, 3.8), (4, 7), (8, 11), (11.8, 15)], turns) == ["a", "b", None, None]
    assert label_by_turns([(6, 14)], [Turn(0, 10, "a")]) == [None]


def test_only_a_real_name_holds_across_recordings():
    labels = ["SPEAKER_00", "spk1", "S2", "A", "3", "Speaker B", "guest", "Host 1", "voice07", "Al", "FEE005"]
    assert list(filter(name_in, labels)) == ["Al", "FEE005"]
