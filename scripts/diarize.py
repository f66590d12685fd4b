from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.config import SegmentSettings
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.inventory import Source, printable
from voicemill.corpus.people.diarize import diarize_batch
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    audio = job.only("audio.flac")
    clips, voices = diarize_batch(
        CleanedAudio([audio]),
        audio.parent.name,
        [Source(*source) for source in job.params["sources"]],
        {printable(path): job.recordings / file for path, (file, _) in job.params["turns"].items()},
        SpeakerEncoder(job.only("speaker_encoder.onnx")),
        SegmentSettings(**job.params["segment"]),
    )
    clips.save(job.output[0])
    voices.save(job.output[1])
