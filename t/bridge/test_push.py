"""git push through git-remote-vcs, to a stock remote under the other hash."""

import random
import shutil
from pathlib import Path

import pytest

from support import GIT, files, git, read_refs, run, snapshot, vcs
from support.bridge import assert_same_refs, assert_sound, clone, commit, init, translated, url
from support.convert import rev
from support.pushing import make_pair
from support.servers import make_key, write_script

ROUTES = [f"{transport}-{own}" for transport in ("file", "ssh", "https") for own in ("sha256", "sha1")]


def routes(*named, only=""):
    """The values of the fixture `pair`; under --exhaustive, all that have `only` in them."""

    def decorate(test):
        test.routes = list(named), [route for route in ROUTES if only in route]
        return test

    return decorate


def pytest_generate_tests(metafunc):
    if "pair" in metafunc.fixturenames:
        named, every = metafunc.function.routes
        metafunc.parametrize("pair", every if metafunc.config.getoption("exhaustive") else named, indirect=True)


@pytest.fixture
def pair(request):
    return make_pair(request, request.param)


def statuses(result):
    """The flag and summary of each ref in the output of --porcelain."""
    rows = [line.split("\t") for line in result.lines if "\t" in line]
    return {spec.split(":")[1].removeprefix("refs/heads/"): f"{flag} {summary}" for flag, spec, summary in rows}


@routes("ssh-sha1", "https-sha256")
def test_branch_tag_deletion_and_mirror(pair):
    pair.configure("receive.fsckObjects", "true")
    commit(pair.clone, "one")
    commit(pair.clone, "two", "dir/new")
    pair.git("tag", "-a", "-m", "version 2", "v2")
    before = snapshot(pair.remote)
    assert "main -> main" in pair.push("--dry-run", "--follow-tags").err
    assert snapshot(pair.remote) == before

    assert pair.push("-q", "--follow-tags").err == ""
    pair.assert_pushed()
    pair.assert_pushed("refs/tags/")
    assert rev(pair.clone, "origin/main") == rev(pair.clone, "main")
    assert pair.push().err == "Everything up-to-date\n"

    assert statuses(pair.push("--porcelain", "origin", ":topic")) == {"topic": "- [deleted]"}
    assert "refs/heads/topic" not in read_refs(pair.remote)

    # Nothing here needs a new commit, and only the remote has "stray".
    git("-C", pair.remote, "branch", "stray")
    pair.advance("stray")
    pair.git("branch", "old", "main~3")
    pair.git("tag", "again", "v1")
    pair.git("tag", "-a", "-m", "a file", "blob", "main:file")
    pair.git("tag", "tree", "main:dir")
    pair.git("remote", "set-head", "-d", "origin")
    # A push adds tracking refs, which a mirror would then lack.
    pair.git("config", "--unset", "remote.origin.fetch")
    pair.push("--mirror")
    pair.assert_pushed("refs/")


@routes("https-sha256")
def test_first_push_to_an_empty_remote(pair):
    shutil.rmtree(pair.remote)
    init(pair.remote, pair.other, bare=True)
    # More than there is room for leases over https.
    pair.git("update-ref", "--stdin", stdin="".join(f"create refs/tags/t{n} HEAD\n" for n in range(300)))
    pair.push("origin", "main", "--tags")
    pair.assert_pushed()
    pair.assert_pushed("refs/tags/")


@routes("file-sha256", "https-sha1")
def test_fast_forward_and_lease_checks(pair):
    def outcome(*args, status=1):
        return statuses(pair.push("--porcelain", "origin", *args, status=status))

    assert outcome("main~1:refs/heads/main") == {"main": "! [rejected] (non-fast-forward)"}
    theirs = pair.advance()
    commit(pair.clone)
    assert outcome("main") == {"main": "! [rejected] (fetch first)"}
    assert outcome("--force-with-lease", "main") == {"main": "! [rejected] (stale info)"}
    assert outcome("--atomic", "main", "main:new")["new"] == "! [rejected] (atomic push failed)"
    assert rev(pair.remote, "main") == theirs
    assert "refs/heads/new" not in read_refs(pair.remote)

    pair.git("fetch", "-q")
    assert "forced update" in outcome("--force-with-lease", "main", status=0)["main"]
    pair.assert_pushed()

    # Over a tip that we never saw, git shows the id by which the remote can find it again.
    lost = pair.advance()
    assert outcome("--force", "main", status=0)["main"].startswith(f"+ {lost[:7]}")
    pair.assert_pushed()


