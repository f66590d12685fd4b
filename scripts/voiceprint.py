from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.corrections import Correction, without_skipped
from voicemill.corpus.people.sounds import folder_sounds
from voicemill.corpus.records import Clips
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    skips = [Correction(**row) for row in job.params["skips"]]
    batches = [without_skipped(Clips.load(path), skips) for path in job.inputs("clips.json")]
    audio, encoder = CleanedAudio(job.inputs("audio.flac")), SpeakerEncoder(job.only("speaker_encoder.onnx"))
    folder_sounds([clip for batch in batches for clip in batch.clips], audio, encoder).save(job.output[0])
