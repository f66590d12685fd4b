from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.config import SegmentSettings
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.inventory import Source, printable
from voicemill.corpus.layouts.listing import ready_clips
from voicemill.corpus.people.diarize import diarize_batch
from voicemill.corpus.people.listed import listed_voices
from voicemill.corpus.ready import trim_batch
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    audio = job.only("audio.flac")
    cleaned, batch, ready = CleanedAudio([audio]), audio.parent.name, ready_clips(job.params)
    sources = [Source(*source) for source in job.params["sources"]]
    turns = {printable(path): job.recordings / file for path, (file, _) in job.params["turns"].items()}
    encoder, settings = (
        SpeakerEncoder(job.only("speaker_encoder.onnx")),
        SegmentSettings(**job.params["segment"]),
    )
    clips, voices = diarize_batch(cleaned, batch, sources, turns, encoder, settings, skip=ready)
    clips.add(trim_batch(cleaned, batch, ready, settings))
    voices.voices += listed_voices(cleaned, batch, sources, ready, clips.clips, encoder)
    clips.save(job.output[0])
    voices.save(job.output[1])
