"""Sound repositories whose objects are stored in every way that git allows."""

import hashlib
import random
from collections.abc import Iterator

from .builder import (
    GIT,
    WHO,
    Repo,
    case,
    put,
    revisions,
    run,
)
from .packs import write_pack


@case("ok")
def empty(r: Repo) -> None:
    """No objects and an unborn HEAD; HEAD still names the branch `unborn` afterwards."""
    r.init("--initial-branch=unborn")


@case("ok")
def plain(r: Repo) -> None:
    """Merges, an octopus, tags, all file modes and a commit of the empty tree, which is not stored; round-trips."""
    r.init().history().pack("--delta-base-offset")
    r.ref("heads/nothing", r.commit(hashlib.sha1(b"tree 0\0").hexdigest(), r.id()))


@case("ok")
def loose_only(r: Repo) -> None:
    """Loose objects and loose refs, without even a pack directory; round-trips."""
    (r.init().history().gitdir / "objects/pack").rmdir()


@case("ok")
def mixed(r: Repo) -> None:
    """Overlapping packs, loose copies, .keep, cruft pack, bitmap, multi-pack-index, commit-graph; round-trips."""
    r.init().history().blob("cruft\n")
    r.git("repack", "-d", "--cruft", "--write-bitmap-index")
    for label in ("overlapping", "kept"):
        r.ref("heads/main", r.step(label, r.id()))
        pack = r.pack("--delta-base-offset")
    put(pack.with_suffix(".keep"), "")
    r.git("multi-pack-index", "write")
    r.git("commit-graph", "write", "--reachable")
    r.ref("heads/main", r.step("loose", r.id()))


@case("ok")
def ref_delta(r: Repo) -> None:
    """A pack whose deltas name their base by id, never by offset; round-trips."""
    r.init().history().pack()


@case("ok")
def idx_v1(r: Repo) -> None:
    """A pack index of version 1; round-trips."""
    r.init().history().pack("--delta-base-offset", "--index-version=1")


@case("ok")
def idx_64bit(r: Repo) -> None:
    """A version 2 pack index with most offsets in its 64-bit table; round-trips."""
    r.init().history().pack("--delta-base-offset", "--index-version=2,256")


@case("ok")
def deep_delta(r: Repo) -> None:
    """A delta chain about 1500 deep; round-trips without deep recursion or quadratic time."""
    r.init().load(revisions(1500, b"".join(b"line %d\n" % n for n in range(200))), "--depth=4000")


@case("ok")
def unreachable(r: Repo) -> None:
    """Packed and loose objects of all four types that no ref reaches; they round-trip too."""
    r.init().history().tag("packed", r.step("packed", r.id()))
    r.pack("--delta-base-offset")
    r.tag("loose", r.step("loose", r.id()))
    r.git("tag", "-d", "packed", "loose")


@case("ok")
def alternates(r: Repo) -> None:
    """A `clone --shared` with one commit of its own; the result stands alone and the lender is untouched."""
    run(GIT, "clone", "--template=", "--shared", r.aux("lender").init().history().path, r.path)
    r.save("own")


@case("ok", "sha256")
def sha256_source(r: Repo) -> None:
    """A SHA-256 repository, packed and loose; converts to SHA-1 and back to identical ids."""
    r.init(algo="sha256").history().pack("--delta-base-offset")
    r.ref("heads/main", r.step("loose", r.id()))


@case("ok")
def odd_deltas(r: Repo) -> None:
    """Deltas against the order of dependency, before their bases, and copying ids into names; round-trips."""
    r.init()
    blobs = [r.blob(f"blob {n}\n") for n in range(40)]
    files = [("100644", f"file-{n:02}", oid) for n, oid in enumerate(blobs)]
    inner = r.tree(*files[:10])
    middle = r.tree(*files[:10], ("40000", "inner", inner))
    outer = r.tree(*files[:10], ("40000", "middle", middle))
    nameable = next(oid for oid in blobs if not set(bytes.fromhex(oid)) & set(b"\0/\\"))
    linked = r.tree(("100644", "a", nameable))
    named = r.tree(("100644", bytes.fromhex(nameable).decode(errors="surrogateescape"), blobs[-1]))
    shifted = r.tree(*((mode, name, blobs[n + 20]) for n, (mode, name, _) in enumerate(files[:10])))
    commits = [r.commit(outer)]
    for tree in (linked, named, shifted):
        commits.append(r.commit(tree, commits[-1]))
    tag = r.tag("inner", r.ref("heads/main", commits[-1]))
    outer_tag = r.tag("outer", tag, "tag")
    bases = {inner: middle, middle: outer, outer: None, shifted: inner, linked: None, named: linked}
    bases |= {commits[0]: commits[3], commits[3]: commits[1], commits[1]: None, commits[2]: commits[0]}
    write_pack(r, bases | {tag: outer_tag, outer_tag: None, blobs[0]: blobs[1], blobs[1]: None})


def churn_commits(count: int) -> Iterator[bytes]:
    """Each commit edits, renames, copies or removes a few files, or moves a directory."""
    rng = random.Random(1)
    paths: list[str] = []

    def fresh(n: int) -> str:
        return "".join(f"d{rng.randrange(3)}/" for _ in range(rng.randrange(4))) + "f" * rng.randrange(1, 20) + str(n)

    for n in range(count):
        lines = [f"commit refs/heads/main\ncommitter {WHO}\ndata 7\nchange"]
        for k in range(4 if paths else 150):
            action = rng.choice("AMMMRRCD") if n else "A"
            old, new = rng.choice(paths or [""]), fresh(n * 1000 + k)
            if action in "AM":
                text = f"{'shared text ' * 20}{n} {k}"
                mode = rng.choice(("100644", "100755", "120000"))
                lines.append(f"M {mode} inline {new if action == 'A' else old}\ndata {len(text)}\n{text}")
            else:
                lines.append(f"D {old}" if action == "D" else f"{action} {old} {new}")
            paths = [path for path in paths if path != old or action not in "RD"] + [new] * (action in "ARC")
        if n % 10 == 9 and (old := rng.choice(paths).rpartition("/")[0]):
            new = rng.choice((f"moved{n}", f"wrapper{n}/{old}"))
            lines.append(f"R {old} {new}")
            paths = [new + path.removeprefix(old) if path.startswith(f"{old}/") else path for path in paths]
        yield "".join(f"{line}\n" for line in lines).encode()


@case("ok")
def churn(r: Repo) -> None:
    """Thousands of similar trees, from seeded random edits, renames and moves, packed aggressively; round-trips."""
    r.init().load(churn_commits(300))
    r.git("repack", "-adf", "--threads=1", "--window=50", "--depth=250")
