"""`vcs convert --update`, judged by stock git and by a fresh conversion."""

import fcntl
import os
import re
import shutil
from pathlib import Path

import pytest

from support import VCS, files, git, needs_git, read_refs, run, vcs
from support.convert import convert, reachable, rev, table
from support.locks import lock_mark
from support.update import assert_level, commit, commit_bare, make_source, refusal, update

RECORD = Path("dst/vcs/update-from-sha1")


@pytest.fixture
def source():
    make_source()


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


def test_a_remembered_filter_is_named_until_it_is_cleared(mirror):
    git("-C", "src", "notes", "add", "-m", "waiting", "old")
    update()
    commit("src", "three")
    assert update("--refs=refs/heads/main")["warnings"] == []
    git("-C", "src", "branch", "-D", "old")
    git("-C", "src", "branch", "-f", "topic", "main~2")
    git("-C", "src", "branch", "new")
    assert update()["warnings"] == [
        "the remembered filter --refs='refs/heads/main' leaves out 3 refs; --all-refs clears it"
    ]
    assert "level with src in the chosen refs" in vcs("convert", "--update", "src", "dst").text
    assert update("--all-refs")["refs_changed"] == 3
    assert_level()
    git("-C", "src", "branch", "newer")
    assert update()["warnings"] == []
    assert_level()
    vcs("convert", "--update", "--all-refs", "--refs=refs/heads", "src", "dst", status=2)


def test_a_remembered_filter_that_matches_nothing(mirror):
    update("--refs=refs/heads/old")
    git("-C", "src", "branch", "-D", "old")
    assert "--all-refs" in refusal()
    update("--all-refs")
    assert_level()


def test_a_symbolic_ref_takes_its_root_ref_along(source):
    git("-C", "src", "update-ref", "RELEASE_HEAD", "old")
    git("-C", "src", "symbolic-ref", "refs/heads/release", "RELEASE_HEAD")
    convert("sha256", "src", "dst")
    assert convert("sha256", "src", "dst")["status"] == "already-converted"
    for revision in ("old", "main"):
        git("-C", "src", "update-ref", "RELEASE_HEAD", revision)
        update()
        git("-C", "dst", "fsck")
        assert git("-C", "dst", "symbolic-ref", "refs/heads/release").text == "RELEASE_HEAD"
        assert rev("dst", "release") == rev("dst", revision)
    assert update(source="dst", destination="src")["refs_changed"] == 0


def test_a_symbolic_ref_to_another_work_tree_becomes_ordinary(source):
    git("-C", "src", "worktree", "add", "--detach", "../linked", "old")
    git("-C", "src", "symbolic-ref", "refs/heads/there", "worktrees/linked/HEAD")
    assert "refs/heads/there" in convert("sha256", "src", "dst")["warnings"][0]
    git("-C", "dst", "fsck")
    assert rev("dst", "there") == rev("dst", "old")
    assert update(source="dst", destination="src")["refs_changed"] == 0


def import_line(repo, count):
    stream = "".join(
        f"commit refs/heads/main\ncommitter a <a@x> 1 +0000\ndata {len(str(n))}\n{n}\n" for n in range(count)
    )
    git("init", "--bare", repo)
    git("-C", repo, "-c", f"fastimport.unpackLimit={2 * count}", "fast-import", "--quiet", stdin=stream)
    return git("-C", repo, "rev-list", "--reverse", "main").lines


def set_branches(repo, ids):
    git(
        "-C",
        repo,
        "update-ref",
        "--stdin",
        stdin="".join(f"update refs/heads/b{n} {oid}\n" for n, oid in enumerate(ids)),
    )


def test_going_back_reads_the_history_once_for_all_refs():
    if not shutil.which("strace") or run("strace", "-o/dev/null", "true", status=None).status:
        pytest.skip("needs strace")
    commits = import_line("src", 200)
    set_branches("src", commits[20:90])
    convert("sha256", "src", "dst")
    new = git("-C", "dst", "rev-list", "--reverse", "main").lines
    set_branches("dst", [*new[:-70:-1], new[88]])
    assert re.findall(r"refs/heads/\w+", refusal(source="dst", destination="src")) == ["refs/heads/b69"]

    git("-C", "dst", "branch", "-f", "b69", "main")
    pack = next(Path("dst/objects/pack").glob("*.pack"))
    data = pack.read_bytes()
    shutil.rmtree(pack.parent)
    git("-C", "dst", "unpack-objects", stdin=data)
    tracer = ("strace", "-f", "-otrace", "-EASAN_OPTIONS=detect_leaks=0", "-etrace=/^open")
    run(*tracer, VCS, "convert", "--update", "dst", "src")
    assert len(new) / 2 < len(re.findall(r"/dst/objects/\w\w/", Path("trace").read_text())) < 3 * len(new)
    assert rev("src", "b0") == rev("src", "b69") == commits[-1]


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
    commit_bare("src", "topic")
    update()  # leaves a loose ref, which must not hide its packed successor
    git("-C", "src", "tag", "-a", "-m", "release", "v1")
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


def test_replace_refs_in_another_place_are_refused(mirror):
    env = {"GIT_REPLACE_REF_BASE": "refs/other/"}
    git("-C", "src", "replace", "main", "old", env=env)
    for arguments in (["src", "new"], ["--update", "src", "dst"]):
        assert "GIT_REPLACE_REF_BASE" in vcs("convert", *arguments, env=env, status=1).err
    name = rev("src", "main")
    git("-C", "src", "update-ref", "--stdin", stdin=f"create refs/replace/{name} old\ndelete refs/other/{name}\n")
    vcs("convert", "--update", "src", "dst", env=env)
    assert_level()


def test_a_destination_whose_git_keeps_a_second_name_is_refused(mirror):
    commit("src", "three")
    git("config", "-f", "dst/config", "extensions.compatObjectFormat", "sha1")
    assert "compatObjectFormat" in refusal()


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
