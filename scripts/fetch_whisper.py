from voicemill.corpus.models import fetch_whisper
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    fetch_whisper(job.params["model"], job.output[0])
