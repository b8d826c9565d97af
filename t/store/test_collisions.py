"""SHA-1 collision detection. No two known git objects collide, so a stand-in for libgit2 does the refusing."""

import ctypes
import ctypes.util
import hashlib
from pathlib import Path

import pytest

from support import git, read_objects, vcs
from support.libgit2 import REFUSING, TELLTALE, UNUSABLE, WIDER
from support.packs import blob, blob_id, pack_of, ref_delta

WRITERS = [("hash-object", "-w", "file"), ("add", "file"), ("index-pack", "--stdin"), ("unpack-objects",)]


@pytest.mark.parametrize("size", [10, (16 << 20) + 1])
@pytest.mark.parametrize(
    ("source", "said"),
    [(REFUSING, "collision attack"), (WIDER, "wrong ids"), (UNUSABLE, "needs libgit2")],
    ids=["refusing", "wider", "unusable"],
)
def test_nothing_is_stored(stand_in, source, said, size):
    git("init", "--object-format=sha1")
    Path("file").write_bytes(b"x" * size)
    pack = pack_of(blob(b"x" * size))
    for command in WRITERS:
        assert said in vcs(*command, stdin=pack, env=stand_in[source], status=1).err
    assert not [path for path in Path(".git/objects").rglob("*") if path.is_file()]
    assert git("ls-files").out == b""


@pytest.mark.parametrize("command", WRITERS[2:])
def test_result_of_a_delta(stand_in, command):
    git("init", "--object-format=sha1")
    pack = pack_of(blob(b"base"), ref_delta(b"base", b"attack"))
    assert blob_id(b"attack") in vcs(*command, stdin=pack, env=stand_in[REFUSING], status=1).err
    assert not read_objects(".")
    vcs(*command, stdin=pack_of(blob(b"base")), env=stand_in[REFUSING])
    git("cat-file", "-e", blob_id(b"base"))


def test_only_new_sha1_names_load_it(stand_in, case):
    env = stand_in[TELLTALE]
    vcs("hash-object", "--hash=sha1", "--stdin", env=env, status=77)
    for command in (
        ("cat-file", "-p", "HEAD"),
        ("log",),
        ("fsck",),
        ("convert", "--hash=sha256", ".", Path.cwd() / "copy"),
    ):
        vcs("-C", case("plain"), *command, env=env)
    vcs("init", "--hash=sha256", "--compat=sha1")
    Path("file").write_text("hello\n")
    pack = next(Path("copy/objects/pack").glob("*.pack")).read_bytes()
    for command in WRITERS:
        vcs(*command, stdin=pack, env=env)


def test_libgit2_reads_what_is_written():
    libgit2 = ctypes.CDLL(ctypes.util.find_library("git2") or pytest.skip("needs libgit2"))
    vcs("init", "--hash=sha1")
    for n in range(300):
        Path(f"file{n}").write_text(f"contents {n}\n")
    vcs("add", "-A")
    vcs("commit", "-m", "Many files")
    vcs("hash-object", "-w", "--stdin", stdin="base")
    vcs("index-pack", "--stdin", "--fix-thin", stdin=pack_of(ref_delta(b"base", b"indexed")))
    vcs("unpack-objects", stdin=pack_of(ref_delta(b"base", b"unpacked")))
    libgit2.git_libgit2_init()
    libgit2.git_odb_object_data.restype = ctypes.c_void_p
    libgit2.git_odb_object_size.restype = ctypes.c_size_t
    listing = git("cat-file", "--batch-all-objects", "--batch-check").lines
    assert len(listing) == 305
    for _ in ("as written", "after gc"):
        odb, found = ctypes.c_void_p(), ctypes.c_void_p()
        assert libgit2.git_odb_open(ctypes.byref(odb), b".git/objects") == 0
        for oid, kind, _ in map(str.split, listing):
            assert libgit2.git_odb_read(ctypes.byref(found), odb, bytes.fromhex(oid)) == 0
            body = ctypes.string_at(libgit2.git_odb_object_data(found), libgit2.git_odb_object_size(found))
            assert hashlib.sha1(f"{kind} {len(body)}\0".encode() + body).hexdigest() == oid
            libgit2.git_odb_object_free(found)
        libgit2.git_odb_free(odb)
        vcs("gc")
