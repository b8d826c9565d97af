"""What each release wrote stays readable, and what a later one writes is refused. See fixtures/README.md."""

import hashlib
import os
import socket
import struct
import zlib
from pathlib import Path

import pytest

from support import files, git, read_refs, vcs
from support.convert import ABSENT, convert, expected, rev, table, unpack_fixtures
from support.in_place import in_place, undo

# From stock git: `show-ref` in the source, and in a SHA-256 repository filled by `fast-import`.
SHA1 = {
    "refs/heads/gitlink": "d181c7969319e5be7f63ac093bf3194976769431",
    "refs/heads/main": "4bc461730b3306aa1b844cd3fa15ccf45ee03b86",
    "refs/heads/mixed": "e8805a58e043dd90d30d48f3ff375502f689d189",
    "refs/notes/commits": "ef57ecc535eea4416b17608103309f665b227ab1",
    "refs/tags/v1": "7e82c614967711e25ff2e9146eb48ffab558c150",
}
SHA256 = {
    "refs/heads/main": "beebd55993d98bb14405d360fcd3efccc3ccd214340657cd024413d4337feaac",
    "refs/tags/v1": "fb29116684073894a9de440636071866c4a5ed9b3933cb1306af317d234d0255",
}
HASHES = ["sha1", "sha256", "blake2b", "highwayhash"]


def assert_has(repo, refs):
    assert git("-C", repo, "rev-parse", *refs).lines == list(refs.values())


@pytest.mark.parametrize("name", [*HASHES, "in-place"])
def test_is_sound_and_knows_its_old_ids(name):
    unpack_fixtures(name)
    vcs("-C", name, "fsck")
    vcs("-C", name, "map", "verify")
    for algorithm, refs in (("sha1", SHA1), ("sha256", SHA256)):
        if (name, algorithm) == ("highwayhash", "sha256"):
            continue
        pinned = {ref: oid for ref, oid in refs.items() if "notes" not in ref}
        assert vcs("-C", name, "rev-parse", f"--as={algorithm}", *pinned).lines == list(pinned.values())
        assert vcs("-C", name, "rev-parse", *pinned.values()).out == vcs("-C", name, "rev-parse", *pinned).out
    assert vcs("-C", name, "cat-file", "-p", SHA1["refs/tags/v1"] + ":hello").out == b"hello\n"


@pytest.mark.parametrize("name", HASHES[1:])
def test_converts_back_to_the_ids_of_git(name):
    unpack_fixtures(name)
    convert("sha1", name, "back")
    assert_has("back", SHA1)
    git("-C", "back", "fsck")


@pytest.mark.parametrize("name", ["sha256", "blake2b"])
def test_table_agrees_with_the_reference_translator(name):
    unpack_fixtures("source", name)
    padded = {ABSENT: ABSENT.ljust(64, "0")}
    assert table(name) == expected("source", name, padded).names | padded


@pytest.mark.parametrize("name", ["sha256", "highwayhash"])
def test_update_goes_by_the_record(name):
    unpack_fixtures("source", name)
    newer = git("-C", "source", "commit-tree", "-pmain", "-mthird", "main:").text
    git("-C", "source", "update-ref", "refs/heads/main", newer)
    git("-C", "source", "tag", "-d", "v1")
    vcs("convert", "--update", "source", name)
    assert vcs("-C", name, "rev-parse", "--as=sha1", "main").text == newer
    left = {line.split()[1] for line in vcs("-C", name, "show-ref").lines}
    assert left == set(SHA1) - {"refs/tags/v1"}


@pytest.mark.parametrize("name", ["in-place", "interrupted"])
def test_undo(name):
    unpack_fixtures("source", name)
    if name == "interrupted":
        assert "run-it-again" in git("-C", name, "status", status=128).err
        in_place(name)
    assert_has(name, SHA256)
    undo(name)
    assert read_refs(name) == read_refs("source")
    assert git("-C", name, "status", "--porcelain").lines == ["A  staged"]
    assert rev(name, "main@{1}") == rev("source", "main~")
    git("-C", name, "fsck")


def test_an_interrupted_undo_keeps_what_it_replaces():
    unpack_fixtures("source", "interrupted-undo")
    assert "run-it-again" in git("-C", "interrupted-undo", "status", status=128).err
    replaced = undo("interrupted-undo").json["backup"]
    assert read_refs("interrupted-undo") == read_refs("source")
    assert_has(replaced, SHA256)
    for repo in ("interrupted-undo", replaced):
        git("-C", repo, "fsck")


