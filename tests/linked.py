"""Environments of only one list's packages, which are linked from this one."""

import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def pinned_names(requirements):
    pins = map(Requirement, requirements.read_text().splitlines())
    return {pin.name for pin in pins if not pin.marker or pin.marker.evaluate()}


def link_packages(environment, names):
    """Returns the new environment's folder of packages."""
    venv.create(environment, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    for own in map(distribution, names):
        for top in {file.parts[0] for file in own.files} - {"..", "__pycache__"}:
            if not (packages / top).is_symlink():
                (packages / top).symlink_to(own.locate_file(top))
    return packages


def group_names(group):
    """The packages of a dependency group's list in envs/, which must be up to date."""
    requirements = ROOT / "envs" / f"{group}.txt"
    names = pinned_names(requirements)
    assert names >= set(tomllib.loads((ROOT / "pyproject.toml").read_text())["dependency-groups"][group])
    versions = {pin.split()[0] for pin in requirements.read_text().splitlines()}
    assert versions <= set((ROOT / "envs" / "workstation.txt").read_text().split())
    return names
