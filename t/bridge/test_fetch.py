"""Stock git clones and fetches through git-remote-vcs."""

import os
import re
import shutil
from pathlib import Path

import pytest

from support import case_names, files, git, needs_git, read_objects, read_refs, run, vcs
from support.bridge import assert_same_refs, assert_sound, both_ways, clone, commit, history, init, translated, url
from support.convert import expected, object_format, reachable, rev

TRACKING = ("refs/heads/", "refs/remotes/origin/")


def fetch(*args, repo="clone", **options):
    __tracebackhide__ = True
    return git("-C", repo, "fetch", *args, **options)


def traced(*args, repo="clone"):
    """Fetches. Returns the packets that the remote read, and the pack that it sent, if any."""
    trace, pack = Path("trace").absolute(), Path("sent").absolute()
    for path in (trace, pack):
        path.write_bytes(b"")
    hook = f"""-c 'uploadpack.packObjectsHook=run() {{ "$@" | tee {pack}; }}; run'"""
    fetch(f"--upload-pack=GIT_TRACE_PACKET={trace} git {hook} upload-pack", *args, repo=repo)
    return re.findall(r"upload-pack< (.*)", trace.read_text()), pack.read_bytes()


def count_of(pack):
    return int.from_bytes(pack[8:12], "big")


def add_pull_request(remote, number=1):
    git("-C", remote, "checkout", "-q", "--detach")
    tip = commit(remote, f"proposal {number}")
    git("-C", remote, "update-ref", f"refs/pull/{number}/head", tip)
    git("-C", remote, "checkout", "-q", "main")
    return tip


def listed(result):
    return {name: value for value, name in (line.split("\t") for line in result.lines)}


@both_ways
@pytest.mark.parametrize("version", [2, 0])
@pytest.mark.threaded
def test_clone_pull_and_prune(own, other, version):
    remote = history("remote", other)
    clone("remote", "clone", own, f"--config=protocol.version={version}")
    assert object_format("clone") == own
    assert_same_refs(remote, "clone", *TRACKING)
    assert read_refs("clone")["HEAD"] == "ref: refs/heads/main"
    assert set(read_objects("clone")) == reachable("clone", "--all")

    before = files("clone/.git/objects"), files("clone/.git/vcs")
    asked, pack = traced()
    assert not pack
    assert not [line for line in asked if line.startswith("want")]
    assert (files("clone/.git/objects"), files("clone/.git/vcs")) == before

    commit(remote)
    git("-C", remote, "tag", "-a", "-m", "two", "v2")
    git("-C", remote, "tag", "-a", "-m", "late", "v0", "light")
    git("-C", remote, "branch", "-q", "-D", "topic")
    _, pack = traced("--prune")
    assert count_of(pack) == 5
    assert bytes.fromhex(rev(remote, "HEAD^:file")) in pack, "the file came as a delta against what the clone has"
    assert_same_refs(remote, "clone", *TRACKING)
    assert_same_refs(remote, "clone", "refs/tags/")

    commit(remote, "more")
    git("-C", "clone", "pull", "-q", "--ff-only")
    assert Path("clone/file").read_text() == (remote / "file").read_text()
    assert not [*Path("clone/.git/objects").glob("tmp*"), *Path("clone/.git/objects").glob("pack/*.keep")]


@both_ways
def test_fetch_after_gc_and_without_the_table(own, other):
    remote = history("remote", other)
    clone(url(remote), "clone", own)
    for change in (lambda: git("-C", "clone", "gc", "-q", "--prune=now"), lambda: shutil.rmtree("clone/.git/vcs")):
        change()
        commit(remote)
        assert count_of(traced()[1]) == 3
    assert_same_refs(remote, "clone", *TRACKING)


@pytest.mark.parametrize("version", [2, 0])
def test_negotiation_gets_past_local_work(version):
    remote = history("remote", "sha1")
    clone(url(remote), "clone", "sha256", f"--config=protocol.version={version}")
    stream = [
        f"commit refs/heads/work\ncommitter T <t@example.com> {1700000000 + n} +0000\ndata 0\n" for n in range(99)
    ]
    stream[0] += "from refs/heads/main\n"
    git("-C", "clone", "fast-import", "--quiet", stdin="".join(stream))
    git("-C", remote, "checkout", "-q", "-b", "new")
    commit(remote)
    asked, pack = traced()
    assert count_of(pack) == 3
    assert asked.count("0000") >= 4
    assert f"have {rev(remote, 'main')}" in asked
    assert_same_refs(remote, "clone", *TRACKING)


