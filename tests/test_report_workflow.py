"""The report and the corrections through real Snakemake: from the page to the corpus and back."""

import soundfile as sf
from browser import page  # noqa: F401
from helpers import jobs_run

# ruff: noqa: F811 (the fixture `page` is imported)

TRAINING = {"fetch_base", "key_check", "train", "export", "evaluate", "report_voice"}


def show(page, project, view):
    page.goto("about:blank")
    page.goto(f"{(project.results / 'report.html').as_uri()}#{view}")


def hear(page, button):
    """The seconds of the file that the button plays."""
    button.click()
    return page.wait_for_function("() => document.querySelector('audio').duration").json_value()


def test_the_default_target_shows_the_voice(built, page):
    assert f"Report: {(built.results / 'report.html').as_uri()}" in built.first_run
    show(page, built, "voice")
    assert page.locator(".scores tbody tr").count() == 2
    spoken = sf.info(built.results / "evaluation" / "held_out" / "john.wav").duration
    assert abs(hear(page, page.get_by_label("john, synthesised")) - spoken) < 0.01
    assert hear(page, page.get_by_label("john, real")) >= 2
    show(page, built, "speakers")
    assert hear(page, page.get_by_label("Hear NA")) > 2


def test_the_report_never_trains_nor_shows_a_stale_voice(project, page):
    assert "Nothing to be done" in project.run("report")
    project.configure(train={"max_minutes": 500})
    assert jobs_run(project.run("report")) == {"report_corpus", "report"}
    show(page, project, "voice")
    assert "out of date" in page.inner_text("h2") and "word errors" not in page.inner_text("main")


def test_corrections_go_from_the_page_into_the_corpus(project, page):
    before, other = project.table("utterances"), project.mtimes("**/john/**/*")
    show(page, project, "clips/007")
    fixed, dropped = (own.input_value() for own in page.locator("textarea").all()[:2])
    page.locator("textarea").first.fill("It costs $5, Zoë.")
    page.locator(".drop").nth(1).click()
    with page.expect_download() as download:
        page.click("#save")
    file = project.folder / download.value.suggested_filename
    download.value.save_as(file)

    jobs = jobs_run(project.run("report"))
    assert {job for job in jobs if " " in job} == {"correct 007", "dump 007"} and not jobs & TRAINING
    assert project.mtimes("**/john/**/*") == other
    after = project.table("utterances")
    assert {row["text"] for row in before if row not in after} == {fixed, dropped}
    assert [(row["text"], row["corrected"]) for row in after if row not in before] == [
        ("It costs five dollars, Zoë.", "true")
    ]
    show(page, project, "voice")
    assert "out of date" in page.inner_text("h2")
    assert page.inner_text("#save") == "Nothing to save"

    # Saved again, in another encoding and order.
    header, *rows = file.read_text("utf-8-sig").splitlines()
    file.write_text("\r\n".join([header, *reversed(rows)]), "utf-16")
    assert "Nothing to be done" in project.run("corpus")

    file.unlink()
    project.run("report")
    assert project.table("utterances") == before
    show(page, project, "voice")
    assert page.locator(".scores").count() == 1


def test_a_skipped_recording_is_not_used(project):
    (project.folder / "corrections.tsv").write_text("action,recording,start,end\nskip,john/a.mp3\n")
    output = project.run("corpus")
    assert {job for job in jobs_run(output) if " " in job} == {
        f"{rule} john" for rule in ("rank", "pitch", "transcribe", "dump")
    }
    assert "Corrections: 1, from corrections.tsv." in output
    assert {row["recording"] for row in project.table("utterances") if row["speaker"] == "john"} == {
        "john/a.wav"
    }
