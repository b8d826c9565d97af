"""vcs rev-parse"""

import os
from pathlib import Path

import pytest

from support import git, vcs

QUERIES = ["--git-dir", "--git-common-dir", "--is-bare-repository", "--show-object-format"]


def agree(*args, **options):
    __tracebackhide__ = True
    assert vcs("rev-parse", *args, **options).lines == git("rev-parse", *args, **options).lines


def make_history(algorithm, path="."):
    git("init", f"--object-format={algorithm}", path)
    Path(path, "dir/sub").mkdir(parents=True)
    for name in ("a..b", "dir/sub/file"):
        Path(path, name).write_text(name)
        git("add", name, cwd=path)
        git("commit", "-m", name, cwd=path)
    git("tag", "-m", "Release", "v1", cwd=path)


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_revisions(algorithm):
    make_history(algorithm)
    tip = git("rev-parse", "HEAD").text
    agree("HEAD", "@", "main~", "v1", "v1^{}", "v1^{tree}", "HEAD:dir/sub", "HEAD:a..b", tip[:6], tip.upper())
    agree("^v1", "main~..v1", "v1..", "..v1", "--git-dir", "HEAD", "--", "a..b")
    agree("--verify", "-q", "v1^0")
    for flag in ("--short", "--short=0", "--short=12", "--short=40"):
        agree(flag, "HEAD")


def test_descriptions_and_objects():
    make_history("sha256")
    git("commit", "--allow-empty", "-m", "more")
    agree(git("describe").text, git("describe").text + "~", "v1^{object}")


def test_paths_from_the_current_directory():
    make_history("sha256", "repo")
    agree("HEAD:./sub/file", "HEAD:../a..b", "HEAD:./", "HEAD:../", "HEAD:./sub/../sub//file", cwd="repo/dir")
    agree("HEAD:./dir", cwd="repo")
    assert "leaves the work tree" in vcs("rev-parse", "HEAD:../../a..b", cwd="repo/dir", status=1).err
    git("clone", "--bare", "repo", "bare.git")
    assert "only in the work tree" in vcs("rev-parse", "HEAD:./dir", cwd="bare.git", status=1).err


def test_abbrev_ref():
    make_history("sha1")
    git("update-ref", "refs/remotes/origin/main", "HEAD")
    git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
    agree("--abbrev-ref", "HEAD", "@", "refs/tags/v1", "origin", "HEAD~")
    git("tag", "main")
    agree("--abbrev-ref", "HEAD", "refs/tags/main")
    git("checkout", "--detach")
    agree("--abbrev-ref", "HEAD")


def test_what_names_nothing():
    make_history("sha1")
    assert "nowhere" in vcs("rev-parse", "nowhere", status=1).err
    assert "one revision" in vcs("rev-parse", "--verify", "HEAD", "v1", status=1).err
    for args in (["nowhere"], ["HEAD~9"], ["HEAD", "v1"], []):
        result = vcs("rev-parse", "--verify", "-q", *args, status=1)
        assert (result.out, result.err) == (b"", "")
    vcs("rev-parse", "--short=x", "HEAD", status=2)


def test_places():
    make_history("sha256", "main")
    git("-C", "main", "worktree", "add", "../linked")
    git("clone", "--bare", "main", "bare.git")
    for cwd in ("main", "main/dir/sub", "linked", "linked/dir"):
        agree(*QUERIES, "--show-toplevel", cwd=cwd)
    for cwd in ("main/.git", "main/.git/refs", "bare.git", "bare.git/refs"):
        agree(*QUERIES, cwd=cwd)
        assert "work tree" in vcs("rev-parse", "--show-toplevel", cwd=cwd, status=1).err
    agree(*QUERIES, env={"GIT_DIR": "bare.git"})
    assert "repository" in vcs("rev-parse", "--git-dir", status=1).err


def test_as_derives_the_ids_that_git_gives():
    make_history("sha1", "old")
    make_history("sha256", "new")
    assert "sha1" in vcs("-C", "new", "rev-parse", "--as=sha1", "HEAD", status=1).err
    vcs("init", "--compat=sha1", "new")
    for args in (["HEAD", "v1", "HEAD:dir", "HEAD:a..b"], ["--short=9", "HEAD"]):
        assert vcs("-C", "new", "rev-parse", "--as=sha1", *args).out == git("-C", "old", "rev-parse", *args).out


def test_old_ids():
    make_history("sha1", "old")
    make_history("sha256", "expected")
    vcs("convert", "--hash=sha256", "old", "new")
    old = git("-C", "old", "rev-parse", "HEAD").text
    os.chdir("new")
    expected = git("-C", "../expected", "rev-parse", "HEAD", "HEAD~", "HEAD:dir").lines
    assert vcs("rev-parse", old, f"{old[:8]}~", f"{old}^{{sha1}}:dir").lines == expected
    assert vcs("rev-parse", "--as=sha1", "HEAD", old[:8]).lines == [old, old]
