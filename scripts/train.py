from voicemill.config import TrainSettings
from voicemill.training.run import train
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    settings = TrainSettings(**job.params["train"])
    train(job.only("tokens.txt").parent, job.results, job.params["recipe"], settings).save(job.output[0])
