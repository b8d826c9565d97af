"""Past a limit of docs/limits.md, or on a size that lies, vcs names the cause at once and in little memory."""

import hashlib
import os
import random
import zlib
from pathlib import Path

import pytest

from repos.builder import Repo, put
from repos.packs import REF_DELTA, entry_header, varint
from support import git, vcs
from support.convert import convert
from support.packs import blob, blob_id, pack_of, ref_delta
from support.stored_packs import store_pack
from support.ulimit import SANITIZED, vcs_under

MIB, GIB = 1 << 20, 1 << 30
MAX_DELTA_DEPTH, MAX_INCLUDE_DEPTH, MAX_ALTERNATES_DEPTH = 10_000, 10, 16
VICTIM = "ba" * 20
BASE = bytes(MIB)
# Enough bytes that 2 GiB is not refused just for being more than they could inflate to.
PADDING = random.Random(1).randbytes(2 * MIB + 1)
needs_cap = pytest.mark.skipif(SANITIZED, reason="sanitizers do not start under a cap on memory")


def refusal(*args, **options):
    """The message of a command that must fail with 256 MiB of memory and one second of CPU."""
    __tracebackhide__ = True
    result = vcs_under({} if SANITIZED else {"-d": 256 * 1024, "-t": 1}, *args, status=1, **options)
    return result.err.replace(os.getcwd(), "")  # the directory is named after the test, and so after the cause


def assert_readers_refuse(oid, cause):
    for command in (("convert", ".", "../new"), ("fsck",), ("cat-file", "-p", oid)):
        assert cause in refusal("-C", "repo", *command), command
    assert os.listdir() == ["repo"]


def assert_pack_is_refused(repo, entries, cause, cause_on_arrival=None):
    """The last of `entries` is the bad one."""
    pack = pack_of(*entries.values())
    assert (cause_on_arrival or cause) in refusal("-C", "repo", "index-pack", "--stdin", stdin=pack)
    assert not list(Path("repo/objects/pack").iterdir())
    store_pack(repo.path, entries)
    *_, victim = entries
    put(repo.path / "refs/tags/victim", f"{victim}\n")
    assert_readers_refuse(victim, cause)


@pytest.fixture
def repo():
    return Repo(Path("repo")).init()


def stored(data):
    return zlib.compress(data, 0)


# The stated size and the real contents.
LIES = {
    "too small": (2, b"three"),
    "too large": (9, b"three"),
    "more than the file can hold": (1 << 50, b"three"),
    "more than memory": (GIB, PADDING),
    "more than the limit": (2 * GIB + 1, PADDING),
}


@pytest.mark.parametrize("kind", ["blob", "tree"])
@pytest.mark.parametrize("lie", LIES)
def test_loose_size_that_lies(repo, kind, lie):
    size, body = LIES[lie]
    put(repo.loose(VICTIM), stored(f"{kind} {size}\0".encode() + body))
    put(repo.path / "refs/tags/victim", f"{VICTIM}\n")
    assert_readers_refuse(VICTIM, "stated size")


@pytest.mark.parametrize("code", [3, 2, REF_DELTA], ids=["blob", "tree", "delta"])
@pytest.mark.parametrize("lie", LIES)
def test_packed_size_that_lies(repo, code, lie):
    size, body = LIES[lie]
    base = bytes.fromhex(blob_id(b"base")) if code == REF_DELTA else b""
    entries = {blob_id(b"base"): blob(b"base"), VICTIM: entry_header(code, size) + base + stored(body)}
    assert_pack_is_refused(repo, entries, "stated size")


def copies(count, stated=None):
    """A delta that repeats BASE."""
    return varint(len(BASE)) + varint(stated or count * len(BASE)) + b"\xc0\x10" * count


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        pytest.param(copies(1, stated=5), "instead of the stated 5", id="states too little"),
        pytest.param(copies(100_000, stated=5), "instead of the stated 5", id="hides a bomb"),
        pytest.param(copies(1, stated=GIB), f"instead of the stated {GIB}", id="states more than memory"),
        pytest.param(copies(1, stated=1 << 60), "instead of the stated", id="states more than the limit"),
        pytest.param(varint(GIB) + varint(1) + b"\1x", f"needs a base of {GIB}", id="misstates its base"),
        pytest.param(copies(2048), "limit of 2 GiB", id="just past the limit"),
        pytest.param(copies(1 << 20), "limit of 2 GiB", id="bomb of a terabyte"),
        pytest.param(copies(1024), f"out of memory for the {GIB} bytes", id="bomb within the limit", marks=needs_cap),
    ],
)
def test_delta_result(repo, patch, cause):
    assert_pack_is_refused(repo, {blob_id(BASE): blob(BASE), VICTIM: ref_delta(BASE, patch=patch)}, cause)


