from voicemill.corpus.cleaned_audio import CleanedAudio
from voicemill.corpus.pitch_stats import pitch_stats
from voicemill.corpus.records import Ranking
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    clips = Ranking.load(job.only("ranking.json")).clips
    pitch_stats(job.params["speaker"], clips, CleanedAudio(job.inputs("audio.flac"))).save(job.output[0])
