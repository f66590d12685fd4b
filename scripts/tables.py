from voicemill.corpus.records import Corpus
from voicemill.corpus.tables import write_tables
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    write_tables(Corpus.load(job.input[0]), *job.output)
