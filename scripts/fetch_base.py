from pathlib import Path

from voicemill.workflow.job import Job


def main(job: Job) -> None:
    if recipe := job.params["espnet_recipe"]:
        from voicemill.training.espnet.base import fetch_checkpoint

        fetch_checkpoint(Path(job.params["base"]), recipe, job.output[0])
    else:
        from voicemill.training.warm.fetch import fetch_base

        fetch_base(job.params["base"], job.output[0])
