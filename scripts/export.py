from voicemill.config import TextSettings
from voicemill.corpus.records import Corpus
from voicemill.export.voice_folder import write_voice
from voicemill.training.base import RECORD, Base
from voicemill.training.records import TRAINED, Progress
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    progress = Progress.load(job.only(TRAINED.name))
    verdicts = Corpus.load(job.only("corpus.json")).verdicts
    credit = next((Base.load(base / RECORD).credit for base in job.inputs("base")), None)
    text = TextSettings(**job.params["text"])
    write_voice(progress, credit, job.results, verdicts, text, job.output[0].parent)
