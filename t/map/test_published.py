"""vcs map export --format=ref, and those who read that ref"""

from pathlib import Path

import pytest

from support import ROOT, git, read_refs, run, vcs
from support.bridge import upload_pack, url
from support.convert import convert, rev, table
from support.docs import examples, shell

REF = "refs/vcs/map/sha1-sha256"


def unpack(name):
    run("tar", "--no-same-owner", "-xzf", ROOT / f"t/fixtures/{name}.tar.gz")
    return name


def branches(repo):
    return {name: oid for name, oid in read_refs(repo).items() if name.startswith("refs/heads/")}


@pytest.fixture
def old_ids():
    """The branches of the source of `published`, which has a padded gitlink and kept bytes but no table."""
    unpack("published")
    return {name: oid for name, oid in branches(unpack("source")).items() if name != "refs/heads/private"}


def as_sha1(repo):
    return {name: vcs("-C", repo, "rev-parse", "--as=sha1", name).text for name in branches(repo)}


def test_a_clone_builds_the_servers_table_without_a_file(old_ids):
    Path(unpack("sha256")).rename("server.git")
    git("clone", url("server.git"), "clone")
    vcs("-C", "clone", "map", "build", "--compat=sha1", status=3)

    shell(examples("old-ids.md", "Publishing what a clone cannot compute")[0])

    for oid in old_ids.values():
        assert vcs("-C", "clone", "rev-parse", oid).text == table("server.git")[oid]
    vcs("-C", "clone", "map", "verify")
    assert "already lists 1 absent commit and 1 original" in vcs("-C", "clone", "map", "export", "--format=ref").text
    assert rev("server.git", REF) == rev("published", REF)

    Path("more").write_text(f"{'12' * 20} {'34' * 32}\n")
    vcs("-C", "server.git", "map", "import", "../more")
    assert "now lists 2" in vcs("-C", "server.git", "map", "export", "--format=ref").text
    assert rev("server.git", f"{REF}^") == rev("published", REF)


def test_the_bridge_takes_it(old_ids):
    lines = git("ls-remote", "--heads", upload_pack("sha1"), url("published")).lines
    assert {name: oid for oid, name in map(str.split, lines)} == old_ids
    vcs("-C", "published", "map", "verify")


def test_converting_back_asks_for_the_table_first(old_ids):
    assert "`vcs map build --compat=sha1`" in vcs("convert", "--hash=sha1", "published", "back", status=1).err
    vcs("-C", "published", "map", "build", "--compat=sha1")
    convert("sha1", "published", "back")
    assert branches("back") == old_ids

    # The ref has come along, and names the gitlink for a clone on the old hash.
    git("clone", "--mirror", url("back"), "old-clone")
    convert("sha256", "old-clone", "again")
    assert branches("again") == branches("published")


def publish(pairs, originals):
    def tree(entries):
        return git("-C", "published", "mktree", stdin="".join(entries)).text

    def file(name, text):
        return f"100644 blob {git('-C', 'published', 'hash-object', '-w', '--stdin', stdin=text).text}\t{name}\n"

    folder = f"040000 tree {tree(file(*item) for item in originals.items())}\toriginals\n"
    root = tree([folder, file("pairs", pairs)] if pairs else [folder])
    git("-C", "published", "update-ref", REF, git("-C", "published", "commit-tree", "-m", "x", root).text)


def test_it_is_not_trusted(old_ids):
    pairs = git("-C", "published", "show", f"{REF}:pairs").text + "\n"
    mixed = git("-C", "published", "ls-tree", "--name-only", f"{REF}:originals").text
    original = git("-C", "published", "show", f"{REF}:originals/{mixed}").out
    parent = original.split(b"parent ")[1][:40]
    for text, originals, cause in (
        (pairs, {mixed: original + b"more\n"}, "does not translate"),
        (pairs, {mixed: original.replace(parent, b"aB" * 20)}, "does not translate"),
        (pairs, {rev("published", "main:"): original}, "is a tree"),
        (pairs, {"name": original}, "is no id"),
        (pairs.replace("vcs-map 1", "vcs-map 2"), {}, "upgrade vcs"),
        (pairs + f"{'12' * 20} {'34' * 32} pad\n", {}, "padded"),
        (None, {}, "no file 'pairs'"),
    ):
        publish(text, originals)
        error = vcs("-C", "published", "map", "build", "--compat=sha1", status=1).err
        assert REF in error
        assert cause in error
        assert not list(Path("published").glob("vcs/map/*/*.map"))

    publish(pairs + f"{'12' * 20} {rev('published', 'main')}\n{'56' * 20} {'78' * 32}\n", {mixed: original})
    vcs("-C", "published", "map", "build", "--compat=sha1")
    assert as_sha1("published") == old_ids
    assert not {"12" * 20, "56" * 20} & set(table("published"))


def test_a_bad_one_does_not_stop_a_server_that_has_a_table(old_ids):
    vcs("-C", "published", "map", "build", "--compat=sha1")
    later = git("-C", "published", "commit-tree", "-m", "later", "-p", "main", "main:").text
    git("-C", "published", "branch", "later", later)
    wanted = vcs("-C", "published", "rev-parse", "--as=sha1", later).text
    publish("# vcs-map 1 sha1 sha256\n", {later: "forged"})

    result = git("ls-remote", upload_pack("sha1"), url("published"), "later")

    assert result.text.split()[0] == wanted
    assert "does not translate" in result.err


def test_a_server_can_refuse_pushes_to_it(old_ids):
    git("clone", "--mirror", url("published"), "mirror")
    git("-C", "mirror", "config", "receive.hideRefs", "refs/vcs")
    assert "hidden" in git("-C", "published", "push", url("mirror"), f"+main:{REF}", status=1).err
    assert REF in git("ls-remote", url("mirror")).text
