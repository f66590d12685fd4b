from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.pitch_stats import pitch_stats
from voicemill.corpus.records import Ranking
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    ranking = Ranking.load(job.only("ranking.json"))
    pitch_stats(job.params["speaker"], ranking, CleanedAudio(job.inputs("audio.flac"))).save(job.output[0])
