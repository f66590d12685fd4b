"""Which Python runs the jobs: Snakemake's own or, with `--sdm conda`, that of envs/workstation.yaml."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml
from snakemake_interface_executor_plugins.settings import DeploymentMethod

from voicemill.cache import cached
from voicemill.errors import VoicemillError
from voicemill.files import digest
from voicemill.paths import PACKAGE, WORKFLOW
from voicemill.workflow.hooks import plain_errors

ENVIRONMENT = WORKFLOW / "envs" / "workstation.yaml"
# By its full path, since activating an environment can leave a venv's `python` first on the path.
CONDA_PYTHON = 'PYTHONPATH=$0 exec "$CONDA_PREFIX/bin/python" "$@"'


def python(workflow: Any) -> list[str]:
    """The words that start a job's Python."""
    return ["sh", "-c", CONDA_PYTHON, str(_source_folder())] if _uses_conda(workflow) else [sys.executable]


def deploy_rules(workflow: Any) -> None:
    """After the last rule. It changes nothing in a run without conda."""
    if _uses_conda(workflow):
        # Conda's Python sees ~/.local, so its pip would use the user's packages there, or replace them.
        os.environ["PYTHONNOUSERSITE"] = "1"
        file = str(_environment_file())
        for rule in workflow.rules:
            if rule.shellcmd:
                rule.conda_env = file


@plain_errors()
def require_packages(workflow: Any) -> None:
    """Before the first job, whose start removes its old outputs."""
    if not _uses_conda(workflow) and not find_spec("espnet2"):
        raise VoicemillError(
            f"{sys.prefix} has the packages that build the DAG, but not those that the jobs need. "
            "Add --sdm conda, or install Voicemill with its dependencies."
        )


def _uses_conda(workflow: Any) -> bool:
    return DeploymentMethod.CONDA in workflow.deployment_settings.deployment_method


def _environment_file() -> Path:
    """With the pins written in: Snakemake gives conda a copy of this one file, and sees only its changes."""
    environment = yaml.safe_load(ENVIRONMENT.read_bytes())
    pip = environment["dependencies"][-1]
    lists = [ENVIRONMENT.with_name(line.removeprefix("-r ")) for line in pip["pip"]]
    pip["pip"] = [pin for path in lists for pin in path.read_text("utf-8").splitlines()]
    text = yaml.safe_dump(environment)

    def write(path: Path) -> None:
        path.write_text(text, "utf-8")

    return cached(f"conda/workstation-{digest(text)}.yaml", write)


def _source_folder() -> Path:
    """Holds only a link to this package. Its real folder may hold another Python's packages too."""

    def link(folder: Path) -> None:
        folder.mkdir()
        (folder / PACKAGE.name).symlink_to(PACKAGE)

    return cached(f"conda/source-{digest(str(PACKAGE))}", link)
