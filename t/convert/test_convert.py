"""Sound repositories convert to the right ids and come back unchanged."""

from pathlib import Path

import pytest

from support import case_names, files, git, read_objects, read_refs, snapshot, vcs
from support.convert import assert_translated, convert, expected, fsck_findings, object_format, rev, table
from support.reference import Translation

CASES = case_names("ok")


@pytest.mark.parametrize("name", CASES)
def test_round_trip_through_the_other_git_hash(case, name):
    source = case(name)
    old = object_format(source)
    new = "sha256" if old == "sha1" else "sha1"
    translation = expected(source, new)

    report = convert(new, source, "there")

    assert_translated(source, "there", translation)
    assert table("there", old) == translation.pairs
    assert set(report["kept_verbatim"]) == translation.irreversible
    assert report["padded"] == report["left_out"] == []
    assert fsck_findings("there") <= fsck_findings(source, translation.all_names)

    convert(old, "there", "back")

    assert snapshot("back") == snapshot(source)


@pytest.mark.parametrize("algorithm", ["blake2b", "highwayhash"])
@pytest.mark.parametrize("name", CASES)
def test_round_trip_through_a_hash_that_git_lacks(case, name, algorithm):
    source = case(name)
    old = object_format(source)

    convert(algorithm, source, "there")
    convert(old, "there", "back")

    assert snapshot("back") == snapshot(source)
    if algorithm == "blake2b":
        assert table("there", old) == expected(source, algorithm).pairs


def test_blobs_too_big_to_hold_round_trip(case):
    source = case("streamed-blobs")

    convert("sha256", source, "there")
    convert("sha1", "there", "back")

    assert_translated(source, "there", expected(source, "sha256"))
    assert snapshot("back") == snapshot(source)


@pytest.mark.threaded
@pytest.mark.parametrize("name", ["churn", "deep-delta", "odd-deltas", "mixed"])
def test_ids_do_not_depend_on_threads(case, name):
    source = case(name)
    translation = expected(source, "sha256")
    for threads in (1, 2, 7):
        convert("sha256", source, f"with-{threads}", f"--threads={threads}")
        assert_translated(source, f"with-{threads}", translation)
    assert len({path.read_bytes() for path in Path().glob("with-*/objects/pack/*.pack")}) == 1


def test_result_is_one_pack_that_git_indexes_alike(case, tmp_path):
    convert("sha256", case("churn"), "new")

    (pack,) = (tmp_path / "new/objects/pack").glob("*.pack")
    git("-C", "new", "index-pack", "--strict", "-o", tmp_path / "again.idx", pack)
    assert (tmp_path / "again.idx").read_bytes() == pack.with_suffix(".idx").read_bytes()
    assert "count: 0" in git("-C", "new", "count-objects", "-v").lines


def test_deltas_survive(case, tmp_path):
    (old,) = (case("deep-delta") / "objects/pack").glob("*.pack")

    convert("sha256", case("deep-delta"), "new")

    # A third of the objects are blobs in one chain, which would take three times the room if stored whole.
    (new,) = (tmp_path / "new/objects/pack").glob("*.pack")
    assert new.stat().st_size < 1.5 * old.stat().st_size


@pytest.mark.parametrize("name", ["mixed", "workspace", "alternates"])
def test_source_is_only_read(private_case, name):
    source = private_case(name)
    before = files(source.parent)

    convert("sha256", source, "new")

    assert files(source.parent) == before


def test_result_borrows_nothing(private_case):
    source = private_case("alternates")
    lender = source.with_suffix(".aux") / "lender"
    unused = git("-C", lender, "hash-object", "-w", "--stdin", stdin="no root reaches this\n").text
    objects = read_objects(source)
    del objects[unused]

    convert("sha256", source, "new")

    lender.rename("gone")
    assert snapshot("new").objects.keys() == Translation(objects, "sha1", "sha256").objects.keys()


def test_git_clones_commits_and_collects_and_old_ids_still_resolve(case, tmp_path):
    source = case("ref-delta")
    names = expected(source, "sha256").names
    convert("sha256", source, "new")

    git("clone", "new", "work")
    (tmp_path / "work/text").write_text("changed\n")
    git("-C", "work", "commit", "-am", "change")
    git("-C", "work", "push")
    git("-C", "new", "gc", "--aggressive", "--prune=now")

    git("-C", "new", "fsck", "--strict")
    assert rev("new", "main^") == names[rev(source, "main")]
    assert vcs("-C", "new", "rev-parse", *names).lines == list(names.values())
    assert vcs("-C", "new", "rev-parse", rev(source, "v1")[:10]).text == rev("new", "v1")
    convert("sha1", "new", "back")
    assert_translated("new", "back", expected("new", "sha1"))
    assert rev("back", "main^") == rev(source, "main")


def test_ids_from_two_hashes_ago_still_resolve(case):
    source = case("plain")
    middle, last = expected(source, "blake2b").names, expected(source, "sha256").names

    convert("blake2b", source, "middle")
    convert("sha256", "middle", "last")

    assert table("last", "sha1") == last
    assert table("last", "blake2b") == {middle[oid]: last[oid] for oid in last}
    tip = rev(source, "main")
    assert vcs("-C", "last", "rev-parse", tip, middle[tip]).lines == [last[tip], last[tip]]


@pytest.mark.parametrize("name", ["mixed-hex", "odd-signatures", "signed-ssh"])
def test_round_trip_through_two_hashes(case, name):
    convert("sha256", case(name), "first")
    convert("blake2b", "first", "second")
    convert("sha1", "second", "back")

    assert snapshot("back") == snapshot(case(name))


def test_git_declines_a_hash_that_it_lacks(case):
    convert("blake2b", case("plain"), "new")

    assert "blake2b" in git("-C", "new", "log", status=128).err


def test_linked_work_tree_as_source_gives_its_head_and_the_shared_refs(case):
    linked = case("workspace").with_suffix(".aux") / "linked"

    convert("sha256", linked, "new")

    assert read_refs("new") == expected(linked, "sha256").refs(read_refs(linked))
