"""The commands of docs/migration.md do what it says."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import git, vcs
from support.bridge import commit as commit_file
from support.convert import expected, object_format, rev
from support.docs import examples, shell
from support.organisation import LFS_CONTENT, LFS_PATH, REPOSITORIES, Gitlink, bare, commit, make_organisation
from support.servers import start_sshd

OLD, NEW = Path("srv/git"), Path("srv/git-sha256")


@pytest.fixture
def org(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.path.abspath(shutil.copy(Path.home() / ".gitconfig", "config")))
    return make_organisation("srv", "git")


def steps(org, heading, language="sh"):
    """A section's examples, with the test's paths and URLs."""
    return [
        text.replace("/srv/", f"{org.server.parent}/")
        .replace("https://example.com/zlib.git", org.outside_url)
        .replace("ssh://git-sha256@example.com", "file://")
        for text in examples("migration.md", heading, language)
    ]


def refs(folder):
    return {name: git("-C", folder / name, "for-each-ref").lines for name in REPOSITORIES}


def test_one_maintainer(case):
    git("clone", "--bare", case("loose-only"), "remote.git")
    git("clone", "remote.git", "project")
    first = rev("project", "HEAD")
    commit_file("project", first, ".git-blame-ignore-revs")
    Path("project/text").write_text("stashed\n")
    git("-C", "project", "stash")
    names, tip = expected("project", "sha256").names, rev("project", "HEAD")
    convert, look_up, back = examples("migration.md", "One maintainer")

    shell(convert)
    assert (rev("project", "HEAD"), rev("remote.git", "main")) == (names[tip], tip)
    assert "stash@{0}" in git("-C", "project", "stash", "list").text

    assert f"commit {names[tip]}" in shell(look_up, cwd="project").text
    assert Path("project/.git-blame-ignore-revs").read_text() == f"{names[first]}\n"

    git("-C", "project", "commit", "-am", "Newer work")
    shell(back, cwd="project")
    git("-C", "project", "push")
    assert (object_format("project"), rev("remote.git", "main^")) == ("sha1", tip)


def rehearse(org):
    plan, convert, try_out = steps(org, "Rehearsal")
    told = shell(plan, status=3)
    assert org.outside_url in told.text + told.err
    assert not NEW.exists()
    shell(convert)
    shell(try_out)
    assert Path("trial/vendor/zlib/zlib.c").read_text() == "zlib\n"
    assert object_format("trial/vendor/zlib") == "sha256"


def cut_over(org):
    """With work that arrived during the rehearsal."""
    catch_up, compare, make_aliases, _ = steps(org, "Cutover")
    quoted = rev(OLD / "app.git", "main")
    commit(OLD / "app.git", {"NEWS": "news\n"}, message=f"Follow up {quoted}")
    assert "NEWS" not in git("-C", NEW / "app.git", "ls-tree", "main").text
    shell(compare, status=1)
    commit(bare(OLD / "late.git"), {"late.c": "late\n"})

    shell(catch_up)
    assert shell(compare).text.count("No differences") == len([*REPOSITORIES, "zlib.git", "late.git"])
    shell(make_aliases)
    assert rev(NEW / "app.git", quoted) == rev(NEW / "app.git", "main^")


def assert_a_working_server():
    git("clone", "--recurse-submodules", NEW / "app.git", "fresh")
    assert Path("fresh/ui/core/core.c").read_text() == "core\n"
    assert "hook declined" in git("-C", "fresh", "push", "origin", "main:frozen", status=1).err
    assert (NEW / "media.git" / LFS_PATH).read_bytes() == LFS_CONTENT
    assert "git-sha256/pools/tool.git" in git("-C", NEW / "forks/ann/tool.git", "count-objects", "-v").text
    git("-C", NEW / "forks/ann/tool.git", "fsck")


def move_clones(org, clones):
    move, _ = steps(org, "Clones")
    for clone in clones:
        shell(move, cwd=clone)
        assert rev(clone, "main^") == rev(NEW / "app.git", "main")
        assert (clone / "unpushed").exists()
        assert git("-C", clone, "notes", "show", "main~2").text == "reviewed"
        assert git("-C", clone, "status", "--porcelain").text == ""
        git("-C", clone, "fsck")
    assert git("-C", "partial", "show", "v1.0:README").text == "app"
    git("-C", "recursive/ui/core", "fetch")


def test_an_organisation(org, tmp_path_factory):
    git("-C", OLD / "app.git", "notes", "add", "-m", "reviewed", "main")
    clones = [org.clone(kind, kind) for kind in ("plain", "recursive", "shallow", "partial")]
    for clone in clones:
        commit_file(clone, "unpushed", "unpushed")
    unconverted = org.clone("plain", "unconverted")

    rehearse(org)
    cut_over(org)
    assert_a_working_server()
    move_clones(org, clones)

    # Both hashes push to the new folder, submodules and their superproject too.
    git("-C", "plain", "push")
    core = commit(NEW / "libs/core.git", {"core.c": "core, improved\n"})
    ui = commit(NEW / "libs/ui.git", {"core": Gitlink(core)})
    commit(NEW / "app.git", {"ui": Gitlink(ui)})
    commit(NEW / "forks/ann/tool.git", {"ann.c": "more\n"})
    commit(org.outside, {"zlib.c": "newer\n"})
    shell(steps(org, "Cutover")[-1])
    assert git("-C", NEW / "zlib.git", "show", "main:zlib.c").text == "newer"
    (line,) = steps(org, "Cutover", "text")
    with start_sshd(tmp_path_factory.mktemp("sshd"), {}) as sshd:
        old_url = sshd.account(re.search('command="(.*)"', line)[1]) + "/app.git"
        git("-C", unconverted, "pull", old_url, env=sshd.environment)
        commit_file(unconverted, "under SHA-1")
        git("-C", unconverted, "push", old_url, env=sshd.environment)
        git("clone", "--depth=1", old_url, "late-mover", env=sshd.environment)
    assert git("-C", NEW / "app.git", "show", "main:file").text == "under SHA-1"

    _, newer_map = steps(org, "Clones")
    shell(newer_map)
    vcs("convert", "--in-place", "--map=srv/ids-app.txt", "late-mover")
    assert rev("late-mover", "main") == rev(NEW / "app.git", "main")

    git("clone", "--bare", "--shared", NEW / "pools/tool.git", NEW / "newest.git")
    (back,) = steps(org, "The way back")
    shell(back)
    assert object_format(OLD / "newest.git") == "sha1"
    assert rev(OLD / "app.git", "main") == rev(unconverted, "main")
    assert rev(OLD / "app.git", "main:ui") == rev(OLD / "libs/ui.git", "main")
    assert git("-C", OLD / "forks/ann/tool.git", "show", "main:ann.c").text == "more"
    git("-C", OLD / "forks/ann/tool.git", "fsck")
    assert git("-C", OLD / "app.git", "config", "receive.denyNonFastForwards").text == "true"


def test_keeping_the_paths(org):
    git("clone", "--mirror", org.outside, OLD / "zlib.git")
    before = refs(OLD)
    convert, undo = steps(org, "Keeping the paths")

    shell(convert)
    assert {object_format(OLD / name) for name in REPOSITORIES} == {"sha256"}
    assert (org.clone("recursive", "fresh") / "ui/core/core.c").exists()
    shell(undo)
    assert refs(OLD) == before

    shell(convert)
    commit(OLD / "forks/ann/tool.git", {"ann.c": "more\n"})
    vcs("migrate", "--hash=sha1", "--in-place", OLD)
    git("-C", OLD / "forks/ann/tool.git", "update-ref", "refs/heads/main", "main^")
    assert refs(OLD) == before