@routes("file-sha1", "https-sha256")
def test_ref_that_moves_during_the_push_is_not_overwritten(pair):
    commit(pair.clone)
    topic = rev(pair.remote, "topic")
    write_script(Path("hooks/pre-push"), f"echo {topic} >{pair.remote}/refs/heads/main")
    pair.git("config", "core.hooksPath", Path("hooks").absolute())
    assert "[remote rejected]" in pair.push("--force", status=1).err
    assert rev(pair.remote, "main") == topic


@routes("file-sha256", "https-sha1")
def test_options_hooks_and_refusals_of_the_remote(pair):
    commit(pair.clone)
    result = pair.push("-o", "early", status=None)
    assert result.status and "does not support push options" in result.err

    pair.configure("receive.advertisePushOptions", "true")
    pair.hook("update", '[ "$1" != refs/heads/bad ] || { echo "no bad branches"; exit 1; }')
    pair.hook("post-receive", 'read old new name; printf "%s\\n" "got $new [$GIT_PUSH_OPTION_0] [$GIT_PUSH_OPTION_1]"')
    before = read_refs(pair.remote)
    result = pair.push("--porcelain", "--atomic", "origin", "main", "main:bad", status=1)
    assert statuses(result) == {
        "bad": "! [remote rejected] (hook declined)",
        "main": "! [remote rejected] (atomic push failure)",
    }
    assert read_refs(pair.remote) == before

    result = pair.push("-o", "ci.skip", "-o", '"a\\b" é', "origin", "main", "main:bad", status=1)
    assert "remote: no bad branches" in result.err
    assert f'remote: got {translated(pair.clone, "main", pair.other)} [ci.skip] ["a\\b" é]' in result.err
    assert "fatal" not in result.err
    pair.assert_pushed()


PROC_RECEIVE = """\
exec python3 -c '
import sys
def section():
    lines = []
    while size := int(sys.stdin.buffer.read(4), 16):
        lines.append(sys.stdin.buffer.read(size - 4).decode())
    return lines
def say(*lines):
    print("".join(f"{len(line) + 4:04x}{line}" for line in lines) + "0000", end="", flush=True)
section()
say("version=1")
old, new, name = section()[0].split()
say(f"ok {name}", "option refname refs/changes/1", f"option old-oid {sys.argv[1]}", f"option new-oid {new}")
' "$(git rev-parse main)"
"""


@routes("file-sha256", "https-sha256")
def test_report_of_a_review_server_has_own_ids(pair):
    pair.configure("receive.procReceiveRefs", "refs/for")
    pair.hook("proc-receive", PROC_RECEIVE)
    old, new = rev(pair.clone, "main"), commit(pair.clone)
    result = pair.push("--porcelain", "origin", "main:refs/for/main")
    assert statuses(result) == {"refs/changes/1": f"  {old[:7]}..{new[:7]}"}


@routes("https-sha1")
def test_notes_and_replace_refs(pair):
    pair.git("notes", "add", "-m", "first note", "main")
    pair.git("replace", "--graft", "main~1")
    pair.push("origin", "refs/notes/*", "refs/replace/*")
    assert git("-C", pair.remote, "notes", "show", "main").text == "first note"
    assert git("-C", pair.remote, "replace").lines == [rev(pair.remote, "main~1")]
    assert git("-C", pair.remote, "rev-list", "--count", "main~1").text == "1"
    assert pair.push("origin", "refs/notes/*", "refs/replace/*").err == "Everything up-to-date\n"

    pair.configure("receive.denyNonFastForwards", "true")
    pair.git("notes", "add", "-m", "second note", "origin/topic")
    pair.push("origin", "refs/notes/*", f":refs/replace/{rev(pair.clone, 'main~1')}")
    assert git("-C", pair.remote, "notes", "show", "topic").text == "second note"
    assert git("-C", pair.remote, "notes", "show", "main").text == "first note"
    assert git("-C", pair.remote, "replace").lines == []
    assert_sound(pair.remote)


@routes("file-sha256", "https-sha256")
def test_signatures(pair):
    Path("signers").write_text(f"* {make_key(Path('key').absolute())}\n")
    for key, value in [("gpg.format", "ssh"), ("user.signingKey", Path("key").absolute())]:
        pair.git("config", key, value)
    pair.git("commit", "-q", "-S", "--allow-empty", "-m", "signed")
    signed = rev(pair.clone, "main")

    pair.configure("receive.certNonceSeed", "seed")
    before = read_refs(pair.remote)
    assert "does not support --signed push" in pair.push("--signed", status=128).err
    assert read_refs(pair.remote) == before

    warning = pair.push("--signed=if-asked").err
    assert f"1 pushed commit as unsigned, such as {signed}" in warning
    pair.assert_pushed()
    commit(pair.clone)
    assert "unsigned" not in pair.push().err

    clone(url(pair.remote), "second", pair.own, "-q")
    git("-C", "second", "-c", f"gpg.ssh.allowedSignersFile={Path('signers').absolute()}", "verify-commit", signed)


