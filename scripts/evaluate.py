from voicemill.audio.voiceprint import SpeakerEncoder
from voicemill.corpus.records import Corpus
from voicemill.corpus.whisper import Whisper
from voicemill.evaluation.scores import evaluate, write_scores
from voicemill.speech.voice import Voice
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    record, table, samples = job.output
    evaluation = evaluate(
        Voice.load(job.only("voice.onnx").parent),
        Corpus.load(job.only("corpus.json")).utterances,
        Whisper(job.input[0], job.threads, spell_numbers=True),
        SpeakerEncoder(job.only("speaker_encoder.onnx")),
        job.results,
        samples,
    )
    write_scores(evaluation, table)
    evaluation.save(record)
