# One job for each speaker. None reads the selection, so a change to one speaker reruns no other.
SPEAKER = WORK / "speakers/{speaker}"


def overlap_model(wildcards):
    is_in_talk = wildcards.speaker == UNKNOWN or project.speakers.found(wildcards.speaker).parts
    return rules.fetch_overlap.output if is_in_talk and settings.diarize.overlap_model else []


rule rank:
    input:
        lambda w: project.batch_files(w.speaker, "clips.json"),
        lambda w: project.mixed_files(w.speaker, "voices.json"),
        project.cleaned,
        rules.fetch_speaker_encoder.output,
        overlap_model,
    output:
        SPEAKER / "ranking.json",
    log:
        LOGS / "rank/{speaker}.log",
    params:
        as_json(
            lambda w: dict(
                parts=project.speakers.found(w.speaker).parts,
                quota=settings.select.quota,
                skips=project.corrections.skips(w.speaker),
            )
        ),
    resources: **needs("rank")
    shell:
        COMMAND


rule pitch:
    input:
        rules.rank.output,
        project.cleaned,
    output:
        SPEAKER / "pitch.json",
    log:
        LOGS / "pitch/{speaker}.log",
    params:
        as_json(lambda w: dict(speaker=project.names[w.speaker])),
    resources: **needs("pitch")
    shell:
        COMMAND


rule transcribe:
    input:
        project.whisper,
        rules.fetch_speaker_encoder.output,
        overlap_model,
        rules.rank.output,
        project.cleaned,
    output:
        SPEAKER / "transcript.json",
    log:
        LOGS / "transcribe/{speaker}.log",
    params:
        as_json(
            lambda w: dict(
                given=project.given(w.speaker),
                quota=settings.select.quota,
                spell_numbers=settings.text.spell_numbers,
            )
        ),
    threads: lambda w: project.transcribe_threads(workflow.cores)
    resources: **needs("transcribe")
    shell:
        COMMAND


rule correct:
    input:
        project.whisper,
        rules.fetch_speaker_encoder.output,
        overlap_model,
        rules.rank.output,
        rules.transcribe.output,
        project.cleaned,
    output:
        WORK / "corrected/{speaker}/transcript.json",
    log:
        LOGS / "correct/{speaker}.log",
    params:
        as_json(
            lambda w: dict(
                corrections=project.corrections.of_clips(w.speaker),
                given=project.given(w.speaker),
                quota=settings.select.quota,
                spell_numbers=settings.text.spell_numbers,
            )
        ),
    threads: lambda w: project.transcribe_threads(workflow.cores)
    resources: **needs("correct")
    shell:
        COMMAND


rule dump:
    input:
        lambda w: project.transcripts([project.names[w.speaker]]),
        project.cleaned,
    output:
        directory(RESULTS / "corpus/wavs/{speaker}"),
        SPEAKER / "dump.json",
    log:
        LOGS / "dump/{speaker}.log",
    params:
        as_json(lambda w: dict(speaker=project.names[w.speaker])),
    resources: **needs("dump")
    shell:
        COMMAND
