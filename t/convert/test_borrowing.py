"""Forks that go on borrowing from their parent: `convert --reference`."""

import itertools
import os
import re
import shutil
from pathlib import Path

import pytest

from support import git, vcs
from support.commands import VCS
from support.convert import convert, reachable, rev, table
from support.in_place import contents, in_place, killed_at_rename, undo

GITLINK = "1234567890" * 4
POOL, FORK = "new/pool.git", "new/fork.git"


def commit(repo, name):
    Path(repo, name).write_text(f"{name}\n")
    git("-C", repo, "add", name)
    git("-C", repo, "commit", "-m", name)


def alternates(repo):
    return Path(repo, "objects/info/alternates")


def make_fork(parent, fork):
    git("clone", "--bare", "--shared", parent, fork)
    alternates(fork).write_text(f"../../{Path(parent).name}/objects\n")


def push(repo, branch, start, name):
    git("-C", "work", "checkout", "-B", branch, start)
    commit("work", name)
    git("-C", "work", "push", f"../{repo}", branch)


def serve(repo, status=0):
    """Clones it under SHA-1, as peer.git."""
    program = f"--upload-pack={VCS} upload-pack --as=sha1"
    return git("clone", "--bare", "--no-local", program, repo, "peer.git", status=status)


def own_count(repo):
    counts = dict(line.split(": ") for line in git("-C", repo, "count-objects", "-v").lines)
    return int(counts["count"]) + int(counts["in-pack"])


def shown(repo):
    git("-C", repo, "fsck", "--strict")
    return git("-C", repo, "show-ref", "--head", "--dereference").lines


def assert_as_if_alone(old, new):
    """Returns the conversion of `old` that borrows nothing."""
    shutil.rmtree("alone.git", ignore_errors=True)
    convert("sha256", old, "alone.git", "--missing=pad")
    assert shown(new) == shown("alone.git")
    assert table("alone.git").items() <= table(new).items()
    return "alone.git"


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(tmp_path_factory.mktemp("forks"))
        git("init", "-b", "main", "work")
        git("-C", "work", "update-index", "--add", "--cacheinfo", f"160000,{GITLINK},sub")
        commit("work", "first")
        git("-C", "work", "tag", "-m", "v1", "v1")
        git("-C", "work", "rm", "--cached", "sub")
        commit("work", "second")
        git("clone", "--bare", "--no-local", "work", "old/pool.git")
        make_fork("old/pool.git", "old/fork.git")
        push("old/fork.git", "topic", "main", "mine")
        git("-C", "old/fork.git", "tag", "-m", "nested", "nested", "v1")
        convert("sha256", "old/pool.git", POOL, "--missing=pad")
        return Path.cwd()


@pytest.fixture(autouse=True)
def forks(template, tmp_path):
    shutil.copytree(template, tmp_path, dirs_exist_ok=True)


def convert_fork(*flags, reference=POOL, status=0):
    return convert("sha256", "old/fork.git", FORK, f"--reference={reference}", *flags, status=status)


def test_a_fork_stores_only_its_own_and_every_command_sees_the_rest():
    git("-C", "old/fork.git", "hash-object", "-w", "--stdin", stdin="unreachable")
    convert_fork("--dry-run")
    assert not Path(FORK).exists()
    assert convert_fork()["warnings"] == []
    assert own_count(FORK) == own_count("old/fork.git") == 5
    alone = assert_as_if_alone("old/fork.git", FORK)
    convert_fork()

    pool_files = contents(POOL)
    vcs("-C", FORK, "gc")
    (own_table,) = Path(FORK, "vcs/map/sha1").iterdir()
    assert bytes.fromhex(rev(POOL, "main")) not in own_table.read_bytes()
    assert own_count(FORK) == 5
    assert vcs("-C", FORK, "rev-parse", rev("old/pool.git", "main")[:10]).text == rev(POOL, "main")
    for command in (["fsck"], ["map", "verify"], ["map", "build", "--compat=sha1"]):
        vcs("-C", FORK, *command)
    assert list(own_table.parent.iterdir()) == [own_table]
    assert contents(POOL) == pool_files

    serve(FORK)
    assert rev("peer.git", "topic") == rev("old/fork.git", "topic")
    assert list(own_table.parent.iterdir()) == [own_table]
    convert("sha1", FORK, "back.git")
    assert shown("back.git") == shown("old/fork.git")

    os.rename("new", "moved")
    assert shown("moved/fork.git") == shown(alone)


