"""Refs that cannot simply be translated: notes, replace refs, and those that reach an unnamed gitlink."""

import shutil
from pathlib import Path

import pytest

from support import git, read_refs, vcs
from support.bridge import (
    assert_same_refs,
    assert_sound,
    both_ways,
    clone,
    commit,
    history,
    served_clone,
    translated,
    url,
)
from support.convert import convert, rev
from support.reference import object_id
from support.state import files

NOTES = "refs/notes/commits"
SPECIAL = ("refs/notes/*:refs/notes/*", "refs/replace/*:refs/replace/*")
FORCED = tuple(f"+{refspec}" for refspec in SPECIAL)

either_side = pytest.mark.parametrize("side", ["helper", "server"])


def connect(side, own, other):
    """Makes "remote" and its clone "local". The one under `own` gets the table."""
    history("remote", other if side == "helper" else own, bare=True)
    if side == "helper":
        clone(url("remote"), "local", own)
    else:
        served_clone("remote", "local", other)


def annotate(repo, revision, text):
    git("-C", repo, "notes", "add", "-m", text, revision)


def notes(repo):
    """{a commit's subject: its note}, for the commits of main."""
    lines = git("-C", repo, "--no-replace-objects", "log", "--format=%s=%N", "main").lines
    return {subject: text for subject, _, text in (line.partition("=") for line in lines) if text}


@both_ways
@either_side
def test_notes_and_replace_refs_cross_and_come_back(side, own, other):
    connect(side, own, other)
    annotate("remote", "main", "first")
    git("-C", "remote", "replace", "--graft", "topic")
    git("-C", "remote", "replace", "--graft", "main", "topic")
    git("-C", "local", "fetch", "origin", *SPECIAL)
    for prefix in ("refs/notes/", "refs/replace/"):
        assert_same_refs("remote", "local", prefix)
    assert notes("local") == {"commit 4": "first"}
    assert git("-C", "local", "log", "--format=%s").lines == ["commit 4", "commit 3"]

    before = read_refs("remote")
    assert "Everything up-to-date" in git("-C", "local", "push", "origin", *SPECIAL).err
    git("-C", "local", "push", "origin", f"{NOTES}:refs/notes/copy")
    assert read_refs("remote") == before | {"refs/notes/copy": before[NOTES]}

    # Neither push needs force, though each replaces the commit that re-keyed the notes.
    for revision in ("v1^{}", "light"):
        annotate("local", revision, revision)
        git("-C", "local", "push", "origin", SPECIAL[0])
    assert notes("remote") == {"commit 4": "first", "commit 2": "v1^{}", "commit 1": "light"}
    pushed = rev("local", NOTES)
    git("-C", "local", "fetch", "origin", *FORCED)
    assert rev("local", NOTES) == pushed

    git("-C", "local", "replace", "--graft", "v1^{}")
    git("-C", "local", "push", "origin", SPECIAL[1], f":refs/replace/{rev('local', 'main')}")
    assert set(git("-C", "remote", "replace").lines) == {rev("remote", "v1^{}"), rev("remote", "topic")}
    assert git("-C", "remote", "log", "--format=%s", "v1").lines == ["commit 2"]
    assert_sound("remote")


@either_side
def test_notes_written_on_both_sides_merge(side):
    connect(side, "sha256", "sha1")
    annotate("remote", "main", "first")
    git("-C", "local", "fetch", "origin", SPECIAL[0])
    annotate("remote", "light", "theirs")
    annotate("local", "v1^{}", "ours")
    assert "rejected" in git("-C", "local", "push", "origin", NOTES, status=1).err

    git("-C", "local", "fetch", "origin", "+refs/notes/*:refs/notes/origin/*")
    git("-C", "local", "notes", "merge", "origin/commits")
    git("-C", "local", "push", "origin", NOTES)
    assert notes("local") == notes("remote") == {"commit 4": "first", "commit 2": "ours", "commit 1": "theirs"}


def test_notes_push_after_gc_pruned_what_the_remote_has():
    connect("helper", "sha256", "sha1")
    annotate("local", "main", "first")
    git("-C", "local", "push", "origin", NOTES)
    git("-C", "local", "gc", "--prune=now")
    annotate("local", "light", "second")
    assert "fetch first" in git("-C", "local", "push", "origin", NOTES, status=1).err
    git("-C", "local", "fetch", "origin", NOTES)
    git("-C", "local", "push", "origin", NOTES)
    assert notes("remote") == {"commit 4": "first", "commit 1": "second"}


def test_converted_server_keeps_the_old_ids_of_notes():
    history("old", "sha1", bare=True)
    annotate("old", "main", "first")
    git("-C", "old", "replace", "--graft", "main")
    convert("sha256", "old", "remote")
    served_clone("remote", "with-table", "sha1", "--mirror")
    shutil.rmtree("remote/vcs")
    served_clone("remote", "without", "sha1", "--mirror")
    assert read_refs("with-table") == read_refs("without") == read_refs("old")


