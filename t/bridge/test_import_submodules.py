"""Superprojects whose submodules stay under the old hash, and the remotes of a repository converted in place."""

import os
import shutil
from pathlib import Path

import pytest

from support import git, run, vcs
from support.bridge import assert_same_refs, both_ways, clone, commit, history, init, served_clone, translated, url
from support.convert import convert, expected, object_format, rev
from support.in_place import in_place


def superproject(algorithm, address="../sub"):
    sub, top = history("sub", algorithm), history("top", algorithm)
    commit(sub, "a commit that the superproject lacks")
    git("-C", top, "submodule", "add", "-q", address, "sub")
    git("-C", top, "commit", "-q", "-m", "add sub")
    return top, sub


def move_submodule(top, sub):
    commit(sub)
    git("-C", top / "sub", "pull", "-q")
    git("-C", top, "commit", "-q", "-a", "-m", "move sub")


def follow_advice(repo, algorithm="sha256"):
    """Converts `repo` in place and runs the commands in the report. Returns the warnings."""
    warnings = in_place(repo, algorithm=algorithm).json["warnings"]
    for warning in warnings:
        if "run: " in warning:
            run("sh", "-c", warning.partition("run: ")[2])
    return "\n".join(warnings)


@pytest.mark.parametrize(
    ("own", "other", "address"),
    [("sha256", "sha1", "relative"), ("sha256", "sha1", "absolute"), ("sha1", "sha256", "relative")],
)
def test_recursive_clone(own, other, address, monkeypatch):
    top, sub = superproject(other, "../sub" if address == "relative" else url("sub"))
    Path("settings").write_text(
        f"[include]\npath = {os.environ['HOME']}/.gitconfig\n"
        f'[protocol "vcs"]\nallow = always\n[vcs]\nfetchSubmodules = true\n'
        + (f'[url "vcs::{url(sub)}"]\ninsteadOf = {url(sub)}\n' if address == "absolute" else "")
    )
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(Path("settings").absolute()))

    clone(url(top), "clone", own, "--recurse-submodules")

    assert (object_format("clone/sub"), object_format(sub)) == (own, other)
    assert rev("clone", "HEAD:sub") == rev("clone/sub", "HEAD") == translated(sub, "HEAD", own)
    move_submodule(top, sub)
    git("-C", "clone", "pull", "-q", "--recurse-submodules")
    assert_same_refs(top, "clone", "refs/heads/", "refs/remotes/origin/")
    assert rev("clone/sub", "HEAD") == translated(sub, "HEAD", own)
    assert git("-C", "clone", "status", "--porcelain").text == ""

    git("-C", "clone/sub", "checkout", "-q", "-b", "work")
    commit("clone/sub")
    git("-C", "clone/sub", "push", "-q", "origin", "work")
    git("-C", "clone", "commit", "-q", "-a", "-m", "move sub again")
    git("-C", "clone", "push", "-q", "origin", "HEAD:refs/heads/work")
    assert rev(top, "work:sub") == rev(sub, "work")


@both_ways
def test_gitlinks_are_never_padded_unasked(own, other):
    top, sub = superproject(other)
    said = clone(url(top), "clone", own, status=128).err
    assert f"{rev(sub, 'HEAD')} (sub)" in said
    assert all(word in said for word in ("vcs.fetchSubmodules=true", "vcs.map=FILE", "vcs.missing=pad"))
    assert not Path("clone").exists()

    convert(own, sub, "sub.git")
    Path("sub.map").write_bytes(vcs("-C", "sub.git", "map", "export").out)
    clone(url(top), "clone", own, f"--config=vcs.map={Path('sub.map').absolute()}")
    assert_same_refs(top, "clone", "refs/heads/", "refs/remotes/origin/")

    # The table knows the gitlink from now on.
    git("-C", "clone", "config", "--unset", "vcs.map")
    commit(top)
    git("-C", "clone", "pull", "-q")
    assert rev("clone", "HEAD") == translated(top, "HEAD", own)

    if own == "sha256":
        assert "padded" in clone(url(top), "padded", own, "--config=vcs.missing=pad").err
        assert rev("padded", "HEAD:sub") == rev(sub, "HEAD").ljust(64, "0")


