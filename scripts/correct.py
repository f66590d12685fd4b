from voicemill.config import Quota
from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.correct import correct
from voicemill.corpus.corrections import Correction
from voicemill.corpus.records import Clips, Ranking
from voicemill.corpus.transcripts.checker import checker_for
from voicemill.corpus.whisper import Whisper
from voicemill.workflow.job import Job
from voicemill.workflow.listening import listener_of


def main(job: Job) -> None:
    audio = CleanedAudio(job.inputs("audio.flac"))
    ranking = Ranking.load(job.only("ranking.json"))
    correct(
        [Correction(**row) for row in job.params["corrections"]],
        Clips.load(job.only("transcript.json")),
        ranking,
        audio,
        lambda: Whisper(job.input[0], job.threads, job.params["spell_numbers"]),
        listener_of(job, audio),
        Quota(**job.params["quota"]),
        checker_for(job.recordings, job.params["given"], ranking, job.params["spell_numbers"]),
    ).save(job.output[0])
