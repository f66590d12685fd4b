from voicemill.training.records import TRAINED
from voicemill.workflow.training import force_if_unfinished


rule key_check:
    input:
        rules.data_folder.output,
        rules.text.output,
        rounds.wav_folders,
    output:
        WORK / "key_check.txt",
    log:
        LOGS / "key_check.log",
    params:
        as_json(lambda w: dict(recipe=project.recipe, rate=settings.sample_rate)),
    resources: **needs("key_check")
    shell:
        COMMAND


# Checkpoints go to results/training/, undeclared: Snakemake deletes a job's outputs before it starts.
# If this corpus and recipe are already trained for long enough, the job only points to that model.
rule train:
    input:
        rules.data_folder.output,
        rules.text.output,
        rules.key_check.output,
        BASE,
        force_if_unfinished(workflow, settings),
    output:
        RESULTS / TRAINED,
    log:
        LOGS / "train.log",
    params:
        as_json(lambda w: dict(recipe=project.recipe, train=settings.train)),
    threads: workflow.cores
    resources: **needs("train")
    shell:
        COMMAND


rule export:
    input:
        rules.train.output,
        rules.text.output,
        BASE,
    output:
        RESULTS / "voice/voice.onnx",
        RESULTS / "voice/voice.onnx.json",
        RESULTS / "voice/stages.zip",
        RESULTS / "voice/training.json",
        [RESULTS / "voice/weights.pth"] if settings.train.recipe == "warm" else [],
    log:
        LOGS / "export.log",
    params:
        as_json(lambda w: dict(text=settings.text)),
    resources: **needs("export")
    shell:
        COMMAND


rule evaluate:
    input:
        project.whisper,
        rules.fetch_speaker_encoder.output,
        rules.export.output,
        rules.text.output,
    output:
        WORK / "evaluation.json",
        RESULTS / "evaluation/speakers.tsv",
        directory(RESULTS / "evaluation/samples"),
    log:
        LOGS / "evaluate.log",
    threads: workflow.cores
    resources: **needs("evaluate")
    shell:
        COMMAND