def test_the_documented_fields_are_there():
    unpack_fixtures("highwayhash", "in-place")
    tables = list(Path("highwayhash/reftable").glob("*.ref"))
    assert {path.read_bytes()[24:28] for path in tables} == {struct.pack(">I", zlib.crc32(b"highwayhash") | 1 << 31)}

    digest = hashlib.sha256()
    for line in git("-C", "in-place", "ls-files", "--stage").lines:
        mode, oid, stage, path = line.split()
        digest.update(path.encode() + struct.pack(">xBI32s", int(stage), int(mode, 8), bytes.fromhex(oid)))
    summary = Path("in-place/.git/vcs/backups/1/vcs-summary").read_text()
    assert f"=the index\n{digest.hexdigest()}" in summary.split("\0")


UPDATE = ("convert", "--update", "source")
NEWER = {
    "table": ("sha256", "vcs/map/sha1/*.map", b"\r\n\0\0\0\1", ("convert", "--hash=sha1", "--dry-run"), "version 9"),
    "record": ("sha256", "vcs/update-from-sha1", b"vcs-update 1", UPDATE, "version 9"),
    "reftable": ("highwayhash", "reftable/*.ref", b"REFT\2", UPDATE, "version 9"),
    "repository": ("blake2b", "config", b"repositoryformatversion = 1", UPDATE, "version '9'"),
    "summary": ("in-place", ".git/vcs/backups/1/vcs-summary", b"vcs-summary 1", ("convert", "--undo"), "version 9"),
    "preserved": ("preserved", "vcs/preserved", b"vcs-preserved 1", (*UPDATE, "--preserve"), "version 9"),
    "journal": ("interrupted", ".git/vcs/journal", b"vcs-journal 1", ("convert", "--in-place"), "version 9"),
}


@pytest.mark.parametrize("kind", NEWER)
def test_a_newer_version_is_refused_by_name(kind):
    name, pattern, magic, command, cause = NEWER[kind]
    unpack_fixtures("source", name)
    path = min(Path(name).glob(pattern))
    contents = path.read_bytes()
    path.unlink()
    path.write_bytes(contents.replace(magic, magic[:-1] + (b"9" if magic[-1:].isdigit() else b"\x09"), 1))
    before = {path: digest for path, (_, _, digest) in files(name).items()}
    said = vcs(*command, name, *(["copy"] if kind == "table" else []), status=1).err
    assert path.name in said
    assert cause in said
    assert {path: digest for path, (_, _, digest) in files(name).items()} == before


def test_a_newer_export_is_refused_by_name():
    unpack_fixtures("source")
    Path("names").write_text("# vcs-map 9 sha1 sha256\n")
    said = vcs("convert", "--map=names", "source", "copy", status=1).err
    assert "names" in said
    assert "vcs-map version 9" in said


def test_a_fork_reads_the_table_of_its_parent():
    unpack_fixtures("sha256", "fork")
    assert vcs("-C", "fork", "rev-parse", "--as=sha1", "topic~").text == SHA1["refs/heads/main"]
    assert table("sha256").items() < table("fork").items()
    Path("fork/vcs/map/borrowed").write_text("vcs-borrowed 2\n")
    assert "vcs/map/borrowed" in vcs("-C", "fork", "map", "export", status=1).err


def test_preserved_files_go_by_the_record():
    unpack_fixtures("source", "preserved")
    Path("source/description").write_text("Changed in the source\n")
    git("-C", "source", "config", "site.name", "changed")
    git("-C", "preserved", "config", "site.own", "kept")
    assert vcs("convert", "--update", "--preserve", "--json", "source", "preserved").json["warnings"] == []
    assert Path("preserved/description").read_text() == "Changed in the source\n"
    assert git("-C", "preserved", "config", "--get-regexp", "^site").lines == ["site.own kept", "site.name changed"]


def test_an_undo_leaves_a_whole_repository_and_guards_the_next_backup():
    unpack_fixtures("discarded")
    kept = "discarded/.git/vcs/discarded/1"
    vcs("-C", kept, "fsck")
    assert vcs("-C", kept, "rev-parse", "--as=sha1", *SHA256).lines == [SHA1[ref] for ref in SHA256]
    assert "--hash=sha1" in undo("discarded", status=1).err
    assert_has("discarded", SHA256)
    assert undo("discarded", "--hash=sha1").json["backup"].endswith("vcs/discarded/2")
    assert rev("discarded", "main") == SHA1["refs/heads/main"]


