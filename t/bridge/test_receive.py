"""Stock git pushes to `vcs receive-pack`: through git's own where that can read the repository, and without it."""

import os
import subprocess
from pathlib import Path

import pytest

from support import GIT, VCS, files, git, vcs
from support.bridge import FLUSH, band, commit, init, packets, receive_pack, unpack, url
from support.convert import rev
from support.receiving import Site

MAIN = "refs/heads/main"


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    return tmp_path_factory.mktemp("receive")


def pytest_generate_tests(metafunc):
    """Clients under SHA-256 go through every scenario only with --exhaustive."""
    if "site" in metafunc.fixturenames:
        every = metafunc.function is test_branches_tags_deletions_and_mirror or metafunc.config.getoption(
            "--exhaustive"
        )
        hashes = ["sha256-sha1", "blake2b-sha1", *(["sha1-sha256", "blake2b-sha256"] if every else [])]
        metafunc.parametrize("site", hashes, indirect=True)


@pytest.fixture
def site(request, templates):
    return Site(templates, *request.param.split("-"))


def request_for(site, *commands, capabilities="report-status side-band-64k"):
    """The bytes of a push of (old, new, ref) commands, with all that the clone's main has beyond v1."""
    first, *rest = (" ".join(command) for command in commands)
    pack = site.git("pack-objects", "-q", "--revs", "--thin", "--stdout", stdin="main\n^v1\n").out
    return packets(f"{first}\0{capabilities} object-format={site.other}", *rest, FLUSH) + pack


def start(site, request):
    argv = [VCS, "receive-pack", f"--as={site.other}", "--stateless-rpc", site.server]
    server = subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    server.stdin.write(request)
    server.stdin.close()
    return server


def report_of(result):
    return [line.decode().strip() for line in unpack(band(unpack(result.out), 1))[:-1]]


def test_branches_tags_deletions_and_mirror(site):
    commit(site.clone)
    before = site.contents()
    assert "main -> main" in site.push("--dry-run", "main").err
    assert site.contents() == before
    site.git("tag", "-a", "-m", "two", "v2")
    site.git("branch", "known", "v1^{}")
    site.push("main", "v2")
    site.push("known")
    site.git("branch", "-D", "topic")
    site.push(":topic")
    site.assert_mirrors_clone()
    assert "Everything up-to-date" in site.push("main").err

    site.git("tag", "-d", "light")
    site.git("tag", "blob", "main:file")
    site.git("commit", "-q", "--amend", "-m", "amended")
    site.push("--mirror")
    site.assert_mirrors_clone()


def test_first_push_into_an_empty_repository(site):
    site.server = Path("empty.git").absolute()
    vcs("init", "--bare", f"--hash={site.own}", site.server)
    site.push("--mirror")
    site.assert_mirrors_clone()


def test_forced_pushes_and_leases(site):
    old = rev(site.clone, "main")
    site.git("commit", "-q", "--amend", "-m", "amended")
    assert "non-fast-forward" in site.refused("main")
    assert "stale info" in site.refused(f"--force-with-lease=main:{rev(site.clone, 'topic')}", "main")
    site.configure("receive.denyNonFastForwards", "true")
    assert "[remote rejected] main -> main (non-fast-forward)" in site.denied("+main")
    site.configure("receive.denyNonFastForwards", "false")
    assert "forced update" in site.push(f"--force-with-lease=main:{old}", "main").err
    site.assert_mirrors_clone()


def test_deletion_policy_and_hidden_refs(site):
    assert "deletion of the current branch prohibited" in site.refused(":main")
    site.configure("receive.denyDeletes", "true")
    assert "deletion prohibited" in site.refused(":topic")
    site.configure("receive.hideRefs", "refs/heads/topic")
    assert b"topic" not in site.serve("--advertise-refs").out
    commit(site.clone)
    assert "deny updating a hidden ref" in site.denied("main:refs/heads/topic")


def test_one_refusal_stops_only_an_atomic_push(site):
    commit(site.clone)
    site.hook("update", 'test "$1" != refs/heads/no')
    assert "hook declined" in site.denied("--atomic", "main", "main:no")
    assert "main -> no (hook declined)" in site.push("main", "main:no", status=1).err
    site.assert_mirrors_clone()


