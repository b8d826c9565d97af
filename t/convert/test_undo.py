"""`vcs convert --undo` tells newer work from housekeeping, trusts no backup and deletes nothing."""

import re
import shutil
from pathlib import Path

import pytest

from support import case_names, git, needs_git, snapshot, vcs
from support.convert import object_format, rev
from support.docs import shell
from support.in_place import contents, in_place, seen_by_git, traced, undo
from support.organisation import bare, commit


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
    assert [path.name for path in (workspace / ".git/vcs").iterdir()] == ["discarded"]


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


@pytest.fixture
def repo():
    """Packed history; then a commit, a note and two stashes that are loose, and that only loose refs know."""
    git("init", "--template=", "repo")
    for text in ("one", "two", "three"):
        if text == "three":
            git("-C", "repo", "branch", "packed")
            git("-C", "repo", "gc")
        Path("repo/file").write_text(text)
        git("-C", "repo", "add", "file")
        git("-C", "repo", "commit", "-m", text)
        git("-C", "repo", "notes", "add", "-m", text)
    for text in ("older stash", "newer stash"):
        Path("repo/file").write_text(text)
        git("-C", "repo", "stash")
    return Path("repo").resolve()


def flip(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.unlink()
    path.write_bytes(data)


def loose(backup, name):
    oid = rev(backup, name)
    return backup / "objects" / oid[:2] / oid[2:]


LOSSES = {
    "a packed object": lambda backup: flip(next(backup.glob("objects/pack/*.pack")), 60),
    "a pack's index": lambda backup: next(backup.glob("objects/pack/*.idx")).unlink(),
    "a loose object": lambda backup: flip(loose(backup, "main:file"), 12),
    "a tip": lambda backup: loose(backup, "main").unlink(),
    "a blob of an older stash": lambda backup: loose(backup, "stash@{1}:file").unlink(),
    "packed refs": lambda backup: (backup / "packed-refs").unlink(),
    "a branch's newest value": lambda backup: (backup / "refs/heads/main").unlink(),
    "the newest notes": lambda backup: (backup / "refs/notes/commits").unlink(),
    "the list of stashes": lambda backup: (backup / "logs/refs/stash").unlink(),
    "HEAD": lambda backup: (backup / "HEAD").write_text("ref: refs/heads/packed\n"),
    "the index": lambda backup: (backup / "index").unlink(),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_refuses_a_damaged_backup_and_says_what_works(repo, loss):
    old = snapshot(repo)
    backup = Path(in_place(repo).json["backup"])
    LOSSES[loss](backup)
    before = contents(repo)

    for flags in ((), ("--dry-run",), ("--force",)):
        said = undo(repo, *flags, status=1).err
        assert f"the backup {backup} is damaged" in said
    assert contents(repo) == before

    vcs(*said.split("`")[1].split()[1:], cwd=repo)
    assert snapshot(repo) == old


def test_force_accepts_damage_that_costs_nothing(repo):
    old = snapshot(repo)
    flip(next(Path(in_place(repo).json["backup"]).glob("objects/pack/*.idx")), -1)

    assert "--force undoes regardless" in undo(repo, status=1).err
    assert "the backup is damaged" in undo(repo, "--force").err
    assert snapshot(repo) == old


def test_force_rescues_a_damaged_repository(repo):
    old = snapshot(repo)
    in_place(repo)
    for path in (*repo.glob(".git/objects/pack/*.pack"), *repo.glob(".git/vcs/map/*/*")):
        flip(path, 0)

    undo(repo, "--force")

    assert snapshot(repo) == old


@pytest.mark.parametrize("name", case_names("debris") + case_names("policy"))
def test_what_the_conversion_did_without_is_no_damage(private_case, name):
    repo = private_case(name)
    in_place(repo, "--missing=pad")

    assert undo(repo).json["status"] == "undone"


def test_settings_do_not_stop_the_check_of_the_backup(repo, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'safe.bareRepository=explicit'")
    git("-C", repo, "config", "fsck.skipList", "no-such-file")
    in_place(repo)

    assert undo(repo).json["status"] == "undone"


def test_a_ref_under_the_old_hash_is_taken_in_first(repo):
    old = rev(repo, "HEAD")
    in_place(repo)
    (repo / ".git/refs/late").write_text(f"{old}\n")

    assert "started before" in undo(repo, status=1).err


def test_state_that_is_not_counted_as_work_is_kept_too(repo):
    in_place(repo)
    (repo / ".git/FETCH_HEAD").write_text(fetched := f"{rev(repo, 'HEAD')}\t\tbranch 'main' of elsewhere\n")
    new = snapshot(repo)

    said = vcs("convert", "--undo", repo).text

    kept = repo / ".git/vcs/discarded/1"
    assert str(kept) in said
    assert "rm -rf" in said
    assert (snapshot(kept), (kept / "FETCH_HEAD").read_text()) == (new, fetched)
    shutil.rmtree(kept)
    git("-C", repo, "fsck")


def test_forks_work_once_they_follow_the_advice(repo):
    git("clone", "--shared", repo, "earlier")
    Path("earlier/.git/objects/info/alternates").write_text(in_place(repo).json["backup"] + "/objects\n")
    git("clone", "--shared", repo, "later")

    advice = vcs("convert", "--undo", repo).text.split("If a fork")[1]

    stores = [word.rstrip(",") for word in advice.split() if word.startswith("/")]
    for fork, store in zip(("later", "earlier"), stores, strict=True):
        Path(fork, ".git/objects/info/alternates").write_text(store + "\n")
        git("-C", fork, "fsck")
    git("-C", "later", "repack", "-a", "-d")
    shutil.rmtree(repo / ".git/vcs/discarded")
    Path("later/.git/objects/info/alternates").unlink()
    git("-C", "later", "fsck")


def test_a_backup_whose_alternate_was_converted_since_is_refused(repo):
    git("clone", "--shared", repo, "fork")
    in_place("fork")
    in_place(repo)

    assert "is damaged" in undo("fork", status=1).err
    undo(repo)
    undo("fork")
    git("-C", "fork", "fsck")


@pytest.mark.parametrize("by_first_version", [False, True])
def test_submodules_may_borrow_from_each_other(repo, by_first_version):
    lender, borrower = repo / ".git/modules/a", repo / ".git/modules/deep/b"
    git("clone", "--bare", repo, lender)
    git("clone", "--bare", "--shared", lender, borrower)
    before = snapshot(borrower)
    backup = Path(in_place(repo).json["backup"], "modules/deep/b")
    assert snapshot(backup) == before
    if by_first_version:
        (backup / "objects/info/alternates").write_text(f"{lender}/objects\n")

    assert ("cannot check" in undo(repo, "--dry-run").err) == by_first_version
    undo(repo)

    assert snapshot(borrower) == before
    assert (borrower / "objects/info/alternates").read_text() == f"{lender}/objects\n"


@pytest.mark.parametrize("ref_format", ["files", pytest.param("reftable", marks=needs_git(2, 46))])
def test_force_leaves_no_new_id_live(repo, ref_format):
    if ref_format == "reftable":
        git("-C", repo, "refs", "migrate", "--ref-format=reftable")
    git("-C", repo, "worktree", "add", "--detach", "../older")
    before = seen_by_git(repo)
    in_place(repo)
    git("-C", repo, "worktree", "add", "--detach", "../newer")
    git("-C", repo, "revert", "--no-edit", "HEAD^", "HEAD", status=1)
    git("-C", repo, "checkout", "HEAD", "--", "file")
    tip = rev(repo, "HEAD").encode()

    report = undo(repo, "--force").json

    assert "worktrees/newer is newer than the backup" in report["warnings"][0]
    assert (Path("newer/file").read_text(), rev(Path(report["backup"], "worktrees/newer"), "HEAD")) == (
        "three",
        tip.decode(),
    )
    live = [path for path in (repo / ".git").rglob("*") if path.is_file() and "discarded" not in path.parts]
    assert [path.name for path in live if tip in path.read_bytes()] == []
    assert not (repo / ".git/sequencer").exists()
    assert seen_by_git(repo) == before
    git("-C", repo, "fsck")
    in_place(repo)


def test_running_it_again_never_undoes_an_older_conversion_unasked(repo):
    old = snapshot(repo)
    for algorithm in ("blake3", "sha256", "sha1"):
        in_place(repo, algorithm=algorithm)

    assert traced("exit_group", "convert", "--undo", repo, inject="signal=KILL").returncode
    for flags in ((), ("--force",)):
        said = undo(repo, *flags, status=1).err
        assert object_format(repo) == "sha256"

    further = said.split("`")[1].split()[1:]
    vcs(*further, cwd=repo)
    assert "undone already" in vcs(*further, cwd=repo, status=1).err
    assert git("config", "--file", repo / ".git/config", "extensions.objectFormat").text == "blake3"

    in_place(repo)
    undo(repo)
    undo(repo, "--hash=sha1")
    assert snapshot(repo) == old


def test_the_pack_directory_is_not_listed_again_for_each_object(repo):
    """That is what a search of each pack in turn ends in, for an object that the backup lacks."""
    in_place(repo)
    listings = []
    for count in (1, 30):
        for number in range(count):
            Path(f"new-{number}").write_text(f"new {number}")
        vcs("-C", repo, "hash-object", "-w", *Path().resolve().glob("new-*"))
        assert "newer work" in traced("openat", "convert", "--undo", "--threads=1", repo).stderr
        listings.append(Path("trace").read_text().count('backups/1/objects/pack"'))
    assert listings[0] == listings[1] > 0


def test_the_advised_undo_works_from_where_the_conversion_was_run():
    commit(bare("a b.git"), {"a": "a\n"})
    shell(re.search("`(.*)` puts it back", vcs("convert", "--in-place", "a b.git").text)[1])
    assert object_format("a b.git") == "sha1"
