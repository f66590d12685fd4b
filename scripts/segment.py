from voicemill.config import SegmentSettings
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.layouts.listing import ready_clips
from voicemill.corpus.ready import trim_batch
from voicemill.corpus.segment import segment_batch
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    audio = job.only("audio.flac")
    settings = SegmentSettings(**job.params["segment"])
    cleaned, batch, ready = CleanedAudio([audio]), audio.parent.name, ready_clips(job.params)
    clips = segment_batch(cleaned, batch, settings, skip=ready)
    clips.add(trim_batch(cleaned, batch, ready, settings))
    clips.save(job.output[0])
