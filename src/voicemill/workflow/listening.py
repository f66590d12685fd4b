"""The listener that the jobs of one speaker share."""

from voicemill.audio.overlap import OverlapDetector
from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.likeness import Listener
from voicemill.workflow.job import Job


def listener_of(job: Job, audio: CleanedAudio) -> Listener:
    overlap = next(map(OverlapDetector, job.inputs("overlap.onnx")), None)
    return Listener(audio, SpeakerEncoder(job.only("speaker_encoder.onnx")), overlap)
