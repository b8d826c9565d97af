"""vcs index-pack and vcs unpack-objects"""

import hashlib
import random
import shutil
import struct
import zlib
from pathlib import Path

import pytest

from repos.packs import delta, entry_header, pack_index, varint
from support import git, read_objects, vcs
from support.packs import blob, blob_id, history, pack_of, ref_delta, whole

RECEIVERS = [("index-pack", "--stdin", "--fix-thin"), ("unpack-objects",)]


@pytest.fixture(scope="module", params=["sha1", "sha256"])
def source(request, tmp_path_factory):
    return history(tmp_path_factory.mktemp("source"), request.param), request.param


def pack_from(repo, revisions, *flags):
    return git("-C", repo, "pack-objects", "--revs", "--stdout", "--threads=1", *flags, stdin=revisions).out


def packs_of(repo):
    return {path.name: path.read_bytes() for path in Path(repo, "objects/pack").iterdir() if path.suffix != ".rev"}


def offset_delta(distance, body):
    return entry_header(6, len(body)) + bytes([distance]) + zlib.compress(body)


@pytest.mark.parametrize("flags", [(), ("--delta-base-offset",)])
def test_index_is_gits(source, flags):
    repo, algorithm = source
    Path("a.pack").write_bytes(pack_from(repo, "v1\n", *flags))
    printed = git("index-pack", f"--object-format={algorithm}", "-o", "git.idx", "a.pack").out
    assert vcs("index-pack", "--strict", "-v", "a.pack").out == printed
    assert vcs("index-pack", "--threads=7", "-o", "other", "a.pack").out == printed
    assert Path("a.idx").read_bytes() == Path("other").read_bytes() == Path("git.idx").read_bytes()
    assert vcs("index-pack", "--verify", "a.pack").out == b""


@pytest.mark.parametrize("flags", [(), ("--delta-base-offset",)])
def test_thin_packs(source, flags):
    repo, algorithm = source
    old, thin = pack_from(repo, "main~9\n"), pack_from(repo, "v1\n^main~9\n", "--thin", *flags)
    for name in ("ours", "gits", "loose"):
        git("init", "--bare", f"--object-format={algorithm}", name)
    assert vcs("-C", "ours", *RECEIVERS[0], stdin=old).out == git("-C", "gits", *RECEIVERS[0], stdin=old).out
    assert "--fix-thin" in vcs("-C", "ours", "index-pack", "--stdin", stdin=thin, status=1).err
    args = (*RECEIVERS[0], "--strict")
    assert vcs("-C", "ours", *args, stdin=thin).out == git("-C", "gits", *args, stdin=thin).out
    assert packs_of("ours") == packs_of("gits")
    vcs("-C", "loose", "unpack-objects", "-n", stdin=old)
    assert "missing" in vcs("-C", "loose", "unpack-objects", stdin=thin, status=1).err
    assert not read_objects("loose")
    for pack in (old, thin):
        assert vcs("-C", "loose", "unpack-objects", "-q", "--strict", stdin=pack).out == b""
    assert read_objects("loose") == read_objects(repo)
    assert not packs_of("loose")


@pytest.mark.parametrize("algorithm", ["blake2b", "highwayhash"])
@pytest.mark.parametrize("command", RECEIVERS)
def test_other_formats(case, algorithm, command):
    vcs("convert", f"--hash={algorithm}", case("plain"), "converted")
    vcs("init", "--bare", f"--hash={algorithm}", "new")
    for pack in Path("converted/objects/pack").glob("*.pack"):
        vcs("-C", "new", *command, stdin=pack.read_bytes())
    listing = ("cat-file", "--batch", "--batch-all-objects")
    assert vcs("-C", "new", *listing).out == vcs("-C", "converted", *listing).out != b""
    assert packs_of("new") == (packs_of("converted") if command[0] == "index-pack" else {})


@pytest.mark.parametrize("command", RECEIVERS)
def test_large_blob_with_a_delta(command):
    git("init", "--object-format=sha1")
    big = b"0123456789abc" * 1_400_000
    pack = pack_of(ref_delta(big, patch=varint(len(big)) + b"\x05\x90\x05"), blob(big))
    for _ in range(2):
        vcs(*command, stdin=pack)
    assert git("cat-file", "blob", blob_id(big)).out == big
    assert git("cat-file", "blob", blob_id(b"01234")).out == b"01234"


def test_deep_chain_in_any_order():
    def chain(depth):
        bodies = [b"%05d" % n for n in range(depth + 1)]
        entries = [ref_delta(bodies[n], patch=b"\5\5\5" + bodies[n + 1]) for n in range(depth)]
        random.Random(1).shuffle(entries)
        return pack_of(*entries, blob(bodies[0]))

    Path("a.pack").write_bytes(chain(10000))
    assert vcs("index-pack", "a.pack").out == git("index-pack", "-o", "git.idx", "a.pack").out
    assert Path("a.idx").read_bytes() == Path("git.idx").read_bytes()
    Path("b.pack").write_bytes(chain(10001))
    assert "deep" in vcs("index-pack", "b.pack", status=1).err


def test_stored_base_that_the_pack_has_too():
    git("init", "--bare", "--object-format=sha1")
    for body in (b"one", b"two"):
        git("hash-object", "-w", "--stdin", stdin=body)
    circle = pack_of(ref_delta(b"one", b"two"), ref_delta(b"two", b"one"))
    assert "itself" in vcs(*RECEIVERS[0], stdin=circle, status=1).err
    vcs(*RECEIVERS[0], stdin=pack_of(ref_delta(b"two", b"three"), ref_delta(b"one", b"two")))
    (index,) = Path("objects/pack").glob("*.idx")
    listed = [line[:40] for line in git("verify-pack", "-v", index).lines if " blob " in line]
    assert sorted(listed) == sorted(map(blob_id, (b"one", b"two", b"three")))


