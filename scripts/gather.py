from voicemill.corpus.gather import gather
from voicemill.corpus.people.records import People
from voicemill.corpus.people.shares import left_over
from voicemill.corpus.records import Clips, Ranking, Rejection, Selection, Utterances
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    people = next(map(People.load, job.inputs("people.json")), People())
    gather(
        Selection.load(job.only("selection.json")),
        job.by_speaker("ranking.json", Ranking),
        job.by_speaker("transcript.json", Clips),
        job.by_speaker("dump.json", Utterances),
        left_over(map(Clips.load, job.inputs("clips.json")), people)
        + [Rejection(recording=recording, reason=reason) for recording, reason in job.params["left_out"]],
    ).save(job.output[0])
