"""vcs map export"""

from pathlib import Path

from support import git, vcs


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


def test_a_damaged_table_is_not_exported(case):
    vcs("convert", "--hash=sha256", case("plain"), "new")
    table = max((path for path in Path("new/vcs").rglob("*") if path.is_file()), key=lambda path: path.stat().st_size)
    data = bytearray(table.read_bytes())
    data[len(data) // 2] ^= 1
    table.unlink()
    table.write_bytes(data)
    result = vcs("-C", "new", "map", "export", status=1)
    assert table.name in result.err
    assert result.out == b""