def test_a_fork_outlives_its_parent():
    git("-C", "old/fork.git", "update-ref", "refs/heads/main", "topic")
    git("-C", "old/fork.git", "tag", "-d", "v1", "nested")
    convert_fork()
    git("-C", FORK, "repack", "-a", "-d")
    alternates(FORK).unlink()
    shutil.rmtree(POOL)
    assert "`vcs map build`" in serve(FORK, status=128).err
    vcs("-C", FORK, "map", "build")
    serve(FORK)
    assert_as_if_alone("old/fork.git", FORK)


def test_what_the_parent_could_prune_is_copied():
    git("-C", "old/pool.git", "update-ref", "refs/heads/main", "main~")
    shutil.rmtree(POOL)
    convert("sha256", "old/pool.git", POOL, "--missing=pad")
    convert_fork()
    git("-C", POOL, "gc", "--prune=now")
    assert_as_if_alone("old/fork.git", FORK)


def test_updates_follow_a_growing_chain():
    make_fork("old/fork.git", "old/leaf.git")
    convert_fork()
    convert("sha256", "old/leaf.git", "new/leaf.git", f"--reference={FORK}")
    assert own_count("new/leaf.git") == 0
    push("old/pool.git", "main", "main", "third")
    push("old/leaf.git", "leaf", "main", "fourth")
    convert("sha256", "old/pool.git", POOL, "--update")
    convert("sha256", "old/leaf.git", "new/leaf.git", "--update")
    assert own_count("new/leaf.git") == 3
    assert_as_if_alone("old/leaf.git", "new/leaf.git")

    # A fork may also be ahead of its converted parent.
    push("old/pool.git", "main", "main", "fifth")
    git("-C", "work", "push", "../old/fork.git", "main")
    assert convert_fork("--update")["warnings"] == []
    assert_as_if_alone("old/fork.git", FORK)


@pytest.mark.parametrize("order", [1, -1], ids=["parent first", "fork first"])
def test_a_chain_is_converted_in_place_and_undone(order):
    make_fork("old/fork.git", "old/leaf.git")
    chain = ["old/pool.git", "old/fork.git", "old/leaf.git"]
    before = [(shown(repo), own_count(repo)) for repo in chain]
    convert("sha256", "old/fork.git", "alone.git", "--missing=pad")
    in_place(chain[0], "--missing=pad")
    for parent, fork in itertools.pairwise(chain):
        assert "copied in" not in in_place(fork, f"--reference={parent}").text
        assert alternates(fork).read_text() == f"../../{Path(parent).name}/objects\n"
        assert shown(fork) == shown("alone.git")
        assert shown(f"{fork}/vcs/backups/1") == before[1][0]
    assert [own_count(repo) for repo in chain] == [count for _, count in before]
    for repo in chain[::order]:
        assert ("--undo` there too" in undo(repo).text) == (order < 0 and repo != chain[0])
    assert [(shown(repo), own_count(repo)) for repo in chain] == before