@both_ways
def test_pull_requests_come_only_when_asked_for(own, other):
    remote = history("remote", other)
    tips = [add_pull_request(remote, number) for number in (1, 2, 3)]
    git("-C", remote, "branch", "p")
    names = expected(remote, own).names
    clone(url(remote), "clone", own)
    fetch("origin", "p")
    fetch(f"vcs::{url(remote)}")

    theirs = listed(git("ls-remote", remote))
    assert listed(git("ls-remote", f"vcs::{remote}")) == theirs
    inside = git("-C", "clone", "ls-remote", "origin")
    width = len(names[tips[0]])
    assert listed(inside) == {
        name: value.ljust(width, "0")[:width] if value in tips else names[value] for name, value in theirs.items()
    }
    assert "never fetched (3, such as refs/pull/1/head)" in inside.err
    assert not {names[tip] for tip in tips} & set(read_objects("clone"))

    refused = fetch("origin", names[tips[0]], status=128)
    assert f"{names[tips[0]]} is on no branch or tag of the remote" in refused.err
    fetch("origin", tips[0])
    assert rev("clone", "FETCH_HEAD") == names[tips[0]]
    fetch("origin", "pull/2/head:second")
    assert rev("clone", "second") == names[tips[1]]
    assert names[tips[2]] not in read_objects("clone")

    # The table still knows the pruned commit, and an own id on a branch is found there.
    git("-C", "clone", "gc", "-q", "--prune=now")
    assert names[tips[0]] not in read_objects("clone")
    commit(remote)
    for wanted in (names[tips[0]], translated(remote, "main", own)):
        fetch("--no-tags", "origin", wanted)
        assert rev("clone", "FETCH_HEAD") == wanted
    assert "not our ref" in fetch("origin", "1" * len(tips[0]), status=128).err

    clone(url(remote), "mirror.git", own, "--mirror")
    assert_same_refs(remote, "mirror.git")


@both_ways
def test_empty_remote(own, other):
    remote = init("remote", other, "--initial-branch=trunk")
    assert "empty repository" in clone(url(remote), "clone", own).err
    assert object_format("clone") == own
    assert read_refs("clone") == {"HEAD": "ref: refs/heads/trunk"}
    commit(remote)
    git("-C", "clone", "pull", "-q")
    assert_same_refs(remote, "clone", "refs/heads/")


@needs_git(2, 45)
@both_ways
def test_reftable(own, other):
    remote = history("remote", other)
    clone(url(remote), "clone", own, "--ref-format=reftable")
    commit(remote)
    assert count_of(traced()[1]) == 3
    assert_same_refs(remote, "clone", *TRACKING)


def test_the_hash_of_a_clone():
    remote = f"vcs::{history('remote.git', 'sha1', bare=True)}"
    ours, gits = "vcs.objectFormat", "init.defaultObjectFormat"
    for number, (settings, variable, wanted) in enumerate(
        [
            ([], None, "sha256"),
            ([f"{gits}=sha1"], None, "sha1"),
            ([f"{gits}=sha1"], "sha256", "sha256"),
            ([f"{ours}=sha1"], "sha256", "sha1"),
            (["remote.origin.fetch=+refs/pull/*:refs/pull/*"], None, "sha256"),
        ]
    ):
        env = {"GIT_DEFAULT_HASH": variable} if variable else {}
        git("clone", *(f"--config={setting}" for setting in settings), remote, number, env=env)
        assert object_format(number) == wanted
    assert "choose sha1 or sha256" in clone("remote.git", "clone", "blake2b", status=128).err
    assert not Path("clone").exists()

    # An empty repository is no clone under way, and keeps its hash.
    init("made", "sha1")
    git("-C", "made", "config", "remote.origin.url", remote)
    git("-C", "made", "ls-remote", "origin")
    git(f"--git-dir={Path('made/.git').absolute()}", "fetch", "origin", "topic:topic")
    assert rev("made", "topic") == rev("remote.git", "topic")
    mirror = init("mirror.git", "sha1", bare=True)
    git("-C", mirror, "remote", "add", "--mirror=fetch", "origin", remote)
    git(f"--git-dir={mirror}", "ls-remote", "origin")
    assert object_format(mirror) == "sha1"


