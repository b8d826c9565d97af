import os
from unittest import mock

import pytest

from .gitea import start_gitea


@pytest.fixture(scope="session")
def gitea(tmp_path_factory):
    program = os.environ.get("GITEA") or pytest.skip("run ./dev gitea")
    log = tmp_path_factory.mktemp("gitea") / "log"
    with start_gitea(program, log) as server, mock.patch.dict(os.environ, no_proxy="127.0.0.1"):
        yield server
