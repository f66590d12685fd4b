# The corpus for other trainers. No rule declares its whole folder, so the checkpoints and notes that users
# keep there survive. The data folder is an input because its job gives out the speaker ids.
from voicemill.workflow.exports import export_params

EXPORTED = [*rules.text.output, *rules.data_folder.output, rounds.wav_folders]


rule export_vits2:
    input:
        *EXPORTED,
    output:
        directory(RESULTS / "vits2/wavs"),
        [RESULTS / "vits2" / f"{name}.txt" for name in ("train", "val", "test", "vocab")],
        RESULTS / "vits2/config.yaml",
    log:
        LOGS / "export_vits2.log",
    params:
        export_params(project, "vits2"),
    threads: 8
    resources: **needs("export_vits2")
    shell:
        COMMAND


rule export_ljspeech:
    input:
        *EXPORTED,
    output:
        directory(RESULTS / "ljspeech/wavs"),
        directory(RESULTS / "ljspeech/speakers"),
        RESULTS / "ljspeech/metadata.csv",
        RESULTS / "ljspeech/piper.csv",
    log:
        LOGS / "export_ljspeech.log",
    params:
        export_params(project, "ljspeech"),
    resources: **needs("export_ljspeech")
    shell:
        COMMAND


rule export_huggingface:
    input:
        *EXPORTED,
    output:
        directory(RESULTS / "huggingface/data"),
        RESULTS / "huggingface/README.md",
    log:
        LOGS / "export_huggingface.log",
    params:
        export_params(project, "huggingface"),
    resources: **needs("export_huggingface")
    shell:
        COMMAND


rule vits2:
    input:
        *CORPUS,
        rules.export_vits2.output,
    localrule: True


rule ljspeech:
    input:
        *CORPUS,
        rules.export_ljspeech.output,
    localrule: True


rule huggingface:
    input:
        *CORPUS,
        rules.export_huggingface.output,
    localrule: True