@pytest.mark.parametrize("route", ["version 2", "version 0", "https"])
def test_equal_hashes_are_relayed(route, request):
    remote = history("remote", "sha256")
    address = f"{request.getfixturevalue('web').site('.')}/remote" if route == "https" else url(remote)
    clone(address, "clone", "sha256", "--depth=1", f"--config=protocol.version={0 if route == 'version 0' else 2}")
    assert git("-C", "clone", "rev-list", "HEAD").lines == [rev(remote, "HEAD")]
    commit(remote)
    assert fetch("-q", "--unshallow").err == fetch("-q").err == ""
    assert reachable("clone", "origin/main") == reachable(remote, "main")
    assert not Path("clone/.git/vcs").exists()


def test_progress_shows_as_in_git():
    history("remote", "sha1")
    shown = clone("remote", "loud", "sha256", "--progress").err
    assert re.search(r"^remote: Total 13 ", shown, re.MULTILINE)
    assert "Receiving objects: 100% (13/13), done.\n" in shown
    assert clone("remote", "piped", "sha256").err == "Cloning into 'piped'...\n"
    assert clone("remote", "quiet", "sha256", "-q").err == ""


def test_shallow_history_is_refused_and_a_filter_ignored():
    remote = history("remote", "sha1")
    assert "--depth" in clone(url(remote), "clone", "sha256", "--depth=1", status=128).err
    git("clone", "-q", "--depth=1", url(remote), "shallow")
    for version in (0, 2):
        refused = clone(url("shallow"), "clone", "sha256", f"--config=protocol.version={version}", status=128)
        assert "is a shallow clone" in refused.err
    git("-C", "shallow", "fetch", "-q", "--unshallow")

    assert "filtering not recognized" in clone(url("shallow"), "clone", "sha256", "--filter=blob:none").err
    commit("shallow")
    for option in ("--deepen=1", "--shallow-since=2001-01-01", "--shallow-exclude=v1"):
        assert "whole history" in fetch(option, status=128).err
    git("-C", "clone", "pull", "-q")
    assert rev("clone", "HEAD") == translated("shallow", "HEAD", "sha256")
    assert_sound("clone")


def test_a_converted_shallow_clone_pulls():
    remote = history("remote", "sha1")
    vcs("convert", "--hash=sha256", remote, "whole")
    Path("ids").write_bytes(vcs("-C", "whole", "map", "export").out)
    git("clone", "-q", "--depth=1", url(remote), "clone")
    vcs("convert", "--hash=sha256", "--in-place", "--map=ids", "clone")
    git("-C", "clone", "remote", "set-url", "origin", f"vcs::{url(remote)}")
    commit(remote)
    git("-C", "clone", "pull", "-q")
    assert rev("clone", "HEAD") == translated(remote, "HEAD", "sha256")
    assert_sound("clone")


@both_ways
def test_notes_and_replace_refs(own, other):
    remote = history("remote", other)
    git("-C", remote, "notes", "add", "-m", "a note", "main")
    git("-C", remote, "replace", "--graft", "topic")
    clone(url(remote), "mirror.git", own, "--mirror")
    assert git("-C", "mirror.git", "notes", "show", "main").text == "a note"
    assert git("-C", "mirror.git", "rev-list", "--count", "topic").text == "1"
    assert fetch("--prune", repo="mirror.git").err == ""

    clone(url(remote), "clone", own)
    name = f"refs/replace/{rev('clone', 'origin/topic')}"
    fetch("origin", f"{name}:{name}")
    assert rev("clone", name) == rev("mirror.git", name)


