"""Transcripts as people save them, and finding words in them. No audio."""

import random
import textwrap

import pytest

from voicemill import VoicemillError
from voicemill.corpus.transcripts import reading
from voicemill.corpus.transcripts.comparing import compare
from voicemill.corpus.transcripts.finding import Transcript
from voicemill.corpus.transcripts.reading import read_transcript
from voicemill.corpus.transcripts.settling import settle
from voicemill.corpus.transcripts.words import key_of, written_words

LINES = ["Zoë’s café opens at dawn,", "and the bread is still warm.", "Would you like some?", "Yes, I would."]
CLEAN = "Zoë's café opens at dawn, and the bread is still warm. Would you like some? Yes, I would."
PLAIN = "\n".join(LINES)


def srt(cues):
    return "".join(f"{n}\n00:00:{n:02},000 --> 00:00:{n:02},900\n{cue}\n\n" for n, cue in enumerate(cues, 1))


def vtt(cues, before=""):
    blocks = (f"{before}00:{n:02}.000 --> 00:{n:02}.900 align:start\n{cue}\n\n" for n, cue in enumerate(cues))
    return "WEBVTT\nKind: captions\n\n" + "".join(blocks)


def timed(line):
    first, *rest = line.split()
    return first + "".join(f"<00:00:0{n}.000><c> {word}</c>" for n, word in enumerate(rest))


def rolling():
    """As YouTube writes them: each line comes with word times, then alone, then above the next."""
    return [
        cue for a, b in zip([" ", *LINES], LINES, strict=False) for cue in (f"{a}\n{timed(b)}", f"{b}\n ")
    ]


def growing():
    return [" ".join(line.split()[:n]) for line in LINES for n in range(1, len(line.split()) + 1)]


def said(text, heard, spell_numbers=True):
    """A clip's text and its differences, where the audio is firmly on Whisper's side."""
    transcript, heard = Transcript("a.txt", written_words(text, spell_numbers)), heard.split()
    comparison = compare(heard, transcript, transcript.find(list(map(key_of, heard)), 0), (False, False))
    settle(comparison.parts, lambda words: [[0 if words == heard[: len(words)] else 99]] * len(words))
    wrong = [part for part in comparison.parts if not part.holds]
    return comparison.text, [(" ".join(p.heard), " ".join(w.text for w in p.written)) for p in wrong]


FILES = {
    "clean.txt": PLAIN.encode(),
    "bom and crlf.txt": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "notepad.TXT": PLAIN.encode("utf-16"),
    "windows.txt": PLAIN.encode("cp1252"),
    "title.txt": "Episode 12: Bread\n\n{}\n{}\n\n\nPart 2\n\n{}\n## More\n{}".format(*LINES).encode(),
    "quote.txt": PLAIN.replace("the bread", '"the bread').encode(),
    "excel.txt": "\r\n".join(f'"{line}"\t\t' for line in LINES).encode("utf-16"),
    "labels.txt": "Ann: {}\n{} Dr. Bo Li: {}\n**SPEAKER_01:** {}".format(*LINES).encode(),
    "times.txt": "[00:01] {}\nAnn (00:03): {}\nBo Li  0:05\n{}\n00:00:07 - {}".format(*LINES).encode(),
    "sounds.txt": "♪ {} [laughs] {} (door slams) {} *sighs* 😀 {}".format(
        LINES[0], LINES[1].replace(".", " [she coughs]."), *LINES[2:]
    ).encode(),
    "wrapped.txt": textwrap.fill(" ".join(LINES), 12).replace("opens", "op-\nens").encode(),
    "subtitles.txt": srt(LINES).encode(),
    "clean.srt": srt(LINES).encode(),
    "mac.srt": srt(LINES).replace("\n", "\r").encode(),
    "tags.srt": srt(rf'{{\an8}}- <font color="red"><i>{line}</i></font>' for line in LINES).encode("utf-16"),
    "no cues.srt": PLAIN.encode(),
    "misnamed.srt": vtt(LINES).encode(),
    "voices.vtt": vtt(f"<v Ann>&gt;&gt; {line.replace(' ', '&nbsp;')}</v>" for line in LINES).encode(),
    "notes.vtt": vtt(LINES, "NOTE check\nthis one\n\ncue-a1\n").encode(),
    "rolling.vtt": vtt(rolling()).encode(),
    "growing.srt": srt(growing()).encode(),
}


