from voicemill.config import SplitSettings
from voicemill.corpus.records import Corpus
from voicemill.training.data_folder import write_data_folder
from voicemill.training.speaker_ids import assign_ids
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    utterances = Corpus.load(job.input[0]).utterances
    ids = assign_ids(job.results, (utterance.speaker for utterance in utterances))
    write_data_folder(utterances, ids, SplitSettings(**job.params["split"]), job.output[0].parent)