def test_many_notes_are_rekeyed_once():
    history("remote", "sha256", bare=True)
    history("elsewhere", "sha256")
    late = commit("elsewhere", "gets its note before it arrives")
    blobs = "".join(f"blob\ndata 3\n{n:03}\n" for n in range(300))
    targets = [late, *(object_id("sha256", "blob", b"%03d" % n) for n in range(300))]
    header = f"commit {NOTES}\ncommitter T <t@example.com> 1600000000 +0000\ndata 0\n"
    changes = "".join(f"M 100644 inline {oid}\ndata 4\nnote\n" for oid in targets)
    git("-C", "remote", "fast-import", "--quiet", stdin=blobs + header + changes)

    def fetch_notes():
        git("-C", "local", "fetch")
        assert_same_refs("remote", "local", "refs/notes/")
        return files("remote/vcs/rekeyed"), files("remote/objects/pack")

    served_clone("remote", "local", "sha1", "--mirror")
    first = fetch_notes()
    assert fetch_notes() == first
    git("-C", "elsewhere", "push", "../remote", "main")
    assert fetch_notes() != first
    assert notes("local") == {"gets its note before it arrives": "note"}

    # This prunes the commit that the cache names, and the blobs, whose notes then stay.
    git("-C", "remote", "gc", "--prune=now")
    fetch_notes()
    (entry,) = Path("remote/vcs/rekeyed").iterdir()
    entry.write_text(entry.read_text()[:100])
    fetch_notes()


def test_the_rekeying_commit_needs_no_id():
    history("old", "sha1", bare=True)
    annotate("old", "main", "first")
    convert("sha256", "old", "remote")
    table = files("remote/vcs/map")
    served_clone("remote", "local", "sha1", "--mirror")
    assert rev("local", NOTES) == rev("old", NOTES)
    assert files("remote/vcs/map") == table


def test_namespace_has_its_own_notes_and_replace_refs():
    history("source", "sha256", bare=True)
    annotate("source", "main", "first")
    git("-C", "source", "replace", "--graft", "main")
    git("init", "--bare", "--object-format=sha256", "remote")
    git("-C", "source", "push", "../remote", "refs/*:refs/namespaces/p/refs/*")
    served_clone("remote", "local", "sha1", "--mirror", env={"GIT_NAMESPACE": "p"})
    assert_same_refs("source", "local")
    annotate("local", "light", "second")
    git("-C", "local", "push", env={"GIT_NAMESPACE": "p"})
    git("-C", "source", "fetch", "../remote", f"+refs/namespaces/p/{NOTES}:{NOTES}")
    assert notes("source") == {"commit 4": "first", "commit 1": "second"}


def add_gitlink(repo, oid):
    git("-C", repo, "update-index", "--add", "--cacheinfo", f"160000,{oid},sub")
    git("-C", repo, "commit", "-m", "add a submodule")


@pytest.mark.parametrize("remedy", ["map", "pad"])
def test_unnamed_gitlink_holds_back_only_its_branch(remedy):
    history("sub", "sha256")
    absent = commit("sub", "only in the submodule")
    history("remote", "sha256")
    served_clone("remote", "local", "sha1")
    commit("remote", "before")
    last_named = translated("remote", "main", "sha1")
    add_gitlink("remote", absent)
    commit("remote", "after")
    git("-C", "remote", "tag", "held")

    warnings = git("-C", "local", "fetch", "--prune", "--tags").err
    assert f"refs/heads/main is shown at its earlier commit {last_named}" in warnings
    assert "refs/tags/held is left out" in warnings
    assert all(word in warnings for word in (absent, "vcs.map", "vcs.missing"))
    assert rev("local", "origin/main") == last_named

    # A push on top of the stand-in would lose the commits that are held back.
    git("-C", "local", "merge", "origin/main")
    commit("local")
    before = rev("remote", "main")
    git("-C", "remote", "config", "receive.denyCurrentBranch", "ignore")
    git("-C", "local", "push", "origin", "main", status=1)
    assert rev("remote", "main") == before
    git("-C", "local", "push", "origin", "main:refs/heads/aside")

    given = None
    if remedy == "map":
        vcs("-C", "sub", "map", "build", "--compat=sha1")
        Path("sub.map").write_bytes(vcs("-C", "sub", "map", "export").out)
        git("-C", "remote", "config", "vcs.map", Path("sub.map").absolute())
        given = {absent: translated("sub", "HEAD", "sha1")}
    else:
        git("-C", "remote", "config", "vcs.missing", "pad")
    assert "warning" not in git("-C", "local", "fetch", "--tags").err
    assert_same_refs("remote", "local", "refs/heads/", "refs/remotes/origin/", given)


def test_push_of_an_unnamed_gitlink_is_refused():
    connect("helper", "sha256", "sha1")
    before, absent = read_refs("remote"), "ab5e" * 16
    add_gitlink("local", absent)
    refusal = git("-C", "local", "push", status=None)
    assert refusal.status
    assert all(word in refusal.err for word in (absent, "vcs.map", "vcs.missing"))
    assert read_refs("remote") == before
    git("-C", "local", "fetch")


def test_notes_in_a_format_that_git_cannot_read():
    history("old", "sha1", bare=True)
    annotate("old", "main", "first")
    git("-C", "old", "replace", "--graft", "topic")
    convert("blake2b", "old", "remote")
    served_clone("remote", "local", "sha1", "--mirror")
    assert read_refs("local") == read_refs("old")
    annotate("local", "light", "second")
    git("-C", "local", "push")
    served_clone("remote", "again", "sha1", "--mirror")
    assert read_refs("again") == read_refs("local")
    # Ids of both hashes have 64 digits here.
    served_clone("remote", "wide", "sha256", "--mirror")
    assert notes("wide") == {"commit 4": "first", "commit 1": "second"}
    assert git("-C", "wide", "replace").lines == [rev("wide", "topic")]
