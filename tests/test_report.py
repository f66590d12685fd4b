"""The page in Chromium, on records that are made up to hold every awkward case."""

import json
import math
import re

import numpy as np
import pytest
import soundfile as sf
from browser import page  # noqa: F401
from helpers import RATE, make_clip

from voicemill.config_files import load_settings
from voicemill.corpus.correction_files import find_files, read_corrections
from voicemill.corpus.records import (
    NOT_SELECTED,
    CleanedBatch,
    Corpus,
    Recording,
    Rejection,
    Utterance,
    Verdict,
)
from voicemill.evaluation.records import Evaluation, Score
from voicemill.files import write_json
from voicemill.report.coverage import EXAMPLES, PHONEME, coverage
from voicemill.report.page import Setup, selection_lines, write_page
from voicemill.report.talk import Talk
from voicemill.report.voice import EVALUATION, RECORD, TRAINING, Pair, record_voice, voice_data
from voicemill.text.phonemes import phonemize

# ruff: noqa: F811 (the fixture `page` is imported)

ODD = "</script><img src=x onerror=\"document.title='run'\"> {{ 7*7 }} <!--"
NAME = f"=Zoë #1 %41 {ODD}"
TALK, OTHER = f'{NAME}/-a "b"\t.mp3', "bob/b.wav"
CLIPS = 100


def verdict(speaker, hz, selected):
    pitch = {"f0_median_hz": hz, "f0_p10_hz": 0.8 * hz, "f0_p90_hz": 1.3 * hz} if hz else {}
    return Verdict(
        speaker=speaker, seconds=9, utterances=3, selected=selected, reason=f"why {speaker}", **pitch
    )


class Site:
    """Clip n starts at 3n seconds, and the last is the most doubtful."""

    talk, names = Talk(), (TALK, OTHER)

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results #1"
        self.batch = self.results / "work" / "b" / "audio.json"
        recordings = [
            Recording(name=OTHER, offset=0, length=10 * RATE, gain=1, damage=[]),
            Recording(name=TALK, offset=10 * RATE, length=310 * RATE, gain=1, damage=[]),
        ]
        CleanedBatch(recordings=recordings).save(self.batch)
        sf.write(self.batch.with_suffix(".flac"), np.zeros(320 * RATE, np.int16), RATE)
        sf.write(self.results / "a.wav", np.zeros(2 * RATE), RATE)
        clips = [
            make_clip(
                recording=TALK, start=3 * n, end=3 * n + 2, text=f"Clip {n} {ODD}", confidence=1 - n / 500
            )
            for n in range(CLIPS)
        ]
        self.corpus = Corpus(
            verdicts=[verdict("bob", 200, False), verdict(NAME, 100, True), verdict("mute", None, False)],
            utterances=[
                Utterance(
                    id=str(n), speaker=NAME, wav="a.wav", samples=1, digest="", clip=clip, phonemes="tʃˈiː"
                )
                for n, clip in enumerate(clips)
            ],
            rejected={
                NAME: [
                    Rejection(recording=TALK, start=301, end=302, reason="music: held tones"),
                    Rejection(recording=TALK, start=304, end=307, reason="doubtful text: confidence 0.50"),
                ],
                "bob": [Rejection(recording=OTHER, start=2, end=5, reason=NOT_SELECTED)],
                "mute": [Rejection(recording="mute/a.mp3", reason="empty file")],
            },
        )

    def corrections(self):
        return read_corrections(find_files(self.folder / "corrections.tsv"), self.names)

    def open(self, page, view=""):
        path = self.folder / "corrections.tsv"
        rows = [{**row.model_dump(), "source": row.source} for row in self.corrections()]
        corrections = {"path": str(path), "files": [file.name for file in find_files(path)], "rows": rows}
        setup = Setup(rate=RATE, select=load_settings().select, corrections=corrections, voice="settings")
        write_page(self.corpus, self.talk, [self.batch], setup, self.results / "report.html")
        page.goto("about:blank")
        page.goto(f"{(self.results / 'report.html').as_uri()}#{view}")

    def save(self, page):
        with page.expect_download() as download:
            page.keyboard.press("Control+s")
        download.value.save_as(self.folder / download.value.suggested_filename)
        return {(row.action, row.start, row.end, row.value) for row in self.corrections()}

    def train(self):
        history = [
            {"step": 0, "seconds": 0, "train": {"mel": 2.0, ODD: math.nan}, "valid": {}},
            {"step": 10, "seconds": 1, "train": {"mel": 1.0, ODD: 1.0}, "valid": {"mel": 1.5}},
        ]
        training = {"steps": 10, "seconds": 1, "recipe": "warm", "device": "cpu", "history": history}
        write_json(self.results / TRAINING, training)
        score = Score(speaker=NAME, sample="a.wav", wer=40, likeness=0.8, nearest_speaker=NAME, heard=ODD)
        Evaluation(scores=[score]).save(self.results / EVALUATION)
        pairs = {NAME: Pair(text=ODD, real="a.wav", synthesised="a.wav", held_out=True)}
        record_voice(self.corpus, "settings", pairs, self.results).save(self.results / RECORD)


