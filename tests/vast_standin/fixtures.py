"""conftest.py imports these."""

import os
import shutil
import sys

import pytest

from vast_standin.image import build_image
from vast_standin.machine import SSHD
from vast_standin.service import KEY, Service, offer


def _point_at(service, patch):
    patch.setenv("VAST_URL", service.url)
    patch.setenv("VAST_API_KEY", KEY)  # with it, the user's key file is not read


@pytest.fixture(scope="session", autouse=True)
def never_the_real_vast(tmp_path_factory):
    with Service(tmp_path_factory.mktemp("vast")) as service, pytest.MonkeyPatch.context() as patch:
        _point_at(service, patch)
        yield


@pytest.fixture(scope="session")
def vast_image(tmp_path_factory):
    if sys.platform != "linux" or not SSHD:
        pytest.skip("the stand-in for Vast.ai needs Linux and sshd (Debian's openssh-server)")
    return build_image(tmp_path_factory.mktemp("image"), os.environ.get("VOICEMILL_TEST_UV"))


@pytest.fixture
def vast_api(tmp_path, monkeypatch):
    """Five offers, whose instances never boot."""
    if missing := [name for name in ("ssh", "rsync", "curl") if not shutil.which(name)]:
        pytest.skip(f"training on Vast.ai needs {' and '.join(missing)}")
    (tmp_path / "hosts").mkdir()
    with Service(tmp_path / "hosts") as service:
        service.offers = [offer(number) for number in range(1, 6)]
        _point_at(service, monkeypatch)
        yield service


@pytest.fixture
def vast(vast_api, vast_image):
    """These do boot."""
    vast_api.programs = vast_image
    return vast_api
