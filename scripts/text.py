from voicemill.corpus.records import Corpus
from voicemill.corpus.text import add_text
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    add_text(Corpus.load(job.input[0]), job.params["spell_numbers"]).save(job.output[0])
