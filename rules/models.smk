# Models are fetched where Snakemake runs: a cluster's compute nodes are often offline.


rule fetch_whisper:
    output:
        directory(WORK / "whisper/{model}"),
    log:
        LOGS / "fetch_whisper/{model}.log",
    params:
        as_json(lambda w: dict(model=project.whisper_model(w.model))),
    localrule: True
    priority: 1
    resources: **needs("fetch_whisper")
    shell:
        COMMAND


rule fetch_speaker_encoder:
    output:
        WORK / "speaker_encoder.onnx",
    log:
        LOGS / "fetch_speaker_encoder.log",
    localrule: True
    priority: 1
    resources: **needs("fetch_speaker_encoder")
    shell:
        COMMAND


rule fetch_overlap:
    output:
        WORK / "overlap.onnx",
    log:
        LOGS / "fetch_overlap.log",
    params:
        as_json(lambda w: project.overlap_params()),
    localrule: True
    priority: 1
    resources: **needs("fetch_overlap")
    shell:
        COMMAND


rule fetch_base:
    output:
        directory(WORK / "base"),
    log:
        LOGS / "fetch_base.log",
    params:
        as_json(lambda w: project.base_params()),
    localrule: True
    priority: 1
    resources: **needs("fetch_base")
    shell:
        COMMAND


# The espnet recipe can do without.
BASE = rules.fetch_base.output if project.base else []