@pytest.mark.parametrize("name", FILES)
def test_a_file_as_people_save_it_gives_the_clean_text(tmp_path, name):
    (tmp_path / name).write_bytes(FILES[name])
    heard = "Zoe's cafe opens at dawn and the bread is still warm, would you like some. Yes I would"
    assert said(read_transcript(tmp_path / name), heard) == (CLEAN, [])


def test_a_real_repeat_in_subtitles_stays(tmp_path):
    (tmp_path / "a.srt").write_text(srt([*LINES, "Go.", "Go.", "Go. Now."]))
    assert read_transcript(tmp_path / "a.srt").split()[-4:] == ["Go.", "Go.", "Go.", "Now."]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (random.Random(0).randbytes(3000), "is not text"),
        (b"", "holds no words"),
        (b"WEBVTT\n\n00:00.000 --> 00:01.000\n...\n", "holds no words"),
        (b"a " * (reading.MOST_WORDS + 1), "limit of 1,000,000 words"),
        (None, "limit of 50 MB"),
    ],
    ids=["binary", "empty", "no words", "many words", "large"],
)
def test_a_file_that_cannot_be_used_is_named_with_the_cause(tmp_path, content, cause):
    with (tmp_path / "a.vtt").open("wb") as file:
        file.truncate(10**10) if content is None else file.write(content)
    with pytest.raises(VoicemillError, match=rf"a\.vtt .*{cause}"):
        read_transcript(tmp_path / "a.vtt")


@pytest.mark.parametrize(
    ("written", "heard", "text"),
    [
        (
            "We met in 2021, at last.",
            "we met in twenty twenty one at last",
            "We met in twenty twenty-one, at last.",
        ),
        (
            "We met in 2021, at last.",
            "we met in two thousand and twenty one at last",
            "We met in two thousand and twenty one, at last.",
        ),
        (
            "It took 105 days in all.",
            "It took a hundred and five days in all",
            "It took a hundred and five days in all.",
        ),
        ("That was in 1999. Then", "that was in nineteen ninety nine", "That was in nineteen ninety-nine."),
        ("Note: the door (the red one) is shut.", "note the door the red one is shut", None),
        (
            "Salt & pepper for Mister Knight to-day.",
            "salt and pepper for Mr. Night today",
            "Salt and pepper for Mister Knight to-day.",
        ),
        ("He left (for good. Or so we thought).", "he left for good", "He left for good."),
        ("AND SO I TOLD US ALL", "And so, I told us all.", "And so, I told us all."),
        ("well the knight is here", "Well, the night is here.", "Well, the knight is here."),
    ],
)
def test_other_ways_to_write_the_same_speech(written, heard, text):
    assert said(written, heard) == (text or written, [])


def test_another_number_is_a_difference():
    heard = "We met in nineteen thirty at last."
    assert said("We met in 1920 at last.", heard) == (heard, [("nineteen thirty", "nineteen twenty")])


def test_digits_stay_where_numbers_are_not_spelled():
    assert said("We met in 2021, at last.", "we met in 2021 at last", False) == (
        "We met in 2021, at last.",
        [],
    )


@pytest.mark.parametrize(
    ("heard", "difference"),
    [
        ("I went to um, the mill today.", ("um,", "")),
        ("Uh, I went to the mill today.", ("Uh,", "")),
        ("I went to the old mill today.", ("old", "")),
        ("I went to mill today.", ("", "the")),
        ("I went from the mill today.", ("from", "to")),
        ("I went to the mill at noon.", ("at noon.", "today.")),
    ],
)
def test_words_that_were_not_said_are_not_used(heard, difference):
    assert said("Hello. I went to the mill today. Goodbye.", heard) == (heard, [difference])


def test_misheard_words_are_found_in_a_long_text_whatever_the_hint():
    rng = random.Random(0)
    keys = rng.choices([f"w{n}" for n in range(3000)], [1 / (n + 1) for n in range(3000)], k=100_000)
    transcript = Transcript("a.txt", written_words(" ".join(keys), False))
    for _ in range(100):
        start = rng.choice([0, len(keys) - 15, rng.randrange(len(keys) - 15)])
        heard = keys[start : start + 15]
        for place in rng.sample(range(1, 14), 2):
            heard[place] = "wrong"
        anchors = transcript.find(heard, rng.random()).anchors
        assert anchors == [(n, start + n) for n, key in enumerate(heard) if key != "wrong"]
