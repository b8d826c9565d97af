"""Refs in the reftable format, judged by stock git."""

from pathlib import Path

import pytest

from support import GIT_VERSION, git, needs_git, read_refs, vcs
from support.convert import convert

pytestmark = needs_git(2, 45)

BRANCHES = [f"refs/heads/b{n}" for n in range(600)]


def update_refs(lines, cwd="repo"):
    git("update-ref", "--stdin", cwd=cwd, stdin="".join(f"{line}\n" for line in lines))


def make_repo(algorithm="sha1", block_size=4096):
    """Several tables, of which the later ones move and delete refs of the first."""
    git("init", "--ref-format=reftable", f"--object-format={algorithm}", "repo")
    git("-C", "repo", "config", "reftable.blockSize", block_size)
    for number, zone in enumerate(("-0130", "+0545")):
        git("-C", "repo", "commit", "--allow-empty", "-m", number, env={"GIT_COMMITTER_DATE": f"1600000000 {zone}"})
    git("-C", "repo", "tag", "-m", "Tag", "v1")
    git("-C", "repo", "symbolic-ref", "refs/heads/link", "refs/heads/b3")
    update_refs(f"create {name} HEAD" for name in BRANCHES)
    git("-C", "repo", "pack-refs")
    update_refs([*(f"update {name} HEAD~" for name in BRANCHES[1::50]), "delete refs/heads/b7"])
    assert len(tables()) > 1


def tables():
    return [Path("repo/.git/reftable", name) for name in Path("repo/.git/reftable/tables.list").read_text().split()]


def assert_agrees(*names, cwd="repo"):
    assert vcs("rev-parse", *names, cwd=cwd).lines == git("rev-parse", *names, cwd=cwd).lines


@pytest.mark.parametrize(("algorithm", "block_size"), [("sha1", 256), ("sha256", 256), ("sha1", 4096)])
def test_reading(algorithm, block_size):
    make_repo(algorithm, block_size)
    assert_agrees("HEAD", "link", "v1", "v1^{}", *(name for name in BRANCHES if name != "refs/heads/b7"))
    for absent in ("refs/a", "refs/heads/b", "refs/heads/b7", "refs/heads/b5/x", "refs/z"):
        vcs("-C", "repo", "rev-parse", "--verify", absent, status=1)
    convert("blake2b", "repo", "there.git")
    convert(algorithm, "there.git", "back.git")
    assert read_refs("back.git") == read_refs("repo")


def test_work_trees_and_plain_files():
    make_repo()
    git("-C", "repo", "worktree", "add", "--detach", "../linked", "HEAD~")
    update_refs(["create refs/worktree/own main", "create refs/bisect/main main", "create ORIG_HEAD main"])
    update_refs(["create refs/worktree/own HEAD"], cwd="linked")
    git("-C", "linked", "fetch", ".", "b1")
    for cwd in ("repo", "linked"):
        assert_agrees("HEAD", "main", "refs/worktree/own", "main-worktree/HEAD", "worktrees/linked/HEAD", cwd=cwd)
    assert_agrees("ORIG_HEAD")
    assert_agrees("FETCH_HEAD", cwd="linked")
    vcs("-C", "linked", "rev-parse", "--verify", "refs/bisect/main", status=1)


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: data[:24] + b"x" + data[25:]])
def test_damage_is_named(damage):
    make_repo()
    table = tables()[0]
    table.write_bytes(damage(table.read_bytes()))
    assert table.name in vcs("convert", "--hash=sha256", "repo", "copy.git", status=1).err
    assert not Path("copy.git").exists()
    result = vcs("-C", "repo", "fsck", status=1)
    assert table.name in result.text + result.err


def logs(cwd):
    names = git("reflog", "list", cwd=cwd).lines
    return names, git("log", "-g", "--date=raw", "--format=%gD %gn %ge %gs %s", *names, "--", cwd=cwd).lines


def assert_git_carries_on(cwd="repo"):
    git("fsck", "--strict", cwd=cwd)
    if GIT_VERSION >= (2, 47):
        git("refs", "verify", cwd=cwd)
    git("commit", "--allow-empty", "-m", "On top", cwd=cwd)
    before = read_refs(cwd), logs(cwd)
    git("pack-refs", cwd=cwd)
    assert (read_refs(cwd), logs(cwd)) == before


def test_in_place_keeps_the_format():
    make_repo()
    git("-C", "repo", "worktree", "add", "../linked", "b1")
    git("-C", "repo", "reflog", "expire", "--expire=all", "refs/heads/b2")
    for text in "abc":
        Path("repo/file").write_text(text)
        git("-C", "repo", "stash", "--include-untracked", "-m", text)
    git("-C", "repo", "stash", "drop", "stash@{1}")
    refs, before = read_refs("repo"), [logs("repo"), logs("linked")]

    vcs("convert", "--hash=sha256", "--in-place", "repo")
    assert git("-C", "repo", "rev-parse", "--show-ref-format", "--show-object-format").lines == ["reftable", "sha256"]
    assert [logs("repo"), logs("linked")] == before
    assert_agrees("HEAD", "stash", *BRANCHES[8:])
    vcs("convert", "--hash=blake2b", "--in-place", "repo")
    vcs("convert", "--hash=sha1", "--in-place", "repo")
    assert read_refs("repo") == refs
    assert [logs("repo"), logs("linked")] == before
    assert_git_carries_on()
    assert_git_carries_on("linked")


@needs_git(2, 46)
def test_updating_a_mirror():
    make_repo()
    convert("sha256", "repo", "mirror.git")
    git("-C", "mirror.git", "refs", "migrate", "--ref-format=reftable")
    for number in range(8):
        git("-C", "repo", "commit", "--allow-empty", "-m", f"More {number}")
        git("-C", "repo", "tag", "-m", "Tag", f"more{number}")
        update_refs([f"delete {BRANCHES[100 + number]}"])
        vcs("convert", "--update", "repo", "mirror.git")
    convert("sha256", "repo", "fresh.git")
    assert git("-C", "mirror.git", "show-ref", "-d").lines == git("-C", "fresh.git", "show-ref", "-d").lines
    assert len(list(Path("mirror.git/reftable").glob("*.ref"))) <= 4
    git("-C", "mirror.git", "fsck", "--strict")
