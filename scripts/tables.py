from voicemill.corpus.records import Corpus
from voicemill.corpus.tables import write_tables
from voicemill.workflow.job import running

with running() as job:
    write_tables(Corpus.load(job.input[0]), *job.output)
