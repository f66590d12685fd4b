from voicemill.corpus.models import fetch_speaker_encoder
from voicemill.workflow.job import running

with running() as job:
    fetch_speaker_encoder(job.output[0])
