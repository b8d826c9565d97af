"""Submodules are found wherever git finds them, under either hash, and can be left on theirs."""

import shutil
from pathlib import Path

import pytest

from support import GIT_VERSION, git, needs_git, run, vcs
from support.convert import convert, expected, object_format, rev
from support.in_place import contents, in_place, killed_at_rename, remove_discarded, undo


@pytest.fixture(autouse=True)
def names():
    """Makes app, with the submodule "library" at lib and "inner" in that, each with its own .git directory."""
    for repo in ("app", "app/lib", "app/lib/inner"):
        git("init", repo)
        git("-C", repo, "commit", "--allow-empty", "-m", repo)
    for repo, name, path in (("app/lib", "inner", "inner"), ("app", "library", "lib")):
        git("-C", repo, "submodule", "add", "--name", name, Path(repo, path).resolve(), path)
        git("-C", repo, "commit", "-m", "Add a submodule")
    found = {}
    for repo in ("app/lib/inner", "app/lib", "app"):
        found |= expected(repo, "sha256", found).names
    return found


def formats(app="app"):
    return [object_format(Path(app, path)) for path in (".", "lib", "lib/inner")]


def test_own_git_directories_are_converted_along_and_undone(names):
    tip, before = rev("app", "HEAD"), contents("app")

    convert("sha256", "app", "copy")
    planned = in_place("app", "--dry-run").json["submodules"]
    assert contents("app") == before
    report = in_place("app").json

    assert rev("copy", "HEAD") == rev("app", "HEAD") == names[tip]
    assert report["submodules"] == planned == [str(Path("app", p, ".git").resolve()) for p in ("lib/inner", "lib")]
    assert formats() == ["sha256"] * 3
    assert git("-C", "app", "status", "--porcelain").text == ""

    Path("app").rename("moved")
    undo("moved")
    remove_discarded("moved")
    assert formats("moved") == ["sha1"] * 3
    assert rev("moved", "HEAD") == tip
    assert not Path("moved/.git/vcs").exists()


def test_a_refusal_leaves_no_link():
    Path("app/lib/.git/index.lock").touch()
    before = contents("app")

    in_place("app", status=1)

    assert contents("app") == before


def test_a_killed_run_is_finished(names, request):
    tip, number = rev("app", "HEAD"), 1
    while True:
        shutil.copytree("app", "trial", symlinks=True)
        if not killed_at_rename(number, "convert", "--in-place", "--threads=1", "trial"):
            break
        in_place("trial")
        assert (formats("trial"), rev("trial", "HEAD")) == (["sha256"] * 3, names[tip])
        undo("trial")
        assert formats("trial") == ["sha1"] * 3
        shutil.rmtree("trial")
        number += 1 if request.config.getoption("--exhaustive") else 19
    assert number > 40


@needs_git(2, 54)
def test_the_config_names_a_repository_that_is_not_checked_out(names):
    tip = rev("app", "HEAD")
    git("-C", "app", "submodule", "absorbgitdirs")
    git("-C", "app", "submodule", "deinit", "lib")
    Path("store").mkdir()
    Path("app/.git/modules").rename("store/modules")
    for key, value in (
        ("core.repositoryFormatVersion", "1"),
        ("extensions.submodulePathConfig", "true"),
        ("submodule.library.gitdir", "../store/modules/library"),
    ):
        git("-C", "app", "config", key, value)

    in_place("app")

    assert rev("app", "HEAD") == names[tip]
    git("-C", "app", "submodule", "update", "--init", "--no-fetch")
    assert rev("app/lib", "HEAD") == rev("app", "HEAD:lib")


def test_the_repository_of_another_work_tree_only_gives_ids(names):
    tip = rev("app", "HEAD")
    Path("app/lib").rename("library")
    git("-C", "library", "worktree", "add", "../app/lib")

    report = in_place("app").json

    assert (rev("app", "HEAD"), object_format("library")) == (names[tip], "sha1")
    assert any("serves another work tree" in warning for warning in report["warnings"])


def test_repositories_under_the_new_hash_need_no_table(names):
    git("clone", "--bare", "app", "bare")
    for name, path in (("lib", "app/lib"), ("inner", "app/lib/inner")):
        convert("sha256", path, name)
        shutil.rmtree(f"{name}/vcs")

    convert("sha256", "bare", "short", "--submodule=lib", status=3)
    convert("sha256", "bare", "new", "--submodule=lib", "--submodule=inner")

    assert rev("new", "HEAD") == names[rev("app", "HEAD")]
    assert not Path("lib/vcs").exists()


@pytest.mark.parametrize(("name", "absorbed"), [("library", False), ("lib", True), ("library", True)])
def test_a_left_submodule_keeps_its_hash_and_git_works_around_it(names, name, absorbed):
    tip = rev("app", "HEAD")
    git("-C", "app/lib", "checkout", "--detach")
    if absorbed:
        git("-C", "app", "submodule", "absorbgitdirs")

    report = in_place("app", f"--leave-submodule={name}").json

    assert (formats(), rev("app", "HEAD")) == (["sha256", "sha1", "sha1"], names[tip])
    (advice,) = (warning for warning in report["warnings"] if "stays on sha1" in warning)
    run("sh", "-c", advice.partition("run: ")[2])
    Path("app/file").touch()
    for command in (("submodule", "update"), ("add", "-A"), ("commit", "-am", "More")):
        git("-C", "app", *command)
    assert git("-C", "app", "status", "--porcelain").text == ""

    in_place("app/lib")
    assert rev("app/lib", "HEAD") == rev("app", "HEAD:lib")


def test_padding_lets_newer_git_follow_a_left_submodule():
    pinned = rev("app/lib", "HEAD")

    in_place("app", "--leave-submodule=lib", "--missing=pad")

    assert rev("app", "HEAD:lib") == pinned.ljust(64, "0")
    if GIT_VERSION >= (2, 56):
        git("clone", "app", "clone")
        git("-C", "clone", "submodule", "update", "--init")
        assert rev("clone/lib", "HEAD") == pinned
        assert git("-C", "clone", "status", "--porcelain").text == ""


def test_an_unknown_name_changes_nothing():
    before = contents("app")

    assert "'lbi'" in vcs("convert", "--in-place", "--leave-submodule=lbi", "app", status=1).err
    assert contents("app") == before
