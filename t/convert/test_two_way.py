"""`vcs convert --update --two-way`, judged by stock git."""

from pathlib import Path

import pytest

from support import files, git, vcs
from support.update import commit_bare, make_source

SIDES = [("old", "new"), ("new", "old")]


@pytest.fixture
def pair():
    make_source()
    git("-C", "src", "notes", "add", "-f", "-m", "first note", "main")
    git("clone", "--mirror", "--template=", "src", "old")
    vcs("convert", "old", "new")


def two_way(*flags, status=0):
    result = vcs("convert", "--update", "--two-way", "--json", *flags, "old", "new", status=status)
    return result.err if status else result.json


def contents(repo):
    """Each branch and tag with its history and notes, and no id."""
    names = git("-C", repo, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/tags").lines
    return {name: git("-C", repo, "log", "--format=%s: %N", name).text for name in names}


def assert_both_have(expected):
    assert contents("old") == contents("new") == expected
    assert two_way()["status"] == "already-converted"


def add_commit(repo, branch, message):
    commit = git("-C", repo, "commit-tree", "-p", branch, "-m", message, branch + "^{tree}").text
    git("-C", repo, "update-ref", "refs/heads/" + branch, commit)


@pytest.mark.parametrize(("one", "other"), SIDES)
def test_each_change_goes_to_the_other_side(pair, one, other):
    add_commit(one, "main", "here")
    git("-C", one, "branch", "-D", "old")
    git("-C", one, "replace", "main~1", "main~2")
    add_commit(other, "topic", "there")
    git("-C", other, "tag", "-a", "-m", "release", "v9", "topic")
    assert "--two-way" in vcs("convert", "--update", "old", "new", status=1).err
    before = files("old"), files("new")
    assert two_way("--dry-run")["refs_changed"] == 5
    assert (files("old"), files("new")) == before
    assert two_way()["refs_carried_back"] == (3 if one == "new" else 2)
    assert len(git("-C", other, "replace").lines) == 1
    git("-C", other, "replace", "-d", git("-C", other, "replace").text)
    two_way()
    now = contents(one)
    assert "refs/heads/old" not in now and now["refs/tags/v9"].startswith("there") and "here" in now["refs/heads/main"]
    assert_both_have(now)

    git("-C", other, "branch", "-f", "main", "main~1")
    git("-C", other, "symbolic-ref", "HEAD", "refs/heads/topic")
    git("-C", one, "tag", "-d", "v9")
    now = contents(other)
    del now["refs/tags/v9"]
    two_way()
    assert_both_have(now)
    assert git("-C", one, "symbolic-ref", "HEAD").text == "refs/heads/topic"
    for repo in (one, other):
        git("-C", repo, "fsck", "--strict")


def test_divergence_stops_everything_until_the_advice_is_followed(pair):
    add_commit("old", "main", "here")
    add_commit("new", "main", "there")
    add_commit("old", "topic", "kept")
    git("-C", "new", "branch", "-D", "topic")
    git("-C", "new", "branch", "harmless", "old")
    before = files("old"), files("new")
    assert "refs/heads/main was changed on both sides, refs/heads/topic was changed on both sides; " in two_way(
        status=1
    )
    assert "--two-way" not in vcs("convert", "--update", "old", "new", status=1).err
    assert (files("old"), files("new")) == before
    for branch in ("main", "topic"):
        git("-C", "old", "branch", branch + "-old", branch)
        git("-C", "old", "branch", "-f", branch, branch + "~1")
    two_way()
    now = contents("new")
    assert [now["refs/heads/" + name][:4] for name in ("main", "main-old", "topic-old")] == ["ther", "here", "kept"]
    assert_both_have(now)


def test_notes_cross_in_turn_and_can_diverge(pair):
    for n, repo in enumerate(("new", "new", "old", "new", "old", "old")):
        add_commit(repo, "main", f"commit {n}")
        git("-C", repo, "notes", "add", "-m", f"note {n}", "main")
        now = contents(repo)
        two_way()
        assert_both_have(now)
    for repo in ("old", "new"):
        git("-C", repo, "notes", "append", "-m", repo, "main")
    assert "refs/notes/commits was changed on both sides" in two_way(status=1)


def test_without_records_the_side_that_is_ahead_wins_and_nothing_is_deleted(pair):
    Path("new/vcs/update-from-sha1").unlink()
    now = contents("old")
    git("-C", "old", "branch", "-D", "old")
    add_commit("old", "topic", "here")
    git("-C", "new", "notes", "append", "-m", "more", "main")
    two_way()
    assert contents("old").keys() == now.keys()
    assert "more" in contents("old")["refs/heads/main"] and "here" in contents("new")["refs/heads/topic"]


@pytest.mark.parametrize(("one", "other"), SIDES)
def test_a_ref_that_returns_after_a_one_way_update_deleted_it_is_new(pair, one, other):
    two_way()
    tip = git("-C", one, "rev-parse", "old").text
    git("-C", one, "branch", "-D", "old")
    vcs("convert", "--update", one, other)
    git("-C", one, "branch", "old", tip)
    now = contents(one)
    two_way()
    assert_both_have(now)


def test_work_trees_filters_and_lfs_objects():
    make_source()
    vcs("convert", "--preserve", "--exclude=refs/pull/*", "src", "new")
    Path("old").symlink_to("src")
    commit_bare("new", "main")
    git("-C", "new", "update-ref", "refs/pull/1/head", "main")
    Path("new/lfs/objects/ab").mkdir(parents=True)
    Path("new/lfs/objects/ab/large").write_text("large")
    assert "refs/heads/main is checked out in" in two_way(status=1)
    git("-C", "src", "switch", "--detach")
    two_way("--preserve")
    assert contents("src") == contents("new")
    assert Path("src/.git/lfs/objects/ab/large").read_text() == "large"
    assert git("-C", "src", "for-each-ref", "refs/pull").lines == []
