"""Cutting a reply into phrases, as it arrives."""

import itertools
import re
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from test_text_readings import READINGS

from voicemill.text.layout import LONGEST_SENTENCE, LONGEST_WORD, sentences
from voicemill.text.normalize import is_speakable
from voicemill.text.reading import phrases

REPLY = """\
## Your trip

**Good news! It is booked.** See [Terms. Conditions](https://example.org/a.b) or `a. b`.
The train leaves from the old station on the far side of the
Danube, which is a short walk from the hotel that you
chose last week.

1. Pack
2. Leave. Lock up!
   - keys

```sh
echo "Not read. At all."
```

| Day | Open |
|:----|-----:|
| Monday | ✅ |
---
Bye
"""
PHRASES = [
    ("start", "Your trip."),
    ("paragraph", "Good news!"),
    ("sentence", "It is booked."),
    ("sentence", "See Terms. Conditions or a. B."),
    (
        "sentence",
        "The train leaves from the old station on the far side of the Danube, "
        "which is a short walk from the hotel that you chose last week.",
    ),
    ("paragraph", "one, Pack."),
    ("item", "two, Leave."),
    ("sentence", "Lock up!"),
    ("item", "keys."),
    ("paragraph", "Day, Open."),
    ("item", "Monday, yes."),
    ("item", "Bye"),
]

# Pieces of real forms reach far more rules than random characters do.
FRAGMENTS = sorted({*re.findall(r"[A-Za-z]+|[0-9]+|.", READINGS + REPLY, re.DOTALL), *READINGS.split()})
ODD = [
    "```",
    "\n```\n",
    "\r\n",
    "\ufeff",
    "\ud800",
    "\0",
    "ſ",
    "İ",
    "٣",
    "⁄",
    "9" * 30,
    "0",
    "00",
    "9" * 1500,
]
texts = st.lists(st.sampled_from(FRAGMENTS) | st.sampled_from([" ", ". ", "\n", *ODD]) | st.text(max_size=3))
quick = settings(derandomize=True, database=None, deadline=None, max_examples=200)


def read(pieces):
    return [(phrase.after, phrase.words) for phrase in phrases(pieces, True, {"Yahoo!": "yah hoo"})]


@pytest.mark.parametrize("reply", [REPLY, REPLY.replace("\n", "\r\n"), f"\ufeff{REPLY}"])
def test_a_whole_reply(reply):
    assert read([reply]) == read(iter(reply)) == PHRASES


@pytest.mark.parametrize(
    "parts",
    [
        ["Ask Mr. Ito, e.g. today.", "Or J. Cole."],
        ["It is in the U.S.", "The U.S. Navy knows."],
        ["Come at 9 a.m. Monday or 3 p.m.", "Bring tea."],
        ["Is it No. 4?", "No.", "Sorry."],
        ['"Why?" she asked.', '"Go."', "He went."],
        ["Yahoo! Mail is up."],
    ],
)
def test_where_sentences_end(parts):
    assert [words for _, words in read([" ".join(parts)])] == [read([part])[0][1] for part in parts]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("Run: ```sh\nls\n```\nDone", ["Run:", "Done"]),
        ("````md\n```\ninner\n```\n````\nDone", ["Done"]),
        ("- ```\n  ls\n  ```\nDone", ["Done"]),
        ("```make all``` now\nDone", ["make all now", "Done"]),
        (f"See ![a](data:image/png;base64,{'Ab1/' * LONGEST_WORD}) here", ["See here"]),
        ("See\n~~~\nnever closed", ["See"]),
        ("[1]: https://example.org\n🎉 !?\n***", []),
    ],
)
def test_what_is_left_out(reply, words):
    assert [found for _, found in read([reply])] == words


@pytest.mark.parametrize("start", ["It is here. ", "Yes!\n", "# Title\n", "**Sure.** ", "At 5 p.m. Then "])
def test_a_sentence_comes_without_waiting_for_more(start):
    def model():
        yield from start
        pytest.fail("asked for more text")

    assert next(phrases(model(), True, {})).after == "start"


@pytest.mark.parametrize("unit", ["and on ", "a" * LONGEST_WORD + " ", "[a. ", "`a. ", "1, "])
def test_text_without_an_end_is_cut_into_bounded_parts(unit):
    parts = itertools.islice(sentences(itertools.repeat(unit), lambda word: False), 5)
    lengths = [len(part) for part in parts if isinstance(part, str)]
    assert 0 < max(lengths) <= LONGEST_SENTENCE + LONGEST_WORD + 1


@quick
@given(texts, st.lists(st.integers(0, 200)))
def test_the_split_does_not_matter(fragments, cuts):
    text = "".join(fragments)
    pieces = [text[start:end] for start, end in itertools.pairwise([0, *sorted(cuts), None])]
    assert read(pieces) == read([text]) == read(iter(text))


@quick
@given(texts)
def test_any_text_comes_out_as_words(fragments):
    for _, words in read(fragments):
        assert is_speakable(words) and words == " ".join(words.split())
        assert not re.search(r"[0-9*_#|~\[\]<>]", words)
        assert not any(unicodedata.category(char) in ("Cc", "Cf", "Cs", "Cn", "So") for char in words)


def test_plain_sentences_load_neither_library():
    program = """
import sys
from voicemill.text.reading import phrases
assert list(phrases(["Hello there."], True, {}))
assert not {"markdown_it", "num2words"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)
