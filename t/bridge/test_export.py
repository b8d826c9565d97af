"""What goes into a pack for a peer. `git upload-pack` on the unconverted twin answers the same requests."""

import random
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.bridge import DELIMITER, FLUSH, band, init, packets, unpack
from support.commands import git, vcs
from support.convert import convert, rev

OFS_DELTA, REF_DELTA = 6, 7
VERSION_2 = {"GIT_PROTOCOL": "version=2"}
PATHS = ["top", "a/one", "a/two", "a/deep/er/three", "b/four"]
WHO = "Test <test@example.com>"


def edits(first, count):
    """A fast-import stream of commits on main, each adding a line to one file of text that hardly compresses."""
    stream = ""
    for n in range(first, first + count):
        stream += f"commit refs/heads/main\ncommitter {WHO} {1600000000 + n} +0000\ndata <<END\n{n}\nEND\n"
        stream += "from refs/heads/main^0\n" if n == first > 0 else ""
        path = PATHS[n % len(PATHS)]
        rng = random.Random(path)
        text = "".join(f"{rng.getrandbits(128):x}\n" for _ in range(100 + n))
        stream += f"M 100644 inline {path}\ndata <<END\n{text}END\n"
    return stream


@dataclass(frozen=True)
class Pack:
    size: int
    kinds: dict  # of the entries, by id
    outside_bases: set


@dataclass(frozen=True)
class Twins:
    source: Path
    converted: Path
    algorithm: str  # of the source

    def request(self, lines):
        def resolve(line):
            verb, _, name = line.partition(" ")
            return f"{verb} {rev(self.source, name)}" if verb in ("want", "have", "shallow") else line

        arguments = [resolve(line) for line in lines.split(", ")]
        return packets("command=fetch", f"object-format={self.algorithm}", DELIMITER, *arguments, "done", FLUSH)

    def index(self, response):
        """git names the objects, so an id is right only if every byte is."""
        data = band(unpack(response.out), 1)
        reader = init("reader", self.algorithm, bare=True)
        (reader / "objects/info/alternates").write_text(str(self.source / "objects"))
        name = git("-C", reader, "index-pack", "--stdin", "--fix-thin", stdin=data).text.split()[1]
        index = (reader / f"objects/pack/pack-{name}.idx").read_bytes()
        rows = [line.split() for line in git("-C", reader, "show-index", stdin=index).lines]
        shutil.rmtree(reader)
        end = len(data) - len(name) // 2
        kinds = {oid: data[int(offset)] >> 4 & 7 for offset, oid, _ in rows if int(offset) < end}
        return Pack(len(data), kinds, {oid for offset, oid, _ in rows if int(offset) >= end})

    def serve(self, lines, **options):
        words = ("upload-pack", f"--as={self.algorithm}", "--stateless-rpc", self.converted)
        return vcs(*words, stdin=self.request(lines), env=VERSION_2, **options)

    def ours(self, lines):
        return self.index(self.serve(lines))

    def gits(self, lines):
        return self.index(git("upload-pack", "--stateless-rpc", self.source, stdin=self.request(lines), env=VERSION_2))

    def copy(self):
        copies = (shutil.copytree(repo, repo.name) for repo in (self.source, self.converted))
        return Twins(*(Path(copy).absolute() for copy in copies), self.algorithm)


def make_twins(top, own, other):
    source = init(top / "source", other, bare=True)
    island = f"commit refs/heads/island\ncommitter {WHO} 1600000000 +0000\ndata 0\nM 100644 inline a/b\ndata 2\nb\n"
    bare = f"commit refs/heads/bare\ncommitter {WHO} 1600000000 +0000\ndata 0\n"
    git("-C", source, "fast-import", stdin=edits(0, 60) + island + bare)
    tags = {"old": "main~30", "new": "main~2", "nested": "new", "file": "main:top", "folder": "main:a"}
    for name, target in tags.items():
        git("-C", source, "tag", "-m", name, name, target)
    git("-C", source, "repack", "-adf", "--no-write-bitmap-index")
    twins = Twins(source, top / "converted", other)
    convert(own, source, twins.converted)
    for repo in (source, twins.converted):
        git("-C", repo, "config", "uploadpack.allowFilter", "true")
        git("-C", repo, "config", "uploadpack.allowAnySHA1InWant", "true")
    return twins


