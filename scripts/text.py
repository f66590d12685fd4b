from voicemill.config import TextSettings
from voicemill.corpus.records import Corpus
from voicemill.corpus.text import add_text
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    add_text(Corpus.load(job.input[0]), TextSettings(**job.params["text"])).save(job.output[0])