@pytest.fixture
def site(tmp_path):
    return Site(tmp_path)


def go(page, tab):
    page.get_by_role("navigation").get_by_role("link", name=tab, exact=True).click()
    page.wait_for_selector(f"nav [aria-current]:text-is('{tab}')")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def test_every_view_shows_names_and_transcripts_as_text(site, page):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    site.train()
    site.open(page)
    assert page.locator(".chart tbody th").all_text_contents() == [NAME, "bob", "mute"]
    assert page.locator(".reason").all_text_contents()[:2] == [f"Selected: why {NAME}", "Left out: why bob"]
    line = page.locator(".selected .line").bounding_box()
    low, high = (dot.bounding_box() for dot in page.locator(".median").all())
    assert low["x"] < line["x"] < high["x"]
    assert page.inner_text(".files").startswith("mute/a.mp3")

    page.click(".chart tbody th a")
    assert page.locator(".clip textarea").first.input_value() == f"Clip 99 {ODD}"
    assert page.locator(".clip").count() < CLIPS
    page.get_by_label("Find words").fill("clip 0 ")
    assert page.locator(".clip textarea").input_value() == f"Clip 0 {ODD}"
    go(page, "Recordings")
    assert page.text_content(".timeline h3").startswith(TALK)
    go(page, "Coverage")
    assert "ʒ as in measure" in page.inner_text(".banner")
    go(page, "Voice")
    assert page.locator("figcaption").all_text_contents() == ["mel", ODD]
    assert page.locator("polyline").count() == 3
    assert page.text_content(".scores tbody th") == f"{NAME}unintelligible (40% word errors)"
    assert page.locator("img").count() == 0 and page.title() != "run"
    assert all(url.startswith("file:") for url in requests)


def test_a_stretch_plays_from_its_start_to_its_end(site, page):
    site.open(page, "recordings")
    music, kept = page.locator(".stretch.music"), page.locator(".stretch.kept").first
    colour = "stretch => getComputedStyle(stretch).backgroundColor"
    assert music.evaluate(colour) != kept.evaluate(colour)
    page.evaluate("""() => {
        const audio = document.querySelector("audio");
        audio.onseeking = () => (window.from = audio.currentTime);
        audio.onpause = () => (window.heard = [window.from, audio.currentTime]);
    }""")
    music.click()
    assert "music: held tones" in page.inner_text(".panel")
    start, end = page.wait_for_function("() => window.heard").json_value()
    assert 311 <= start < 312 <= end < 320

    site.batch.with_suffix(".flac").write_bytes(b"")  # as tidying leaves it
    page.reload()
    music.click()
    page.wait_for_selector("#notice:has-text('Cannot play work/b/audio.flac')")
    assert "voicemill tidy --undo" in page.inner_text("#notice")


