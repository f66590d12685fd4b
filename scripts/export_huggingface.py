from voicemill.config import SplitSettings
from voicemill.corpus.records import Corpus
from voicemill.datasets.huggingface import write_huggingface
from voicemill.training.speaker_ids import load_ids
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    utterances, split = Corpus.load(job.only("corpus.json")).utterances, SplitSettings(**job.params["split"])
    write_huggingface(utterances, load_ids(job.results), split, job.results, job.output[0].parent)
