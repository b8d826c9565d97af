"""What the helper and the server check in a pack that arrives under the other hash."""

import os
import random
import struct
import subprocess
import zlib
from pathlib import Path

import pytest

from repos.builder import PEOPLE, mixed_case
from repos.packs import entry_header
from support import VCS, case_names, git, read_objects, run, snapshot, vcs
from support.bridge import (
    FLUSH,
    TEXT,
    assert_same_refs,
    both_ways,
    clone,
    commit,
    history,
    init,
    packets,
    receive_pack,
    translated,
    url,
)
from support.collisions import ATTACK, forced_vcs
from support.commands import HANG_SECONDS
from support.convert import ABSENT, convert, object_format, rev, table
from support.packs import blob, blob_id, pack_of, ref_delta, whole
from support.reference import object_id
from support.servers import PASSWORD, USER

CODES = {"commit": 1, "tree": 2, "blob": 3, "tag": 4}


def state(repo, other="sha1"):
    paths = sorted(str(path) for path in Path(repo).rglob("*") if path.is_file())
    return paths, snapshot(repo), table(repo, other)


def store(repo, kind, body):
    return git("-C", repo, "hash-object", "-w", "--literally", "-t", kind, "--stdin", stdin=body).text


def commit_body(tree, *parents, people=PEOPLE):
    return f"tree {tree}\n{''.join(f'parent {parent}{chr(10)}' for parent in parents)}{people}\nchange\n".encode()


def tree_body(name, target, mode="100644"):
    return f"{mode} {name}\0".encode() + bytes.fromhex(target)


class Route:
    """Carries branches from `source`, under `other`, to `target` by a fetch or a push."""

    def __init__(self, verb, own, other):
        self.verb, self.own, self.other = verb, own, other
        self.section = "fetch" if verb == "fetch" else "receive"
        self.source, self.target = history("source", other), Path("target.git").absolute()
        convert(own, self.source, self.target)

    def set(self, key, value):
        git("-C", self.target, "config", key, value)

    def carry(self, branch="main", status=0):
        __tracebackhide__ = True
        spec = f"refs/heads/{branch}:refs/heads/{branch}"
        if self.verb == "fetch":
            return git("-C", self.target, "fetch", f"vcs::{url(self.source)}", spec, status=status).err
        return git("-C", self.source, "push", receive_pack(self.other), url(self.target), spec, status=status).err

    def refused(self, branch="main"):
        __tracebackhide__ = True
        Path(self.target, "FETCH_HEAD").touch()
        before = state(self.target, self.other)
        said = self.carry(branch, status=128 if self.verb == "fetch" else 1)
        assert state(self.target, self.other) == before
        return said

    def branch(self, name, body):
        tip = store(self.source, "commit", body)
        Path(self.source, ".git/refs/heads", name).write_text(tip + "\n")
        return tip


both_verbs = pytest.mark.parametrize("verb", ["fetch", "push"])


@both_verbs
@both_ways
def test_thin_packs_build_on_translated_bases(verb, own, other):
    route = Route(verb, own, other)
    for number in range(40):
        Path(route.source, f"name-{number}").write_text(f"{number}\n")
    git("-C", route.source, "add", ".")
    commit(route.source, "wide")
    route.carry()

    for lose_table in (False, True):
        commit(route.source)
        thin = git("-C", route.source, "pack-objects", "--thin", "--revs", "--stdout", stdin="main\n^main^\n").out
        assert all(bytes.fromhex(rev(route.source, base)) in thin for base in ("main^:", "main^:file"))
        if lose_table:
            run("rm", "-r", route.target / "vcs/map")
        route.carry()
        assert_same_refs(route.source, route.target)
    vcs("-C", route.target, "map", "verify")


@both_verbs
@both_ways
def test_fsck_settings(verb, own, other):
    route = Route(verb, own, other)
    section, tree = route.section, rev(route.source, "main:")

    def bad_branch(name):
        return route.branch(name, commit_body(tree, people=PEOPLE.replace("<", "", 1).replace(">", f" {name}", 1)))

    bad_branch("unchecked")
    route.set("receive.fsckObjects" if verb == "fetch" else "fetch.fsckObjects", "true")
    route.carry("unchecked")

    tip = bad_branch("skipped")
    route.set("transfer.fsckObjects", "true")
    assert f"commit {tip}: missingEmail" in route.refused("skipped")
    # git itself reads the list again on a push, and takes only its own ids.
    Path("skip").write_text((tip if verb == "fetch" else translated(route.source, tip, own)) + "\n")
    route.set(f"{section}.fsck.skipList", Path("skip").absolute())
    route.carry("skipped")

    bad_branch("overridden")
    route.set(f"{section}.fsckObjects", "false")
    route.carry("overridden")

    bad_branch("warned")
    route.set(f"{section}.fsckObjects", "true")
    assert f"{section}.fsck.missingEmail=warn" in route.refused("warned")
    route.set(f"{section}.fsck.missingEmail", "warn")
    assert "missingEmail" in route.carry("warned")
    assert rev(route.target, "warned") == translated(route.source, "warned", own)


