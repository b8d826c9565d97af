"""One flipped bit in a pack, index or table: fsck names the file, and convert refuses or is exactly right.

A seeded sample of the bytes is tried, or with --exhaustive every byte.
"""

import random
import shutil
from collections import Counter
from pathlib import Path

import pytest

from repos.builder import ABSENT, PEOPLE, Repo, encode, mixed_case
from support import git, snapshot, vcs
from support.convert import assert_translated, convert, expected
from support.state import flip

SAMPLE_SIZE = 20
FANOUT_SIZE = 256 * 4
# Where the fan-outs lie. They are most of a small file, and would crowd the rest out of a sample.
FANOUTS = {".pack": range(0), ".idx": range(8, 8 + FANOUT_SIZE), ".map": range(100, 100 + 2 * FANOUT_SIZE)}


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    """Every type of object and a delta; the table has computed, absent and padded pairs and an original."""
    folder = tmp_path_factory.mktemp("flips")
    repo = Repo(folder / "sha1").init()
    first = repo.step("first")
    second = repo.step("second", first)
    tree = repo.tree(("160000", "given", "1234" * 10), ("160000", "padded", ABSENT))
    tip = repo.store("commit", encode(f"tree {tree}\nparent {mixed_case(second)}\n{PEOPLE}\nlast\n"))
    repo.tag("v1", repo.ref("heads/main", tip))
    repo.pack("--delta-base-offset")
    names = {"1234" * 10: "5678" * 16}
    (folder / "given").write_text(" ".join(*names.items()) + "\n")
    flags = ("--missing=pad", f"--map={folder / 'given'}")
    convert("sha256", repo.path, folder / "sha256", *flags)
    assert_translated(repo.path, folder / "sha256", expected(repo.path, "sha256", names | {ABSENT: ABSENT + "0" * 24}))
    convert("sha1", folder / "sha256", folder / "back")
    assert snapshot(folder / "back") == snapshot(repo.path)
    return folder, flags


def contents(repo):
    return {str(path.relative_to(repo)): path.read_bytes() for path in Path(repo).rglob("*") if path.is_file()}


def assert_same(result, right):
    """Blobs are copied as they were compressed, so a bit that zlib ignores may show in the pack."""
    found, wanted = contents(result), contents(right)
    if found != wanted:
        assert all(name.startswith("objects/pack/") for name, _ in found.items() ^ wanted.items())
        git("-C", result, "verify-pack", *Path(result).resolve().glob("objects/pack/*.idx"))
        assert snapshot(result) == snapshot(right)


def bits_to_flip(path, exhaustive):
    chance = random.Random(1)
    offsets, fanout = range(path.stat().st_size), FANOUTS[path.suffix]
    if not exhaustive:
        rest = [offset for offset in offsets if offset not in fanout]
        offsets = [*chance.sample(rest, SAMPLE_SIZE), *chance.sample(fanout, len(fanout) // 400)]
    return [8 * offset + chance.randrange(8) for offset in offsets]


@pytest.mark.parametrize(
    ("source", "suffix", "target"),
    [("sha1", ".pack", "sha256"), ("sha1", ".idx", "sha256"), ("sha256", ".map", "sha1"), ("sha256", ".map", "blake3")],
)
def test_flip_is_reported_and_never_converted(sources, request, source, suffix, target):
    folder, flags = sources
    shutil.copytree(folder / source, "source")
    command = ("convert", f"--hash={target}", *(flags if source == "sha1" else ["--missing=pad"]), "source")
    vcs(*command, "right")
    (path,) = Path("source").rglob(f"*{suffix}")
    outcomes = Counter()
    for bit in bits_to_flip(path, request.config.getoption("exhaustive")):
        flip(path, bit)
        assert path.stem in vcs("-C", "source", "fsck", status=1).err, f"bit {bit}"
        result = vcs(*command, f"bit-{bit}", status=None)
        if result.status == 0:
            assert_same(f"bit-{bit}", "right")
            shutil.rmtree(f"bit-{bit}")
        else:
            assert (result.status, bool(result.err)) == (1, True), f"bit {bit}"
        assert sorted(entry.name for entry in Path().iterdir()) == ["right", "source"]
        outcomes["refused" if result.status else "right"] += 1
        flip(path, bit)
    vcs("-C", "source", "fsck")
    print(f"{suffix} to {target}: {outcomes.total()} flips, {outcomes['refused']} refused, {outcomes['right']} right")


def flip_id_in_table(repo, oid):
    (path,) = Path(repo).rglob("*.map")
    flip(path, 8 * (path.read_bytes().index(bytes.fromhex(oid)) + 19))
    return path


def test_flip_in_the_table_of_a_submodule_names_no_gitlink():
    module, outer = Repo(Path("module")).init(), Repo(Path("outer")).init()
    pinned = module.ref("heads/main", module.step("pinned"))
    outer.ref("heads/main", outer.commit(outer.tree(("160000", "module", pinned))))
    convert("sha256", "module", "converted")
    path = flip_id_in_table("converted", git("-C", "converted", "rev-parse", "main").text)
    assert path.name in vcs("convert", "--submodule=converted", "outer", "new", status=1).err


def test_flip_in_the_table_of_the_destination_stops_an_update():
    repo = Repo(Path("source")).init()
    first = repo.ref("heads/main", repo.commit(repo.tree(("160000", "module", ABSENT))))
    convert("sha256", "source", "new", "--missing=pad")
    repo.ref("heads/main", repo.commit(repo.tree(("160000", "moved", ABSENT)), first))
    path = flip_id_in_table("new", ABSENT + "0" * 24)
    before = contents("new")
    assert path.name in vcs("convert", "--update", "source", "new", status=1).err
    assert contents("new") == before


def test_flip_in_the_table_of_the_source_stops_an_update():
    repo = Repo(Path("old")).init()
    first = repo.ref("heads/main", repo.commit(repo.tree(("160000", "module", ABSENT))))
    convert("sha256", "old", "new", "--missing=pad")
    tree = git("-C", "new", "mktree", stdin=f"160000 commit {ABSENT}{'0' * 24}\tmoved\n").text
    git("-C", "new", "branch", "-f", "main", git("-C", "new", "commit-tree", "-m", "move", "-p", "main", tree).text)
    path = flip_id_in_table("new", first)
    before = contents("old")
    assert path.name in vcs("convert", "--update", "new", "old", status=1).err
    assert contents("old") == before
