"""`vcs convert --update`, judged by stock git and by a fresh conversion."""

import fcntl
import os
import shutil
from pathlib import Path

import pytest

from support import files, git, needs_git, read_refs, vcs
from support.convert import convert, reachable, rev, table
from support.locks import lock_mark

RECORD = Path("dst/vcs/update-from-sha1")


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


@pytest.fixture
def source():
    git("init", "src")
    commit("src", "one")
    git("-C", "src", "branch", "old")
    commit("src", "two")
    git("-C", "src", "branch", "topic")


@pytest.fixture
def mirror(source):
    convert("sha256", "src", "dst")


def test_only_what_is_new_is_converted(mirror):
    before = reachable("dst", "--all")
    commit("src", "three")
    git("-C", "src", "tag", "-a", "-m", "release", "v1")
    report = update()
    assert (report["status"], report["refs_changed"]) == ("updated", 2)
    assert_level()
    assert table("dst") == table("fresh")
    stored = git("-C", "dst", "count-objects", "-v").lines
    assert f"in-pack: {len(before) + 5}" in stored  # blob, two trees, commit and tag


def test_nothing_new_and_dry_runs_write_nothing(mirror):
    before = files("dst")
    assert update()["status"] == "already-converted"
    commit("src", "three")
    report = update("--dry-run")
    assert (report["status"], report["refs_changed"]) == ("dry-run", 1)
    assert files("dst") == before


def test_forced_pushes_deletions_and_symbolic_refs_are_followed(mirror):
    git("-C", "src", "commit", "--amend", "-m", "reworded")
    git("-C", "src", "branch", "-D", "old")
    git("-C", "src", "branch", "-m", "topic", "topic/nested")
    git("-C", "src", "checkout", "-b", "next")
    git("-C", "src", "symbolic-ref", "refs/heads/alias", "refs/heads/main")
    git("-C", "src", "replace", "main", "topic/nested")
    update()
    assert_level()
    assert git("-C", "dst", "symbolic-ref", "HEAD").text == "refs/heads/next"
    git("-C", "src", "branch", "-m", "topic/nested", "topic")
    git("-C", "src", "replace", "-d", "main")
    update()
    assert_level()


def test_refs_moved_in_the_destination_need_force(mirror):
    git("-C", "dst", "branch", "ours", "main")
    commit_bare("dst", "topic")
    commit_bare("dst", "old")
    git("-C", "src", "branch", "-D", "old")
    commit("src", "three")
    message = refusal()
    assert "refs/heads/topic" in message and "refs/heads/old" in message and "--force" in message
    update("--force")
    git("-C", "dst", "branch", "-D", "ours")
    assert_level()


def test_a_move_that_the_source_contains_loses_nothing(mirror):
    git("-C", "dst", "branch", "-f", "topic", "old")
    # The same commit, made on either side, is in neither table.
    commit_bare("dst", "old")
    commit_bare("src", "old")
    commit_bare("src", "old")
    update()
    assert_level()


def test_back_into_the_original_and_forth_again(mirror):
    commit_bare("dst", "topic")
    update(source="dst", destination="src")
    assert git("-C", "src", "log", "--format=%s", "topic").lines == ["theirs", "two", "one"]
    assert git("-C", "src", "reflog", "-1", "--format=%gs", "topic").text == "vcs convert --update"
    assert update()["refs_changed"] == 0
    commit("src", "three")
    assert "refs/heads/main" in refusal(source="dst", destination="src")
    update()
    assert_level()


@pytest.mark.parametrize("branch", ["main", "topic"])
def test_a_checked_out_branch_needs_force(mirror, branch):
    git("-C", "src", "worktree", "add", "../linked", "topic")
    commit_bare("dst", branch)
    assert f"refs/heads/{branch} is checked out" in refusal(source="dst", destination="src")
    update("--force", source="dst", destination="src")
    assert git("-C", "src", "log", "-1", "--format=%s", branch).text == "theirs"


def test_filters_are_remembered(source):
    flags = ["--refs=refs/heads/*", "--exclude=refs/heads/secret*"]
    convert("sha256", "src", "dst", *flags)
    git("-C", "src", "tag", "unwanted")
    git("-C", "src", "branch", "secret")
    commit_bare("src", "secret")
    commit("src", "three")
    update()
    assert_level(*flags)
    assert rev("src", "secret") not in table("dst")


def test_the_commit_that_rekeys_notes_is_replaced(source):
    git("-C", "src", "notes", "add", "-m", "first", "old")
    convert("sha256", "src", "dst")
    commit("src", "three")
    git("-C", "src", "notes", "add", "-m", "second")
    update()
    assert_level()
    assert git("-C", "dst", "notes", "show", "main").text == "second"
    assert update(source="dst", destination="src")["refs_changed"] == 0


