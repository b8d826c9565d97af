"""The commands of docs/migration.md do what it says."""

from pathlib import Path

from support import git
from support.convert import ABSENT, expected, object_format, rev
from support.docs import examples, shell


def commit(repo, name, text="text\n"):
    Path(repo, name).write_text(text)
    git("-C", repo, "add", name)
    git("-C", repo, "commit", "-m", f"write {name}")


def test_one_maintainer(case):
    git("clone", case("loose-only"), "project")
    first = rev("project", "HEAD")
    commit("project", ".git-blame-ignore-revs", f"# reformatting\n{first}\n")
    Path("project/text").write_text("stashed\n")
    git("-C", "project", "stash")
    names, tip = expected("project", "sha256").names, rev("project", "HEAD")
    convert, look_up, undo = examples("migration.md", "One maintainer")

    assert "stash@{0}" in shell(convert).text
    assert rev("project", "HEAD") == names[tip]

    assert f"commit {names[tip]}" in shell(look_up, cwd="project").text
    assert Path("project/.git-blame-ignore-revs").read_text() == f"# reformatting\n{names[first]}\n"

    shell(undo, cwd="project")
    assert (object_format("project"), rev("project", "HEAD")) == ("sha1", tip)


def test_a_server(case):
    git("clone", "--bare", case("loose-only"), "project.git")
    git("clone", "project.git", "clone")
    git("-C", "clone", "update-index", "--add", "--cacheinfo", f"160000,{ABSENT},lib")
    commit("clone", "with-a-gitlink")
    git("-C", "clone", "notes", "add", "-m", "reviewed")
    git("-C", "clone", "push", "origin", "main", "refs/notes/*")
    rehearse, switch, move_clone, mirror = examples("migration.md", "A server")

    shell(rehearse)
    commit("clone", "pushed-meanwhile")
    git("-C", "clone", "push", "origin", "main")
    commit("clone", "unpushed")
    unpushed = rev("clone", "main")
    shell(switch)
    shell(move_clone)

    assert rev("clone", "main^") == rev("project-sha256.git", "main") == rev("clone", "origin/main")
    assert git("-C", "clone", "notes", "show", "main~2").text == "reviewed"

    shell(mirror)
    assert rev("project.git", "main") == unpushed
    git("-C", "project.git", "fsck")
