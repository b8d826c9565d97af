"""The table and the scratch repository behind a transfer, whatever has happened to the repository."""

import os
import shutil
import subprocess
import time
from pathlib import Path

import pytest

from support import git, read_refs, run, vcs
from support.bridge import (
    FLUSH,
    assert_same_refs,
    both_ways,
    clone,
    commit,
    history,
    packets,
    served_clone,
    translated,
    url,
)
from support.commands import HANG_SECONDS
from support.convert import convert, expected, rev, table
from support.state import files


def table_files(git_dir):
    return sorted(Path(git_dir).glob("vcs/map/*/*"))


def scratch(git_dir):
    return list(Path(git_dir).glob("objects/tmp_*"))


def assert_tracks(remote, local):
    assert_same_refs(remote, local, "refs/heads/", "refs/remotes/origin/")


@both_ways
def test_helper_goes_on_after_gc_and_without_its_table(own, other):
    history("remote", other)
    clone(url("remote"), "local", own)
    git("-C", "remote", "checkout", "-b", "gone")
    pruned = commit("remote", "pruned")
    git("-C", "local", "fetch")
    git("-C", "remote", "checkout", "main")
    git("-C", "remote", "branch", "-D", "gone")
    git("-C", "local", "fetch", "--prune")
    git("-C", "local", "gc", "--prune=now")
    git("-C", "local", "cat-file", "-e", translated("remote", pruned, own), status=1)

    # The table still has its pair, which must not pass for the object.
    git("-C", "remote", "merge", pruned)
    git("-C", "local", "pull")
    assert_tracks("remote", "local")

    shutil.rmtree("local/.git/vcs")
    commit("remote", "thin")
    git("-C", "local", "pull")
    assert_tracks("remote", "local")

    shutil.rmtree("local/.git/vcs")
    commit("local", "pushed")
    git("-C", "local", "push", "origin", "main:pushed")
    assert_tracks("remote", "local")
    assert table("local", other) == expected("remote", own).names
    assert not scratch("local/.git")
    assert not list(Path("local/.git/objects/pack").glob("*.keep"))


@both_ways
def test_server_goes_on_without_its_table(own, other):
    history("remote", own)
    served_clone("remote", "local", other)
    shutil.rmtree("remote/.git/vcs")
    commit("local", "thin")
    git("-C", "local", "push", "origin", "main:pushed")
    git("-C", "remote", "merge", "pushed")
    git("-C", "remote", "gc", "--prune=now")
    shutil.rmtree("remote/.git/vcs")
    commit("remote")
    git("-C", "local", "pull")
    assert_tracks("remote", "local")
    assert table("remote", other) == expected("local", own).names


def add_many_files(repo, count):
    """More objects than are derived one by one."""
    changes = "".join(f"M 100644 inline many/{n}\ndata {len(str(n))}\n{n}\n" for n in range(count))
    header = "commit refs/heads/main\ncommitter T <t@example.com> 1600000000 +0000\ndata 0\nfrom refs/heads/main^0\n"
    git("-C", repo, "fast-import", "--quiet", stdin=header + changes)


def test_much_that_is_new_beside_an_unnamed_gitlink():
    history("remote", "sha256", bare=True)
    served_clone("remote", "local", "sha1")
    add_many_files("remote", 2100)
    git("-C", "local", "fetch")
    assert_tracks("remote", "local")

    shutil.rmtree("remote/vcs")
    tree = git("-C", "remote", "mktree", stdin=f"160000 commit {'ab5e' * 16}\tsub\n").text
    git("-C", "remote", "branch", "-f", "topic", git("-C", "remote", "commit-tree", "-ptopic", "-mlink", tree).text)
    before = read_refs("local")
    assert "refs/heads/topic is shown at" in git("-C", "local", "fetch", "--prune").err
    assert read_refs("local") == before


def test_table_files_do_not_pile_up():
    history("remote", "sha1")
    clone(url("remote"), "local", "sha256")
    for _ in range(12):
        commit("remote")
        git("-C", "local", "fetch")
        assert len(table_files("local/.git")) <= 5
    assert table("local") == expected("remote", "sha256").names
    before = table_files("local/.git")
    git("-C", "local", "fetch")
    assert table_files("local/.git") == before


def test_damage_on_another_branch_does_not_stop_a_fetch():
    history("remote", "sha1")
    clone(url("remote"), "local", "sha256")
    commit("local", "lost", name="lost")
    blob = rev("local", "HEAD:lost")
    Path("local/.git/objects", blob[:2], blob[2:]).unlink()
    shutil.rmtree("local/.git/vcs")
    commit("remote")
    git("-C", "local", "fetch")
    assert rev("local", "origin/main") == translated("remote", "main", "sha256")


def fetch_read_only(repo, path):
    """Mirrors `repo` through a server that cannot write there, and checks that nothing is left."""
    server = "vcs upload-pack --as=sha1"
    if os.geteuid() == 0:
        powerless = "setpriv --bounding-set=-dac_override --inh-caps=-dac_override"
        if not shutil.which("setpriv") or run(*powerless.split(), "true", status=None).status:
            pytest.skip("needs to give up root's right to write")
        server = f"{powerless} {server}"
    temporary = Path(f"{path}.tmp").absolute()
    temporary.mkdir()
    run("chmod", "-R", "a-w", repo)
    before = files(repo)
    git("clone", "--mirror", f"--upload-pack={server}", url(repo), path, env={"TMPDIR": temporary})
    assert files(repo) == before
    assert not list(temporary.iterdir())
    run("chmod", "-R", "u+w", repo)


