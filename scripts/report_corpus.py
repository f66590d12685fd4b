from voicemill.corpus.records import Corpus
from voicemill.report.page import Setup, write_page
from voicemill.workflow.job import Job
from voicemill.workflow.talk import talk_of


def main(job: Job) -> None:
    corpus = Corpus.load(job.only("corpus.json"))
    write_page(corpus, talk_of(job), job.inputs("audio.json"), Setup(**job.params), job.output[0])
