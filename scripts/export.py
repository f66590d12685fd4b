from voicemill.corpus.records import Corpus
from voicemill.export.voice_folder import write_voice
from voicemill.training.run import Progress
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    progress, verdicts = (
        Progress.load(job.only("trained.json")),
        Corpus.load(job.only("corpus.json")).verdicts,
    )
    write_voice(progress, job.results, verdicts, job.params["spell_numbers"], job.output[0].parent)