def test_undo_follows_the_link_to_a_submodule():
    unpack_fixtures("linked")
    assert_has("linked/module", SHA256)
    undo("linked")
    assert rev("linked/module", "HEAD") == rev("linked", "HEAD:module") == SHA1["refs/heads/main"]
    assert git("-C", "linked", "status", "--porcelain").lines == []
    for repo in ("linked", "linked/module"):
        git("-C", repo, "fsck")


def test_pending_stragglers_are_taken_in():
    unpack_fixtures("stragglers")
    vcs("-C", "stragglers", "fsck", status=1)
    in_place("stragglers")
    git("-C", "stragglers", "fsck")
    assert sorted(os.listdir("stragglers/vcs/stragglers")) == ["1", "2"]
    for number, branch in enumerate(("early", "late"), 1):
        original = Path(f"stragglers/vcs/stragglers/{number}/files/refs/heads/{branch}").read_text().strip()
        assert vcs("-C", "stragglers", "rev-parse", "--as=sha1", branch).text == original
        assert (
            git("-C", "stragglers", "log", "-1", "--format=%s %P", branch).text
            == f"{branch} {SHA256['refs/heads/main']}"
        )


def test_a_directory_in_transit_arrives():
    unpack_fixtures("transit")
    in_place("transit")
    assert_has("transit", SHA256)
    assert vcs("-C", "transit", "rev-parse", "--as=sha1", "main").text == SHA1["refs/heads/main"]
    undo("transit")
    assert rev("transit", "main") == SHA1["refs/heads/main"]
    git("-C", "transit", "fsck")


def test_the_cache_of_rekeyed_notes_is_used():
    unpack_fixtures("rekeyed")
    before = files("rekeyed/vcs/rekeyed")
    git("clone", "--mirror", "--upload-pack=vcs upload-pack --as=sha1", Path("rekeyed").resolve().as_uri(), "clone")
    assert git("-C", "clone", "notes", "show", SHA1["refs/heads/main"]).text == "note"
    assert files("rekeyed/vcs/rekeyed") == before, "an entry that is not understood is written again"


def test_a_migration_catches_up_and_is_undone():
    unpack_fixtures("migrated")
    old, new = SHA1["refs/heads/main"], SHA256["refs/heads/main"]
    assert vcs("map", "rewrite", "--map=migrated/ids", stdin=f"See {old}\n").text == f"See {new}"

    git("-C", "migrated/old/fork.git", "branch", "-D", "topic")
    report = vcs("migrate", "--json", "migrated/old", "migrated/new").json
    assert [repo["status"] for repo in report["repositories"]] == ["unchanged", "updated"]
    assert read_refs("migrated/new/fork.git") == SHA256 | {"HEAD": "ref: refs/heads/main"}

    assert rev("migrated/new/app.git", f"refs/{old}") == new
    vcs("-C", "migrated/new/app.git", "map", "export", "--format=aliases", "--remove")
    assert read_refs("migrated/new/app.git") == SHA256 | {"HEAD": "ref: refs/heads/main"}

    vcs("migrate", "--undo", "migrated/in-place")
    assert Path("migrated/in-place/fork.git/objects/info/alternates").read_text() == "../../app.git/objects\n"
    assert rev("migrated/in-place/fork.git", "topic~") == old
    git("-C", "migrated/in-place/fork.git", "fsck")


def test_a_lock_of_the_first_release_is_respected_until_it_is_removed():
    unpack_fixtures("source", "sha256")
    git("-C", "source", "branch", "new", "main")
    lock = Path("sha256/refs/heads/new.lock")
    lock.parent.mkdir(exist_ok=True)
    lock.symlink_to(f"locked by vcs on {socket.gethostname()}")
    Path("sha256/vcs/update-from-sha1.lock").touch()
    said = vcs(*UPDATE, "sha256", status=1).err
    assert str(lock) in said
    assert "remove" in said
    lock.unlink()
    vcs(*UPDATE, "sha256")
    assert rev("sha256", "new") == SHA256["refs/heads/main"]
