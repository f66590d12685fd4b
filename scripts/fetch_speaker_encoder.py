from voicemill.corpus.models import fetch_speaker_encoder
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    fetch_speaker_encoder(job.output[0])
