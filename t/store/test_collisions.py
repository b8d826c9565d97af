"""No path to a SHA-1 id skips collision detection."""

import ctypes
import ctypes.util
import hashlib
from pathlib import Path

import pytest

from support import git, read_objects, vcs
from support.collisions import ATTACK, MARKED_LINES, forced_vcs, refused
from support.packs import blob, blob_id, pack_of, ref_delta, whole

WRITERS = [("hash-object", "-w", "file"), ("add", "file"), ("index-pack", "--stdin"), ("unpack-objects",)]
PACK_READERS = WRITERS[2:]
PADDING = bytes(16 << 20)
BLOBS = {"held": ATTACK, "streamed-start": ATTACK + PADDING, "streamed-tail": PADDING + ATTACK}
KINDS = [*BLOBS, "tree", "commit", "tag"]
OTHERS = [b"innocent %d\n" % n * n for n in range(1, 100)]


def stored_files(git_dir=".git"):
    return [path for path in Path(git_dir, "objects").rglob("*") if path.is_file()]


def plant(kind, algorithm="sha1"):
    """Has git store an attack in the new repository `source`, under a tag, and gives its id."""

    def source(*args, **options):
        return git("-C", "source", *args, **options).text

    git("init", "--bare", f"--object-format={algorithm}", "source")
    oid = source("hash-object", "-w", "--stdin", stdin=BLOBS.get(kind, b"innocent"))
    if kind == "tree":
        oid = source("mktree", stdin="".join(f"100644 blob {oid}\t{name}\n" for name in MARKED_LINES))
    elif kind == "commit":
        oid = source("commit-tree", source("mktree"), stdin=ATTACK)
    if kind == "tag":
        source("tag", "-F-", "suspect", oid, stdin=ATTACK)
    else:
        source("tag", "suspect", oid)
    return source("rev-parse", "suspect")


@pytest.mark.parametrize("kind", BLOBS)
def test_no_writer_stores_a_blob(kind):
    git("init", "--object-format=sha1")
    Path("file").write_bytes(BLOBS[kind])
    pack, oid = pack_of(blob(BLOBS[kind])), blob_id(BLOBS[kind])
    for command in WRITERS:
        said = refused(*command, stdin=pack)
        assert oid in said or ("file" in command and "file" in said)
    assert not stored_files()
    assert git("ls-files").out == b""
    assert vcs("hash-object", "file").text == oid


@pytest.mark.parametrize(("kind", "code"), [("commit", 1), ("tree", 2), ("tag", 4)])
def test_no_writer_stores_another_type(kind, code):
    oid = plant(kind)
    body = git("-C", "source", "cat-file", kind, oid).out
    git("init", "--object-format=sha1")
    assert oid in refused("hash-object", "-w", "-t", kind, "--stdin", stdin=body)
    for command in PACK_READERS:
        assert oid in refused(*command, stdin=pack_of(whole(code, body)))
    assert not stored_files()


@pytest.mark.parametrize("masked", ["", "avx512", "sha,avx2", "all"])
def test_alone_and_among_many_on_each_cpu(masked):
    env = {"VCS_CPU_DISABLE": masked}
    git("init", "--object-format=sha1")
    others = list(map(blob, OTHERS))
    for before, after in ((0, 0), (0, 99), (5, 40), (17, 1), (99, 0)):
        pack = pack_of(*others[:before], blob(ATTACK), *others[before : before + after])
        assert blob_id(ATTACK) in refused("index-pack", "--stdin", stdin=pack, env=env)
    Path("file").write_bytes(BLOBS["streamed-tail"])
    assert "file" in refused("add", "file", env=env)
    assert not stored_files()
    forced_vcs("index-pack", "--stdin", stdin=pack_of(*others), env=env)
    assert set(read_objects(".")) == set(map(blob_id, OTHERS))


@pytest.mark.parametrize("command", PACK_READERS)
def test_result_of_a_delta(command):
    git("init", "--object-format=sha1")
    pack = pack_of(blob(b"base"), ref_delta(b"base", ATTACK))
    assert blob_id(ATTACK) in refused(*command, stdin=pack)
    assert not stored_files()


def test_status_commit_and_checkout():
    git("init", "--object-format=sha1")
    Path("file").write_bytes(bytes(len(ATTACK)))
    git("add", "file")
    refused("commit", "-m", ATTACK.decode())
    git("commit", "-m", "Innocent")
    head = git("rev-parse", "HEAD").text
    Path("file").write_bytes(ATTACK)
    for command in (("status",), ("commit", "-a", "-m", "Attack")):
        refused(*command)
    assert git("rev-parse", "HEAD").text == head
    git("commit", "-a", "-m", "Attack")
    Path("file").unlink()
    assert blob_id(ATTACK) in refused("checkout", "--", "file")
    assert not Path("file").exists()


def test_tree_that_commit_builds():
    git("init", "--object-format=sha1")
    for name in MARKED_LINES:
        Path(name).touch()
    git("add", "-A")
    said = refused("commit", "-m", "Many files")
    assert git("write-tree").text in said
    assert git("for-each-ref").out == b""


