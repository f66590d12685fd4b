from voicemill.corpus.records import Corpus
from voicemill.datasets.ljspeech import write_ljspeech
from voicemill.training.speaker_ids import load_ids
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    utterances = Corpus.load(job.only("corpus.json")).utterances
    write_ljspeech(utterances, load_ids(job.results), job.results, job.output[0].parent)