def received_bytes(remote):
    return sum(path.stat().st_size for path in remote.glob("objects/pack/*.pack"))


@routes("file-sha256", "https-sha256")
def test_only_deltas_are_sent(pair):
    """The new branch starts below a tag and a merge, and a directory is copied."""
    pair.configure("receive.unpackLimit", "1")
    pair.hook("pre-receive", 'git verify-pack -v "$GIT_QUARANTINE_PATH"/pack/*.idx')
    git("-C", pair.remote, "update-ref", "-d", "refs/tags/v1")
    pair.git("checkout", "-q", "-b", "side", "main~1")
    commit(pair.clone)
    listing = pair.push("origin", "side").err.splitlines()
    rows = {row[1]: row[2:] for row in map(str.split, listing) if len(row) > 5}
    assert rows[rev(pair.remote, "side:file")][-1] == rev(pair.remote, "side~1:file")
    assert [name for name, row in rows.items() if row[0] == "commit"] == [rev(pair.remote, "side")]

    pair.git("merge", "-q", "-m", "merge", "main")
    shutil.copytree(pair.clone / "dir", pair.clone / "copy")
    pair.git("add", "copy")
    commit(pair.clone, name="copy/more")
    pair.push("origin", "side")
    pair.assert_pushed("refs/heads/side")


@routes("https-sha256")
def test_history_with_wrong_clocks(pair):
    """The commits above the fork are dated before it, and its old parent keeps only a full walk going."""
    changes = [(10, "from refs/heads/main^0\n"), (2000, ""), (1000, "deleteall\n"), *[(1000, "")] * 20]
    stream = "".join(
        f"commit refs/heads/main\ncommitter T <t@example.com> {date} +0000\ndata 0\n{change}\n"
        for date, change in changes
    )
    git("-C", pair.remote, "fast-import", "--quiet", stdin=stream)
    pair.git("fetch", "-q")
    pair.git("reset", "-q", "--hard", "origin/main~21")
    commit(pair.clone)
    pair.push("origin", "main:side")
    assert rev(pair.remote, "side") == translated(pair.clone, "main", pair.other)
    assert_sound(pair.remote)


@routes("file-sha256")
def test_push_after_the_table_was_deleted(pair):
    shutil.rmtree(pair.clone / ".git/vcs/map")
    commit(pair.clone)
    pair.push()
    pair.assert_pushed()


@pytest.mark.parametrize("route", ["file-sha256", "https-sha1"])
def test_equal_hashes_need_no_table(request, route):
    same = make_pair(request, route, same_hash=True)
    same.configure("receive.advertisePushOptions", "true")
    same.hook("post-receive", 'echo "option $GIT_PUSH_OPTION_0"')
    commit(same.clone)
    assert "remote: option x" in same.push("-o", "x", "origin", "main", ":topic").err
    assert_same_refs(same.remote, same.clone, "refs/heads/")
    assert same.push().err == "Everything up-to-date\n"
    assert not (same.clone / ".git/vcs").exists()


@pytest.mark.parametrize("route", ["file-sha256"])
def test_signed_push_is_relayed_under_equal_hashes(request, route):
    same = make_pair(request, route, same_hash=True)
    make_key(Path("key").absolute())
    same.configure("receive.certNonceSeed", "seed")
    same.hook("post-receive", 'echo "nonce $GIT_PUSH_CERT_NONCE_STATUS"')
    commit(same.clone)
    signing = ["-c", "gpg.format=ssh", "-c", f"user.signingKey={Path('key').absolute()}"]
    assert "remote: nonce OK" in same.git(*signing, "push", "--signed").err