def test_hooks_see_own_ids_options_and_quarantined_objects(site):
    old = site.own_id("main")
    commit(site.clone, "the subject")
    new = site.own_id("main")
    site.hook(
        "pre-receive",
        """read old new ref
        echo "pre $old $new $ref $VCS_PUSHED_AS $GIT_PUSH_OPTION_COUNT $GIT_PUSH_OPTION_1"
        vcs cat-file -p $new >&2
        test "$GIT_PUSH_OPTION_0" = please""",
    )
    site.hook("post-receive", 'echo "post $(cat) $(vcs rev-parse main)"')
    site.hook("post-update", 'echo "updated $*"')
    assert "does not support push options" in site.refused("-o", "please", "main", status=128)
    site.configure("receive.advertisePushOptions", "true")
    assert "pre-receive hook declined" in site.refused("main")
    said = site.push("-o", "please", "-o", "a b", "main").err
    assert f"remote: pre {old} {new} {MAIN} {site.other} 2 a b" in said
    assert "remote: the subject" in said
    assert f"remote: post {old} {new} {MAIN} {new}" in said
    assert f"remote: updated {MAIN}" in said


def test_proc_receive_reports_in_the_clients_ids(site):
    old, own_old = rev(site.clone, "main"), site.own_id("main")
    new = commit(site.clone)
    options = ["refname refs/pull/1/head", f"old-oid {own_old}", f"new-oid {site.own_id('main')}"]
    results = packets("ok refs/for/main", *(f"option {option}" for option in options), FLUSH)
    given = packets(f"{'0' * len(own_old)} {own_old} refs/for/main", FLUSH)
    # It answers the version at once, and the commands when they have come.
    script = f"size=$(head -c4); head -c$((0x$size)) >/dev/null; printf 000dversion=10000; head -c{len(given)} >given"
    site.hook("proc-receive", f"{script}; printf '{results.decode()}'")
    site.configure("receive.procReceiveRefs", "refs/for")
    before = site.refs()
    assert f"{old[:7]}..{new[:7]}  main -> refs/pull/1/head" in site.push("main:refs/for/main").err
    assert site.own_id("main") in (site.server / "given").read_text()
    assert site.refs() == before


def test_notes_and_replace_refs_follow_the_objects(site):
    noted = commit(site.clone)
    site.git("notes", "add", "-m", "first note", "main")
    site.git("replace", "topic", "light")
    site.push("--mirror")
    assert vcs("-C", site.server, "cat-file", "-p", f"refs/notes/commits:{site.own_id(noted)}").text == "first note"
    assert site.refs()[f"refs/replace/{site.own_id('topic')}"] == site.own_id("light")
    assert "Everything up-to-date" in site.push("--mirror").err

    site.git("notes", "add", "-m", "second note", "light")
    site.git("replace", "-d", rev(site.clone, "topic"))
    site.push("--mirror")
    assert vcs("-C", site.server, "cat-file", "-p", f"refs/notes/commits:{site.own_id('light')}").text == "second note"
    assert [name for name in site.refs() if "replace" in name] == []


def test_unnamed_gitlink_is_refused(site):
    module = "1" * len(rev(site.clone, "main"))
    site.git("update-index", "--add", "--cacheinfo", f"160000,{module},module")
    site.git("commit", "-q", "-m", "module")
    said = site.refused("main")
    assert module in said
    assert "vcs.missing" in said
    site.configure("vcs.missing", "pad")
    site.push("main")
    assert "Everything up-to-date" in site.push("main").err


@pytest.mark.threaded
def test_slow_and_talkative_hooks(site):
    old = rev(site.clone, "main")
    new = commit(site.clone)
    # More input and more output than a pipe holds, and the hook reads none of it.
    tags = [("0" * len(old), new, f"refs/tags/{number:0200}") for number in range(300)]
    site.hook("pre-receive", "seq 30000; exit 1")
    result = site.serve("--stateless-rpc", stdin=request_for(site, *tags))
    assert band(unpack(result.out), 2).split() == [b"%d" % number for number in range(1, 30001)]
    assert report_of(result)[1:] == [f"ng {name} pre-receive hook declined" for _, _, name in tags]

    # This one ends when the client has had a keepalive.
    os.mkfifo("gate")
    site.hook("pre-receive", "cat ../gate")
    site.configure("receive.keepAlive", "1")
    with start(site, request_for(site, (old, new, MAIN))) as server:
        with Path("gate").open("w"):
            assert server.stdout.read(5) == packets(b"\1")
        assert f"ok {MAIN}".encode() in server.stdout.read()


