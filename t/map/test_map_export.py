"""vcs map export"""

from pathlib import Path

import pytest

from support import git, needs_git, snapshot, vcs
from support.convert import convert, expected, rev


def ids(repo):
    return git("-C", repo, "cat-file", "--batch-check=%(objectname)", "--batch-all-objects").lines


def test_it_pairs_every_object(case):
    vcs("convert", "--hash=sha256", case("plain"), "new")
    header, *lines = vcs("-C", "new", "map", "export").lines
    pairs = dict(map(str.split, lines))
    assert header == "# vcs-map 1 sha1 sha256"
    assert sorted(pairs[oid] for oid in ids(case("plain"))) == ids("new")
    assert pairs[git("-C", case("plain"), "rev-parse", "HEAD").text] == git("-C", "new", "rev-parse", "HEAD").text


def test_choosing_a_table():
    vcs("init")
    assert "no translation table" in vcs("map", "export", status=1).err
    vcs("init", "--compat=sha1")
    assert "--compat=sha1" in vcs("map", "export", "--compat=blake2b", status=1).err
    vcs("init", "--compat=blake2b")
    assert "--compat=blake2b" in vcs("map", "export", status=3).err
    assert vcs("map", "export", "--compat=blake2b").lines == ["# vcs-map 1 blake2b sha256"]


@pytest.mark.parametrize("form", ["text", "loose-object-idx", "notes"])
def test_a_damaged_table_is_not_exported(case, form):
    vcs("convert", "--hash=sha256", case("plain"), "new")
    table = max((path for path in Path("new/vcs").rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)
    data = bytearray(table.read_bytes())
    data[len(data) // 2] ^= 1
    table.unlink()
    table.write_bytes(data)
    result = vcs("-C", "new", "map", "export", f"--format={form}", status=1)
    assert table.name in result.err
    assert result.out == b""


@needs_git(2, 45)
def test_git_reads_the_loose_object_idx(case):
    names = expected(case("plain"), "sha256").names
    convert("sha256", case("plain"), "new")

    Path("new/objects/loose-object-idx").write_bytes(vcs("-C", "new", "map", "export", "--format=loose-object-idx").out)

    git("-C", "new", "config", "extensions.compatObjectFormat", "sha1")
    if "requires Rust" in git("-C", "new", "rev-parse", status=None).err:
        pytest.skip("this git was built without support for a second hash")
    assert git("-C", "new", "rev-parse", "--output-object-format=sha1", *names.values()).lines == list(names)


def test_the_loose_object_idx_is_only_for_the_hashes_of_git(case):
    convert("blake2b", case("plain"), "new")

    assert "blake2b" in vcs("-C", "new", "map", "export", "--format=loose-object-idx", status=1).err


def export_notes(repo, *flags, status=0):
    return vcs("-C", repo, "map", "export", "--format=notes", *flags, status=status)


def notes(repo, ref="vcs-sha1"):
    listing = [line.split() for line in git("-C", repo, "notes", "--ref", ref, "list").lines]
    texts = git("-C", repo, "cat-file", "--batch", stdin="".join(f"{blob}\n" for blob, _ in listing)).lines[1::3]
    return {target: text for (_, target), text in zip(listing, texts, strict=True)}


def old_ids(source):
    translation = expected(source, "sha256")
    return {new: old for old, new in translation.names.items() if translation.objects[new][0] in ("commit", "tag")}


@pytest.mark.parametrize("name", ["plain", "deep-delta"])
def test_notes_hold_the_old_ids_and_can_be_pushed(case, name):
    convert("sha256", case(name), "new")

    export_notes("new")

    git("init", "--bare", "--object-format=sha256", "server")
    git("-C", "server", "config", "receive.fsckObjects", "true")
    git("-C", "new", "push", "../server", "main", "refs/notes/vcs-sha1")
    assert notes("server") == old_ids(case(name))
    assert git("-C", "server", "log", "-1", "--notes=vcs-sha1", "--format=%N").text == rev(case(name), "main")


def test_notes_are_deterministic_and_written_once(case):
    for repo, date in (("one", "1600000000 +0000"), ("two", "1700000000 +0100")):
        convert("sha256", case("plain"), repo)
        vcs("-C", repo, "map", "export", "--format=notes", env={"GIT_COMMITTER_DATE": date})

    assert "Nothing to add" in export_notes("one").text
    assert snapshot("one") == snapshot("two")


def test_a_missing_note_is_added_on_top_and_others_stay(case):
    convert("sha256", case("plain"), "new")
    export_notes("new", "--ref=ids")
    later = git("-C", "new", "commit-tree", "-m", "later", "main^{tree}").text
    git("-C", "new", "notes", "--ref=ids", "add", "-m", "mine", later)
    git("-C", "new", "notes", "--ref=ids", "remove", "main")
    before = rev("new", "refs/notes/ids")

    assert export_notes("new", "--ref=refs/notes/ids").text == "Added 1 note to refs/notes/ids"

    assert rev("new", "refs/notes/ids^") == before
    assert notes("new", "ids") == {**old_ids(case("plain")), later: "mine"}


def test_other_notes_are_not_overwritten(case):
    convert("sha256", case("notes"), "new")
    before = snapshot("new")

    assert "--ref" in export_notes("new", "--ref=commits", status=1).err
    assert "valid" in export_notes("new", "--ref=a..b", status=2).err
    assert "--format=notes" in vcs("-C", "new", "map", "export", "--ref=ids", status=2).err
    assert snapshot("new") == before
