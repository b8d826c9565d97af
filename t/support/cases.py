"""The repositories of make-repos."""

import fcntl
import functools
import shutil
import sys

import pytest

from .commands import GIT, ROOT, run

MAKE_REPOS = (sys.executable, ROOT / "t/make-repos")


@functools.cache
def case_kinds():
    return dict(line.split("\t")[:2] for line in run(*MAKE_REPOS, "--list").lines)


def case_names(kind):
    return [name for name, its_kind in case_kinds().items() if its_kind == kind]


def build_case(directory, name):
    result = run(*MAKE_REPOS, directory, name, env={"GIT": GIT})
    if "skipped" in result.err:
        pytest.skip(result.err.strip())
    return directory / name


def build_case_once(cache, name):
    """The first of the test processes to ask builds it, and the others wait."""
    directory = cache / name
    with open(cache / f"{name}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (directory / "built").exists():
            shutil.rmtree(directory, ignore_errors=True)
            build_case(directory, name)
            (directory / "built").touch()
    return directory / name
