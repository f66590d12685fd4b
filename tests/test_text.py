import random
import re
import subprocess
import sys
import unicodedata

import pytest

from voicemill.text.normalize import fold, normalize
from voicemill.text.phonemes import phonemize, sentences, token_ids, token_list


@pytest.mark.parametrize(
    ("written", "folded"),
    [
        ("\ufeff a\u00a0\tb\x00c\r\n", "a b c"),
        ("“It’s” «here»", '"It\'s" "here"'),
        ("wait—no – yes -- so", "wait, no, yes, so"),
        ("Well,—no", "Well, no"),
        ("well‑known 3–4", "well-known 3-4"),
        ("soft\u00adly zero\u200bwidth ﬁne…", "softly zerowidth fine..."),
        ("cafe\u0301", "café"),
    ],
)
def test_fold(written, folded):
    assert fold(written) == folded


@pytest.mark.parametrize(
    ("written", "spoken"),
    [
        ("I have 42 cats.", "I have forty-two cats."),
        ("1,234,567", "one million two hundred thirty-four thousand five hundred sixty-seven"),
        ("in 1984, 1905 and 2005", "in nineteen eighty-four, nineteen oh five and two thousand five"),
        ("the 1990s", "the nineteen nineties"),
        ("the 21st and 3rd", "the twenty-first and third"),
        ("3.14 or .5", "three point one four or point five"),
        ("-5 and 3-4", "minus five and three to four"),
        ("10:30am or 9:00 pm", "ten thirty AM or nine PM"),
        (
            "$5m, $2.5k, 3.5s",
            "five million dollars, two point five thousand dollars, three point five seconds",
        ),
        ("50%", "fifty percent"),
        ("$1, $2.50, £0.01", "one dollar, two dollars and fifty cents, one penny"),
        ("€1.5 million", "one point five million euros"),
        ("$1999", "one thousand nine hundred ninety-nine dollars"),
        ("at 9:05 or 10:00", "at nine oh five or ten o'clock"),
        ("agent 007", "agent zero zero seven"),
        ("mp3 and 4x", "mp three and four times"),
        ("version 1.2.3.", "version one point two point three."),
    ],
)
def test_numbers(written, spoken):
    assert normalize(written) == spoken


def test_spelling_can_be_turned_off_but_folding_cannot():
    assert normalize("“42”", spell_numbers=False) == '"42"'


def test_any_text_comes_out_clean():
    rng = random.Random(0)
    pieces = [
        *"0123456789" * 3,
        *"$£%.,:-—–'’“ \t\n\x00\u200b\ud800aé½²😀٣[]<>",
        "st",
        "s",
        " million",
        "9" * 400,
    ]
    for _ in range(1500):
        text = normalize("".join(rng.choices(pieces, k=rng.randint(0, 12))))
        assert not re.search(r"[0-9—–’“]|  |^ | $", text), text
        assert not any(unicodedata.category(char).startswith("C") for char in text)
        assert set(token_ids(phonemize(text))) <= set(range(len(token_list())))


def test_phonemes_keep_stress_and_punctuation():
    assert sentences("Hello, world. Yes?") == ["həlˈoʊ, wˈɜːld.", "jˈɛs?"]
    assert "".join(token_list()[number] for number in token_ids("jˈɛs?")) == "^_j_ˈ_ɛ_s_?_$"


def test_espeak_is_started_once_in_a_process_that_also_uses_piper():
    """A second start frees eSpeak's tables while they are in use, and now and then crashes."""
    program = """
from piper import espeakbridge
from voicemill.demo.recordings import speak
from voicemill.text.phonemes import phonemize

start = espeakbridge.initialize
espeakbridge.initialize = lambda folder: print("started") or start(folder)
phonemize("One.")
speak("john", ["Two."])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "started\n"


def test_double_brackets_are_text():
    assert phonemize("Say [[hello]].").replace(" ", "") == phonemize("Say hello.").replace(" ", "")
