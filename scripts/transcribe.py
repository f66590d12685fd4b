from voicemill.config import Quota
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.records import Ranking
from voicemill.corpus.transcribe import transcribe
from voicemill.corpus.transcripts.checker import checker_for
from voicemill.corpus.whisper import Whisper
from voicemill.workflow.job import Job
from voicemill.workflow.listening import listener_of


def main(job: Job) -> None:
    audio = CleanedAudio(job.inputs("audio.flac"))
    whisper = Whisper(job.input[0], job.threads, job.params["spell_numbers"])
    listener = listener_of(job, audio)
    ranking = Ranking.load(job.only("ranking.json"))
    checker = checker_for(job.recordings, job.params["given"], ranking, job.params["spell_numbers"])
    transcribe(ranking, audio, whisper, listener, Quota(**job.params["quota"]), checker).save(job.output[0])