def test_read_only_server():
    history("remote", "sha256")
    git("-C", "remote", "notes", "add", "-m", "a note")
    fetch_read_only("remote", "no-table")
    assert_same_refs("remote", "no-table")
    vcs("-C", "remote", "map", "build", "--compat=sha1")
    commit("remote")
    fetch_read_only("remote", "old-table")
    assert_same_refs("remote", "old-table")


def test_fork_takes_over_the_table_of_its_alternate():
    history("old", "sha1")
    git("-C", "old", "update-index", "--add", "--cacheinfo", f"160000,{'ab5e' * 10},sub")
    git("-C", "old", "commit", "-m", "a gitlink that only the table can name")
    Path("sub.map").write_text(f"# vcs-map 1 sha1 sha256\n{'ab5e' * 10} {'cd' * 32}\n")
    convert("sha256", "old", "parent", "--map=sub.map")
    git("clone", "--bare", "--shared", "parent", "fork")

    fetch_read_only("fork", "borrowed")
    assert rev("borrowed", "main") == rev("old", "main")
    served_clone("fork", "local", "sha1")
    assert [path.stat().st_nlink for path in table_files("fork")] == [2]

    git("-C", "fork", "repack", "-a", "-d")
    Path("fork/objects/info/alternates").unlink()
    shutil.rmtree("parent")
    pushed = commit("local")
    git("-C", "local", "push")
    served_clone("fork", "again", "sha1")
    assert rev("again", "main") == pushed


def test_killed_push_leaves_nothing():
    history("remote", "sha256", bare=True)
    served_clone("remote", "local", "sha1")
    old, new = rev("local", "main"), commit("local")
    pack = git("-C", "local", "pack-objects", "--revs", "--stdout", stdin=f"{new}\n^{old}\n").out

    def contents():
        return {path: digest for path, (_, _, digest) in files("remote").items() if "/tmp_" not in path}

    before = contents()
    command = ["vcs", "receive-pack", "--as=sha1", "remote"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL) as server:
        server.stdin.write(packets(f"{old} {new} refs/heads/main\0report-status\n", FLUSH) + pack[:-1])
        server.stdin.flush()
        deadline = time.monotonic() + HANG_SECONDS
        while not list(Path("remote").glob("objects/tmp_*/HEAD")):
            assert server.poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.01)
        assert contents() == before
        # Another transfer leaves the directory of a live one alone.
        waiting = scratch("remote")
        git("-C", "local", "push", "origin", "origin/main:refs/heads/copy")
        assert scratch("remote") == waiting
        before = contents()
        server.kill()
    assert contents() == before

    shutil.copytree("remote", "collected")
    vcs("-C", "collected", "gc")
    assert not scratch("collected")
    git("-C", "local", "push")
    assert not scratch("remote")
    assert_tracks("remote", "local")


@both_ways
def test_shallow_clone_converted_with_a_map_pulls_and_pushes(own, other):
    history("remote", other)
    commit("remote", "the boundary")
    git("clone", "--depth=1", url("remote"), "local")
    convert(own, "remote", "full")
    Path("full.map").write_bytes(vcs("-C", "full", "map", "export").out)
    vcs("convert", "--in-place", f"--hash={own}", "--map=full.map", "local")
    git("-C", "local", "remote", "set-url", "origin", f"vcs::{url('remote')}")

    commit("remote", "pulled")
    git("-C", "local", "pull")
    assert rev("local", "HEAD") == translated("remote", "main", own)
    pushed = commit("local", "pushed")
    git("-C", "local", "push", "origin", "main:pushed")
    assert translated("remote", "pushed", own) == pushed
    assert git("-C", "local", "rev-list", "--count", "HEAD").text == "3"
    for repo in ("local", "remote"):
        git("-C", repo, "fsck", "--strict")


def test_clone_with_a_reference_has_a_whole_table():
    history("remote", "sha1")
    clone(url("remote"), "first", "sha256")
    commit("remote", "newer")
    clone(url("remote"), "local", "sha256", "--reference=first", "--dissociate")
    shutil.rmtree("first")
    assert_tracks("remote", "local")
    assert table("local") == expected("remote", "sha256").names


def test_gitlink_is_named_from_the_submodule():
    history("remote", "sha1", bare=True)
    history("sub", "sha256")
    clone(url("remote"), "local", "sha256")
    git("-C", "local", "-c", "protocol.file.allow=always", "submodule", "add", url("sub"), "sub")
    newer = commit("local/sub")
    git("-C", "local", "commit", "-am", "add a submodule")
    git("-C", "local", "push")
    assert rev("remote", "main:sub") == translated("local/sub", newer, "sha1")

    shutil.rmtree("local/.git/vcs")
    assert "Everything up-to-date" in git("-C", "local", "push").err


@pytest.mark.parametrize(("key", "value"), [("vcs.missing", "guess"), ("pack.threads", "-1")])
def test_bad_setting_is_named(key, value):
    history("remote", "sha256", bare=True)
    git("-C", "remote", "config", key, value)
    assert key in served_clone("remote", "local", "sha1", status=128).err
