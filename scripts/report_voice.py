from voicemill.corpus.records import Corpus
from voicemill.report.held_out import speak_held_out
from voicemill.report.page import Setup, write_page
from voicemill.report.voice import record_voice
from voicemill.speech.voice import Voice
from voicemill.workflow.job import Job
from voicemill.workflow.talk import talk_of


def main(job: Job) -> None:
    record, folder = job.output
    corpus, setup = Corpus.load(job.only("corpus.json")), Setup(**job.params)
    voice, data = Voice.load(job.only("voice.onnx").parent), job.only("tokens.txt").parent
    pairs = speak_held_out(voice, corpus.utterances, data, folder, job.results)
    record_voice(corpus, setup.voice, pairs, job.results).save(record)
    write_page(corpus, talk_of(job), job.inputs("audio.json"), setup, job.only("report.html"))