@routes("https-sha256", only="https")
def test_https_uses_the_settings_of_the_real_repository(pair, web, monkeypatch):
    commit(pair.clone)
    monkeypatch.delenv("GIT_ASKPASS")
    assert "check that the repository exists and that you have access" in pair.push(status=128).err

    Path("work").write_text("[credential]\nhelper = \"!printf 'username=alice\\\\npassword=correct-horse\\\\n' #\"\n")
    Path("global").write_text(f'[includeIf "gitdir:{pair.clone}/.git"]\npath = work\n')
    monkeypatch.delenv("GIT_SSL_CAINFO")
    pair.git("config", "http.sslCAInfo", web.certificate)
    pair.push("origin", "main", env={"GIT_CONFIG_GLOBAL": Path("global").absolute()})
    pair.assert_pushed()


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
@routes("file-sha256", only="file")
def test_lfs_objects_go_along(pair):
    pair.git("lfs", "install", "--local")
    pair.git("config", "remote.origin.lfsurl", pair.address)
    pair.git("lfs", "track", "*.bin")
    pair.git("add", ".gitattributes")
    commit(pair.clone, "large", "data.bin")
    pair.push()
    digest = run("sha256sum", pair.clone / "data.bin").text.split()[0]
    assert (pair.remote / "lfs/objects" / digest[:2] / digest[2:4] / digest).read_text() == "large\n"
    pair.assert_pushed()


@routes("https-sha256", only="https")
def test_random_histories(pair, request):
    """Whatever the shape and the dates, the skeleton has all that git asks of it."""
    choose = random.Random(pair.own)
    pair.configure("receive.fsckObjects", "true")
    commits = pair.git("rev-list", "--all").lines
    for _ in range(60 if request.config.getoption("exhaustive") else 3):
        stream, count = "", choose.randrange(1, 12)
        for mark in range(1, count + 1):
            candidates = [*commits[-20:], *[f":{n}" for n in range(1, mark)]]
            parents = dict.fromkeys([choose.choice(candidates[-3:]), *choose.sample(candidates, choose.randrange(2))])
            date = 1600000000 + len(commits) + mark - choose.choice([0, 0, 0, 1000])
            stream += f"commit refs/work\nmark :{mark}\ncommitter T <t@example.com> {date} +0000\ndata 0\n"
            stream += "".join(f"{'merge' if n else 'from'} {parent}\n" for n, parent in enumerate(parents))
            path = "/".join([*choose.choices("abc", k=choose.randrange(3)), choose.choice("xyz")])
            stream += f"M 100644 inline {path}\ndata 2\n{choose.randrange(6)}\n"
            stream += choose.choice(["", "", f"C {path.split('/')[0]} copy{mark}\n"]) + "\n"
        pair.git("fast-import", "--quiet", "--force", "--export-marks=.git/marks", stdin=stream)
        commits += (pair.clone / ".git/marks").read_text().split()[1::2]
        pair.git("branch", "-f", f"b{choose.randrange(3)}", commits[-1])
        pair.git("branch", "-f", "old", choose.choice(commits))
        pair.git("tag", "-f", "-a", "-m", "tag", f"t{choose.randrange(2)}", choose.choice(commits))
        pair.push("--force", "--prune", "origin", "refs/heads/*", "refs/tags/*")
    pair.assert_pushed("refs/heads/")
    pair.assert_pushed("refs/tags/")


@routes("file-sha256", "https-sha256")
def test_shallow_clone_converted_with_a_map(pair):
    git("clone", "-q", "--depth=1", url(pair.remote), "shallow")
    Path("ids").write_bytes(vcs("-C", pair.clone, "map", "export").out)
    vcs("convert", "--in-place", f"--hash={pair.own}", "--map=ids", "shallow")
    commit("shallow")
    git("-C", "shallow", "push", f"vcs::{pair.address}", "main")
    assert git("-C", pair.remote, "log", "-2", "--format=%s").lines == ["change", "commit 4"]
    assert_sound(pair.remote)


@routes("file-sha256")
def test_gitlink_without_an_id_sends_nothing(pair):
    unknown = "12" * (len(rev(pair.clone, "main")) // 2)
    pair.git("update-index", "--add", "--cacheinfo", f"160000,{unknown},module")
    commit(pair.clone)
    before = files(pair.remote)
    result = pair.push(status=1)
    assert "(not sent)" in result.err
    assert unknown in result.err
    assert "vcs.map" in result.err
    assert files(pair.remote) == before


@routes("https-sha1", only="https")
def test_skeleton_of_a_killed_push_is_removed_by_the_next(pair):
    commit(pair.clone)
    # The session holds only this push.
    write_script(Path("hooks/pre-push"), "kill -KILL 0")
    hooks = f"core.hooksPath={Path('hooks').absolute()}"
    run("setsid", "--fork", "--wait", GIT, "-C", pair.clone, "-c", hooks, "push", status=None)
    assert list(pair.clone.glob(".git/objects/tmp_push-*"))
    pair.push()
    pair.assert_pushed()
