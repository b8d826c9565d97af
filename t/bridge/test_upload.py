"""vcs upload-pack. What a client ends up with is compared with what git serves from a twin under the client's hash."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from support import VCS, files, git, needs_git, read_refs, run, vcs
from support.bridge import (
    DELIMITER,
    FLUSH,
    assert_same_refs,
    assert_sound,
    band,
    history,
    init,
    packets,
    served_clone,
    unpack,
    upload_pack,
    url,
)
from support.commands import HANG_SECONDS
from support.convert import rev

versions = pytest.mark.parametrize("version", [0, 2], ids=["v0", "v2"])
START = 1500000000


def grow(repo, branch, parent, count, time, name="grown"):
    """Adds `count` commits, a second apart."""
    stream = []
    for number in range(count):
        text = f"{branch} {time + number}\n"
        stream.append(f"commit refs/heads/{branch}\ncommitter T <t@example.com> {time + number} +0000\ndata 0\n")
        stream.append(f"from {parent}^0\n" if number == 0 else "")
        stream.append(f"M 100644 inline {name}\ndata {len(text)}\n{text}\n")
    git("-C", repo, "fast-import", "--quiet", stdin="".join(stream))


def state(repo):
    shallow = Path(repo, "shallow")
    objects = git("-C", repo, "cat-file", "--batch-all-objects", "--batch-check").lines
    return read_refs(repo), sorted(shallow.read_text().split()) if shallow.exists() else [], objects


class Twins:
    """One history twice: served.git under `own`, for vcs to serve, and twin.git under `other`, for git."""

    def __init__(self, version, own="sha256", other="sha1", *flags):
        self.version, self.other = version, other
        self.served = history("served.git", own, *flags, bare=True)
        self.twin = history("twin.git", other, bare=True)

    def change(self, *args):
        for repo in (self.served, self.twin):
            git("-C", repo, *args)

    def grow(self, *args):
        for repo in (self.served, self.twin):
            grow(repo, *args)

    def git(self, *args, **options):
        return git("-c", f"protocol.version={self.version}", *args, **options)

    def clone(self, *flags):
        for name in ("ours", "gits"):
            shutil.rmtree(name, ignore_errors=True)
        setting = f"--config=remote.origin.uploadpack=vcs upload-pack --as={self.other}"
        self.git("clone", "--bare", "--template=", upload_pack(self.other), setting, *flags, url(self.served), "ours")
        self.git("clone", "--bare", "--template=", *flags, url(self.twin), "gits")
        assert state("ours") == state("gits")

    def client(self, *args, **options):
        """Runs git in both clones, and returns the result in ours."""
        self.git("-C", "gits", *args, **options)
        result = self.git("-C", "ours", *args, **options)
        assert state("ours") == state("gits")
        return result

    def fetch(self, *flags, **options):
        return self.client("fetch", *flags, "origin", "+refs/heads/*:refs/heads/*", **options)

    def list_refs(self, *patterns, env=None):
        ours = self.git("ls-remote", "--symref", upload_pack(self.other), url(self.served), *patterns, env=env).lines
        gits = self.git("ls-remote", "--symref", url(self.twin), *patterns, env=env).lines
        assert ours == list(dict.fromkeys(gits))  # git lists a namespace's HEAD twice
        return [line.split("\t")[1] for line in ours]

    def ask(self, *items, status=0):
        """One stateless request to ours."""
        env = {"GIT_PROTOCOL": f"version={self.version}"}
        command = ["upload-pack", f"--as={self.other}", "--stateless-rpc", self.served]
        return unpack(vcs(*command, stdin=packets(*items), env=env, status=status).out)

    def ask_git(self, *items):
        env = {"GIT_PROTOCOL": f"version={self.version}"}
        return unpack(git("upload-pack", "--stateless-rpc", self.twin, stdin=packets(*items), env=env).out)


@pytest.mark.parametrize(("version", "own", "other"), [(0, "sha1", "sha256"), (2, "sha256", "sha1")])
@pytest.mark.threaded
def test_clone_and_fetch(version, own, other):
    twins = Twins(version, own, other)
    twins.change("tag", "-m", "nested", "nested", "v1")
    twins.change("tag", "-m", "a blob", "blob", "main:file")
    twins.change("symbolic-ref", "refs/heads/alias", "refs/heads/topic")
    assert "refs/tags/nested^{}" in twins.list_refs()
    twins.change("symbolic-ref", "-d", "refs/heads/alias")
    twins.clone()

    twins.grow("main", "refs/heads/main", 3, START + 100)
    twins.change("tag", "-m", "followed", "v2", "main~")
    trace = twins.fetch(env={"GIT_TRACE_PACKET": 1}).err
    assert "refs/tags/v2" in read_refs("ours")
    assert f"want {rev('ours', 'v2')}" not in trace, "the tag comes along unasked"
    assert_sound("ours")
    assert vcs("-C", twins.served, "rev-parse", rev("ours", "v2")).text == rev(twins.served, "v2")

    shutil.rmtree(twins.served / "vcs")
    twins.grow("topic", "refs/heads/topic", 1, START + 200)
    twins.fetch()


@versions
def test_negotiation_takes_several_rounds_and_spares_what_is_common(version):
    twins = Twins(version)
    twins.grow("main", "refs/heads/main", 40, START + 100)
    twins.clone()
    # The common commits are behind many that the server has never seen, and no ref points at them.
    for name in ("ours", "gits"):
        grow(name, "local", "refs/heads/main", 100, START + 1000)
    twins.grow("main", "refs/heads/main", 2, START + 200)
    twins.client("update-ref", "-d", "refs/heads/main")
    result = twins.client(
        "-c", "fetch.unpackLimit=1", "fetch", "--progress", "origin", "main:new", env={"GIT_TRACE_PACKET": 1}
    )
    assert result.err.count("< NAK") >= 2
    assert "ready\n" in result.err
    assert "Receiving objects: 100% (6/6)" in result.err


@versions
def test_shallow_clones_deepen_as_with_git(version):
    twins = Twins(version)
    twins.grow("main", "refs/heads/main", 6, START + 100)
    twins.change("tag", "mark", "main~5")
    twins.clone("--depth=1", "--no-single-branch", "--no-tags")
    twins.client("fetch", "--depth=2", "origin", "main:main")
    twins.grow("main", "refs/heads/main", 2, START + 200)
    twins.client("fetch", "origin", "main:main")
    for flag in ("--depth=1", "--depth=5", "--depth=10", "--unshallow"):
        twins.client("fetch", flag, "origin", "main:main")
    assert state("ours")[1] == []
    assert_sound("ours")

    twins.clone(f"--shallow-since={START + 104}")
    twins.client("fetch", "--deepen=1", "origin", "main:main")
    twins.client("fetch", "--shallow-exclude=mark", "origin", "main:main")
    twins.client("fetch", f"--shallow-since={START + 4}", "origin", "main:main")
    for flag, said in (
        (f"--shallow-since={START + 999}", "no commits selected"),
        ("--shallow-exclude=no", "not a ref"),
    ):
        assert said in twins.git("-C", "ours", "fetch", flag, "origin", "main", status=128).err


def test_a_clone_that_ends_at_a_merge_can_be_deepened():
    twins = Twins(2)
    # One parent of the merge is new enough, but is not sent.
    served_clone(twins.served, "clone", "sha1", "--bare", f"--shallow-since={START + 3}")
    assert state("clone")[1] == [rev(twins.twin, "main")]
    git("-C", "clone", "fetch", "--unshallow", "origin", "main")
    assert git("-C", "clone", "rev-list", "main").lines == git("-C", twins.twin, "rev-list", "main").lines


@versions
def test_a_shallow_server(version):
    twin = history("twin.git", "sha1", bare=True)
    vcs("convert", "--hash=sha256", twin, "full.git")
    Path("ids").write_bytes(vcs("-C", "full.git", "map", "export").out)
    git("clone", "--bare", "--depth=2", "--no-tags", url("full.git"), "served.git")
    git("-C", "served.git", "config", "vcs.map", Path("ids").absolute())
    for name, flags in (("all", []), ("deep", ["--depth=5"])):
        options = ["--bare", upload_pack("sha1"), *flags]
        git("-c", f"protocol.version={version}", "clone", *options, url("served.git"), name)
        assert rev(name, "main") == rev(twin, "main")
        assert state(name)[1] == sorted([rev(twin, "main^1"), rev(twin, "main^2")])


@versions
def test_partial_clones_fetch_lazily(version):
    twins = Twins(version)
    flags = ["--bare", "--filter=blob:none", upload_pack("sha1"), url(twins.served), "whole"]
    assert "filtering not recognized by server" in twins.git("clone", *flags).err
    twins.change("config", "uploadpack.allowFilter", "true")
    twins.change("config", "uploadpack.allowReachableSHA1InWant", "true")
    for spec in ("blob:limit=100", "combine:tree:2+blob:limit=1k", "tree:0", "blob:none"):
        twins.clone(f"--filter={spec}")
    assert twins.client("cat-file", "blob", "main~2:file").out == git("-C", twins.twin, "show", "main~2:file").out
    twins.grow("main", "refs/heads/main", 1, START + 100)
    twins.fetch()


def test_filters_follow_the_settings():
    twins = Twins(2)
    want = f"want {rev(twins.twin, 'main')}"

    def answer(spec, status):
        return twins.ask("command=fetch", DELIMITER, want, f"filter {spec}", "done", FLUSH, status=status)[0]

    assert b"uploadpack.allowFilter" in answer("blob:none", 1)
    twins.change("config", "uploadpack.allowFilter", "true")
    twins.change("config", "uploadpackfilter.allow", "false")
    twins.change("config", "uploadpackfilter.tree.maxDepth", "1")
    assert answer("tree:1", 0) == b"packfile\n"
    assert b"max depth 1, but got 2" in answer("tree:2", 1)
    assert b"uploadpackfilter.combine.allow" in answer("combine:tree:1+tree:0", 1)
    twins.change("config", "uploadpackfilter.combine.allow", "true")
    assert b"filter 'blob:none' not supported" in answer("combine:tree:1+combine:tree:0%2b%2562lob:none", 1)


def test_wants_by_id_follow_the_settings():
    twins = Twins(0)
    twins.grow("secret", "refs/heads/main", 2, START + 100)
    twins.grow("gone", "refs/heads/main", 1, START + 200)
    ids = {name: rev(twins.twin, name) for name in ("main^", "secret", "secret^", "gone")}
    vcs("-C", twins.served, "map", "build", "--compat=sha1")
    twins.change("update-ref", "-d", "refs/heads/gone")
    twins.change("config", "uploadpack.hideRefs", "refs/heads/secret")

    def served():
        """Asks directly, since git would not even send most of these."""

        def gets_pack(command, oid):
            return b"PACK" in run(*command, stdin=packets(f"want {oid}", FLUSH, "done"), status=None).out

        found = {name for name, oid in ids.items() if gets_pack([VCS, "upload-pack", "--as=sha1", twins.served], oid)}
        assert found == {name for name, oid in ids.items() if gets_pack(["git", "upload-pack", twins.twin], oid)}
        return found

    assert served() == set()
    # Over HTTP a branch may have moved on since it was advertised.
    assert twins.ask(f"want {ids['main^']}", FLUSH, "done")[-1].startswith(b"PACK")
    for oid in (ids["secret"], rev(twins.twin, "secret:grown"), "1" * 40):
        [refusal] = twins.ask(f"want {oid}", FLUSH, "done", status=1)
        assert refusal.startswith(f"ERR upload-pack: not our ref {oid}; ".encode())
    twins.change("config", "uploadpack.allowTipSHA1InWant", "true")
    assert served() == {"secret"}
    twins.change("config", "uploadpack.allowReachableSHA1InWant", "true")
    assert served() == {"secret", "secret^", "main^"}
    twins.change("config", "uploadpack.allowAnySHA1InWant", "true")
    assert served() == set(ids)


@versions
def test_a_pinned_id_is_fetched_before_any_table_exists(version):
    twins = Twins(version)
    twins.change("config", "uploadpack.allowReachableSHA1InWant", str(version == 0))
    pinned = rev(twins.twin, "main^")
    init("ci", "sha1", bare=True)
    twins.git("-C", "ci", "fetch", "--depth=1", upload_pack("sha1"), url(twins.served), pinned)
    assert git("-C", "ci", "rev-list", "FETCH_HEAD").lines == [pinned]


@versions
def test_hidden_refs_and_namespaces(version):
    twins = Twins(version)
    for name in ("pull/1/head", "pull/2/head", "pulled", "namespaces/a/refs/heads/x", "namespaces/a/refs/heads/y"):
        twins.change("update-ref", f"refs/{name}", "topic")
    twins.change("symbolic-ref", "refs/namespaces/a/HEAD", "refs/namespaces/a/refs/heads/x")
    twins.change("config", "transfer.hideRefs", "refs/pull")
    for pattern in ("!refs/pull/2", "refs/tags/v1", "^refs/namespaces/a/refs/heads/y"):
        twins.change("config", "--add", "uploadpack.hideRefs", pattern)
    assert [name for name in twins.list_refs() if "pull" in name] == ["refs/pull/2/head", "refs/pulled"]
    assert twins.list_refs(env={"GIT_NAMESPACE": "a"}) == ["HEAD", "HEAD", "refs/heads/x"]
    assert twins.list_refs(env={"GIT_NAMESPACE": "b"}) == []

    flags = ["--bare", "--single-branch", upload_pack("sha1"), url(twins.served)]
    twins.git("clone", *flags, "clone")
    git("-C", "clone", "cat-file", "-e", rev(twins.twin, "v1"), status=1)
    assert "'v1' is not a ref" in twins.git("clone", "--shallow-exclude=v1", *flags, "other", status=128).err


def test_version_2_answers_as_git_does():
    twins = Twins(2)
    twins.change("config", "uploadpack.allowRefInWant", "true")
    twins.change("config", "uploadpack.hideRefs", "refs/heads/topic")
    main, old, unknown = rev(twins.twin, "main"), rev(twins.twin, "light"), "1" * 40
    prefixes = [f"ref-prefix {prefix}" for prefix in ("refs/tags/v", "refs/heads/ma", "refs/heads/m", "refs/tags/x")]
    for command, *arguments in (
        ["ls-refs"],
        ["ls-refs", "peel", "symrefs", "ref-prefix HEAD", *prefixes],
        ["fetch", f"want {main}", f"have {unknown}"],
        ["fetch", "wait-for-done", f"have {unknown}", f"have {old}"],
        ["fetch"],
    ):
        request = [f"command={command}", "agent=test", "server-option=x", DELIMITER, *arguments, FLUSH]
        assert twins.ask(*request) == twins.ask_git(*request)

    twins.clone()
    twins.grow("main", "refs/heads/main", 1, START + 100)
    assert "< wanted-refs" in twins.fetch(env={"GIT_TRACE_PACKET": 1}).err
    refusal = twins.ask("command=fetch", DELIMITER, "want-ref refs/heads/topic", "done", FLUSH, status=1)
    assert refusal == [b"ERR upload-pack: unknown ref refs/heads/topic"]


def test_version_0_negotiates_as_git_does():
    twins = Twins(0)
    main, common, unknown = rev(twins.twin, "main"), rev(twins.twin, "main^"), "1" * 40

    def before_pack(items):
        return [item if item == FLUSH else item[:4] if item.startswith(b"PACK") else item for item in items]

    for capabilities in ("", "multi_ack", "multi_ack_detailed", "multi_ack_detailed no-done"):
        for rest in ([f"have {unknown}", FLUSH], [f"have {common}", FLUSH], [f"have {common}", "done"], ["done"]):
            request = [f"want {main} no-progress {capabilities}", FLUSH, *rest]
            assert before_pack(twins.ask(*request)) == before_pack(twins.ask_git(*request)), request

    noisy = twins.ask(f"want {main} side-band", FLUSH, "done")
    assert max(len(item) for item in noisy[:-1]) <= 996
    assert b", done.\n" in band(noisy, 2)
    quiet = twins.ask(f"want {main} side-band-64k no-progress", FLUSH, "done")
    assert (band(quiet, 1), band(quiet, 2)) == (band(noisy, 1), b"")
    first = vcs("upload-pack", "--as=sha1", twins.served, env={"GIT_PROTOCOL": "x:version=1"}).out
    assert unpack(first)[0] == b"version 1\n"


def test_version_0_over_http(web):
    twins = Twins(0)
    site = web.site(".", "vcs http-backend --as=sha1")
    twins.git("clone", "--bare", "--depth=1", f"{site}/served.git", "clone")
    twins.git("-C", "clone", "fetch", "--deepen=1")
    grow("clone", "local", "refs/heads/main", 100, START + 1000)
    twins.grow("main", "refs/heads/main", 1, START + 100)
    trace = twins.git("-C", "clone", "fetch", "origin", "main:main", env={"GIT_TRACE_CURL": 1}).err
    assert "content-encoding: gzip" in trace.lower()
    assert git("-C", "clone", "rev-list", "main").lines == git("-C", twins.twin, "rev-list", "-4", "main").lines


@versions
def test_notes_and_replace_refs_are_served_as_convert_makes_them(version):
    twins = Twins(version)
    git("-C", twins.served, "notes", "add", "-m", "noted", "main")
    git("-C", twins.served, "replace", "topic", "light")
    vcs("convert", "--hash=sha1", twins.served, "converted.git")
    twins.git("clone", "--mirror", upload_pack("sha1"), url(twins.served), "mirror")
    assert read_refs("mirror") == read_refs("converted.git")
    assert git("-C", "mirror", "notes", "show", "main").text == "noted"

    # Each stateless request starts afresh, and names a replace ref by the client's id.
    name, notes = f"refs/replace/{rev(twins.twin, 'topic')}", rev("mirror", "refs/notes/commits")
    if version == 0:
        assert twins.ask(f"want {notes}", FLUSH, "done")[-1].startswith(b"PACK")
    else:
        assert twins.ask("command=fetch", DELIMITER, f"want {notes}", "done", FLUSH)[0] == b"packfile\n"
        listed = twins.ask("command=ls-refs", DELIMITER, f"ref-prefix {name}", FLUSH)
        assert listed == [f"{rev(twins.twin, 'light')} {name}\n".encode(), FLUSH]


def test_an_empty_repository():
    served = init("served.git", "sha256", "--initial-branch=trunk", bare=True)
    for version in (0, 2):
        result = git("-c", f"protocol.version={version}", "clone", upload_pack("sha1"), url(served), f"v{version}")
        assert "empty repository" in result.err
    assert git("-C", "v2", "symbolic-ref", "HEAD").text == "refs/heads/trunk"


@needs_git(2, 45)
def test_reftable():
    twins = Twins(2, "sha256", "sha1", "--ref-format=reftable")
    twins.list_refs()
    twins.clone()


def test_a_format_that_git_lacks():
    source = history("source.git", "sha1", bare=True)
    vcs("convert", "--hash=blake2b", source, "served.git")
    served_clone("served.git", "sha1", "sha1", "--bare")
    git("clone", "--bare", "--upload-pack=vcs upload-pack", url("served.git"), "default")
    assert len(rev("default", "main")) == 64
    for clone in ("sha1", "default"):
        assert_same_refs(source, clone)
    assert "--as=sha256" in vcs("upload-pack", "--as=blake2b", "served.git", status=1).err


def test_the_own_hash_is_left_to_git():
    served = history("served.git", "sha256", bare=True)
    for service in ("upload-pack", "receive-pack"):
        assert vcs(service, "--advertise-refs", served).out == git(service, "--advertise-refs", served).out


def test_a_read_only_repository_is_served_and_left_alone():
    twins = Twins(2)
    run("chmod", "-R", "a-w", twins.served)
    before = files(twins.served)
    # Without these, root too has to obey the modes.
    confined = "setpriv --bounding-set=-dac_override --inh-caps=-dac_override " if os.geteuid() == 0 else ""
    try:
        if run("sh", "-c", f"{confined}test ! -w served.git", status=None).status:
            pytest.skip("cannot take away the right to write")
        for version in (0, 2):
            option = f"--upload-pack={confined}vcs upload-pack --as=sha1"
            git("-c", f"protocol.version={version}", "clone", "--bare", option, url(twins.served), f"v{version}")
            assert_same_refs(twins.twin, f"v{version}")
        assert files(twins.served) == before
    finally:
        run("chmod", "-R", "u+w", twins.served)


def test_a_branch_without_an_id_is_served_at_its_last_commit_that_has_one():
    twins = Twins(2)
    twins.clone()
    stream = f"commit refs/heads/main\ncommitter T <t@example.com> {START} +0000\ndata 0\nfrom refs/heads/main^0\n"
    git("-C", twins.served, "fast-import", "--quiet", stdin=f"{stream}M 160000 {'1' * 64} sub\n")
    assert "refs/heads/main is shown at its earlier commit" in twins.fetch("--prune").err
    # A client over HTTP sees no standard error.
    answer = twins.ask("command=fetch", DELIMITER, "include-tag", f"want {rev('ours', 'main')}", "done", FLUSH)
    assert b"warning: refs/heads/main is shown at" in band(answer, 2)


@pytest.mark.threaded
def test_damage_is_reported_on_the_side_band():
    twins = Twins(2)
    twins.list_refs()
    blob = rev(twins.served, "main:file")
    (twins.served / "objects" / blob[:2] / blob[2:]).unlink()
    answer = twins.ask("command=fetch", DELIMITER, f"want {rev(twins.twin, 'main')}", "done", FLUSH, status=1)
    assert blob.encode() in band(answer, 3)


def test_malformed_requests_are_refused():
    twins = Twins(2)
    want, fetch = f"want {rev(twins.twin, 'main')}", ["command=fetch", DELIMITER]
    for version, request, said in (
        (2, ["command=archive", FLUSH], "the command ls-refs or fetch"),
        (2, ["agent=x", FLUSH], "expected a command"),
        (2, ["command=fetch", "command=fetch", FLUSH], "one command"),
        (2, ["command=fetch", "object-format=sha256", FLUSH], "this URL serves sha1, but the client uses sha256"),
        (2, ["command=ls-refs", DELIMITER, want, FLUSH], "an argument of ls-refs"),
        (2, [*fetch, want], "hung up"),
        (2, [*fetch, want, DELIMITER], "expected a flush"),
        (2, [*fetch, "want " + "1" * 64, FLUSH], "a sha1 id"),
        (2, [*fetch, want, "deepen-not a\0b", FLUSH], "a line of text"),
        (2, [*fetch, want, "deepen 2147483648", FLUSH], "a depth"),
        (2, [*fetch, want, "deepen 1", "deepen-since 1", FLUSH], "cannot be used with"),
        (2, [*fetch, want, f"shallow {rev(twins.twin, 'main:file')}", "done", FLUSH], "is no commit"),
        (2, [*fetch, *["deepen-not x"] * 65537], "over 65536 refs"),
        (2, ["command=fetch", *["agent=" + "x" * 65000] * 1040], "over 64 MiB"),
        (0, [want, "deepen 0", FLUSH], "a depth"),
        (0, [want, FLUSH, "have \x1b[2J"], "sent 'have ?[2J'"),
        (0, [want, FLUSH, want], "'have' or 'done'"),
    ):
        twins.version = version
        last = twins.ask(*request, status=1)[-1].decode()
        assert last.startswith("ERR upload-pack: ")
        assert said in last


def test_a_silent_client_is_given_up_on():
    served = init("served.git", "sha256", bare=True)
    command = [VCS, "upload-pack", "--as=sha1", "--timeout=1", served]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as server:
        assert server.wait(HANG_SECONDS) == 1
        assert b"did not respond for 1 seconds" in server.stderr.read()