def test_namespace(site):
    before = site.refs()
    site.push("main", env={"GIT_NAMESPACE": "a"})
    assert site.refs() == {**before, f"refs/namespaces/a/{MAIN}": site.own_id("main")}


def test_pushes_from_a_shallow_clone(site):
    full = site.clone
    git("clone", "-q", "--depth=1", url(full), "shallow")
    commit("shallow")
    git("-C", "shallow", "push", receive_pack(site.other), url(site.server), "main")
    site.git("pull", "-q", "--ff-only", "../shallow", "main")
    site.assert_mirrors_clone()

    commit(full, "the server lacks this")
    commit(full, "the boundary")
    git("clone", "-q", "--depth=1", url(full), "cut")
    site.clone = Path("cut")
    site.configure("receive.shallowUpdate", "true")
    assert "git fetch --unshallow" in site.refused("main:other")
    site.git("fetch", "-q", "--unshallow")
    site.push("main")
    site.clone = full
    site.assert_mirrors_clone()


def test_stateless_requests(site):
    old, topic = rev(site.clone, "main"), rev(site.clone, "topic")
    new, zero = commit(site.clone), "0" * len(old)
    advertised = unpack(site.serve("--stateless-rpc", "--advertise-refs").out)
    assert [line.split(b"\0")[0].decode().strip() for line in advertised[:-1]] == [
        line.replace(new, old) for line in site.git("show-ref").lines
    ]
    # git probes with this before it sends a large request.
    assert site.serve("--stateless-rpc", stdin=packets(FLUSH)).out == b""

    before = site.contents()
    commands = [(topic, new, MAIN), (new, zero, "refs/heads/topic"), (zero, new, "refs/heads/../x")]
    assert [
        line.split(":")[0] for line in report_of(site.serve("--stateless-rpc", stdin=request_for(site, *commands)))
    ] == [
        "unpack ok",
        "ng refs/heads/../x funny refname",
        f"ng {MAIN} stale info",
        "ng refs/heads/topic stale info",
    ]
    assert site.contents() == before
    result = site.serve("--stateless-rpc", stdin=request_for(site, (old, new, MAIN)))
    assert report_of(result) == ["unpack ok", f"ok {MAIN}"]
    site.assert_mirrors_clone()


def test_signed_push_and_mixed_case_ids_are_refused(site):
    site.configure("receive.certNonceSeed", "seed")
    commit(site.clone)
    assert "does not support --signed" in site.refused("--signed", "main", status=128)
    certificate = packets(f"push-cert\0object-format={site.other}", "certificate version 0.1\n")
    assert b"push without --signed" in site.serve("--stateless-rpc", stdin=certificate, status=1).out

    tree = rev(site.clone, "main^{tree}")
    body = site.git("cat-file", "commit", "main").out.decode().replace(tree, tree[:20].upper() + tree[20:])
    odd = site.git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=body).text
    said = site.refused(f"{odd}:{MAIN}")
    assert odd in said
    assert "mixed case" in said


def test_size_limit_and_fsck(site):
    body = site.git("cat-file", "commit", "main").out.replace(b"<test@example.com>", b"test", 1)
    bad = site.git("hash-object", "-w", "-t", "commit", "--literally", "--stdin", stdin=body).text
    site.configure("receive.fsckObjects", "true")
    assert "missingEmail" in site.refused(f"{bad}:refs/heads/bad")

    site.configure("receive.maxInputSize", "10k")
    commit(site.clone)
    site.push("main")
    commit(site.clone, os.urandom(20000).hex(), "large")
    assert "receive.maxInputSize is 10240" in site.refused("main")


def test_cut_off_or_killed_push_leaves_nothing(site):
    old = rev(site.clone, "main")
    request = request_for(site, (old, commit(site.clone), MAIN))
    before = site.contents()
    assert report_of(site.serve("--stateless-rpc", stdin=request[:-30], status=1))[1] == f"ng {MAIN} unpacker error"
    assert site.contents() == before

    # The hook declines once its input, which the test holds open, ends.
    os.mkfifo("gate")
    site.hook("pre-receive", "cat ../gate; exit 1")
    before = site.contents()
    with start(site, request) as server, Path("gate").open("w"):
        server.kill()
        server.wait()
    assert {name: digest for name, digest in site.contents().items() if "objects/tmp_" not in name} == before
    (site.server / "hooks/pre-receive").unlink()
    site.push("main")
    assert [name for name in files(site.server) if "tmp_bridge" in name] == []