def test_unchanged_notes_follow_an_object_that_arrives_later(source):
    git("-C", "src", "notes", "add", "-m", "first", "old")
    commit_bare("src", "topic")
    git("-C", "src", "notes", "add", "-m", "waiting", "topic")
    convert("sha256", "src", "dst", "--exclude=refs/heads/topic")
    commit("src", "three")
    assert update()["refs_changed"] == 1
    git("-C", "src", "branch", "arrived", "topic")
    update()
    assert_level("--exclude=refs/heads/topic")
    assert git("-C", "dst", "notes", "show", "arrived").text == "waiting"


def test_objects_that_the_destination_pruned_are_converted_again(mirror):
    commit_bare("src", "topic")
    update()
    tip = rev("src", "topic")
    git("-C", "src", "branch", "-D", "topic")
    update()
    git("-C", "dst", "gc", "--prune=now")
    git("-C", "src", "branch", "topic", tip)
    update()
    assert_level()


def test_the_shallow_boundary_follows(mirror):
    commit("src", "three")
    convert("sha256", "src", "full")
    Path("names").write_bytes(vcs("-C", "full", "map", "export").out)
    git("clone", "--bare", "--depth=1", f"file://{Path('src').resolve()}", "cut")
    convert("sha256", "cut", "copy", "--map=names")
    for flag, log in (("--deepen=1", ["three", "two"]), ("--unshallow", ["three", "two", "one"])):
        git("-C", "cut", "fetch", flag, "origin", "main")
        update("--map=names", source="cut", destination="copy")
        assert git("-C", "copy", "log", "--format=%s").lines == log
        git("-C", "copy", "fsck", "--strict")
    assert not Path("copy/shallow").exists()


def test_many_refs_go_through_packed_refs(mirror):
    git("-C", "src", "tag", "-a", "-m", "release", "v1")
    commit_bare("src", "topic")
    update()  # leaves a loose ref, which must not hide its packed successor
    commit_bare("src", "topic")
    git("-C", "src", "tag", "-a", "-m", "nested", "v2", "v1")
    git("-C", "src", "update-ref", "--stdin", stdin="".join(f"create refs/pull/{n}/head main\n" for n in range(50)))
    update()
    assert_level()
    assert git("-C", "dst", "show-ref", "-d").out == git("-C", "fresh", "show-ref", "-d").out
    assert not list(Path("dst/refs").glob("pull/*"))


@pytest.mark.parametrize("flags", [[], pytest.param(["--ref-format=reftable"], marks=needs_git(2, 45))])
def test_into_an_empty_repository(source, flags):
    git("init", "--bare", "--object-format=sha256", "-b", "unborn", *flags, "dst")
    update()
    assert_level()


def test_an_absent_destination_needs_a_hash(source):
    assert "--hash" in vcs("convert", "--update", "src", "dst", status=1).err
    update("--hash=sha256")
    assert_level()
    assert "not blake3" in refusal("--hash=blake3")


def test_an_unrelated_source_is_refused(mirror):
    git("init", "other")
    commit("other", "strange")
    assert "none of the history" in refusal(source="other")


def test_two_updates_exclude_each_other(mirror):
    commit("src", "three")
    held = os.open("dst", os.O_RDONLY)
    fcntl.flock(held, fcntl.LOCK_EX)
    assert "another process" in refusal()
    os.close(held)
    assert update()["refs_changed"] == 1


def test_what_a_killed_run_leaves_stops_no_other(mirror):
    record = RECORD.read_text()
    commit("src", "three")
    update()
    RECORD.write_text(f"{record}pending {rev('dst', 'main')} refs/heads/main\n")
    Path(f"{RECORD}.lock.lock").touch()
    for name in ("refs/heads/main", "packed-refs"):
        Path(f"dst/{name}.lock").write_text(lock_mark())
    Path("dst/refs/heads/main.lock.lock").touch()
    git("-C", "src", "commit", "--amend", "-m", "reworded")
    update()
    assert_level()
    assert not list(Path("dst").rglob("*.lock"))


def test_a_lock_that_git_holds_is_respected(mirror):
    before = read_refs("dst")
    commit("src", "three")
    git("-C", "src", "branch", "-D", "old")
    Path("dst/refs/heads/main.lock").touch()
    assert "main.lock exists" in vcs("convert", "--update", "src", "dst", status=1).err
    assert read_refs("dst") == before


@pytest.mark.parametrize(
    ("text", "complaint"),
    [("# vcs-update 2 sha1 sha256\n", "version 2"), ("# vcs-update 1 sha1 sha256\ngiven 12 HEAD\n", "line 2")],
)
def test_a_record_that_cannot_be_read_is_named(mirror, text, complaint):
    RECORD.write_text(text)
    assert complaint in refusal()
