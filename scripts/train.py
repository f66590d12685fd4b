from voicemill.config import TrainSettings
from voicemill.training.run import train
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    data, base = job.only("tokens.txt").parent, next(iter(job.inputs("base")), None)
    settings = TrainSettings(**job.params["train"])
    train(data, base, job.results, job.params["recipe"], settings, job.threads).save(job.output[0])
