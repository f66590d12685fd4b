from voicemill.config import SelectSettings
from voicemill.corpus.records import SpeakerStats
from voicemill.corpus.selection import select_speakers
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    stats = [SpeakerStats.load(path) for path in job.inputs("pitch.json")]
    select_speakers(stats, SelectSettings(**job.params["select"]), {}, job.params["excluded"]).save(
        job.output[0]
    )
