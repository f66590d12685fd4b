"""The found speakers in Chromium. What the page saves goes through the real reader and the real naming."""

import csv
import random
from dataclasses import replace

import numpy as np
import pytest
import soundfile as sf
from browser import page  # noqa: F401
from helpers import RATE, make_clip
from test_report import ODD, Site, go, verdict

from voicemill.corpus.correction_files import read_corrections
from voicemill.corpus.people.naming import find_people
from voicemill.corpus.people.records import Sound, Sounds, Voice
from voicemill.corpus.people.register import Register
from voicemill.corpus.records import NOT_SELECTED, CleanedBatch, Corpus, Recording, Rejection
from voicemill.errors import VoicemillError
from voicemill.report.talk import Talk

# ruff: noqa: F811 (the fixture `page` is imported)

SECONDS = 100
FOLDER = "Ann  Lee"
# Who speaks in each show. A has a folder, as has F, who is in none. E sounds a little like C.
SHOWS = {"1.mp3": "ABC", "2.mp3": "BCD", "=3.mp3": "BEA", "4.mp3": "BD"}


def sound(person):
    centre = np.eye(256)[ord(person)] + 0.5 * (person == "E") * np.eye(256)[ord("C")]
    centre = (centre / np.linalg.norm(centre)).tolist()
    return Sound(centre=centre, levelled=centre, usual_likeness=0.9, seconds=30)


class Shows(Site):
    """People take turns of 8 s, each of them one clip. B's first in a show is noisy."""

    names = (*SHOWS, "jingle.mp3")

    def __init__(self, folder):
        self.folder, self.results = folder, folder / "results"
        self.batch = self.results / "work" / "b" / "audio.json"
        recordings = [
            Recording(name=name, offset=n * SECONDS * RATE, length=SECONDS * RATE, gain=1, damage=[])
            for n, name in enumerate(self.names)
        ]
        CleanedBatch(recordings=recordings).save(self.batch)
        sf.write(self.batch.with_suffix(".flac"), np.zeros(5 * SECONDS * 8000, np.int16), 8000)
        voices, clips = [], []
        for show, people in SHOWS.items():
            for place, person in enumerate(people):
                turns = [(30 * n + 10 * place + 1, 30 * n + 10 * place + 9) for n in range(3)]
                own = {"batch": "b", "recording": show}
                voices.append(Voice(**own, digest=show, label=person, turns=turns, sound=sound(person)))
                clips += [make_clip(**own, start=start, end=end, voice=person) for start, end in turns]
                clips[-3].quality.snr_db -= 25 * (person == "B")
        folders = {FOLDER: Sounds(sounds=[sound("A")]), "fay": Sounds(sounds=[sound("F")])}
        self.talk, self.register = Talk(voices=voices, clips=clips, folders=folders), Register()

    def run(self):
        """Each speaker's parts, such as "B1", and whether they are excluded."""
        folders = {name: own.sounds for name, own in self.talk.folders.items()}
        people = find_people(self.talk.voices, folders, self.corrections(), self.register, ())
        self.talk, owners = replace(self.talk, people=people), people.owners()
        rejected = {name: [] for name in [*folders, *people.speakers]}
        for clip in self.talk.clips:
            rejected[owners[clip.part]].append(clip.rejection(NOT_SELECTED))
        verdicts = [verdict(name, 100, True) for name in rejected]
        rejected[""] = [
            Rejection(recording="empty.mp3", reason="empty file"),
            *(Rejection(recording=name, start=90, end=94, reason="no speech") for name in self.names),
            *(Rejection(recording=name, start=94, end=99, reason="doubtful speaker") for name in self.names),
        ]
        self.corpus = Corpus(verdicts=verdicts, utterances=[], rejected=rejected)
        return {
            name + "!" * own.excluded: {part.label + part.recording[-5] for part in own.parts}
            for name, own in people.speakers.items()
        }

    def open(self, page, view="found"):
        self.run()
        super().open(page, view)

    def apply(self, page):
        """Saves and runs. The workflow must then have the speakers that the page has shown."""
        shown = on_show(page)
        if page.is_enabled("#save"):
            self.save(page)
        self.open(page)
        assert on_show(page) == shown and page.inner_text("#save") == "Nothing to save"
        assert page.get_by_text("from the next run").count() == 0
        return self.run()


