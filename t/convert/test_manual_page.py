"""The commands of docs/convert.md and docs/copies.md do what they say."""

from pathlib import Path

from support import git
from support.convert import object_format, rev
from support.docs import examples, shell
from support.organisation import bare, commit, fork


def test_a_copy_and_its_updates():
    commit(bare("project.git"), {"a": "a\n"})
    git("-C", "project.git", "config", "receive.denyDeletes", "true")
    (copy,) = examples("copies.md", "A working server")
    update, back = examples("copies.md", "Updating")
    (both_ways,) = examples("copies.md", "Both directions")

    shell(copy)
    assert git("-C", "project-sha256.git", "config", "receive.denyDeletes").text == "true"
    commit("project.git", {"b": "b\n"})
    shell(update)
    commit("project-sha256.git", {"c": "c\n"})
    shell(back)
    commit("project.git", {"d": "d\n"}, branch="topic")
    commit("project-sha256.git", {"e": "e\n"})
    shell(both_ways)
    for repo in ("project.git", "project-sha256.git"):
        assert git("-C", repo, "ls-tree", "--name-only", "main").lines == ["a", "b", "c", "e"]
        assert git("-C", repo, "show", "topic:d").text == "d"


def test_forks():
    commit(bare("old/pool.git"), {"a": "a\n"})
    commit(fork("old/pool.git", "old/fork.git"), {"b": "b\n"})
    Path("new").mkdir()
    for example, folder in zip(examples("convert.md", "Forks"), ("new", "old"), strict=True):
        shell(example)
        assert object_format(f"{folder}/fork.git") == "sha256"
        assert rev(f"{folder}/fork.git", "main^") == rev(f"{folder}/pool.git", "main")
        assert f"{folder}/pool.git" in git("-C", f"{folder}/fork.git", "count-objects", "-v").text
