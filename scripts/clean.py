from voicemill.config import CleanSettings
from voicemill.corpus.clean import clean_batch
from voicemill.corpus.inventory import Source
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    audio, manifest = job.output
    sources = [Source(*source) for source in job.params["sources"]]
    settings = CleanSettings(**job.params["clean"])
    clean_batch(job.recordings, sources, settings, job.params["rate"], audio).save(manifest)