@pytest.fixture
def shows(tmp_path):
    return Shows(tmp_path)


FOUND = {
    FOLDER: {"A1", "A3"},
    "voice01": {"B1", "B2", "B3", "B4"},
    "voice03": {"C1", "C2"},
    "voice04": {"D2", "D4"},
    "voice05": {"E3"},
}


def on_show(page):
    return page.locator(".person").evaluate_all("""cards => cards.map((card) => [
        card.ariaLabel, card.matches(".excluded"), [...card.querySelectorAll(".parts .play")].map((own) => own.title).sort(),
    ]).sort()""")  # noqa: E501


def card(page, name):
    names = page.locator(".person").evaluate_all("cards => cards.map((card) => card.ariaLabel)")
    return page.locator(".person").nth(names.index(name))


def rename(page, name, new):
    card(page, name).get_by_label("Name", exact=True).fill(new)
    page.keyboard.press("Enter")


def merge(page, name, other):
    choice = card(page, name).get_by_label("Same person as")
    choice.focus()
    choice.select_option(other)
    card(page, name).get_by_role("button", name="Merge").click()


def click(element, name):
    element.get_by_role("button", name=name, exact=True).click()


def test_each_speaker_can_be_heard_in_each_recording(shows, page):
    assert shows.run() == FOUND
    shows.open(page)
    assert "consent" in page.inner_text(".banner")
    assert card(page, "voice01").locator("th").all_text_contents() == list(SHOWS)
    page.evaluate("""() => {
        const audio = document.querySelector("audio");
        audio.onseeking = () => (window.from = audio.currentTime);
    }""")
    card(page, "voice01").locator("tr", has_text="2.mp3").locator(".play").first.click()
    assert SECONDS + 31 <= page.wait_for_function("() => window.from").json_value() < SECONDS + 39
    choice = card(page, "voice05").get_by_label("Same person as")
    choice.focus()
    first, *others = choice.locator("optgroup option").all_text_contents()
    assert (first, set(others)) == ("voice03", {FOLDER, "fay", "voice01", "voice04"})


def test_naming_merging_splitting_and_excluding(shows, page):
    shows.open(page)
    # The click that ends the typing counts too.
    card(page, "voice04").get_by_label("Name", exact=True).fill("Dan")
    click(card(page, "voice04"), "Exclude")
    merge(page, "voice05", "voice03")
    rename(page, "voice03", "Cy")
    click(card(page, "voice01").locator("tr", has_text="4.mp3"), "Someone else")
    rename(page, "someone at 0:31 of 4.mp3", "ann_lee")
    assert shows.apply(page) == {
        FOLDER: {"A1", "A3", "B4"},
        "voice01": {"B1", "B2", "B3"},
        "Cy": {"C1", "C2", "E3"},
        "Dan!": {"D2", "D4"},
    }
    # Never on B's noisy clip.
    assert {row.start for row in shows.corrections() if row.value == "voice01"} == {31, 41}

    click(card(page, "Cy"), "Separate voice05")
    rename(page, "Cy", "")
    click(card(page, FOLDER), "Separate voice01")
    go(page, "Corrections")
    for action in ("Name", "Exclude"):
        click(page.locator("tr", has_text="Dan").filter(has_text=action), "Undo")
    go(page, "Found speakers")
    assert shows.apply(page) == FOUND
    assert shows.corrections() == []


def test_the_last_step_can_be_undone(shows, page):
    shows.open(page)
    before = on_show(page)
    merge(page, "voice05", "voice03")
    assert page.inner_text("#save") == "Save 2 changes"
    click(page.locator("#notice"), "Undo")
    assert (on_show(page), page.inner_text("#save")) == (before, "Nothing to save")


