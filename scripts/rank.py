from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.config import Quota
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.corrections import Correction, check_times, without_skipped
from voicemill.corpus.likeness import Listener
from voicemill.corpus.rank import rank
from voicemill.corpus.records import Clips
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    audio = CleanedAudio(job.inputs("audio.flac"))
    skips = [Correction(**row) for row in job.params["skips"]]
    check_times(skips, audio.lengths)
    listener = Listener(audio, SpeakerEncoder(job.only("speaker_encoder.onnx")))
    batches = [without_skipped(Clips.load(path), skips) for path in job.inputs("clips.json")]
    rank(batches, listener, Quota(**job.params["quota"])).save(job.output[0])
