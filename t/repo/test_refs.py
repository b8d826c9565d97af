"""Reading refs, judged by stock git."""

from pathlib import Path

import pytest

from support import git, vcs


@pytest.fixture(autouse=True)
def repo(start_in_tmp_path):
    git("init")
    for message in ("First", "Second"):
        git("commit", "--allow-empty", "-m", message)


def assert_agrees(*names, cwd="."):
    assert vcs("rev-parse", *names, cwd=cwd).lines == git("rev-parse", *names, cwd=cwd).lines


@pytest.mark.parametrize("is_sorted", [True, False])
def test_packed_refs(is_sorted):
    git("tag", "-m", "Tag", "v1")
    tag, tip, parent = git("rev-parse", "v1", "HEAD", "HEAD~").lines
    names = sorted(f"refs/tags/t{n}" for n in range(200))
    records = [f"{parent} {name}\n" if n % 3 else f"{tag} {name}\n^{tip}\n" for n, name in enumerate(names)]
    lines = ["# pack-refs with: peeled sorted \n", *records] if is_sorted else reversed(records)
    Path(".git/packed-refs").write_text("".join(lines))
    git("update-ref", "refs/tags/t7", tip)
    assert_agrees(*names)
    for absent in ("a", "t", "t1000", "z"):
        vcs("rev-parse", "--verify", f"refs/tags/{absent}", status=1)


def test_symbolic_refs():
    Path(".git/refs/heads/s1").symlink_to("refs/heads/main")
    for n in range(2, 6):
        Path(f".git/refs/heads/s{n}").write_text(f"ref:\trefs/heads/s{n - 1} \r\n")
    assert_agrees("s1", "s4")
    git("rev-parse", "--verify", "s5", status=128)
    assert "loop" in vcs("rev-parse", "s5", status=1).err


def test_each_work_tree_has_its_own():
    git("worktree", "add", "linked", "HEAD~")
    for cwd in (".", "linked"):
        git("update-ref", "refs/bisect/bad", "HEAD", cwd=cwd)
        assert_agrees("HEAD", "main", "refs/bisect/bad", "main-worktree/HEAD", "worktrees/linked/HEAD", cwd=cwd)


def test_other_files_are_no_refs():
    git("branch", "config", "HEAD~")
    assert_agrees("config")
    Path("outside").write_text(git("rev-parse", "HEAD").text)
    vcs("rev-parse", "--verify", "refs/../../outside", status=1)
    Path(".git/HEAD").write_text("ref: refs/../../outside\n")
    assert "no valid ref name" in vcs("rev-parse", "HEAD", status=1).err


@pytest.mark.parametrize("text", ["", "123\n", "0" * 40, "1" * 64])
def test_a_damaged_loose_ref_does_not_fall_back_on_the_packed_one(text):
    git("pack-refs", "--all")
    Path(".git/refs/heads/main").write_text(text)
    assert ".git/refs/heads/main" in vcs("rev-parse", "main", status=1).err
