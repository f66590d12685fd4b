"""What the report's jobs read of the mixed recordings."""

from voicemill.corpus.people.records import People, Sounds, Voices
from voicemill.corpus.records import Clips
from voicemill.report.talk import Talk
from voicemill.workflow.job import Job


def talk_of(job: Job) -> Talk:
    return Talk(
        next(map(People.load, job.inputs("people.json")), People()),
        [voice for path in job.inputs("voices.json") for voice in Voices.load(path).voices],
        (clip for path in job.inputs("clips.json") for clip in Clips.load(path).clips),
        job.by_speaker("sounds.json", Sounds),
    )
