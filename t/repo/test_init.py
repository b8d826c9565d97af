"""vcs init"""

import os
from pathlib import Path

import pytest

from support import files, git, vcs


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_git_works_in_it(algorithm):
    assert (
        vcs("init", f"--hash={algorithm}", "a/b").text == f"Initialized empty Git repository in {Path.cwd()}/a/b/.git/"
    )
    assert git("-C", "a/b", "rev-parse", "--show-object-format").text == algorithm
    git("-C", "a/b", "commit", "--allow-empty", "-m", "First")
    git("-C", "a/b", "fsck", "--strict")


def test_bare_and_sha256_by_default():
    vcs("init", "--bare")
    assert git("rev-parse", "--show-object-format", "--is-bare-repository", "--git-dir").lines == [
        "sha256",
        "true",
        ".",
    ]


def test_git_declines_other_hashes():
    vcs("init", "--hash=blake2b")
    assert "blake2b" in git("status", status=128).err
    assert vcs("rev-parse", "--show-object-format").text == "blake2b"


def test_the_first_branch():
    vcs("init", "configured")
    vcs("init", "unconfigured", env={"HOME": Path.cwd()})
    vcs("init", "-b", "a/b", "given")
    for repo, branch in (("configured", "main"), ("unconfigured", "master"), ("given", "a/b")):
        assert git("-C", repo, "symbolic-ref", "--short", "HEAD").text == branch


@pytest.mark.parametrize("name", ["", "a..b", "a b", "a.lock", "a\nb"])
def test_a_bad_branch_name_creates_nothing(name):
    assert "branch name" in vcs("init", "-b", name, "repo", status=1).err
    assert os.listdir() == []


@pytest.mark.parametrize("git_dir", ["store", ".git", "sub/.git"])
def test_git_dir_is_honoured(git_dir):
    for tool, top in ((git, "theirs"), (vcs, "ours")):
        os.makedirs(f"{top}/sub")
        tool("init", cwd=top, env={"GIT_DIR": git_dir})
    ours, theirs = (git("config", "-f", f"{top}/{git_dir}/config", "core.bare").text for top in ("ours", "theirs"))
    assert ours == theirs


@pytest.mark.parametrize("flags", [[], ["--separate-git-dir=store"]])
def test_running_it_again_changes_nothing(flags):
    git("init", "--object-format=sha1", *flags, "repo")
    git("-C", "repo", "commit", "--allow-empty", "-m", "First")
    said = git("init", "repo").text
    before = files(Path.cwd())
    assert vcs("init", "repo").text == said
    assert "ignored" in vcs("init", "--hash=sha1", "-b", "other", "repo").err
    assert "vcs convert --hash=sha256" in vcs("init", "--hash=sha256", "repo", status=1).err
    assert files(Path.cwd()) == before


def test_compat_adds_one_table():
    vcs("init", "--compat=sha1")
    assert vcs("map", "export").lines == ["# vcs-map 1 sha1 sha256"]
    before = files(Path.cwd())
    vcs("init", "--compat=sha1")
    assert files(Path.cwd()) == before


def test_compat_must_be_another_hash():
    vcs("init", "--compat=sha256", status=2)
    assert os.listdir() == []


def test_a_forgeable_hash_is_pointed_out_once():
    assert vcs("init", "--hash=highwayhash").err.count("not adversaries") == 1
    assert vcs("init", "--hash=highwayhash").err == ""
    assert vcs("init", "--hash=blake2b", "other").err == ""
