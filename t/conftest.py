"""Fixtures of the command-line tests; the helpers are in support/.

Each test starts in its own empty `tmp_path`, with a fixed identity and time and none of the caller's git settings.
The vcs and the git under test come first on PATH.

    case("plain")           the path of a make-repos case, shared by the whole run: only read it
    private_case("plain")   the same, built afresh for this test to change
    injector                faults/inject.c, built for preloading
"""

import os
import shutil
import zlib
from pathlib import Path

import pytest

from support import GIT, ROOT, VCS, run
from support.cases import build_case, build_case_once

CONFIG = """\
[init]
defaultBranch = main
[maintenance]
auto = false
[gc]
auto = 0
[protocol "file"]
allow = always
"""


def pytest_addoption(parser):
    parser.addoption("--exhaustive", action="store_true", help="try every case where the default is a sample")
    parser.addoption("--one-in", type=int, default=1, metavar="N", help="run only a fixed one in N of the tests")


def pytest_collection_modifyitems(config, items):
    items[:] = [item for item in items if zlib.crc32(item.nodeid.encode()) % config.getoption("one_in") == 0]


def link_git(directory):
    """git's own directory may hold much else that should not come first on PATH."""
    for name in ("git", "git-upload-pack", "git-receive-pack", "git-upload-archive", "git-shell"):
        (directory / name).symlink_to(GIT if name == "git" else Path(GIT).resolve().with_name(name))
    return directory


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / ".gitconfig").write_text(CONFIG)
    for name in list(os.environ):
        if name.startswith(("GIT_", "XDG_", "SSH_", "GNUPG")) and name != "GIT_EXEC_PATH":
            del os.environ[name]
    os.environ.update(HOME=str(home), LC_ALL="C", TZ="UTC", GIT_CONFIG_NOSYSTEM="1")
    os.environ.update(GIT_CEILING_DIRECTORIES=str(tmp_path_factory.getbasetemp()))
    programs = [Path(VCS).parent, link_git(tmp_path_factory.mktemp("bin")), os.environ["PATH"]]
    os.environ.update(PATH=os.pathsep.join(map(str, programs)))
    for role in ("AUTHOR", "COMMITTER"):
        for key, value in (("NAME", "Test"), ("EMAIL", "test@example.com"), ("DATE", "1600000000 +0000")):
            os.environ[f"GIT_{role}_{key}"] = value


@pytest.fixture(autouse=True)
def start_in_tmp_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="session")
def case(tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    # The directories of xdist's workers lie side by side in that of the run.
    cache = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cases"
    cache.mkdir(exist_ok=True)
    return lambda name: build_case_once(cache, name)


@pytest.fixture
def private_case(tmp_path_factory):
    return lambda name: build_case(tmp_path_factory.mktemp("case"), name)


@pytest.fixture(scope="session")
def injector(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("needs a C compiler")
    path = tmp_path_factory.mktemp("faults") / "inject.so"
    run("cc", "-shared", "-fPIC", "-D_GNU_SOURCE", "-o", path, ROOT / "t/faults/inject.c", "-ldl")
    return path
