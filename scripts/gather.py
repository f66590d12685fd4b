from voicemill.corpus.gather import gather
from voicemill.corpus.records import Clips, Ranking, Selection, Utterances
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    gather(
        Selection.load(job.only("selection.json")),
        job.by_speaker("ranking.json", Ranking),
        job.by_speaker("transcript.json", Clips),
        job.by_speaker("dump.json", Utterances),
        job.params["loose_files"],
    ).save(job.output[0])