def test_gitlinks_are_named_from_modules():
    top, sub = superproject("sha1")
    git("clone", "-q", "--recurse-submodules", top, "clone")
    follow_advice("clone")
    git("-C", "clone", "config", "--unset", "vcs.fetchSubmodules")
    move_submodule(top, sub)

    assert "absent commit has no sha256 id" in git("-C", "clone", "fetch", "-q", status=128).err
    git("-C", "clone/sub", "fetch", "-q")
    git("-C", "clone", "fetch", "-q")
    assert_same_refs(top, "clone", "refs/heads/", "refs/remotes/origin/")


def test_a_server_refuses_a_gitlink_that_it_cannot_name():
    convert("sha256", history("old.git", "sha1", bare=True), "server.git")
    served_clone("server.git", "clone", "sha1")
    sub = history("sub", "sha1")
    commit(sub)
    git("-C", "clone", "update-index", "--add", "--cacheinfo", f"160000,{rev(sub, 'HEAD')},sub")
    git("-C", "clone", "commit", "-q", "-m", "add sub")

    assert "on the server, set vcs.map=FILE" in git("-C", "clone", "push", status=1).err

    convert("sha256", sub, "sub.git")
    Path("sub.map").write_bytes(vcs("-C", "sub.git", "map", "export").out)
    git("-C", "server.git", "config", "vcs.map", Path("sub.map").absolute())
    git("-C", "clone", "push", "-q")
    assert (
        rev("server.git", "main")
        == expected("clone", "sha256", expected(sub, "sha256").names).names[rev("clone", "HEAD")]
    )


@both_ways
def test_the_reports_commands_keep_the_old_remotes(own, other):
    top, sub = superproject(other)
    fork = init("it's a $fork.git", other, bare=True)
    git("clone", "-q", "--recurse-submodules", top, "my clone")
    git("-C", "my clone", "remote", "set-url", "--push", "origin", fork)

    assert "remote set-url origin vcs::" in follow_advice("my clone", own)

    move_submodule(top, sub)
    git("-C", "my clone", "pull", "-q", "--recurse-submodules")
    assert rev("my clone", "HEAD") == translated(top, "HEAD", own)
    assert rev("my clone/sub", "HEAD") == translated(sub, "HEAD", own)
    git("-C", "my clone", "push", "-q")
    assert rev(fork, "main") == rev(top, "main")


def test_advice_on_unusual_remotes():
    repo, secret = history("repo", "sha1"), "https://alice:s3cret@example.com/project.git"
    remotes = {"secret": secret, "done": "vcs::../a", "foreign": "hg::../a", "several": "../a"}
    for name, address in remotes.items():
        git("-C", repo, "remote", "add", name, address)
    git("-C", repo, "remote", "set-url", "--add", "several", "../b")
    assert "remote" not in str(in_place(repo, "--dry-run", algorithm="blake2b").json["warnings"])

    said = follow_advice(repo)

    assert "s3cret" not in said
    assert "remote done" not in said
    assert "remote foreign while that still uses sha1\n" in said
    line = (repo / ".git/config").read_text().splitlines().index("\turl = ../b") + 1
    assert f"put vcs:: before the URL on line {line} of" in said
    remotes["secret"] = f"vcs::{secret}"
    assert {name: git("-C", repo, "remote", "get-url", name).text for name in remotes} == remotes


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_advice_keeps_lfs_at_its_servers():
    def endpoints():
        lines = git("-C", repo, "lfs", "env").lines
        # Over ssh, the server says where the endpoint is.
        lines = [line for line in lines if line.startswith(("Endpoint", "  SSH=")) and "(shell)" not in line]
        return sorted(line.partition(" (auth")[0] for line in lines)

    repo = history("repo", "sha1")
    remotes = {
        "origin": "https://example.com/project/",
        "suffixed": "https://example.com/project.git",
        "shell": "git@example.com:project.git",
        "local": url(init("local.git", "sha1", bare=True)),
    }
    for name, address in remotes.items():
        git("-C", repo, "remote", "add", name, address)
    (repo / ".git/lfs").mkdir()
    before = endpoints()

    follow_advice(repo)

    assert len(before) == len(remotes)
    assert endpoints() == before
