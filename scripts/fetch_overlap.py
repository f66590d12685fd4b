from voicemill.corpus.people.models import fetch_overlap
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    fetch_overlap(job.params["model"], job.output[0])
