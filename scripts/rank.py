from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.config import Quota
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.likeness import Listener
from voicemill.corpus.rank import rank
from voicemill.corpus.records import Clips
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    listener = Listener(
        CleanedAudio(job.inputs("audio.flac")), SpeakerEncoder(job.only("speaker_encoder.onnx"))
    )
    batches = [Clips.load(path) for path in job.inputs("clips.json")]
    rank(batches, listener, Quota(**job.params["quota"])).save(job.output[0])