def numbered(n):
    return b"%08d" % n


def link(base, target):
    return blob_id(numbered(target)), ref_delta(numbered(base), patch=b"\x08\x08\x08" + numbered(target))


def chain(depth):
    return dict([(blob_id(numbered(0)), blob(numbered(0))), *(link(n, n + 1) for n in range(depth))])


@pytest.mark.parametrize("length", [1, 2, 3000])
def test_delta_cycle(repo, length):
    entries = dict(link(n, (n + 1) % length) for n in range(length))
    assert_pack_is_refused(repo, entries, "cycle", cause_on_arrival="itself")


def test_deepest_chain_is_read_and_a_deeper_one_refused(repo):
    entries = chain(MAX_DELTA_DEPTH + 1)
    assert_pack_is_refused(repo, entries, f"{MAX_DELTA_DEPTH} deep")
    entries.popitem()
    deepest = blob_id(numbered(MAX_DELTA_DEPTH))
    git("init", "--bare", "--object-format=sha1", "deep")
    vcs("-C", "deep", "index-pack", "--stdin", stdin=pack_of(*entries.values()))
    git("-C", "deep", "tag", "deepest", deepest)
    vcs("-C", "deep", "fsck")
    assert vcs("-C", "deep", "cat-file", "-p", deepest).out == numbered(MAX_DELTA_DEPTH)
    convert("sha256", "deep", "new")
    new_id = hashlib.sha256(b"blob 8\0" + numbered(MAX_DELTA_DEPTH)).hexdigest()
    assert git("-C", "new", "cat-file", "blob", new_id).out == numbered(MAX_DELTA_DEPTH)


def test_long_chain_on_a_cycle(repo):
    """Finding the cause anew for each of its objects would take quadratic time."""
    entries = dict([link(1, 0), *(link(n, n + 1) for n in range(4000))])
    assert_pack_is_refused(repo, entries, "cycle", cause_on_arrival="itself")


def assert_repository_is_refused(oid, cause):
    assert_readers_refuse(oid, cause)
    assert cause in refusal("-C", "repo", "index-pack", "--stdin", stdin=pack_of(blob(b"new")))


def include(name, *others):
    with Path("repo", name).open("a") as config:
        config.writelines(f"[include]\npath = {other}\n" for other in others)


def test_include_depth(repo):
    oid = repo.blob("text")
    names = ["config", *(f"level{n}" for n in range(MAX_INCLUDE_DEPTH + 1))]
    for n in range(MAX_INCLUDE_DEPTH):
        include(names[n], names[n + 1])
    include(names[-2])
    include(names[-1])
    assert vcs("-C", "repo", "cat-file", "-p", oid).out == git("-C", "repo", "cat-file", "-p", oid).out
    include(names[-2], names[-1])
    git("-C", "repo", "cat-file", "-p", oid, status=128)
    assert_repository_is_refused(oid, f"includes nest more than {MAX_INCLUDE_DEPTH} deep")


def test_includes_that_multiply(repo):
    include("config", "level0")
    for n in range(9):
        include(f"level{n}", *[f"level{n + 1}"] * 20)
    assert_repository_is_refused(repo.blob("text"), "more than 10000 files are included")


def test_alternates_depth(repo):
    stores = [Path("repo/objects"), *(Path(f"repo/store{n}") for n in range(MAX_ALTERNATES_DEPTH + 1))]
    for n in range(MAX_ALTERNATES_DEPTH + 1):
        put(stores[n] / "info/alternates", f"../{stores[n + 1].name}\n../objects\n")
    oid = repo.blob("text")
    repo.loose(oid).parent.rename(stores[-2] / oid[:2])
    assert vcs("-C", "repo", "cat-file", "-p", oid).out == b"text"
    stores[-1].mkdir()
    assert_repository_is_refused(oid, f"alternates nest over {MAX_ALTERNATES_DEPTH} deep")
