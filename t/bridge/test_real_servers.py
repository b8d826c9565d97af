"""Everyday work through a real sshd and a real web server, with the helper on one side or our server on the other."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support import GIT_VERSION, files, git, read_refs, run, vcs
from support.bridge import assert_same_refs, assert_sound, commit, history, init, translated
from support.convert import object_format, rev
from support.servers import make_key, write_script

OTHER = {"sha1": "sha256", "sha256": "sha1"}
WAYS = [(side, transport) for side in ("helper", "server") for transport in ("ssh", "https")]
REMOTE = "root/project.git"


@dataclass
class Bridge:
    """Leads from clones under `seen` to the repositories in root/, which are under `stored`."""

    side: str
    stored: str
    seen: str
    base: str

    @property
    def url(self):
        return f"{self.base}/project.git"

    def clone(self, path="clone", *flags, **options):
        __tracebackhide__ = True
        return git("-c", f"vcs.objectFormat={self.seen}", "clone", *flags, self.url, path, **options)


def connect(request, side, transport, stored):
    seen, root = OTHER[stored], Path("root").absolute()
    server = request.getfixturevalue("sshd" if transport == "ssh" else "web")
    if side == "helper":
        base = "vcs::" + (server.url(root) if transport == "ssh" else server.site(root))
    elif transport == "ssh":
        base = server.account(f"vcs shell --as={seen} --root={root}")
    else:
        base = server.site(root, f"vcs http-backend --as={seen}")
    return Bridge(side, stored, seen, base)


def pytest_generate_tests(metafunc):
    """By default each way runs in one direction. An older and a newer git take opposite ones."""
    if "bridge" not in metafunc.fixturenames:
        return
    cases = [(*way, stored) for way in WAYS for stored in OTHER]
    if not metafunc.config.getoption("exhaustive"):
        cases = [
            case for case in cases if sum(map(case.count, ("helper", "ssh", "sha1"))) % 2 == (GIT_VERSION < (2, 45))
        ]
    metafunc.parametrize("bridge", cases, indirect=True, ids="-".join)


@pytest.fixture
def bridge(request):
    return connect(request, *request.param)


def remote_and_native_clone(algorithm, *flags):
    history(REMOTE, algorithm, *flags, bare=True)
    git("clone", "-q", REMOTE, "native")


def native_push(*refspecs):
    git("-C", "native", "push", "-q", "origin", *refspecs)


def assert_level(clone="clone"):
    __tracebackhide__ = True
    assert_same_refs(REMOTE, clone, "refs/heads/", "refs/remotes/origin/")


def has(repo, oid):
    return not git("-C", repo, "cat-file", "-e", oid, status=None).status


def test_fetching(bridge):
    remote_and_native_clone(bridge.stored)
    git("-C", "native", "switch", "-q", "--detach")
    proposed = commit("native", "proposed")
    native_push("HEAD:refs/pull/1/head")
    git("-C", "native", "switch", "-q", "main")

    bridge.clone()
    assert object_format("clone") == bridge.seen
    assert_level()
    assert not has("clone", translated(REMOTE, proposed, bridge.seen))

    # A thin pack, a tag that follows by itself, and a branch that has gone.
    commit("native", "pulled")
    git("-C", "native", "tag", "-m", "version 2", "v2")
    native_push("main", "v2", ":topic")
    git("-C", "clone", "pull", "--ff-only", "--prune")
    assert_level()
    assert_same_refs(REMOTE, "clone", "refs/tags/")
    assert Path("clone/file").read_text() == Path("native/file").read_text()

    before = files("clone/.git/objects").keys()
    assert git("-C", "clone", "fetch").err == ""
    assert files("clone/.git/objects").keys() == before

    git("-C", "clone", "fetch", "origin", "refs/pull/1/head")
    assert rev("clone", "FETCH_HEAD") == translated(REMOTE, proposed, bridge.seen)

    holder = Path("clone/.git" if bridge.side == "helper" else REMOTE)
    git("-C", holder, "gc", "-q", "--prune=now")
    shutil.rmtree(holder / "vcs")
    commit("native", "after the table has gone")
    native_push("main")
    git("-C", "clone", "fetch")
    assert_level()
    vcs("-C", holder, "map", "verify")


def test_pushing(bridge):
    remote_and_native_clone(bridge.stored)
    git("-C", REMOTE, "config", "receive.advertisePushOptions", "true")
    write_script(Path(REMOTE, "hooks/pre-receive"), 'cat >../commands; echo "hook got $GIT_PUSH_OPTION_0"')
    bridge.clone()

    def push(*args, status=0):
        __tracebackhide__ = True
        return git("-C", "clone", "push", "origin", *args, status=status).err

    def refused(*args):
        __tracebackhide__ = True
        before = read_refs(REMOTE)
        said = push(*args, status=1)
        assert read_refs(REMOTE) == before
        return said

    commit("clone", "pushed")
    git("-C", "clone", "tag", "-m", "version 2", "v2")
    before = read_refs(REMOTE)
    assert "main -> main" in push("--dry-run", "main")
    assert read_refs(REMOTE) == before

    assert "remote: hook got ci.skip" in push("-o", "ci.skip", "main", "v2", "main:new", ":topic")
    assert_same_refs("clone", REMOTE, "refs/remotes/origin/", "refs/heads/")
    assert f"{before['refs/heads/main']} {rev(REMOTE, 'main')} refs/heads/main" in Path("root/commands").read_text()

    git("-C", "native", "pull", "-q")
    commit("native", "theirs")
    native_push("main")
    commit("clone", "ours")
    assert "atomic push failed" in (said := refused("--atomic", "main", "main:new"))
    assert "main -> main (fetch first)" in said
    assert "stale info" in refused("--force-with-lease", "main")
    git("-C", "clone", "fetch")
    assert "non-fast-forward" in refused("main")
    assert "forced update" in push("--force-with-lease", "main")

    write_script(Path(REMOTE, "hooks/update"), 'test "$1" != refs/heads/forbidden')
    assert "hook declined" in refused("--atomic", "main:forbidden", "main:new")

    push("--mirror")
    assert_same_refs("clone", REMOTE, "refs/heads/")
    assert_same_refs("clone", REMOTE, "refs/tags/")
    vcs("-C", "clone" if bridge.side == "helper" else REMOTE, "map", "verify")


def test_signatures_survive_both_ways(bridge, request):
    """The remote starts empty, and holds a reftable where git has that."""
    if "ssh://" in bridge.base and not request.config.getoption("exhaustive"):
        pytest.skip("not in the sample; give --exhaustive")
    init(REMOTE, bridge.stored, *(["--ref-format=reftable"] if GIT_VERSION >= (2, 45) else []), bare=True)
    Path("signers").write_text(f"test@example.com {make_key(Path('key'))}\n")
    signing = ["-c", "gpg.format=ssh", "-c", f"user.signingKey={os.getcwd()}/key"]
    signing += ["-c", f"gpg.ssh.allowedSignersFile={os.getcwd()}/signers"]

    history("signer", bridge.seen)
    git("-C", "signer", *signing, "commit", "-S", "--allow-empty", "-m", "signed")
    git("-C", "signer", *signing, "tag", "-s", "-m", "signed", "signed")
    git("-C", "signer", "push", bridge.url, "main", "signed")
    assert rev(REMOTE, "signed") == translated("signer", "signed", bridge.stored)

    git("clone", "-q", REMOTE, "native")
    git("-C", "native", *signing, "commit", "-S", "--allow-empty", "-m", "signed natively")
    native_push("main")
    bridge.clone()
    assert_level()
    git("-C", "clone", *signing, "verify-commit", "main^")
    git("-C", "clone", *signing, "verify-tag", "signed")


@pytest.mark.parametrize("transport", ["ssh", "https"])
def test_ci_fetches_little_from_a_converted_server(transport, request):
    history("old.git", "sha1", bare=True)
    Path("root").mkdir()
    vcs("convert", "--hash=sha256", "old.git", REMOTE)
    git("-C", REMOTE, "config", "uploadpack.allowFilter", "true")
    bridge = connect(request, "server", transport, "sha256")

    pinned = rev("old.git", "main^")
    init("ci", "sha1")
    git("-C", "ci", "fetch", "--depth=1", bridge.url, pinned)
    assert git("-C", "ci", "rev-list", "FETCH_HEAD").lines == [pinned]
    assert_sound("ci")

    bridge.clone("shallow", "--depth=1", "--config=protocol.version=0")
    assert git("-C", "shallow", "rev-list", "HEAD").lines == [rev("old.git", "main")]
    tip = commit("shallow", "from a shallow clone")
    git("-C", "shallow", "push")
    assert translated(REMOTE, "main", "sha1") == tip
    git("-C", "shallow", "fetch", "--unshallow")
    assert git("-C", "shallow", "rev-list", "HEAD^").lines == git("-C", "old.git", "rev-list", "main").lines

    bridge.clone("partial", "--filter=blob:none")
    assert Path("partial/file").read_text() == Path("shallow/file").read_text()
    missing = git("-C", "partial", "rev-list", "--objects", "--missing=print", "HEAD").lines
    assert f"?{rev('old.git', 'light:file')}" in missing


def test_a_push_over_https_needs_a_password(web):
    history(REMOTE, "sha256", bare=True)
    before = read_refs(REMOTE)
    git("clone", web.site("root", "vcs http-backend --as=sha1", password=False) + "/project.git", "clone")
    commit("clone")
    assert "403" in git("-C", "clone", "push", status=128).err

    write_script(Path("guess"), "echo wrong")
    protected = web.site("root", "vcs http-backend --as=sha1") + "/project.git"
    said = git("-C", "clone", "push", protected, status=128, env={"GIT_ASKPASS": Path("guess").absolute()}).err
    assert "Authentication failed" in said
    assert read_refs(REMOTE) == before


def test_nothing_outside_the_root_is_served(sshd, web):
    history(REMOTE, "sha256", bare=True)
    outside = history("outside.git", "sha256", bare=True)
    account = sshd.account(f"vcs shell --as=sha1 --root={os.getcwd()}/root")
    site = web.site("root", "vcs http-backend --as=sha1")
    for base in (account, site):
        assert git("ls-remote", f"{base}/project.git").lines
        for path in ("/../outside.git", "/project.git/%2e%2e/%2e%2e/outside.git", outside):
            assert git("ls-remote", f"{base}{path}", status=128).out == b""
    assert run("ssh", "-F", sshd.config, account.removeprefix("ssh://"), "echo ran", status=None).out == b""


def test_a_read_only_server(web):
    """It has no table and cannot make one."""
    history(REMOTE, "sha256", bare=True)
    confined = ""
    if os.geteuid() == 0:
        # Without these capabilities, root is held to the modes too.
        confined = "setpriv --bounding-set=-dac_override,-fowner --inh-caps=-all "
        if run("sh", "-c", confined + "true", status=None).status:
            pytest.skip("cannot make root obey file modes")
    run("chmod", "-R", "a-w", "root")
    try:
        before = files("root")
        git("clone", web.site("root", confined + "vcs http-backend --as=sha1") + "/project.git", "clone")
        assert_level()
        commit("clone")
        assert git("-C", "clone", "push", status=None).status
        assert files("root") == before
    finally:
        run("chmod", "-R", "u+w", "root")
