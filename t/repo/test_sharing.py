"""New files get the modes that git would give them under core.sharedRepository, and root keeps the owner."""

import os
import stat
from pathlib import Path

import pytest

from faults.scenarios import change, history, record
from support import git, needs_git, run, vcs

BACKENDS = ["files", pytest.param("reftable", marks=needs_git(2, 45))]


@pytest.fixture(autouse=True)
def private_umask():
    old = os.umask(0o077)
    yield
    os.umask(old)


def work(repo, source):
    """Has vcs write each kind of file."""
    vcs("-C", repo, "map", "build", "--compat=blake2b")
    change(repo, 4)
    vcs("-C", repo, "add", ".")
    vcs("-C", repo, "commit", "-m", "Change 4")
    vcs("-C", repo, "update-ref", "refs/heads/a/b/c", "HEAD")
    vcs("-C", repo, "gc")
    pack = git("-C", repo, "pack-objects", "--stdout", "--revs", stdin="HEAD\n").out
    vcs("-C", repo, "index-pack", "--stdin", stdin=pack)
    vcs("-C", repo, "hash-object", "-w", "--stdin", stdin="loose\n")
    vcs("convert", "--update", "--refs=refs/heads/theirs/*", "--refs=refs/notes/*", source, repo)
    vcs("-C", repo, "update-ref", "-d", "refs/heads/topic/old")


@pytest.fixture(params=BACKENDS)
def repo(request, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_REF_FORMAT", request.param)
    history("source")
    git("-C", "source", "branch", "theirs/one")

    def make(*flags):
        git("init", "--template=", "--object-format=sha256", *flags, "repo")
        record("repo", 1)
        git("-C", "repo", "branch", "topic/old")
        git("-C", "repo", "pack-refs", "--all")
        return Path("repo/.git")

    return make


@pytest.mark.parametrize("shared", ["umask", "group", "all", "0640"])
def test_modes_are_gits(repo, shared):
    top = repo(f"--shared={shared}")
    models = {stat.S_IMODE(path.stat().st_mode) for path in (top / "index", *top.glob("objects/??/*"))}
    (folder,) = {stat.S_IMODE(path.stat().st_mode) for path in top.glob("objects/??")}
    before = set(top.rglob("*"))
    work("repo", "source")
    made = set(top.rglob("*")) - before | {top / "index"}
    modes = {path: stat.S_IMODE(path.stat().st_mode) for path in made if path.name != "COMMIT_EDITMSG"}
    assert {"pack", "map", "idx"} <= {path.suffix[1:] for path in modes}
    odd = {path: oct(mode) for path, mode in modes.items() if mode not in ({folder} if path.is_dir() else models)}
    assert odd == {}


@pytest.mark.skipif(os.geteuid(), reason="needs root")
def test_root_leaves_everything_to_the_owner(repo):
    top = repo()
    run("chown", "-R", "5001:5000", "repo")
    trusting = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "safe.directory", "GIT_CONFIG_VALUE_0": "*"}
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (trusting | {"SUDO_UID": "5001"}).items():
            patch.setenv(name, value)
        work("repo", "source")
    assert [path for path in top.rglob("*") if (path.stat().st_uid, path.stat().st_gid) != (5001, 5000)] == []


@pytest.mark.parametrize("value", ["0400", "often"])
def test_a_value_that_git_refuses_is_refused(value):
    git("init", "repo")
    git("config", "--file=repo/.git/config", "core.sharedRepository", value)
    assert git("-C", "repo", "hash-object", "-w", "--stdin", stdin="a", status=None).status
    assert "sharedrepository" in vcs("-C", "repo", "hash-object", "-w", "--stdin", stdin="b", status=1).err.lower()
