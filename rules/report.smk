# The page has no input from training, so building it can never start any. It shows the voice only
# if report_voice has recorded one for this very corpus and these settings.
REPORT_PARAMS = as_json(
    lambda w: dict(
        rate=settings.sample_rate,
        select=settings.select,
        speakers=project.speakers.folders,
        corrections=project.corrections.for_report(),
        voice=[project.recipe, project.base_params(), settings.train, settings.split, settings.text],
    )
)


def batch_records(wildcards):
    return [path for folder in project.batches for path in project.folder_files(folder, "audio.json")]


def talk_records(wildcards):
    return [*FOUND, *project.folder_files(MIXED_FOLDER, "clips.json", "voices.json")]


rule report_corpus:
    input:
        rules.text.output,
        batch_records,
        talk_records,
    output:
        RESULTS / "report.html",
    log:
        LOGS / "report_corpus.log",
    params:
        REPORT_PARAMS,
    resources: **needs("report_corpus")
    localrule: True
    priority: 1  # so that it is there to look at during training
    shell:
        COMMAND


# Writes the page again, with the voice.
rule report_voice:
    input:
        rules.report_corpus.output,
        rules.text.output,
        rules.data_folder.output,
        rules.export.output,
        rules.evaluate.output,
        batch_records,
        talk_records,
    output:
        WORK / "reported_voice.json",
        directory(RESULTS / "evaluation/held_out"),
    log:
        LOGS / "report_voice.log",
    params:
        REPORT_PARAMS,
    resources: **needs("report_voice")
    localrule: True
    shell:
        COMMAND