def test_nobody_who_was_excluded_comes_back_by_a_split(shows, page):
    shows.open(page)
    click(card(page, "voice04"), "Exclude")
    click(card(page, "voice04").locator("tr").first, "Someone else")
    found = shows.apply(page)
    assert (found["someone at 0:21 of 2.mp3!"], found["voice04!"]) == ({"D2"}, {"D4"})
    click(card(page, FOLDER), "Exclude")
    click(card(page, FOLDER), "Separate voice02")
    assert f"The folder {FOLDER} is no longer excluded" in page.text_content("#notice")


def test_a_name_replaces_those_written_by_hand(shows, page):
    rows = "name,1.mp3,72,74,Bo\nname,2.mp3,2,4,Bo\n"
    (shows.folder / "corrections.tsv").write_text(f"action,recording,start,end,value\n{rows}")
    shows.open(page)
    rename(page, "Bo", "BO")
    assert shows.apply(page)["BO"] == FOUND["voice01"]
    rename(page, "BO", "")
    rename(page, "voice01", "Bea")
    go(page, "Corrections")
    click(page.locator("tr.undone", has_text="1.mp3"), "Restore")
    go(page, "Found speakers")
    assert shows.apply(page)["BO"] == FOUND["voice01"]


@pytest.mark.parametrize(
    "names",
    [("007", "NA", "=x", ODD), ("'007", "'t Hart", "#NAME?", "true"), ("'=1", "-1", "Mar 1", "__proto__")],
)
def test_names_stay_text(shows, page, names):
    shows.open(page)
    found = list(FOUND)[1:]
    for old, new in zip(found, names, strict=True):
        rename(page, old, new)
    assert shows.apply(page) == {FOLDER: FOUND[FOLDER]} | {
        new: FOUND[old] for old, new in zip(found, names, strict=True)
    }
    assert page.locator("img").count() == 0
    (file,) = shows.folder.glob("corrections-*")
    version, *rows = csv.DictReader(file.read_text("utf-8-sig").splitlines(), delimiter="\t")
    assert version["value"] == "2"
    assert {row["value"] for row in rows if not row["value"].startswith("'")} <= {"NA", "__proto__"}


@pytest.mark.parametrize("seed", range(3))
def test_the_workflow_does_what_the_page_shows(shows, page, seed):
    """After any steps, also with names from an RTTM file and with speech under noise."""
    rng, voices = random.Random(seed), shows.talk.voices
    for voice in voices:
        if seed and voice.label == "D":
            voice.name = "Dora"
    voices.append(Voice(batch="b", recording="4.mp3", digest="", label="b", turns=[(21, 29)], spoiled_of="B"))
    shows.open(page)
    for _ in range(4):
        for _ in range(4):
            if rng.random() < 0.5:
                name = rng.choice(on_show(page))[0]
                rename(page, name, rng.choice(["", "Pat", "pat", "fay", "voice01", "dora"]))
            else:
                buttons = page.locator(".person button:not(.play)")
                buttons.nth(rng.randrange(buttons.count())).dispatch_event("click")
        assert any({"B4", "b4"} <= parts for parts in shows.apply(page).values())


def test_what_is_nobodys_is_on_the_timeline_and_is_no_unusable_file(shows, page):
    shows.open(page)
    click(card(page, "voice05"), "Exclude")
    go(page, "Speakers")
    assert page.locator(".files li").all_text_contents() == [
        "empty.mp3empty file",
        "jingle.mp3doubtful speaker (5 s), no speech (4 s)",
    ]
    assert "doubtful speaker25 s" in page.text_content(".legend")
    page.get_by_label("Recordings of voice05").click()
    page.wait_for_selector(".timeline")
    kinds = page.locator(".stretch").evaluate_all("all => all.map((own) => own.classList[1])")
    assert kinds == ["others", "spare", "others"] * 3 + ["nobodys"] * 2
    assert page.locator(".struck").count() == 0
    page.locator(".stretch").first.click()
    assert "someone else: voice01" in page.inner_text(".panel")


def test_a_name_that_a_spreadsheet_has_spoiled_is_refused(tmp_path):
    (file := tmp_path / "corrections.tsv").write_text("action,recording,start,end,value\nname,a,1,2,#NAME?")
    with pytest.raises(VoicemillError, match="line 2: a spreadsheet took the name for a formula"):
        read_corrections([file], ["a"])
