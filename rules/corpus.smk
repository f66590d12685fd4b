# The rules over all speakers. voicemill.workflow.rounds explains the two checkpoints.
SELECT_PARAMS = as_json(
    lambda w: dict(select=settings.select, speakers=project.names, excluded=project.speakers.excluded)
)


checkpoint select_speakers:
    input:
        rounds.of_everyone("pitch.json"),
    output:
        WORK / "selection/round0/selection.json",
    log:
        LOGS / "select_speakers.log",
    params:
        SELECT_PARAMS,
    resources: **needs("select_speakers")
    shell:
        COMMAND


checkpoint confirm_speakers:
    input:
        rounds.of_everyone("pitch.json"),
        rounds.to_confirm,
    output:
        WORK / "selection/round{round}/selection.json",
    log:
        LOGS / "confirm_speakers/{round}.log",
    params:
        SELECT_PARAMS,
    resources: **needs("confirm_speakers")
    shell:
        COMMAND


rule gather:
    input:
        rounds.of_everyone("ranking.json"),
        lambda w: project.folder_files(MIXED_FOLDER, "clips.json"),
        rounds.to_gather,
    output:
        WORK / "gathered.json",
    log:
        LOGS / "gather.log",
    params:
        as_json(lambda w: dict(speakers=project.names, left_out=project.inventory.left_out)),
    resources: **needs("gather")
    shell:
        COMMAND


rule text:
    input:
        rules.gather.output,
    output:
        project.corpus_file,
    log:
        LOGS / "text.log",
    params:
        as_json(lambda w: dict(text=settings.text)),
    resources: **needs("text")
    shell:
        COMMAND


rule tables:
    input:
        rules.text.output,
    output:
        RESULTS / "corpus/utterances.tsv",
        RESULTS / "corpus/speakers.tsv",
        RESULTS / "corpus/rejected.tsv",
        RESULTS / "corpus/mismatches.tsv",
    log:
        LOGS / "tables.log",
    resources: **needs("tables")
    shell:
        COMMAND


rule data_folder:
    input:
        rules.text.output,
    output:
        [RESULTS / "espnet" / name for name in DATA_FILES],
    log:
        LOGS / "data_folder.log",
    params:
        as_json(lambda w: dict(split=settings.split)),
    resources: **needs("data_folder")
    shell:
        COMMAND
