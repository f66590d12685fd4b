# One job for each long recording, and a few for all of a speaker's short ones.
BATCH = WORK / "recordings/{speaker}/{batch}"


# The recordings are parameters, with a digest of each: as inputs they would go stale by date alone,
# and a name such as {x}.mp3 would be taken for a wildcard.
rule clean:
    output:
        BATCH / "audio.flac",
        BATCH / "audio.json",
    log:
        LOGS / "clean/{speaker}/{batch}.log",
    params:
        as_json(
            lambda w: dict(
                sources=project.batches[w.speaker][w.batch],
                clean=project.own(w.speaker).clean,
                rate=settings.sample_rate,
                format=WORK_FORMAT,
            )
        ),
    resources: **needs("clean")
    shell:
        COMMAND


rule segment:
    input:
        rules.clean.output,
    output:
        BATCH / "clips.json",
    log:
        LOGS / "segment/{speaker}/{batch}.log",
    params:
        as_json(lambda w: dict(segment=project.own(w.speaker).segment, ready=project.ready(w.speaker, w.batch))),
    resources: **needs("segment")
    shell:
        COMMAND