def test_the_keyboard_reaches_every_clip(site, page):
    site.open(page, "clips")
    page.get_by_label("Play as I move").uncheck()
    page.locator(".clip").first.focus()
    press(page, *["ArrowDown"] * (CLIPS + 1))
    assert page.locator(".clip:focus textarea").input_value() == f"Clip 0 {ODD}"


def test_saving_loses_no_correction(site, page):
    own = site.folder / "corrections.tsv"
    quoted = '"' + TALK.replace('"', '""') + '"'
    own.write_text(f"action;recording;start;end;value\ndrop;{quoted};0;2\ndrop;{quoted};291;293\n", "utf-16")
    site.open(page, "clips")
    # After the page was built.
    own.write_text(f"{own.read_text('utf-16')}skip;{OTHER};1;2\n", "utf-16")
    old = {("drop", 0, 2, ""), ("skip", 1, 2, "")}

    press(page, "Enter", "Control+a")
    page.keyboard.insert_text('="Déjà"\tvu, d')
    press(
        page, "Enter", "j", "d", "j", "u", "j", "e", "x", "Escape", "j", "e", "Control+a", "Delete", "Enter"
    )
    assert page.locator(".clip:focus textarea").input_value() == f"Clip 95 {ODD}"
    page.reload()
    assert page.inner_text("#save") == "Save 3 changes"
    text = ("text", 297, 299, '="Déjà" vu, d')
    assert site.save(page) == old | {text, ("drop", 294, 296, "")}
    (file,) = site.folder.glob("corrections-*")
    assert "format\t\t\t\t1\t" in file.read_text("utf-8-sig")
    assert not re.search(r'(^|\t)"?[=+@-]', file.read_text("utf-8-sig").replace('"\t.mp3', ""), re.M)

    # Taking back what is already in a saved file.
    page.locator(".clip").nth(1).get_by_role("button", name="Keep").click()
    go(page, "Recordings")
    page.locator(".stretch.words").click()
    page.get_by_label("What is said").fill("Rescued.")
    page.locator(".stretch.kept").nth(2).click()
    press(page, "Shift+ArrowRight")
    page.get_by_role("button", name="Do not use this stretch").click()
    now = old | {text, ("text", 304, 307, "Rescued."), ("skip", 6, 11, "")}
    assert site.save(page) == now

    site.open(page, "corrections")
    assert page.inner_text("#save") == "Nothing to save"
    page.locator("tr", has_text="Déjà").get_by_role("button", name="Undo").click()
    assert site.save(page) == now - {text}


def test_a_voice_is_shown_only_with_what_it_was_made_from(site):
    def state(settings="settings"):
        return voice_data(site.corpus, settings, site.results)["state"]

    assert state() == "none"
    site.train()
    assert (state(), state("other settings")) == ("current", "stale")
    site.corpus.utterances[0].text = "Corrected."
    assert voice_data(site.corpus, "settings", site.results) == {"state": "stale"}
    site.train()
    (site.results / TRAINING).write_text(json.dumps({"steps": 20}))
    assert state() == "stale"


@pytest.mark.parametrize(
    ("settings", "pitches"),
    [
        ({}, [200]),
        ({"include": ["b"]}, [100]),
        ({"order": "highest"}, [100]),
        ({"order": "spread", "max_f0_hz": 250}, [250]),
    ],
)
def test_the_selection_line(settings, pitches):
    verdicts = [verdict("a", 100, True), verdict("b", 200, True), verdict("c", 300, False)]
    lines = selection_lines(verdicts, load_settings(overrides={"select": settings}).select)
    assert [line["hz"] for line in lines] == pitches


def test_each_example_word_has_its_phoneme():
    heard = {symbol: PHONEME.findall(phonemize(re.sub(r"\W", "", word))) for symbol, word in EXAMPLES.items()}
    assert [symbol for symbol, own in heard.items() if symbol not in own] == []


def test_coverage_counts_whole_phonemes(site):
    found = {
        own["symbol"]: (own["count"], own["lacking"]) for own in coverage(site.corpus.utterances)["phonemes"]
    }
    assert (found["tʃ"], found["i"], found["t"]) == ((CLIPS, []), (CLIPS, []), (0, [NAME]))