@both_verbs
def test_fsck_reads_a_gitmodules_that_came_earlier(verb):
    route = Route(verb, "sha256", "sha1")
    route.set("transfer.fsckObjects", "true")
    base = commit(route.source, '[submodule "a"]\npath = a\nurl = --option', "harmless")
    route.carry()

    tree = store(route.source, "tree", tree_body(".gitmodules", rev(route.source, "main:harmless")))
    route.branch("renamed", commit_body(tree, base))

    assert "gitmodulesUrl" in route.refused("renamed")


def test_the_helper_keeps_the_bytes_of_a_mixed_case_id(case):
    source = case("mixed-hex")
    clone(url(source), "clone.git", "sha256", "--bare")
    back = init("back.git", "sha1", bare=True)

    git("-C", "clone.git", "push", "-q", "--mirror", f"vcs::{url(back)}")

    assert read_objects(back) == read_objects(source)


@both_ways
def test_the_server_refuses_a_mixed_case_id(own, other):
    route = Route("push", own, other)
    tip = route.branch("mixed", commit_body(rev(route.source, "main:"), mixed_case(rev(route.source, "main"))))
    assert f"object {tip} would not come back" in route.refused("mixed")


@both_ways
def test_max_input_size(own, other):
    route = Route("push", own, other)
    commit(route.source, random.Random(1).randbytes(3000).hex(), "large")
    size = len(git("-C", route.source, "pack-objects", "--thin", "--revs", "--stdout", stdin="main\n^main^\n").out)

    route.set("receive.maxInputSize", size - 1)
    assert f"receive.maxInputSize is {size - 1} bytes" in route.refused()
    route.set("receive.maxInputSize", size)
    route.carry()


@pytest.fixture
def server():
    convert("sha256", history("old.git", "sha1", bare=True), "server.git")
    return "server.git"


def request(tip):
    return packets(f"{'0' * 40} {tip} refs/heads/new\0report-status", FLUSH)


def objects_pack(*objects):
    """A pack of (kind, body), and the id of the last."""
    return pack_of(*(whole(CODES[kind], body) for kind, body in objects)), object_id("sha1", *objects[-1])


def with_tree(tree, *more):
    return objects_pack(*more, ("tree", tree), ("commit", commit_body(object_id("sha1", "tree", tree))))


def offer(server, pack, tip, command=vcs):
    """What the server says to a push that it must refuse."""
    __tracebackhide__ = True
    before = state(server)
    result = command("receive-pack", "--as=sha1", "--stateless-rpc", server, stdin=request(tip) + pack, status=None)
    assert state(server) == before
    assert b"ok refs/heads/new" not in result.out
    return result.out.decode(errors="replace") + result.err


def test_incomplete_packs_are_refused(server):
    main, tree, file = (rev("old.git", name) for name in ("main", "main:", "main:file"))
    cases = [
        (ABSENT, objects_pack(("commit", commit_body(tree, ABSENT)))),
        (ABSENT, objects_pack(("commit", commit_body(ABSENT, main)))),
        (ABSENT, with_tree(tree_body("file", ABSENT))),
        (ABSENT, (pack_of(blob(b"unrelated")), ABSENT)),
        ("as a tree, but it is a blob", objects_pack(("commit", commit_body(file, main)))),
        ("as a commit, but it is a tree", objects_pack(("commit", commit_body(tree, tree)))),
        ("as a tree, but it is a blob", with_tree(tree_body("dir", blob_id(b"new"), "40000"), ("blob", b"new"))),
    ]
    for words, (pack, tip) in cases:
        assert words in offer(server, pack, tip)


