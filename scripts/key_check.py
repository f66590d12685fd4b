from voicemill.files import write_text
from voicemill.training.key_check import check_keys
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    data = job.only("tokens.txt").parent
    write_text(job.output[0], check_keys(data, job.results, job.params["recipe"], job.params["rate"]))