def test_a_work_tree_goes_there_and_back_in_place():
    git("clone", "--shared", "old/pool.git", "clone")
    git("-C", "clone", "notes", "add", "-m", "a note")
    before, count = shown("clone"), own_count("clone")
    in_place("old/pool.git", "--missing=pad")
    advice = re.search(r"Or `vcs (.*)`", vcs("-C", "clone", "log", status=1).err)
    vcs("-C", "clone", *advice[1].split())
    assert alternates("clone/.git").read_text() == f"{Path('old/pool.git/objects').resolve()}\n"
    assert git("-C", "clone", "status", "--porcelain").text == ""
    assert git("-C", "clone", "notes", "show").text == "a note"
    assert own_count("clone") == count + 2  # the commit and tree that re-key the note
    in_place("old/pool.git", algorithm="sha1")
    in_place("clone", "--reference=old/pool.git", algorithm="sha1")
    assert (shown("clone"), own_count("clone")) == (before, count)


def test_a_kill_in_place_loses_nothing(request):
    step = 1 if request.config.getoption("--exhaustive") else 9
    before = shown("old/fork.git")
    convert("sha256", "old/fork.git", "alone.git", "--missing=pad")
    in_place("old/pool.git", "--missing=pad")
    command = ["convert", "--in-place", "--reference=old/pool.git", "old/fork.git"]
    shutil.copytree("old", "start")
    for number in itertools.count(1, step):
        shutil.rmtree("old")
        shutil.copytree("start", "old")
        if not killed_at_rename(number, *command):
            break
        vcs(*command)
        assert shown("old/fork.git") == shown("alone.git")
        undo("old/fork.git")
        undo("old/pool.git")
        assert shown("old/fork.git") == before
    assert number > 10


def test_a_reference_that_cannot_serve_is_refused():
    def refusal(reference):
        said = vcs("convert", f"--reference={reference}", "old/fork.git", FORK, status=1).err
        assert not Path(FORK).exists()
        return said

    assert "uses sha1, not sha256" in refusal("old/pool.git")
    assert "its own reference" in refusal("old/fork.git")
    assert "cannot use the reference" in refusal("new")
    Path("ids").write_text(f"{GITLINK} {'ab' * 32}\n")
    assert GITLINK in vcs("convert", f"--reference={POOL}", "--map=ids", "old/fork.git", FORK, status=1).err
    alternates(POOL).parent.mkdir(exist_ok=True)
    alternates(POOL).write_text("../../gone.git/objects\n")
    assert "gone.git/objects is not there" in refusal(POOL)
    alternates(POOL).unlink()
    shutil.rmtree(f"{POOL}/vcs/map")
    assert "`vcs map build --compat=sha1`" in refusal(POOL)
    vcs("-C", POOL, "map", "build", "--compat=sha1", "--missing=pad")
    convert_fork()
    assert_as_if_alone("old/fork.git", FORK)


@pytest.mark.parametrize("fault", ["is shallow", "has none of this history"])
def test_a_reference_with_nothing_to_lend_is_passed_over(fault):
    if fault == "is shallow":
        git("clone", "--depth=1", f"file://{Path('old/pool.git').resolve()}", "other")
    else:
        git("init", "other")
        commit("other", "unrelated")
    convert("sha256", "other", "other.git", "--missing=pad")
    (warning,) = convert_fork("--missing=pad", reference="other.git")["warnings"]
    assert fault in warning
    assert not alternates(FORK).exists()
    assert reachable(FORK, "--all") == reachable(assert_as_if_alone("old/fork.git", FORK), "--all")


def test_a_parent_that_comes_to_disagree_is_not_believed():
    other = "ab" * 20
    git("-C", "work", "update-index", "--add", "--cacheinfo", f"160000,{other},other")
    push("old/fork.git", "topic", "topic", "padded")
    convert_fork("--missing=pad")
    git("-C", "work", "push", "../old/pool.git", "topic")
    Path("ids").write_text(f"{other} {'cd' * 32}\n")
    convert("sha256", "old/pool.git", POOL, "--update", "--map=ids")
    assert table(FORK)[other] == other.ljust(64, "0")
    convert("sha1", FORK, "back.git")
    assert shown("back.git") == shown("old/fork.git")
