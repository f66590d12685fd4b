from voicemill.config import SegmentSettings
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.segment import segment_batch
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    audio = job.only("audio.flac")
    settings = SegmentSettings(**job.params["segment"])
    segment_batch(CleanedAudio([audio]), audio.parent.name, settings).save(job.output[0])
