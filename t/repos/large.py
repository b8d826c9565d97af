"""Repositories that take a while to build."""

from .builder import Repo, case, file_commit, put, revisions


@case("large")
def large_history(r: Repo) -> None:
    """200,000 commits in one line; round-trips without exhausting the stack."""
    r.init().load(revisions(200_000))


@case("large")
def large_refs(r: Repo) -> None:
    """300,000 packed refs; round-trips without quadratic time or a file for each ref."""
    oids = r.init().history().git("rev-list", "main").split()
    rows = "".join(f"{oids[n % len(oids)]} refs/pull/{n:06}/head\n" for n in range(300_000))
    put(r.gitdir / "packed-refs", f"# pack-refs with: peeled fully-peeled sorted \n{rows}")


@case("large")
def large_tree(r: Repo) -> None:
    """One tree of 200,000 entries and directories nested 2000 deep; round-trips without exhausting the stack."""
    blob = r.init().blob("leaf\n")
    r.ref("heads/main", r.commit(r.tree(*(("100644", f"file-{n:06}", blob) for n in range(200_000)))))
    tree = r.tree(("100644", "leaf", blob))
    for _ in range(2000):
        tree = r.tree(("40000", "d", tree))
    r.ref("heads/deep", r.commit(tree))


@case("large")
def large_blob(r: Repo) -> None:
    """One packed blob of 4.1 GiB, nearly all zeros; round-trips in bounded memory."""
    mebibytes = 4200
    blocks = (n.to_bytes(8) + bytes(2**20 - 8) for n in range(mebibytes))  # numbered, so misplaced data shows
    r.init().load(chunk for part in ([file_commit(mebibytes * 2**20)], blocks) for chunk in part)


@case("large")
def streamed_blobs(r: Repo) -> None:
    """Blobs of 65 MiB, too big to hold in memory: one packed, one a delta of it and one loose; round-trips."""
    content = b"".join(n.to_bytes(8) + bytes(2**20 - 8) for n in range(65))
    r.init().load([file_commit(len(content)), content, file_commit(len(content) + 4), content, b"more"])
    r.ref("heads/loose", r.commit(r.tree(("100644", "file", r.store("blob", content + b"loose")))))
