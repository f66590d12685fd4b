from voicemill.config import TrainSettings
from voicemill.training.run import train
from voicemill.workflow.job import running

with running() as job:
    settings = TrainSettings(**job.params["train"])
    train(job.only("tokens.txt").parent, job.results, job.params["recipe"], settings).save(job.output[0])
