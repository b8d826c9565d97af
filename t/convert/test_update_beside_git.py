"""A copy and `--update` while other programs use either repository."""

import os
import shutil
import signal
import stat
from pathlib import Path

import pytest

from support import VCS, git, needs_git, read_refs, run, vcs
from support.convert import convert, rev
from support.meanwhile import meanwhile
from support.update import assert_level, commit, commit_bare, make_source, update

PRUNE = "git -C dst repack -adq; git -C dst prune"
KEEP = "*/dst/objects/pack/*.keep"
PACKED_REFS = "*/dst/packed-refs"


@pytest.fixture
def source():
    make_source()


@pytest.fixture
def mirror(source):
    convert("sha256", "src", "dst")


def update_with(env, status=0):
    result = vcs("convert", "--update", "--threads=1", "src", "dst", env=env, status=status)
    assert Path("ran").exists()
    return result


def keeps():
    return list(Path("dst/objects/pack").glob("*.keep"))


def leave_unreachable():
    """The destination gets a commit of the source, and no ref to it."""
    commit("src", "three")
    git("-C", "src", "branch", "comeback")
    git("-C", "src", "reset", "--hard", "HEAD^")
    update()
    git("-C", "dst", "branch", "-D", "comeback")


@pytest.mark.parametrize(
    ("call", "path"),
    [
        ("rename", "*/pack/*.pack"),
        ("rename", "*/dst/objects/pack/*.idx"),
        ("rename", PACKED_REFS),
        ("unlink", "*/dst/refs/heads/topic"),
        ("unlink", KEEP),
    ],
)
def test_a_prune_takes_nothing_that_the_refs_will_need(mirror, call, path):
    commit_bare("src", "topic")
    update()
    leave_unreachable()
    commit_bare("src", "comeback")
    git("-C", "src", "notes", "add", "-m", "noted")
    git("-C", "src", "branch", "was-topic", "topic")
    git("-C", "src", "branch", "-f", "topic", "old")
    update_with(meanwhile(call, path, PRUNE))
    assert_level()
    assert not keeps()


@pytest.mark.parametrize("name", ["renamed", "topic/nested"])
def test_a_prune_while_a_branch_is_renamed(mirror, name):
    commit_bare("src", "topic")
    update()
    git("-C", "dst", "gc")
    git("-C", "src", "branch", "-m", "topic", name)
    update_with(meanwhile("unlink", "*/dst/logs/refs/heads/topic", PRUNE))  # the last step of deleting it
    assert_level()


def test_a_repack_may_delete_the_packs_that_it_listed(mirror):
    leave_unreachable()
    doomed = max(Path("dst/objects/pack").glob("*.pack"), key=lambda path: path.stat().st_mtime_ns)
    assert update()["objects"]["total"] == 0
    for path in doomed.parent.glob(f"{doomed.stem}.*"):
        path.unlink()
    assert_level()


def test_history_that_loses_its_ref_meanwhile_is_not_built_on(mirror):
    commit_bare("src", "topic")
    update()
    git("-C", "src", "branch", "child", "topic")
    commit_bare("src", "child")
    said = update_with(meanwhile("rename", "*/pack/*.idx", f"git -C dst branch -D topic; {PRUNE}"), status=1).err
    assert "run the command again" in said
    update()
    assert_level()
    assert not keeps()


def test_a_prune_does_not_undo_the_new_shallow_boundary(mirror):
    git("clone", "--bare", "--depth=1", f"file://{Path('src').resolve()}", "cut")
    for name in ("src", "dst"):
        shutil.rmtree(name)
    os.rename("cut", "src")
    git("init", "--bare", "--object-format=sha256", "dst")
    env = meanwhile("rename", "*/dst/refs/heads/main", "git -C dst prune; test ! -e dst/shallow")
    vcs("convert", "--update", "--missing=pad", "src", "dst", env=env)
    assert Path("ran").exists()
    assert_level("--missing=pad")


def test_the_keep_of_a_killed_run_goes_and_others_stay(mirror):
    theirs = next(Path("dst/objects/pack").glob("*.pack")).with_suffix(".keep")
    theirs.write_text("mine\n")
    commit("src", "three")
    update_with(meanwhile("rename", "*/dst/refs/heads/main", "kill -9 $PPID"), status=-signal.SIGKILL)
    assert len(keeps()) == 2
    git("-C", "src", "reset", "--hard", "HEAD^")
    update()
    assert keeps() == [theirs]
    assert not Path("dst/objects/vcs-update").exists()


