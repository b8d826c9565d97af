"""Run vcs, git and other programs."""

import json
import os
import re
import shlex
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
VCS = os.path.abspath(os.environ.get("VCS") or ROOT / "build/cli/vcs")
GIT = os.path.abspath(shutil.which(os.environ.get("GIT") or "git") or "git")
SANITIZER_REPORT = re.compile(r"(Address|Leak|Thread|UndefinedBehavior)Sanitizer|: runtime error: ")
HANG_SECONDS = 300


@dataclass(frozen=True)
class Result:
    status: int
    out: bytes
    err: str

    @property
    def text(self):
        return self.out.decode(errors="surrogateescape").strip()

    @property
    def lines(self):
        return [os.fsdecode(line) for line in self.out.splitlines()]

    @property
    def json(self):
        return json.loads(self.out)


def run(*argv, status=0, stdin=b"", cwd=None, env=None):
    """`stdin` is text or bytes; `env` adds to the environment."""
    __tracebackhide__ = True
    argv = [str(arg) for arg in argv]
    done = subprocess.run(
        argv,
        input=os.fsencode(stdin),
        cwd=cwd,
        env={**os.environ, **{name: str(value) for name, value in (env or {}).items()}},
        capture_output=True,
        timeout=HANG_SECONDS,
        check=False,
    )
    result = Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))
    # pytest-xdist crashes on a message with bytes that are not UTF-8.
    command = os.fsencode(shlex.join(argv)).decode(errors="replace")
    if SANITIZER_REPORT.search(result.err):
        pytest.fail(f"{command}: sanitizer report\n{result.err}")
    if result.status < 0 if status is None else result.status != status:
        output = result.out[-2000:].decode(errors="replace")
        pytest.fail(f"{command}: exit {result.status}, expected {status}\n{result.err}{output}")
    return result


def vcs(*args, **options):
    __tracebackhide__ = True
    return run(VCS, *args, **options)


def git(*args, **options):
    __tracebackhide__ = True
    return run(GIT, *args, **options)


GIT_VERSION = tuple(int(part) for part in git("version").text.split()[2].split(".")[:2])


def needs_git(major, minor):
    return pytest.mark.skipif((major, minor) > GIT_VERSION, reason=f"needs git {major}.{minor}")
