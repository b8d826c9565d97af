import os
from unittest import mock

import pytest

from .gitea import install_gitea


@pytest.fixture(scope="session")
def program():
    with mock.patch.dict(os.environ, no_proxy="127.0.0.1"):
        yield os.environ.get("GITEA") or pytest.skip("run ./dev gitea")


@pytest.fixture(scope="session")
def gitea(program, tmp_path_factory):
    with install_gitea(program, tmp_path_factory.mktemp("gitea") / "log") as shared, shared.running() as server:
        yield server


@pytest.fixture
def installation(program, tmp_path):
    with install_gitea(program, tmp_path / "gitea.log") as own:
        yield own
