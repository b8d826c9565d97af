"""vcs map verify"""

import hashlib
from pathlib import Path

import pytest

from support import files, git, read_objects, vcs
from support.convert import ABSENT, convert, expected, rev
from support.reference import object_id


def verify(repo, status=0):
    report = vcs("-C", repo, "map", "verify", "--json", status=status).json
    assert report["ok"] == (status == 0)
    (verdict,) = report["tables"]
    return verdict


def forge(repo, changes, checksum=True):
    """Replaces bytes in the table's file, and makes the checksum fit."""
    (path,) = Path(repo, "vcs/map/sha1").glob("*.map")
    data, digest = path.read_bytes()[:-32], path.read_bytes()[-32:]
    for old, new in changes.items():
        assert data.count(old) == 1
        data = data.replace(old, new)
    digest = hashlib.sha256(data).digest() if checksum else digest
    path.unlink()
    path.with_name(f"{digest.hex()}.map").write_bytes(data + digest)


def nudged(oid):
    return f"{oid[:-1]}{int(oid[-1], 16) ^ 1:x}"


@pytest.mark.parametrize("name", ["plain", "mixed-hex", "odd-signatures", "own-gitlink"])
def test_a_conversion_is_correct(case, name):
    convert("sha256", case(name), "new")
    before = files("new")
    entries = len(vcs("-C", "new", "map", "export").lines) - 1
    counts = {"correct": entries, "absent": 0, "pruned": 0, "unlisted": 0}
    assert verify("new") == {"compat": "sha1", "wrong": [], **counts}
    assert files("new") == before


def test_every_wrong_entry_is_listed_and_no_other(case):
    source = case("plain")
    names = expected(source, "sha256").names
    victims = [rev(source, name) for name in ("main^", "main^{tree}")]
    convert("sha256", source, "new")
    forge("new", {bytes.fromhex(oid): bytes.fromhex(nudged(oid)) for oid in victims})

    assert verify("new", status=1)["wrong"] == [
        {"id": names[oid], "fault": "id", "recorded": nudged(oid), "derived": oid}
        for oid in sorted(victims, key=names.get)
    ]
    assert all(oid in vcs("-C", "new", "map", "verify", "--quiet", status=1).err for oid in victims)


def test_kept_bytes_must_translate_to_their_object(case):
    """The entry agrees with its bytes, so only translating them forward can tell."""
    source = case("mixed-hex")
    kept = convert("sha256", source, "new")["kept_verbatim"]
    tag = next(oid for oid in kept if git("-C", source, "cat-file", "-t", oid).text == "tag")
    body = git("-C", source, "cat-file", "tag", tag).out
    forge("new", {body: body[:-2] + b"?\n"})
    assert [(entry["recorded"], entry["fault"]) for entry in verify("new", status=1)["wrong"]] == [(tag, "original")]


def test_a_damaged_file_is_named(case):
    convert("sha256", case("plain"), "new")
    tip = rev(case("plain"), "main")
    forge("new", {bytes.fromhex(tip): bytes.fromhex(nudged(tip))}, checksum=False)
    assert ".map" in vcs("-C", "new", "map", "verify", status=1).err


def test_absent_commits_are_counted_and_their_padding_checked(case):
    convert("sha256", case("absent-gitlink"), "new", "--missing=pad")
    assert verify("new")["absent"] == 1
    padded = bytes.fromhex(ABSENT) + bytes(12)
    forge("new", {padded: padded[:19] + b"\0" + padded[20:]})
    assert "padding" in {entry["fault"] for entry in verify("new", status=1)["wrong"]}


def test_pruned_and_new_objects_are_no_fault():
    git("init")
    git("commit", "--allow-empty", "-m", "one")
    git("hash-object", "-w", "--stdin", stdin="garbage")
    vcs("map", "build", "--compat=sha256")
    git("prune")
    git("update-index", "--add", "--cacheinfo", f"160000,{ABSENT},lib")
    git("commit", "-m", "a gitlink that has no other name yet")
    verdict = verify(".")
    assert (verdict["pruned"], verdict["unlisted"], verdict["wrong"]) == (1, 2, [])


def test_a_repository_that_has_become_shallow(private_case):
    repo = private_case("plain")
    vcs("-C", repo, "map", "build", "--compat=sha256")
    total = verify(repo)["correct"]
    git("clone", "--bare", "--depth=1", f"file://{repo}", "cut")
    Path(git("-C", repo, "rev-parse", "--absolute-git-dir").text, "vcs").rename("cut/vcs")
    verdict, left = verify("cut"), len({*read_objects("cut"), object_id("sha1", "tree", b"")})
    assert (verdict["correct"], verdict["pruned"]) == (left, total - left)


def test_every_table_is_checked_by_default(case):
    convert("sha256", case("plain"), "first")
    convert("blake2b", "first", "second")
    for flags, tables in (((), ["sha1", "sha256"]), (("--compat=sha1",), ["sha1"])):
        report = vcs("-C", "second", "map", "verify", "--json", *flags).json
        assert sorted(verdict["compat"] for verdict in report["tables"]) == tables


def test_a_trusted_entry_is_checked_once_its_object_arrives():
    git("init")
    blob = object_id("sha1", "blob", b"late")
    vcs("map", "import", "--compat=sha256", "-", stdin=f"{blob} {'12' * 32}")
    assert verify(".")["absent"] == 1
    git("tag", "late", git("hash-object", "-w", "--stdin", stdin="late").text)
    assert object_id("sha256", "blob", b"late") in vcs("map", "verify", status=1).err


def test_so_is_one_whose_object_no_ref_reaches():
    git("init")
    blob = object_id("sha1", "blob", b"late")
    vcs("map", "import", "--compat=sha256", "-", stdin=f"{blob} {'12' * 32}")
    git("hash-object", "-w", "--stdin", stdin="late")
    assert verify(".", status=1)["wrong"] == [
        {"id": blob, "fault": "id", "recorded": "12" * 32, "derived": object_id("sha256", "blob", b"late")}
    ]