@pytest.mark.parametrize("kind", KINDS)
def test_sha1_source(kind):
    oid = plant(kind)
    for _ in ("loose", "packed"):
        for command in (("fsck",), ("convert", ".", "../new")):
            assert oid in refused("-C", "source", *command)
        git("-C", "source", "repack", "-ad")
    for command in (("fsck", "--detect-collisions"), ("map", "build", "--compat=sha256"), ("convert", "--in-place")):
        assert oid in refused("-C", "source", *command)
    assert [path.name for path in Path().iterdir()] == ["source"]
    forced_vcs("-C", "source", "fsck", "--no-detect-collisions")
    forced_vcs("-C", "source", "fsck", "--connectivity-only")
    forced_vcs("convert", "--no-detect-collisions", "source", "new")
    assert vcs("-C", "new", "rev-parse", oid).text == vcs("-C", "new", "rev-parse", "suspect").text
    forced_vcs("-C", "source", "convert", "--in-place", "--no-detect-collisions")


@pytest.mark.parametrize("kind", KINDS)
def test_sha1_result(kind):
    oid = plant(kind, "sha256")
    forced_vcs("-C", "source", "fsck")
    assert oid in refused("convert", "--hash=sha1", "source", "new")
    assert oid in refused("-C", "source", "map", "build", "--compat=sha1")
    assert [path.name for path in Path().iterdir()] == ["source"]
    forced_vcs("convert", "--hash=sha1", "--no-detect-collisions", "source", "new")
    git("-C", "new", "fsck", "--strict")
    vcs("-C", "source", "map", "build", "--compat=sha1")
    assert oid in refused("-C", "source", "map", "verify")


def test_update():
    git("init", "--object-format=sha1", "source")
    git("-C", "source", "commit", "--allow-empty", "-m", "Innocent")
    forced_vcs("convert", "source", "new")
    before = git("-C", "new", "for-each-ref").text
    Path("source/file").write_bytes(ATTACK)
    git("-C", "source", "add", "file")
    git("-C", "source", "commit", "-m", "Attack")
    assert blob_id(ATTACK) in refused("convert", "--update", "source", "new")
    assert git("-C", "new", "for-each-ref").text == before
    forced_vcs("convert", "--update", "--no-detect-collisions", "source", "new")
    assert git("-C", "new", "show", "HEAD:file").out == ATTACK


@pytest.mark.parametrize("kind", BLOBS)
def test_sha1_table_pairs_nothing(kind):
    vcs("init", "--hash=sha256", "--compat=sha1")
    Path("file").write_bytes(BLOBS[kind])
    before = vcs("map", "export").out
    for command in WRITERS[:2]:
        refused(*command)
    Path("file").write_bytes(b"innocent")
    refused("hash-object", "-w", "-t", "tree", "--stdin", stdin=marked_tree(vcs("hash-object", "-w", "file").text))
    added = set(vcs("map", "export").out.splitlines()) - set(before.splitlines())
    assert [blob_id(b"innocent").encode() in line for line in added] == [True]
    assert git("ls-files").out == b""


def marked_tree(oid):
    return b"".join(b"100644 %s\0%s" % (name.encode(), bytes.fromhex(oid)) for name in MARKED_LINES)


def test_an_attack_does_not_match_the_null_id():
    loose = Path("source/objects", plant("held")[:2], blob_id(ATTACK)[2:])
    Path("source/refs/tags/suspect").unlink()
    Path("source/objects/00").mkdir()
    loose.rename(Path("source/objects/00", "0" * 38))
    refused("-C", "source", "fsck")


def test_connectivity_only_refuses_an_explicit_request():
    git("init", "--object-format=sha1")
    assert "does not go with" in vcs("fsck", "--connectivity-only", "--detect-collisions", status=2).err
    vcs("fsck", "--connectivity-only", "--detect-collisions", "--no-detect-collisions")


@pytest.mark.parametrize("kind", ["held", "streamed-tail"])
def test_sum(kind):
    Path("attack").write_bytes(BLOBS[kind])
    Path("good").write_bytes(b"good")
    lines = [f"SHA1 ({name}) = {hashlib.sha1(Path(name).read_bytes()).hexdigest()}" for name in ("attack", "good")]
    detect = ("sum", "--hash=sha1", "--detect-collisions")
    assert forced_vcs("sum", "--hash=sha1", "--tag", "attack", "good").lines == lines
    done = forced_vcs(*detect, "--tag", "attack", "good", status=1)
    assert done.lines == lines[1:]
    assert "attack is part of a SHA-1 collision attack" in done.err
    assert "standard input" in refused(*detect, stdin=BLOBS[kind])
    assert forced_vcs(*detect, "--check", stdin="\n".join(lines), status=1).lines == ["attack: FAILED", "good: OK"]
    refused(*detect, "--check", stdin="0" * 40 + "  attack\n")
    assert "needs --hash=sha1" in vcs("sum", "--detect-collisions", "good", status=2).err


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