GOOD = pack_of(blob(b"one"))
BAD = {
    "nothing": (b"", "cut short"),
    "no pack": (b"x" * 100, "start like a pack"),
    "truncated": (GOOD[:-5], "offset 12"),
    "checksum": (GOOD[:-1] + bytes([GOOD[-1] ^ 1]), "checksum"),
    "junk": (GOOD + b"junk", "after the last object"),
    "count": (pack_of(blob(b"one"), count=30), "claims"),
    "type": (pack_of(whole(5, b"one")), "type"),
    "short size": (pack_of(entry_header(3, 2) + zlib.compress(b"one")), "offset 12"),
    "huge size": (pack_of(entry_header(3, 1 << 50) + zlib.compress(b"one")), "offset 12"),
    "huge result": (pack_of(blob(b"one"), ref_delta(b"one", patch=b"\3" + varint(1 << 30) + b"\1x")), "offset 24"),
    "copy past base": (pack_of(blob(b"one"), ref_delta(b"one", patch=b"\3\4\x90\4")), "offset 24"),
    "own offset": (pack_of(offset_delta(0, delta(b"a", b"a"))), "out of range"),
    "offset within": (pack_of(blob(b"one"), offset_delta(3, delta(b"one", b"two"))), "no entry starts"),
    "own id": (pack_of(ref_delta(b"one", b"one")), "itself"),
    "circle": (pack_of(ref_delta(b"one", b"two"), ref_delta(b"two", b"one")), "itself"),
    "circle with a way in": (pack_of(ref_delta(b"one", b"one"), blob(b"one")), "twice"),
}


@pytest.mark.parametrize("name", BAD)
def test_bad_packs_leave_nothing(name):
    git("init", "--bare", "--object-format=sha1")
    pack, cause = BAD[name]
    for command in RECEIVERS:
        assert cause in vcs(*command, stdin=pack, status=1).err
    assert not [path for path in Path("objects").rglob("*") if path.is_file()]


def tree(mode, name, body):
    return whole(2, b"%s %s\0" % (mode, name) + bytes.fromhex(blob_id(body)))


MODULES = b'[submodule "a"]\n\turl = --upload-pack=x\n'
LAX = {
    "hasDotgit": (tree(b"100644", b".git", b"one"), blob(b"one")),
    "neither in it": (tree(b"100644", b"file", b"one"),),
    "but it is a blob": (tree(b"40000", b"dir", b"one"), blob(b"one")),
    "gitmodulesUrl": (tree(b"100644", b".gitmodules", MODULES), blob(MODULES)),
    "twice": (blob(b"one"), blob(b"one")),
}


@pytest.mark.parametrize("cause", LAX)
def test_strict(cause):
    git("init", "--bare", "--object-format=sha1", "ours")
    git("init", "--bare", "--object-format=sha1", "gits")
    pack = pack_of(*LAX[cause])
    git("-C", "gits", "index-pack", "--stdin", "--strict", stdin=pack, status=128)
    for command in RECEIVERS:
        assert cause in vcs("-C", "ours", *command, "--strict", stdin=pack, status=1).err
    assert not read_objects("ours")
    vcs("-C", "ours", "index-pack", "--stdin", stdin=pack)


@pytest.mark.parametrize("size", [3, (16 << 20) + 1])
def test_other_bytes_under_a_stored_id(size):
    git("init", "--bare", "--object-format=sha1")
    oid = blob_id(b"a" * size)
    Path("objects", oid[:2]).mkdir()
    Path("objects", oid[:2], oid[2:]).write_bytes(zlib.compress(b"blob %d\0" % size + b"b" * size))
    before = sorted(Path("objects").rglob("*"))
    for command in RECEIVERS:
        assert f"already stored as {oid}" in vcs(*command, stdin=pack_of(blob(b"a" * size)), status=1).err
    assert sorted(Path("objects").rglob("*")) == before


def test_verify_finds_a_wrong_index():
    Path("a.pack").write_bytes(GOOD)
    for oid, entry in ((blob_id(b"two"), blob(b"one")), (blob_id(b"one"), blob(b"two"))):
        Path("a.idx").write_bytes(pack_index({oid: entry}, GOOD[-20:]))
        assert "wrong about" in vcs("index-pack", "--verify", "a.pack", status=1).err


def test_names():
    git("init", "--object-format=sha1")
    empty = b"PACK" + struct.pack(">II", 2, 0)
    for name, pack in (("one", GOOD), ("none", empty + hashlib.sha1(empty).digest())):
        printed = git("index-pack", "--stdin", f"git-{name}.pack", stdin=pack).out
        assert vcs("index-pack", "--stdin", f"{name}.pack", stdin=pack).out == printed
        assert Path(f"{name}.idx").read_bytes() == Path(f"git-{name}.idx").read_bytes()
    assert "exists" in vcs("index-pack", "--stdin", "one.pack", stdin=GOOD, status=1).err
    shutil.copy("one.pack", "plain")
    for args in ((), ("plain",), ("--fix-thin", "one.pack"), ("-o", "./one.pack", "one.pack")):
        vcs("index-pack", *args, status=2)
    assert Path("one.pack").read_bytes() == GOOD