def test_a_stored_commit_that_has_lost_its_tree_is_no_base(server):
    tree = store(server, "tree", tree_body("only-here", rev(server, "main:file")))
    stray = store(server, "commit", commit_body(tree))
    vcs("-C", server, "map", "build", "--compat=sha1")
    old_stray = next(old for old, new in table(server).items() if new == stray)
    Path(server, "objects", tree[:2], tree[2:]).unlink()

    assert f"{tree}, which that needs, is missing" in offer(
        server, *objects_pack(("commit", commit_body(rev("old.git", "main:"), old_stray)))
    )


def test_malformed_packs_are_refused(server):
    good, tip = objects_pack(("commit", commit_body(rev("old.git", "main:"))))
    cases = {
        "cut short": good[:-1],
        "checksum": good[:-1] + bytes([good[-1] ^ 1]),
        "the pushed pack: it does not start like a pack": b"JUNK" + good[4:],
        "cannot hold": pack_of(blob(b"one"), count=2**32 - 1),
        "delta base": pack_of(ref_delta(b"a base that is not there", b"a base that is new")),
        "delta": pack_of(ref_delta(TEXT.encode(), patch=b"\x05\x05\x05short")),
    }
    for words, pack in cases.items():
        assert words in offer(server, pack, tip)
    assert "commit" in offer(server, *objects_pack(("commit", b"no headers")))


@pytest.mark.parametrize(
    ("start", "filler"),
    [(b"", b"\xff"), (b"", b"\0"), (entry_header(3, 10) + zlib.compress(b"")[:2], b"\0\0\0\xff\xff")],
    ids=["header", "zeros", "empty-blocks"],
)
def test_endless_packs_are_refused(server, start, filler):
    before, sent = state(server), 0
    argv = [VCS, "receive-pack", "--as=sha1", "--stateless-rpc", server]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(request(ABSENT) + b"PACK" + struct.pack(">II", 2, 1000) + start)
        with pytest.raises(BrokenPipeError):
            while sent < 16 << 20:
                sent += os.write(process.stdin.fileno(), filler * 10000)
        assert b"ng refs/heads/new" in process.stdout.read()
        process.wait(HANG_SECONDS)
    assert state(server) == before


def test_a_collision_attack_is_refused(server):
    whole_blob = with_tree(tree_body("file", blob_id(ATTACK)), ("blob", ATTACK))
    as_delta = pack_of(ref_delta(TEXT.encode(), TEXT.encode() + ATTACK)), rev("old.git", "main")
    for pack, tip in (whole_blob, as_delta):
        assert "collision attack" in offer(server, pack, tip, forced_vcs)


def pytest_generate_tests(metafunc):
    if "name" in metafunc.fixturenames:
        exhaustive = metafunc.config.getoption("exhaustive")
        metafunc.parametrize("name", case_names("ok") if exhaustive else ["odd-trees", "odd-signatures"])


def test_a_clone_has_the_ids_of_a_conversion(name, case):
    if git("clone", "-q", "--mirror", url(case(name)), "plain.git", status=None).status:
        pytest.skip("git cannot clone it")
    own = "sha1" if object_format("plain.git") == "sha256" else "sha256"
    report = convert(own, "plain.git", "converted.git", "--missing=pad")
    if Path("plain.git/shallow").exists() or not report["refs"]:
        pytest.skip("it is shallow or empty")

    clone(url(case(name)), "clone.git", own, "--mirror", "--config=vcs.missing=pad")

    assert git("-C", "clone.git", "show-ref", "-d").lines == git("-C", "converted.git", "show-ref", "-d").lines
    vcs("-C", "clone.git", "map", "verify")


def test_blobs_too_large_to_hold():
    route = Route("fetch", "sha256", "sha1")
    path = Path(route.source, "large")
    for message in ("large " * (3 << 20), "a little more"):
        with path.open("a") as file:
            file.write(message)
        git("-C", route.source, "-c", "core.compression=1", "add", "large")
        git("-C", route.source, "commit", "-q", "-m", "large")
        route.carry()
    assert rev(route.target, "main:large") == object_id("sha256", "blob", path.read_bytes())


def test_convert_reaches_a_server(sshd, web):
    old = history("old.git", "sha1", bare=True)
    convert("sha256", sshd.url(old), "over-ssh.git")
    assert_same_refs(old, "over-ssh.git")

    address = f"{web.site(old.parent)}/old.git"
    report = convert("sha256", address.replace("://", f"://{USER}:{PASSWORD}@"), "over-https.git")
    assert report["source"] == address
    assert_same_refs(old, "over-https.git")
