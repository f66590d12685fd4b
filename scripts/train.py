from voicemill.config import TrainSettings
from voicemill.files import remove
from voicemill.remote.backend import rental_settings
from voicemill.remote.cap_note import NOTE
from voicemill.slurm.node import stop_at
from voicemill.training.plan import choose_run
from voicemill.training.records import Task
from voicemill.training.run import train
from voicemill.workflow.job import Job


def main(job: Job) -> None:
    data, base = job.only("tokens.txt").parent, next(iter(job.inputs("base")), None)

    def on_this_machine(task: Task) -> None:
        from voicemill.training.workers import take_steps  # brings torch, which a trained run can do without

        take_steps(task, job.threads, stop_at())

    remove(job.results / NOTE)
    take_steps = on_this_machine
    if vast := rental_settings():
        from voicemill.remote.supervisor import Supervisor

        supervisor = Supervisor(job.results, vast)
        supervisor.clean_up()
        take_steps = supervisor.take_steps
    plan = choose_run(data, base, job.results, job.params["recipe"], TrainSettings(**job.params["train"]))
    train(plan, job.threads, take_steps).save(job.output[0])
