from voicemill.corpus.models import fetch_whisper
from voicemill.workflow.job import running

with running() as job:
    fetch_whisper(job.params["model"], job.output[0])
