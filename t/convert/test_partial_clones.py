"""A partial clone takes the ids of what it lacks from its server's map, and stays a partial clone."""

import re
import shlex
from pathlib import Path

import pytest

from support import git, run, vcs
from support.convert import convert, expected, rev
from support.in_place import contents, in_place, remove_discarded, undo


def commit(repo, path, text):
    Path(repo, path).parent.mkdir(exist_ok=True)
    Path(repo, path).write_text(text)
    git("-C", repo, "add", path)
    git("-C", repo, "commit", "-m", text)


def clone(*flags):
    git("clone", *flags, f"file://{Path('server').resolve()}", "clone")


def missing(repo):
    return {
        line[1:]
        for line in git("-C", repo, "rev-list", "--objects", "--all", "--missing=print").lines
        if line[0] == "?"
    }


def move_server():
    in_place("server")
    Path("map").write_bytes(vcs("-C", "server", "map", "export").out)


@pytest.fixture(autouse=True)
def server(monkeypatch):
    monkeypatch.delenv("GIT_NO_LAZY_FETCH", raising=False)
    git("init", "server")
    git("-C", "server", "config", "uploadpack.allowFilter", "true")
    for path, text in (("x/a", "one"), ("y/b", "two"), ("x/a", "three")):
        commit("server", path, text)


@pytest.mark.parametrize("spec", ["blob:none", "tree:0"])
def test_a_sparse_clone_with_unpushed_work_follows_its_server(spec):
    clone(f"--filter={spec}", "--sparse")
    git("-C", "clone", "sparse-checkout", "set", "x", *(["--sparse-index"] if spec == "tree:0" else []))
    commit("clone", "x/a", "mine")
    git("-C", "clone", "push", "origin", "main:mine")
    names = expected("server", "sha256").names
    git("-C", "server", "branch", "-D", "mine")
    git("-C", "server", "gc", "--prune=now")
    commit("clone", "x/c", "dropped")
    dropped = rev("clone", "HEAD")
    git("-C", "clone", "reset", "--hard", "HEAD~")
    git("-C", "clone", "reflog", "expire", "--expire=now", "--all")
    git("-C", "clone", "status")
    tip, lacking, before = rev("clone", "HEAD"), missing("clone"), contents("clone")
    move_server()

    report = in_place("clone", "--map=map").json
    assert (report["left_out"], report["padded"]) == ([], [])
    assert git("-C", "clone", "show", "origin/main:y/b").text == "two"
    undo("clone")
    remove_discarded("clone")
    assert contents("clone") == before

    in_place("clone", "--map=map")
    assert rev("clone", "HEAD") == names[tip]
    assert lacking
    assert missing("clone") == {names[old] for old in lacking}
    vcs("-C", "clone", "cat-file", "-e", dropped)
    vcs("-C", "clone", "fsck")
    vcs("-C", "clone", "map", "verify")

    convert("sha1", "clone", "back")
    assert (rev("back", "HEAD"), missing("back")) == (tip, lacking)
    git("-C", "back", "fsck", "--strict")

    git("-C", "clone", "gc", "--prune=now")
    git("-C", "clone", "fsck", "--strict")
    assert git("-C", "clone", "status", "--porcelain").text == ""
    assert git("-C", "clone", "show", "origin/main~2:x/a").text == "one"
    git("-C", "clone", "sparse-checkout", "disable")
    assert Path("clone/y/b").read_text() == "two"
    git("-C", "clone", "push", "origin", "main:again")
    git("-C", "server", "fsck", "--strict")


def test_a_copy_keeps_the_promisor_remote_and_can_be_updated():
    clone("--filter=blob:none")
    commit("server", "y/b", "four")
    git("-C", "clone", "fetch")
    git("-C", "clone", "update-ref", "-d", "refs/remotes/origin/main")
    tip = rev("server", "main")
    move_server()

    convert("sha256", "clone", "copy", "--map=map", "--refs=refs/heads/*")
    git("-C", "clone", "branch", "later", tip)
    convert("sha256", "clone", "copy", "--map=map", "--update")

    assert rev("copy", "later") == rev("server", "main")
    git("-C", "copy", "fsck", "--strict")
    assert git("-C", "copy", "show", "later:y/b").text == "four"


def test_a_whole_destination_stays_whole():
    clone("--filter=blob:none", "--bare")
    convert("sha256", "server", "whole")
    commit("server", "y/b", "four")
    git("-C", "clone", "fetch", "origin", "main:main")
    move_server()

    refusal = vcs("convert", "--update", "--map=map", "clone", "whole", status=1).err

    assert "the destination is not" in refusal
    git("-C", "whole", "fsck", "--strict")


def test_the_remedy_before_the_server_moves():
    clone("--filter=blob:none")

    refusal = vcs("convert", "--in-place", "--missing=pad", "clone", status=1).err
    git("-C", "clone", *shlex.split(re.search(r"`git (fetch [^`]*)`", refusal)[1]))

    in_place("clone")
    assert missing("clone") == set()


def test_the_remedies_after_it_has_moved():
    clone("--filter=blob:none")
    in_place("server")

    refusal = vcs("convert", "--in-place", "clone", status=1).err
    run("sh", "-c", re.search(r"`(vcs map export[^`]*)`", refusal)[1], cwd="server")
    in_place("clone", "--map=server/FILE")

    commit("server", "y/b", "four")
    git("-C", "clone", "fetch")
    refusal = vcs("convert", "--hash=sha1", "--in-place", "--map=server/FILE", "clone", status=1).err
    vcs("-C", "server", *shlex.split(re.search(r"`vcs (map build[^`]*)`", refusal)[1]))
    Path("map").write_bytes(vcs("-C", "server", "map", "export").out)
    in_place("clone", "--map=map", algorithm="sha1")
    git("-C", "clone", "fsck", "--strict")


def test_a_map_does_not_excuse_damage_to_a_full_clone():
    git("clone", "--no-hardlinks", "server", "clone")
    lost = rev("clone", "main~2:x/a")
    Path("clone/.git/objects", lost[:2], lost[2:]).unlink()
    move_server()

    assert lost in vcs("convert", "--in-place", "--map=map", "clone", status=1).err


def test_kept_packs_stay_promised():
    clone("--filter=blob:none")
    for pack in Path("clone/.git/objects/pack").glob("*.pack"):
        pack.with_suffix(".keep").touch()
    move_server()

    in_place("clone", "--map=map")

    git("-C", "clone", "gc", "--prune=now")
    git("-C", "clone", "fsck", "--strict")


def test_notes_whose_trees_are_missing_come_from_the_server():
    git("-C", "server", "notes", "add", "-m", "checked")
    clone("--filter=tree:0")
    git("-C", "clone", "fetch", "origin", "refs/notes/*:refs/notes/*")
    move_server()

    (advice,) = (text for text in in_place("clone", "--map=map").json["warnings"] if "keep their old ids" in text)
    git("-C", "clone", *shlex.split(re.search(r"`git ([^`]*)`", advice)[1]))

    assert git("-C", "clone", "notes", "show").text == "checked"