def test_a_ref_that_moves_during_the_push_is_not_overwritten(site):
    commit(site.clone)
    topic = site.own_id("topic")
    os.mkfifo("gate")
    site.hook("pre-receive", "cat ../gate")
    argv = [GIT, "-C", site.clone, "push", receive_pack(site.other), url(site.server), "+main"]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, text=True) as push:
        with Path("gate").open("w"):
            vcs("-C", site.server, "update-ref", MAIN, topic)
        assert "[remote rejected]" in push.stderr.read()
    assert site.refs()[MAIN] == topic


def test_pushes_under_both_hashes_at_once(site):
    second = "sha256" if site.other == "sha1" else "sha1"
    vcs("convert", "-q", f"--hash={second}", site.clone, "second.git")
    git("clone", "-q", "second.git", "second")
    flags = [] if second == site.own else [receive_pack(second)]
    commands = []
    for number in range(3):
        for clone, how in ((site.clone, [receive_pack(site.other)]), (Path("second"), flags)):
            tip = commit(clone, f"change {number}")
            commands.append(
                [GIT, "-C", clone, "push", "-q", *how, url(site.server), f"{tip}:refs/heads/{clone.name}{number}"]
            )
        site.git("branch", f"clone{number}")
        site.git("branch", f"second{number}")
    assert [push.wait() for push in [subprocess.Popen(command) for command in commands]] == [0] * 6
    site.push("main")
    site.assert_mirrors_clone()
    vcs("-C", site.server, "map", "verify")


def test_pre_receive_check_refuses_unnamed_gitlinks(templates):
    site = Site(templates, "sha256", "sha1")
    module = commit(init("module", "sha1"))
    vcs("convert", "-q", "--hash=sha256", "module", "module.git")
    own_module = rev("module.git", "HEAD")
    site.hook("pre-receive", "exec vcs pre-receive --as=sha1")
    git("clone", "-q", site.server, "native")
    commit("native")
    git("-C", "native", "push", "origin", "main", ":topic")
    git("-C", "native", "update-index", "--add", "--cacheinfo", f"160000,{own_module},module")
    git("-C", "native", "commit", "-q", "-m", "module")

    before = site.contents()
    said = git("-C", "native", "push", status=1).err
    assert f"sha1 clients could not fetch {MAIN}" in said
    assert own_module in said
    assert "vcs.map" in said
    assert site.contents() == before

    Path("ids").write_bytes(vcs("-C", "module.git", "map", "export").out)
    site.configure("vcs.map", Path("ids").absolute())
    git("-C", "native", "push")
    commit(site.clone)
    site.git("update-index", "--add", "--cacheinfo", f"160000,{module},module")
    site.git("commit", "-q", "-m", "module")
    assert "Everything up-to-date" in site.push("main").err
    commit(site.clone, "through the same hook")
    site.push("main")
    assert "OLD NEW REF" in vcs("-C", site.server, "pre-receive", stdin="nonsense\n", status=None).err


def test_commits_that_a_client_cannot_see_are_not_pushed_over(templates):
    site = Site(templates, "sha256", "sha1")
    git("clone", "-q", site.server, "native")
    git("-C", "native", "update-index", "--add", "--cacheinfo", f"160000,{'1' * 64},module")
    git("-C", "native", "commit", "-q", "-m", "module")
    git("-C", "native", "push")
    commit(site.clone)
    assert "cannot be shown under your hash" in site.denied("+main")
    site.push("main:other")


def test_git_updates_the_work_tree_of_a_converted_repository(templates):
    site = Site(templates, "sha256", "sha1")
    git("clone", "-q", site.server, "work")
    site.server = Path("work/.git").absolute()
    commit(site.clone, "new", "new")
    assert "branch is currently checked out" in site.push("main", status=1).err
    site.configure("receive.denyCurrentBranch", "updateInstead")
    site.push("main")
    assert Path("work/new").read_text() == "new\n"


def test_fork_takes_a_push_on_top_of_what_it_borrows(templates):
    site = Site(templates, "sha256", "sha1")
    lender, site.server = site.server, init("fork.git", "sha256", bare=True)
    (site.server / "objects/info/alternates").write_text(f"{lender}/objects\n")
    assert f"{rev(site.clone, 'main')} .have".encode() in site.serve("--advertise-refs").out
    commit(site.clone)
    site.push("main")
    assert rev(site.server, "main") == site.own_id("main")
    assert git("-C", site.server, "count-objects").text.startswith("3 objects")
