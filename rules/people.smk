# The recordings that hold several people. Without any, none of these rules runs.
MIXED = WORK / "recordings" / MIXED_FOLDER / "{batch}"


ruleorder: diarize > segment


rule diarize:
    input:
        MIXED / "audio.flac",
        MIXED / "audio.json",
        rules.fetch_speaker_encoder.output,
    output:
        MIXED / "clips.json",
        MIXED / "voices.json",
    log:
        LOGS / "diarize/{batch}.log",
    params:
        as_json(
            lambda w: dict(
                sources=project.batches[MIXED_FOLDER][w.batch],
                turns=project.inventory.turn_files(project.batches[MIXED_FOLDER][w.batch]),
                ready=project.ready(MIXED_FOLDER, w.batch),
                segment=settings.segment,
            )
        ),
    resources: **needs("diarize")
    shell:
        COMMAND


# Whose voice a speaker's folder holds, so that the same person can be known in the mixed recordings.
rule voiceprint:
    input:
        lambda w: project.folder_files(w.speaker, "clips.json", "audio.flac", "audio.json"),
        rules.fetch_speaker_encoder.output,
    output:
        WORK / "voiceprints/{speaker}/sounds.json",
    log:
        LOGS / "voiceprint/{speaker}.log",
    params:
        as_json(lambda w: dict(skips=project.corrections.of_folder(w.speaker, "skip"))),
    resources: **needs("voiceprint")
    shell:
        COMMAND


checkpoint find_speakers:
    input:
        lambda w: project.folder_files(MIXED_FOLDER, "voices.json", "audio.json"),
        expand(rules.voiceprint.output, speaker=project.speakers.folders),
    output:
        project.speakers.table,
        directory(RESULTS / "corpus/rttm"),
    log:
        LOGS / "find_speakers.log",
    params:
        as_json(
            lambda w: dict(
                speakers=project.speakers.folders,
                corrections=project.corrections.of_folder(MIXED_FOLDER),
                named=settings.named,
                rate=settings.sample_rate,
            )
        ),
    resources: **needs("find_speakers")
    shell:
        COMMAND


FOUND = [*rules.find_speakers.input[1:], *rules.find_speakers.output] if project.inventory.mixed else []
