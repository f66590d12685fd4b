from voicemill.config import SplitSettings
from voicemill.corpus.records import Corpus
from voicemill.datasets.vits2.folder import write_vits2
from voicemill.training.speaker_ids import load_ids
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    write_vits2(
        Corpus.load(job.only("corpus.json")).utterances,
        load_ids(job.results),
        SplitSettings(**job.params["split"]),
        job.params["rate"],
        job.params["vocabulary"],
        job.results,
        job.output[0].parent,
        job.threads,
    )
