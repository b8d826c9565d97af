"""Shorthands for the tests of `vcs convert --in-place` and `--undo`."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from .commands import VCS, git, run, vcs
from .convert import ABSENT
from .state import files

VIEWS = (
    ("for-each-ref",),
    ("notes", "list"),
    ("stash", "list"),
    ("reflog", "show", "--no-abbrev", "HEAD"),
    ("worktree", "list", "--porcelain"),
    ("status", "--porcelain=v2", "--branch", "--ignored"),
    ("ls-files", "--stage", "-v"),
    ("submodule", "status", "--recursive"),
)
RENAMES = "?rename,?renameat,?renameat2"
ID = re.compile(r"\b[0-9a-f]{40}(?:[0-9a-f]{24})?\b")


def in_place(repo, *flags, algorithm="sha256", status=0):
    __tracebackhide__ = True
    return vcs("convert", f"--hash={algorithm}", "--in-place", "--json", *flags, repo, status=status)


def undo(repo, *flags, status=0):
    __tracebackhide__ = True
    return vcs("convert", "--undo", "--json", *flags, repo, status=status)


def remove_discarded(repo):
    """As the report of an undo advises."""
    shutil.rmtree(git_dir(repo) / "vcs/discarded")
    if not any((git_dir(repo) / "vcs").iterdir()):
        (git_dir(repo) / "vcs").rmdir()


def git_dir(repo):
    return Path(repo, ".git") if Path(repo, ".git").exists() else Path(repo)


def contents(directory):
    """As files(), without the times, which a rename changes, or the pack directory, which may be new."""
    return {path: (mode, digest) for path, (mode, _, digest) in files(directory).items() if path != "objects/pack"}


def seen_by_git(repo, names=None):
    """What a user would look at, with ids replaced through `names`."""

    def rename(match):
        return (names or {}).get(match[0], match[0]) if match[0].strip("0") else "0"

    has_work_tree = git_dir(repo) != Path(repo)
    seen = {}
    for view in VIEWS if has_work_tree else VIEWS[:2]:
        if view[0] == "submodule" and not Path(repo, ".gitmodules").exists():
            continue
        result = git("-C", repo, "--no-optional-locks", *view, status=None)
        # A notes ref gains the commit that re-keys it, and git lists no note under an id of the old width.
        lines = [line for line in result.lines if "\trefs/notes/" not in line and not line.endswith(ABSENT)]
        seen[view[0]] = (result.status, sorted(ID.sub(rename, line) for line in lines))
    return seen


def traced(calls, *args, inject=None):
    """Runs vcs under strace, which writes those `calls` to the file "trace" and may tamper with them."""
    if not shutil.which("strace") or run("strace", "-o/dev/null", "true", status=None).status:
        pytest.skip("needs strace")
    tracer = ["strace", "-otrace", "-EASAN_OPTIONS=detect_leaks=0", f"-etrace={calls}"]
    tracer += [f"-einject={calls}:{inject}"] if inject else []
    return subprocess.run([*tracer, VCS, *map(str, args)], capture_output=True, text=True, check=False)


def killed_at_rename(number, *args):
    """Runs vcs until it is about to make that rename; false if it finishes first."""
    done = traced(RENAMES, *args, inject=f"signal=KILL:when={number}")
    assert done.returncode in (0, -9), done.stderr
    return done.returncode != 0
