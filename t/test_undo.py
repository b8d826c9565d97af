"""`vcs convert --undo` tells newer work from housekeeping."""

import shutil
from pathlib import Path

import pytest

from support import git, snapshot
from support.convert import object_format, rev
from support.in_place import contents, in_place, seen_by_git, undo


@pytest.fixture
def workspace(case, tmp_path):
    """A copy without the linked work tree, which is shared with other tests."""
    repo = tmp_path / "repo"
    shutil.copytree(case("workspace"), repo, symlinks=True, ignore=shutil.ignore_patterns("worktrees"))
    return repo


NEWER_WORK = {
    "refs/heads/new": [("branch", "new")],
    "refs/remotes/origin/topic/a": [("update-ref", "-d", "refs/remotes/origin/topic/a")],
    "HEAD": [("symbolic-ref", "HEAD", "refs/heads/unborn")],
    "the index": [("rm", "--cached", "--force", "text")],
    "the object": [("hash-object", "-w", "untracked")],
    "the reflog": [("update-ref", "HEAD", "HEAD^"), ("update-ref", "HEAD", "HEAD@{1}")],
}


@pytest.mark.parametrize("what", NEWER_WORK)
def test_refuses_to_discard_newer_work(workspace, what):
    in_place(workspace)
    for command in NEWER_WORK[what]:
        git("-C", workspace, *command, env={"GIT_COMMITTER_DATE": "1700000000 +0000"})
    before = contents(workspace)

    assert f": {what}" in undo(workspace, status=1).err
    assert contents(workspace) == before


def test_housekeeping_is_no_work(workspace):
    git("-C", workspace, "notes", "add", "-m", "re-keying this makes objects that the backup lacks")
    before = snapshot(workspace), seen_by_git(workspace)
    in_place(workspace)
    (workspace / "text").touch()
    git("-C", workspace, "status")
    git("-C", workspace, "gc", "--prune=now")

    assert undo(workspace).json["status"] == "undone"
    assert (snapshot(workspace), seen_by_git(workspace)) == before
    assert not (workspace / ".git/vcs").exists()


def test_later_settings_are_kept(workspace):
    head = rev(workspace, "HEAD")
    in_place(workspace)
    git("-C", workspace, "config", "alias.later", "log")

    undo(workspace)

    assert rev(workspace, "HEAD") == head
    assert git("-C", workspace, "config", "alias.later").text == "log"


def test_force_sets_newer_work_aside(workspace):
    before = snapshot(workspace)
    in_place(workspace)
    git("-C", workspace, "commit", "-m", "newer")
    newer = snapshot(workspace)

    report = undo(workspace, "--force").json

    assert snapshot(workspace) == before
    assert snapshot(report["backup"]) == newer


def test_newer_work_in_a_submodule_counts(private_case):
    repo = private_case("submodule")
    in_place(repo)
    git("-C", repo / "lib", "branch", "newer")

    assert "modules/lib has newer work" in undo(repo, status=1).err
    assert object_format(repo) == "sha256"


def test_nothing_to_undo_once_the_backup_is_removed(workspace):
    shutil.rmtree(in_place(workspace).json["backup"])

    assert "nothing to undo" in undo(workspace, status=1).err
    git("-C", workspace, "fsck")


def test_a_submodule_is_never_passed_over_for_want_of_its_summary(private_case):
    repo = private_case("submodule")
    Path(in_place(repo).json["backup"], "modules/lib/vcs-summary").unlink()

    assert "vcs-summary is missing" in undo(repo, status=1).err
    undo(repo, "--force")
    assert object_format(repo / "lib") == "sha1"