@both_ways
def test_signatures_survive(own, other):
    remote = history("remote", other)
    key, signers = Path("key").absolute(), Path("signers").absolute()
    run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
    signers.write_text(f"test@example.com {Path('key.pub').read_text()}")
    signing = ("-C", remote, "-c", "gpg.format=ssh", "-c", f"user.signingKey={key}")
    git(*signing, "commit", "-q", "-S", "--allow-empty", "-m", "signed")
    git(*signing, "tag", "-s", "-m", "signed", "v2")
    clone(url(remote), "clone", own, f"--config=gpg.ssh.allowedSignersFile={signers}")
    assert_same_refs(remote, "clone", "refs/tags/")
    vcs("-C", "clone", "verify-commit", "main")
    vcs("-C", "clone", "verify-tag", "v2")


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_lfs(monkeypatch, tmp_path):
    shutil.copy(Path.home() / ".gitconfig", tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    git("lfs", "install", "--skip-repo")
    remote = history("remote", "sha1")
    commit(remote, "*.bin filter=lfs -text", ".gitattributes")
    commit(remote, "large", "data.bin")
    clone("remote", "clone", "sha256")
    assert git("-C", "clone", "show", "HEAD:data.bin").text.startswith("version https://git-lfs")
    assert Path("clone/data.bin").read_text() == "large\n"

    assert fetch().err == ""
    git("-C", "clone", "config", "--unset", "remote.origin.lfsurl")
    commit(remote, "larger", "data.bin")
    run("sh", "-c", fetch("-q").err.partition("run: ")[2], cwd="clone")
    git("-C", "clone", "pull", "-q")
    assert Path("clone/data.bin").read_text() == "large\nlarger\n"


@both_ways
def test_submodules(own, other):
    inner, middle, top = (history(name, other) for name in ("inner", "middle", "top"))
    for outer, address in ((inner, None), (middle, url(inner)), (top, "../middle")):
        if address:
            git("-C", outer, "submodule", "-q", "add", address, "sub")
        commit(outer, outer.name)
    given = expected(middle, own).names

    refused = clone(url(top), "clone", own, status=128)
    assert rev(middle, "HEAD") in refused.err
    assert "vcs.fetchSubmodules=true" in refused.err
    fetching = ("-c", "vcs.fetchSubmodules=true", "-c", f"vcs.objectFormat={own}")
    forbidden = git(*fetching, "-c", "protocol.file.allow=user", "clone", f"vcs::{top}", "clone", status=128)
    assert "transport 'file' not allowed" in forbidden.err

    through = ("-c", "protocol.vcs.allow=always", "-c", f"url.vcs::{url(inner)}.insteadOf={url(inner)}")
    git(*fetching, *through, "clone", "--recurse-submodules", f"vcs::{url(top)}", "clone")
    assert rev("clone", "HEAD") == expected(top, own, given).names[rev(top, "HEAD")]
    assert rev("clone/sub/sub", "HEAD") == translated(inner, "HEAD", own)
    assert not [name for name in os.listdir("clone/.git/objects") if name.startswith("tmp")]

    # A submodule follows its superproject, whatever the default is.
    git(*fetching, "clone", f"vcs::{url(top)}", "later")
    git(*fetching[:2], *through, "-C", "later", "submodule", "update", "--init")
    assert rev("later/sub", "HEAD") == rev("clone/sub", "HEAD")


def test_other_ways_to_clone_and_fetch():
    remote = history("remote", "sha1")
    git("-C", remote, "tag", "-a", "-m", "a file", "blob", "main:file")
    git("-C", remote, "tag", "-a", "-m", "a tag", "nested", "v1")
    names = expected(remote, "sha256").names
    clone(url(remote), "clone", "sha256", "--single-branch", "--branch=v1", "--separate-git-dir=apart", "--origin=up")
    assert rev("clone", "HEAD") == names[rev(remote, "v1^{}")]

    git("-C", "clone", "worktree", "add", "-q", "--detach", "../linked")
    fetch("--tags", "up", "topic", repo="linked")
    assert rev("linked", "FETCH_HEAD") == names[rev(remote, "topic")]
    assert_same_refs(remote, "clone", "refs/tags/")

    init("made", "sha256")
    git("-C", "made", "remote", "add", "-f", "origin", f"vcs::{remote}")
    assert_same_refs(remote, "made", *TRACKING)
    assert "HEAD branch: main" in git("-C", "made", "remote", "show", "origin").text


def test_awkward_histories(case, request):
    # git cannot serve the first, and the second has a test of its own.
    names = [name for name in case_names("ok") if name not in ("null-entry", "submodule")]
    for name in names[:: 1 if request.config.getoption("--exhaustive") else 12]:
        source = case(name)
        clone(url(source), name, "sha256" if object_format(source) == "sha1" else "sha1", "--bare")
        wanted = expected(source, object_format(name)).refs(read_refs(source))
        assert read_refs(name).items() - {("HEAD", read_refs(name)["HEAD"])} <= wanted.items(), name
