from voicemill.corpus.records import Corpus
from voicemill.corpus.tables import write_mismatches, write_tables
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    corpus = Corpus.load(job.input[0])
    *tables, mismatches = job.output
    write_tables(corpus, *tables)
    write_mismatches(corpus, mismatches)
