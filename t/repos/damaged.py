"""Repositories that cannot be converted, whole or in part."""

import zlib
from pathlib import Path

from .builder import ABSENT, WHO, Repo, case, encode, mixed_case, put
from .packs import write_pack


@case("damaged")
def partial(r: Repo) -> None:
    """A blob:none clone whose promisor remote is gone; refused, saying how to complete the clone."""
    r.clone(r.aux("source").init().history(), "--filter=blob:none")
    r.blame("partial clone")


@case("damaged")
def flipped_byte(r: Repo) -> None:
    """One byte inverted inside a packed blob; refused, naming the blob or the pack."""
    pack, oid = r.init().history().pack("--window=0"), r.id("main:text")
    row = next(line.split() for line in r.git("verify-pack", "-v", pack).splitlines() if line.startswith(oid))
    data = bytearray(pack.read_bytes())
    data[int(row[4]) + int(row[3]) // 2] ^= 0xFF  # offset plus half the packed size
    put(pack, bytes(data))
    r.blame(oid, pack.stem)


@case("damaged")
def truncated_pack(r: Repo) -> None:
    """A pack that has lost its last 200 bytes; refused, naming the pack."""
    pack = r.init().history().pack()
    put(pack, pack.read_bytes()[:-200])
    r.blame(pack.stem)


@case("damaged")
def truncated_idx(r: Repo) -> None:
    """A pack index that has lost its last 200 bytes; refused, naming the index."""
    idx = r.init().history().pack().with_suffix(".idx")
    put(idx, idx.read_bytes()[:-200])
    r.blame(idx.name)


def doomed_blob(r: Repo) -> Path:
    """Build a loose history, blame a blob that only an old commit uses and return its file."""
    oid = r.init().history().id("main~2:text")
    r.blame(oid, oid[2:])
    return r.loose(oid)


@case("damaged")
def empty_loose(r: Repo) -> None:
    """A loose object file of zero bytes; refused, naming the object."""
    put(doomed_blob(r), b"")


@case("damaged")
def wrong_content(r: Repo) -> None:
    """A well-formed loose blob stored under the id of another; refused, naming the object."""
    put(doomed_blob(r), zlib.compress(b"blob 6\0other\n"))


@case("damaged")
def missing_blob(r: Repo) -> None:
    """A blob of an old commit is gone; refused, naming the blob."""
    doomed_blob(r).unlink()


@case("damaged")
def broken_ref(r: Repo) -> None:
    """A branch that names an absent object; refused, naming the ref or the object."""
    put(r.init().history().gitdir / "refs/heads/broken", f"{ABSENT}\n")
    r.blame("refs/heads/broken", ABSENT)


@case("damaged")
def bad_packed_refs(r: Repo) -> None:
    """A line of garbage in the middle of packed-refs; refused, naming the file."""
    r.init().history().git("pack-refs", "--all")
    lines = (r.gitdir / "packed-refs").read_text().splitlines(keepends=True)
    put(r.gitdir / "packed-refs", "".join([*lines[:3], "this is not a ref\n", *lines[3:]]))
    r.blame("packed-refs")


@case("damaged")
def unknown_extension(r: Repo) -> None:
    """Format version 1 with an extension that nothing implements; refused, naming the extension."""
    r.init().history().git("config", "core.repositoryFormatVersion", "1")
    r.git("config", "extensions.unheardof", "true")
    r.blame("unheardof")


@case("damaged")
def delta_cycle(r: Repo) -> None:
    """Two packed blobs, each a delta of the other; refused, naming one of them or the pack."""
    one, two = r.init().history().id("main:text"), r.id("main~1:text")
    r.blame(one, two, write_pack(r, {one: two, two: one}).stem)


@case("damaged")
def self_delta(r: Repo) -> None:
    """A packed tree that is a delta of itself; refused, naming the tree or the pack."""
    tree = r.init().history().id("main~1^{tree}")
    r.blame(tree, write_pack(r, {tree: tree}).stem)


@case("damaged")
def missing_parent(r: Repo) -> None:
    """A commit is gone, and no shallow boundary explains it; refused, naming the commit."""
    oid = r.init().history().id("main~2")
    r.loose(oid).unlink()
    r.blame(oid)


@case("damaged")
def malformed_tree(r: Repo) -> None:
    """A tree whose last entry ends in the middle of its id; refused, naming the tree."""
    tree = r.init().store("tree", b"100644 file\0" + bytes.fromhex(r.blob("text\n"))[:10])
    r.ref("heads/main", r.commit(tree))
    r.blame(tree)


@case("clash")
def same_name(r: Repo) -> None:
    """Two commits that differ only by a parent in mixed case, and so would get one name; refused, naming both."""
    base, tree = r.init().history().id(), r.id("main^{tree}")
    lower = r.ref("heads/lower", r.commit(tree, base))
    r.blame(lower, r.ref("heads/mixed", r.commit(tree, mixed_case(base))))


def dependants(r: Repo, blob: str) -> list[str]:
    """A tree, a commit, its child and a tag, all of which need `blob` and none of which a ref reaches."""
    tree = r.tree(("100644", "file", blob))
    commit = r.commit(tree, r.id())
    child = r.commit(r.id("main^{tree}"), commit)
    return [tree, commit, child, r.store("tag", encode(f"object {child}\ntype commit\ntag lost\ntagger {WHO}\n\n"))]


@case("debris")
def unreachable_corrupt(r: Repo) -> None:
    """Empty, misnamed and malformed objects that no ref reaches; they and their dependants are left out."""
    emptied, misnamed = r.init().history().blob("emptied\n"), r.blob("misnamed\n")
    put(r.loose(emptied), b"")
    put(r.loose(misnamed), zlib.compress(b"blob 6\0other\n"))
    malformed = [r.store("commit", b"not a commit\n"), r.store("tree", b"100644 cut")]
    r.blame(emptied, misnamed, *malformed, *dependants(r, emptied), *dependants(r, misnamed))


@case("debris")
def unreachable_incomplete(r: Repo) -> None:
    """Objects that no ref reaches name absent ones; they are left out, even as the bases of sound deltas."""
    sound = r.init().history().id("main^{tree}")
    lost = dependants(r, ABSENT)
    write_pack(r, {lost[0]: None, sound: lost[0], lost[1]: None, r.id(): lost[1]})
    r.blame(*lost, r.commit(sound, "dead" * 10))


@case("debris")
def unreachable_twins(r: Repo) -> None:
    """Commits that no ref reaches would get the name of another; they and their dependants are left out."""
    base, tree = r.init().history().id(), r.id("main^{tree}")
    twins = [r.commit(tree, base), r.commit(tree, mixed_case(base))]
    body, parent = r.git("cat-file", "commit", "main") + "\n", r.id("main^")
    of_reached = r.store("commit", encode(body.replace(parent, mixed_case(parent))))
    r.blame(*twins, of_reached, *(r.commit(tree, oid) for oid in (*twins, of_reached)))


@case("debris")
def unreachable_cycle(r: Repo) -> None:
    """A delta cycle that no ref reaches; its objects and their dependants are left out."""
    one, two = r.init().history().blob("one\n"), r.blob("two\n")
    write_pack(r, {one: two, two: one, r.id("main:text"): None})
    r.blame(one, two, *dependants(r, one))