@pytest.fixture(scope="module", params=[("sha256", "sha1"), ("sha1", "sha256")], ids=["sha256", "sha1"])
def twins(request, tmp_path_factory):
    return make_twins(tmp_path_factory.mktemp("export"), *request.param)


@pytest.mark.parametrize(
    "lines",
    [
        "want main",
        "want main~5, include-tag",
        "want main, include-tag",
        "want island, want bare, include-tag",
        "want nested",
        "want file, want folder",
        "want main, have main~10, include-tag, thin-pack",
        "want main, have main",
        "want main, have island",
        "want nested, have main",
        "want main, deepen 3, include-tag",
        "want main, shallow main~12, have main~10, thin-pack",
        "want main, filter blob:none, include-tag",
        "want main, want file, want main:b/four, filter blob:none",
        "want main, have main~10, filter blob:none, thin-pack",
        "want main, filter blob:limit=4k",
        "want main, filter tree:0",
        "want main, filter tree:2",
        "want main:a, filter tree:1",
        "want main, filter object:type=blob",
        "want main, filter combine:tree%3A3+blob:limit=4k",
    ],
)
def test_the_pack_has_the_objects_that_gits_has(twins, lines):
    assert twins.ours(lines).kinds.keys() == twins.gits(lines).kinds.keys()


def test_deepening_sends_just_what_the_peer_lacks(twins):
    def objects(*words):
        return set(git("-C", twins.source, "rev-list", "--objects", "--no-object-names", *words).lines)

    pack = twins.ours("want main, have main, shallow main~1, deepen 6, thin-pack")
    assert pack.kinds.keys() == objects("-6", "main") - objects("-2", "main")
    assert pack.outside_bases <= objects("-2", "main")


@pytest.mark.parametrize("lines", ["want main", "want main~20", "want main, have main~20, thin-pack"])
def test_deltas_are_kept(twins, lines):
    ours, gits = (pack(f"{lines}, ofs-delta") for pack in (twins.ours, twins.gits))
    assert OFS_DELTA in ours.kinds.values()
    assert ours.size <= 1.2 * gits.size


def test_only_the_kinds_of_delta_that_the_peer_takes(twins):
    pack = twins.ours("want main, have main~20")
    assert REF_DELTA in pack.kinds.values()
    assert OFS_DELTA not in pack.kinds.values()
    assert not pack.outside_bases


def test_loose_objects_become_deltas_of_what_the_peer_has(twins):
    twins = twins.copy()
    for repo in (twins.source, twins.converted):
        git("-C", repo, "-c", "fastimport.unpackLimit=1000", "fast-import", stdin=edits(60, 10))
    lines = "want main, have main~10, thin-pack, ofs-delta"
    ours, gits = twins.ours(lines), twins.gits(lines)
    assert ours.kinds.keys() == gits.kinds.keys()
    assert {rev(twins.source, f"main~10:{path}") for path in PATHS} <= ours.outside_bases
    assert ours.size <= 1.5 * gits.size


@pytest.mark.parametrize("lines", ["want main", "want main, deepen 60"], ids=["scanned", "walked"])
def test_a_damaged_blob_is_named_and_not_passed_on(twins, lines):
    twins = twins.copy()
    (index,) = twins.converted.glob("objects/pack/*.idx")
    rows = [line.split() for line in git("-C", twins.converted, "verify-pack", "-v", index).lines]
    oid, _, _, size, offset = next(row for row in rows if row[1] == "blob" and len(row) == 5 and int(row[3]) > 1000)
    pack = index.with_suffix(".pack")
    data = bytearray(pack.read_bytes())
    data[int(offset) + int(size) // 2] ^= 1
    pack.unlink()
    pack.write_bytes(data)
    response = twins.serve(lines, status=None)
    assert response.status
    complaint = band(unpack(response.out), 3).decode()
    assert oid in complaint or f"offset {offset}" in complaint
    git("-C", twins.source, "index-pack", "--stdin", stdin=band(unpack(response.out), 1), status=128)
