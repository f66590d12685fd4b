"""`--sdm conda`, and the environment that only builds the DAG."""

import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from helpers import ONE_CORE, ROOT, Project
from linked import group_names, link_packages
from snakemake_interface_executor_plugins.settings import DeploymentMethod

from voicemill.datasets.vits2.vocabulary import SPECIALS, write_vocabulary
from voicemill.paths import PACKAGE
from voicemill.workflow import deployment

CLOSING = """
from types import SimpleNamespace as Fields
from voicemill.workflow.hooks import finish
from voicemill.workflow.project import Project, project_settings

jobs = [Fields(rule=Fields(name=name)) for name in ("tables", "evaluate", "report_corpus")]
finish(Project(project_settings([]), lambda: True, print), Fields(dag=Fields(jobs=jobs)))
"""


@pytest.fixture(scope="module")
def light(tmp_path_factory):
    """A Python with the packages of envs/dag.txt, and without Voicemill."""
    folder, names = tmp_path_factory.mktemp("dag"), group_names("dag")
    assert not names & {"torch", "espnet", "onnxruntime"}
    link_packages(folder, names)
    return folder / "bin" / "python"


def snakemake(project, python, *arguments, **options):
    command = [python, "-I", "-m", "snakemake", "--snakefile", ROOT / "Snakefile", ONE_CORE]
    return project.call(*command, *arguments, **options)


@pytest.fixture
def fresh(tmp_path):
    (tmp_path / "recordings" / "ann").mkdir(parents=True)
    for name in ("a.mp3", "a.txt"):
        (tmp_path / "recordings" / "ann" / name).write_text("It cost $5.")
    return Project.create(tmp_path)


def test_the_packages_in_dag_txt_build_the_dag(fresh, light):
    (fresh.folder / "corrections.tsv").write_text(
        "action,recording,start,end,value\ntext,ann/a.mp3,0,3,It is 5."
    )
    write_vocabulary(SPECIALS, fresh.folder / "vocab.txt")
    (fresh.folder / "recordings" / "episode.mp3").touch()
    fresh.configure(vits2={"vocabulary": "vocab.txt"})
    output = snakemake(fresh, light, "voice", "vits2", "ljspeech", "huggingface", "-n")
    assert all(f"rule {name}:" in output for name in ("diarize", "correct", "train", "export_vits2"))


def test_the_packages_in_dag_txt_write_the_summary(project, light):
    output = project.call(light, "-c", CLOSING, env={**os.environ, "PYTHONPATH": str(PACKAGE.parent)})
    assert "Speakers: 2 of 3 selected" in output and "Evaluation: " in output


def test_without_conda_they_start_no_job(fresh, light):
    assert "Add --sdm conda" in snakemake(fresh, light, "corpus", ok=False)
    assert not list(fresh.results.glob("logs/**/*.log"))


@pytest.fixture
def workflow(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my 'cache'"))
    monkeypatch.setenv("PYTHONNOUSERSITE", "")
    return SimpleNamespace(
        deployment_settings=SimpleNamespace(deployment_method={DeploymentMethod.CONDA}),
        rules=[SimpleNamespace(shellcmd=command, conda_env=None) for command in ("true", None)],
    )


def test_a_job_gets_condas_python_and_of_snakemakes_packages_only_voicemill(workflow, tmp_path):
    link_packages(tmp_path / "conda", [])
    program = (
        "import sys, importlib.util, voicemill.paths;"
        "print(sys.prefix, voicemill.paths.PACKAGE, importlib.util.find_spec('yaml'))"
    )
    output = subprocess.check_output(
        [*deployment.python(workflow), "-P", "-c", program],
        env={**os.environ, "CONDA_PREFIX": str(tmp_path / "conda")},
        text=True,
    )
    assert output == f"{tmp_path / 'conda'} {PACKAGE} None\n"


def test_the_file_that_conda_gets_holds_the_pins(workflow):
    deployment.deploy_rules(workflow)
    job, target = workflow.rules
    pins = yaml.safe_load(Path(job.conda_env).read_text())["dependencies"][-1]["pip"]
    assert pins == (ROOT / "envs" / "workstation.txt").read_text().splitlines()
    assert target.conda_env is None


def test_a_run_without_conda_is_left_alone(workflow, tmp_path):
    workflow.deployment_settings.deployment_method.clear()
    deployment.deploy_rules(workflow)
    assert deployment.python(workflow) == [sys.executable]
    assert not any(rule.conda_env for rule in workflow.rules) and not list(tmp_path.iterdir())
