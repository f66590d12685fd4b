"""The parameters of the export rules, and what they check before Snakemake clears their outputs."""

from collections.abc import Callable
from typing import Any

from voicemill.datasets.ownership import check_ours
from voicemill.datasets.vits2.vocabulary import read_vocabulary
from voicemill.workflow.hooks import plain_errors
from voicemill.workflow.project import Project, as_json
from voicemill.workflow.results_folder import check_apart


def export_params(project: Project, name: str) -> Callable[[Any], str]:
    """Snakemake calls this only in runs that ask for the export, so a fault here stops no other run."""

    @plain_errors()
    def params(wildcards: Any) -> dict[str, Any]:
        settings = project.settings
        check_apart(project.results, [name], project.inventory.places)
        check_ours(project.results / name)
        if name == "vits2":
            # The tokens themselves, so that the export follows the file's content and not its date.
            tokens = settings.vits2.vocabulary and read_vocabulary(settings.vits2.vocabulary)
            return {"split": settings.split, "rate": settings.sample_rate, "vocabulary": tokens}
        return {"split": settings.split} if name == "huggingface" else {}

    return as_json(params)
