"""Shorthands for the tests of `vcs convert --update`, which goes from "src" to "dst" by default."""

import shutil
from pathlib import Path

from .commands import git, vcs
from .convert import convert
from .state import files, read_refs


def commit(repo, name):
    path = Path(repo, "dir", name)
    path.parent.mkdir(exist_ok=True)
    path.write_text(name)
    git("-C", repo, "add", ".")
    git("-C", repo, "commit", "-m", name)


def commit_bare(repo, branch):
    """Stock git adds a commit that no table knows."""
    tip = git("-C", repo, "commit-tree", "-p", branch, "-m", "theirs", f"{branch}^{{tree}}").text
    git("-C", repo, "update-ref", f"refs/heads/{branch}", tip)


def update(*flags, source="src", destination="dst"):
    return vcs("convert", "--update", "--json", *flags, source, destination).json


def refusal(*flags, source="src", destination="dst"):
    before = files(destination)
    message = vcs("convert", "--update", *flags, source, destination, status=1).err
    assert files(destination) == before
    return message


def assert_level(*flags, source="src", destination="dst", algorithm="sha256"):
    shutil.rmtree("fresh", ignore_errors=True)
    convert(algorithm, source, "fresh", *flags)
    assert read_refs(destination) == read_refs("fresh")
    git("-C", destination, "fsck", "--strict")


def make_source():
    git("init", "src")
    commit("src", "one")
    git("-C", "src", "branch", "old")
    commit("src", "two")
    git("-C", "src", "branch", "topic")