@pytest.mark.parametrize("flags", [[], ["--update"]])
def test_a_repack_of_the_source(source, flags):
    if flags:
        git("init", "--bare", "--object-format=sha256", "dst")
    env = meanwhile("rename", "*/vcs/update-from-sha1" if flags else "*/config", "git -C src gc -q --prune=now")
    vcs("convert", "--threads=1", *flags, "src", "dst", env=env)
    assert Path("ran").exists()
    assert_level()


def test_a_repack_of_the_sources_alternate(source):
    os.rename("src", "parent")
    git("clone", "--shared", "parent", "src")
    vcs("convert", "src", "dst", env=meanwhile("opendir", "*/parent/.git/objects", "git -C parent repack -adq"))
    assert Path("ran").exists()
    assert_level()


GUARD = "git config -f src/.git/config core.repositoryFormatVersion 1; git config -f src/.git/config extensions.x y"
SWAPS = {
    "under way": f"{GUARD}; mv src/.git/refs/heads heads",
    "finished": "vcs convert -q --in-place src",
    "undone": "vcs convert -q --in-place src; vcs convert -q --undo src",
}


@pytest.mark.parametrize("swap", SWAPS)
def test_a_swap_of_the_source_is_noticed(mirror, swap):
    commit("src", "three")
    shutil.copytree("src", "spare")
    before = read_refs("dst")
    assert "converted in place" in update_with(meanwhile("opendir", "*/src/.git/refs*", SWAPS[swap]), status=1).err
    assert read_refs("dst") == before
    shutil.rmtree("src")
    shutil.rmtree("heads", ignore_errors=True)
    os.rename("spare", "src")
    env = meanwhile("opendir", "*/src/.git/refs*", SWAPS[swap])
    assert "converted in place" in vcs("convert", "src", "new", env=env, status=1).err
    assert not Path("new").exists()


def test_a_new_setting_in_the_source_is_no_swap(mirror):
    commit("src", "three")
    update_with(meanwhile("opendir", "*/src/.git/refs*", "git -C src config user.name Other"))
    assert_level()


def written(top):
    return {path: path.lstat() for path in Path(top).rglob("*")}


def add_news():
    commit("src", "three")
    git("-C", "src", "notes", "add", "-m", "noted")
    git("-C", "src", "branch", "deep/er/branch")


@pytest.mark.parametrize("flags", [[], pytest.param(["--ref-format=reftable"], marks=needs_git(2, 45))])
def test_an_update_obeys_shared_repository(source, flags):
    git("init", "--bare", "--template=", "--object-format=sha256", "--shared=0660", *flags, "dst")
    before = written("dst")
    add_news()
    run("sh", "-c", 'umask 077 && exec "$@"', "-", VCS, "convert", "--update", "src", "dst")
    for path, info in written("dst").items():
        if path not in before:
            assert info.st_mode & 0o77 == info.st_mode >> 3 & 0o70, path


def test_a_copy_into_a_directory_that_a_group_shares(source):
    add_news()
    git("-C", "src", "config", "core.sharedRepository", "1")
    os.mkdir("dst")
    os.chmod("dst", 0o2770)
    run("sh", "-c", 'umask 077 && exec "$@"', "-", VCS, "convert", "src", "dst")
    assert git("-C", "dst", "config", "core.sharedRepository").text == "1"
    for path, info in written("dst").items():
        assert info.st_mode & 0o70 == info.st_mode >> 3 & 0o70, path
        assert not path.is_dir() or info.st_mode & stat.S_ISGID


def test_a_copy_obeys_the_users_shared_repository(source):
    Path("config").write_text("[core]\nsharedRepository = 0600\n")
    vcs("convert", "src", "dst", env={"GIT_CONFIG_GLOBAL": Path("config").resolve()})
    assert not [path for path in (Path("dst"), *written("dst")) if path.stat().st_mode & 0o77]


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_root_leaves_everything_to_the_owner(source):
    git("-C", "src", "notes", "add", "-m", "first", "old")
    os.mkdir("dst")
    os.chown("dst", 4321, 4322)
    convert("sha256", "src", "dst")
    add_news()
    update()
    assert {(info.st_uid, info.st_gid) for info in written("dst").values()} == {(4321, 4322)}
    assert rev("src", "main") in vcs("-C", "dst", "map", "export").text
