from voicemill.corpus.records import Corpus
from voicemill.report.page import Setup, write_page
from voicemill.report.talk import Talk
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    corpus = Corpus.load(job.only("corpus.json"))
    write_page(corpus, Talk.of(job), job.inputs("audio.json"), Setup(**job.params), job.output[0])
