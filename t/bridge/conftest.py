"""The servers of support/servers.py as fixtures.

A helper or a server can die without git noticing, so here sanitizers report to files, which fail the test.
"""

import os
from unittest import mock

import pytest

from support.servers import start_sshd, start_web_server


@pytest.fixture(scope="session")
def sanitizer_logs(tmp_path_factory):
    directory = tmp_path_factory.mktemp("sanitizer")
    directory.chmod(0o777)
    return directory


@pytest.fixture(scope="session")
def sanitizer_options(sanitizer_logs):
    names = ("ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")
    return {name: f"{os.environ.get(name, '')}:log_path={sanitizer_logs}/report" for name in names}


@pytest.fixture(autouse=True)
def no_sanitizer_reports(sanitizer_logs, sanitizer_options, monkeypatch):
    for name, value in sanitizer_options.items():
        monkeypatch.setenv(name, value)
    yield
    reports = []
    for path in sanitizer_logs.iterdir():
        reports.append(path.read_text(errors="replace"))
        path.unlink()
    if reports:
        pytest.fail("sanitizer report\n" + "\n".join(reports))


@pytest.fixture(scope="session")
def running_sshd(tmp_path_factory, sanitizer_options):
    with start_sshd(tmp_path_factory.mktemp("sshd"), sanitizer_options) as server:
        yield server


@pytest.fixture(scope="session")
def running_web_server(tmp_path_factory, sanitizer_options):
    with start_web_server(tmp_path_factory.mktemp("web"), sanitizer_options) as server:
        yield server


@pytest.fixture
def sshd(running_sshd):
    with mock.patch.dict(os.environ, running_sshd.environment):
        yield running_sshd


@pytest.fixture
def web(running_web_server):
    with mock.patch.dict(os.environ, running_web_server.environment):
        yield running_web_server
