"""`vcs migrate` on a folder that has changed since the first run, or changes under it."""

import fcntl
import os
import re
import shutil
from pathlib import Path

from support import files, git, read_refs, vcs
from support.convert import rev
from support.docs import shell
from support.organisation import Gitlink, bare, commit, fork, submodules


def parent_and_fork():
    commit(bare("old/parent.git"), {"a": "a\n"})
    commit(fork("old/parent.git", "old/fork.git"), {"b": "b\n"})


def test_a_renamed_parent_is_not_offered_for_removal_while_a_fork_needs_it():
    parent_and_fork()
    vcs("migrate", "old", "new")
    old_id, new_id = rev("old/parent.git", "main"), rev("new/parent.git", "main")
    Path("old/parent.git").rename("old/renamed.git")
    Path("old/fork.git/objects/info/alternates").write_text("../../renamed.git/objects\n")
    (warning,) = vcs("migrate", "old", "new").err.splitlines()
    assert "new/fork.git borrows from parent.git" in warning

    Path("new/parent.git").rename("aside")
    assert re.search("fork.git: the alternate .*parent.git.* is not there", vcs("migrate", "old", "new", status=1).err)
    Path("aside").rename("new/parent.git")

    shell("cd new/fork.git && " + re.search("`(.*)`", warning)[1])
    assert vcs("migrate", "old", "new").err.strip().endswith("deleted or renamed there: parent.git")
    shutil.rmtree("new/parent.git")
    git("-C", "new/fork.git", "fsck")
    assert vcs("-C", "new/fork.git", "rev-parse", old_id).text == new_id
    assert vcs("migrate", "old", "new").err == ""


def test_a_later_fork_goes_back_with_what_only_its_parent_knows():
    gone = "ab5e" * 10
    commit(bare("old/parent.git"), {"lib": Gitlink(gone)})
    commit("old/parent.git", {"a": "a\n"}, branch="topic")
    Path("ids").write_text(f"{gone} {'c0de' * 16}\n")
    vcs("migrate", "--map=ids", "old", "new")
    commit(fork("new/parent.git", "new/late.git"), {"b": "b\n"})

    vcs("migrate", "--dry-run", "--hash=sha1", "new", "old")
    assert "late.git (3 objects)" in vcs("migrate", "--hash=sha1", "new", "old").text
    commit("new/late.git", {"c": "c\n"})
    assert "late.git (3 objects, 1 ref" in vcs("migrate", "--hash=sha1", "new", "old").text
    assert rev("old/late.git", "main~2") == rev("old/parent.git", "main")
    assert rev("old/late.git", "main:lib") == gone
    git("-C", "old/late.git", "fsck")


def test_an_undo_does_not_strand_a_later_fork():
    parent_and_fork()
    old = read_refs("old/parent.git")
    vcs("migrate", "--in-place", "old")
    fork("old/fork.git", "old/late.git")
    before = files("old")
    for force in ([], ["--force"]):
        said = vcs("migrate", "--undo", *force, "old", status=1).err
        assert "late.git: it was forked from fork.git after the conversion" in said
    assert files("old") == before
    shell(re.search("`(vcs migrate .*)`", said)[1].replace("ALG", "sha1") + " old")
    assert read_refs("old/parent.git") == old
    git("-C", "old/late.git", "fsck")


def test_an_outage_is_not_padded():
    tip = commit(bare("far.git"), {"a": "a\n"})
    commit(bare("old/app.git"), submodules({"lib": (Path("far.git").resolve().as_uri(), tip)}))
    command = ("migrate", "--fetch-submodules", "--missing=pad", "old", "new")
    Path("far.git").rename("down")
    assert "nothing is padded, because a download failed" in vcs(*command, status=3).err
    assert not os.listdir("new")
    vcs("migrate", "--missing=pad", "old", "padded")
    assert rev("padded/app.git", "main:lib") == tip.ljust(64, "0")
    Path("down").rename("far.git")
    assert vcs(*command).err == ""


def test_one_run_at_a_time_writes_a_folder():
    parent_and_fork()
    Path("new").mkdir()
    before = files(".")
    for folder, args in (("new", ["old", "new"]), ("old", ["--in-place", "old"]), ("old", ["--undo", "old"])):
        held = os.open(folder, os.O_RDONLY)
        fcntl.flock(held, fcntl.LOCK_EX)
        assert "another `vcs migrate` is at work" in vcs("migrate", *args, status=1).err
        vcs("migrate", "--dry-run", *args)
        os.close(held)
    assert files(".") == before


def test_a_folder_without_repositories_is_named_from_the_dry_run_on():
    commit(bare("old/team/a.git"), {"a": "a\n"})
    Path("old/empty").mkdir()
    Path("old/team/lfs").mkdir()
    Path("old/team/lfs/object").touch()
    for dry_run in (["--dry-run"], []):
        (warning,) = vcs("migrate", *dry_run, "old", "new").err.splitlines()
        assert re.fullmatch("warning: old/team: .* not copied; .*: lfs", warning)


def test_an_undo_checks_all_forks_first_after_the_folder_has_moved():
    parent_and_fork()
    commit(fork("old/fork.git", "old/grandchild.git"), {"c": "c\n"})
    Path("old/fork.git/objects/info/alternates").write_text("../../parent.git/objects\n")
    Path("old/grandchild.git/objects/info/alternates").write_text("../../fork.git/objects\n")
    old = read_refs("old/grandchild.git")
    vcs("migrate", "--in-place", "old")
    Path("old").rename("moved")
    commit("moved/fork.git", {"d": "d\n"})
    assert "grandchild.git: held up by fork.git" in vcs("migrate", "--undo", "moved", status=1).err
    git("-C", "moved/grandchild.git", "fsck")
    vcs("migrate", "--undo", "--force", "moved")
    assert read_refs("moved/grandchild.git") == old
    git("-C", "moved/grandchild.git", "fsck")
