"""ls-tree, show-ref, update-ref and symbolic-ref do what git's do."""

import shutil
from pathlib import Path

import pytest

from support import git, needs_git, vcs
from support.convert import convert


def assert_same(repo, *args):
    ours, theirs = vcs("-C", repo, *args, status=None), git("-C", repo, *args, status=None)
    assert (ours.out, bool(ours.status)) == (theirs.out, bool(theirs.status)), args


def test_ls_tree():
    git("init", ".")
    for name in ("top", "a/größe", "a/b/deep", "a/b/c/deeper", "ab/file"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(name)
    git("add", ".")
    git("update-index", "--add", "--cacheinfo", f"160000,{'12' * 20},a/lib")
    git("commit", "-m", "files")

    for where in (".", "a"):
        for flags in ("", "-r", "-rt", "-d", "-dr", "-l", "-rz --name-only", "-t --full-name", "--full-tree"):
            for paths in ("", "a b", "a/ b/", "a/b/deep top/ lib/", "../top"):
                assert_same(where, "ls-tree", *flags.split(), "HEAD", *paths.split())


def test_ls_tree_as_before_a_conversion(case):
    convert("blake2b", case("plain"), "new")

    assert (
        vcs("-C", "new", "ls-tree", "-rt", "--as=sha1", "v1").out
        == git("-C", case("plain"), "ls-tree", "-rt", "v1").out
    )


@pytest.mark.parametrize("name", ["odd-refs", "odd-tags", "sha256", "empty"])
def test_show_ref(case, name):
    for args in (
        "",
        "--head",
        "--heads",
        "--tags -d",
        "-s -d",
        "main a",
        "ain",
        "--verify refs/heads/main HEAD",
        "--verify main",
        "-q --verify refs/tags/none",
    ):
        assert_same(case(name), "show-ref", *args.split())


STEPS = [
    ["update-ref", "refs/heads/new", "main", ""],
    ["update-ref", "refs/heads/new", "topic/a", ""],
    ["update-ref", "-m", "moved", "refs/heads/new", "topic/a", "topic/b"],
    ["update-ref", "-m", "moved", "refs/heads/new", "topic/a", "main"],
    ["update-ref", "refs/heads/new/below", "main"],
    ["update-ref", "refs/heads/blob", "main:text"],
    ["update-ref", "refs/tags/blob", "main:text"],
    ["update-ref", "refs/heads/bad..name", "main"],
    ["update-ref", "refs/heads/absent", "12" * 20],
    ["update-ref", "-m", "through HEAD", "HEAD", "topic/b", "main"],
    ["symbolic-ref", "-m", "switch", "HEAD", "refs/heads/new"],
    ["symbolic-ref", "--short", "HEAD"],
    ["symbolic-ref", "HEAD", "main"],
    ["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/unborn"],
    ["symbolic-ref", "--short", "refs/remotes/origin/HEAD"],
    ["symbolic-ref", "-d", "refs/remotes/origin/HEAD"],
    ["symbolic-ref", "-d", "HEAD"],
    ["update-ref", "--no-deref", "HEAD", "topic/c", "new"],
    ["symbolic-ref", "-q", "HEAD"],
    ["update-ref", "-d", "refs/heads/new", "main"],
    ["update-ref", "-d", "refs/heads/new", "topic/a"],
    ["update-ref", "-d", "refs/tags/v1"],
]


@pytest.mark.parametrize("storage", ["files", pytest.param("reftable", marks=needs_git(2, 45))])
def test_writing_refs(case, storage):
    git("init", "theirs", env={"GIT_DEFAULT_REF_FORMAT": storage})
    git("-C", "theirs", "fetch", "--update-head-ok", case("loose-only"), "refs/*:refs/*")
    git("-C", "theirs", "pack-refs", "--all")
    shutil.copytree("theirs", "ours")

    for step in STEPS:
        ours, theirs = vcs("-C", "ours", *step, status=None), git("-C", "theirs", *step, status=None)

        assert (ours.out, bool(ours.status)) == (theirs.out, bool(theirs.status)), step
        for check in (["show-ref", "--head"], ["log", "-g", "--format=%gD %H %gs", "--branches", "HEAD"]):
            assert git("-C", "ours", *check).out == git("-C", "theirs", *check).out, step
