"""What the cases are built with, and their registry."""

import hashlib
import os
import shutil
import subprocess
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Self

GIT = os.environ.get("GIT") or "git"
EPOCH = 1_600_000_000
WHO = f"Test <test@example.com> {EPOCH} +0000"
PEOPLE = f"author {WHO}\ncommitter {WHO}\n"
ABSENT = "ab5e" * 10
ARMOR = "-----BEGIN PGP SIGNATURE-----\n\nbm90IGEgc2lnbmF0dXJl\n-----END PGP SIGNATURE-----\n"
Entry = tuple[str, str, str]  # mode, name, id


class Skip(Exception):
    """The tools at hand cannot build this case."""


def encode(text: str) -> bytes:
    """UTF-8, except that U+DC80..U+DCFF stand for the raw bytes 0x80..0xFF."""
    return text.encode(errors="surrogateescape")


def run(*argv: str | Path, stdin: str = "", status: int = 0) -> str:
    done = subprocess.run(argv, input=encode(stdin), capture_output=True, check=False)
    if done.returncode != status:
        raise OSError(f"{' '.join(map(str, argv))}: exit {done.returncode}\n{done.stderr.decode(errors='replace')}")
    return done.stdout.decode(errors="surrogateescape").strip()


def put(path: Path, data: str | bytes) -> None:
    """Create or replace a file, even a read-only one."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    path.write_bytes(encode(data) if isinstance(data, str) else data)


class Repo:
    """A repository under construction. Objects are written by hand, so git cannot tidy them."""

    def __init__(self, path: Path) -> None:
        self.path = self.gitdir = path
        self.algo = "sha1"

    def init(self, *flags: str, bare: bool = True, algo: str = "sha1") -> Self:
        self.gitdir, self.algo = self.path if bare else self.path / ".git", algo
        run(GIT, "init", "--template=", f"--object-format={algo}", *flags, *(["--bare"] if bare else []), self.path)
        return self

    def git(self, *args: str | Path, stdin: str = "", status: int = 0) -> str:
        return run(GIT, "-C", self.path, *args, stdin=stdin, status=status)

    def beside(self, suffix: str) -> Path:
        return self.path.with_name(f"{self.path.name}.{suffix}")

    def aux(self, name: str) -> "Repo":
        return Repo(self.beside("aux") / name)

    def blame(self, *names: str) -> None:
        """Record what a refusal may name."""
        put(self.beside("culprit"), "".join(f"{name}\n" for name in names))

    def loose(self, oid: str) -> Path:
        return self.gitdir / "objects" / oid[:2] / oid[2:]

    def store(self, kind: str, body: bytes) -> str:
        data = f"{kind} {len(body)}\0".encode() + body
        oid = hashlib.new(self.algo, data).hexdigest()
        put(self.loose(oid), zlib.compress(data))
        return oid

    def blob(self, text: str) -> str:
        return self.store("blob", encode(text))

    def tree(self, *entries: Entry) -> str:
        return self.store("tree", b"".join(encode(f"{m} {n}\0") + bytes.fromhex(oid) for m, n, oid in entries))

    def commit(self, tree: str, *parents: str, headers: str = PEOPLE, body: str = "\nchange\n") -> str:
        links = "".join(f"parent {parent}\n" for parent in parents)
        return self.store("commit", encode(f"tree {tree}\n{links}{headers}{body}"))

    def tag(self, name: str, oid: str, kind: str = "commit", rest: str = f"tagger {WHO}\n\nrelease\n") -> str:
        return self.ref(f"tags/{name}", self.store("tag", encode(f"object {oid}\ntype {kind}\ntag {name}\n{rest}")))

    def ref(self, name: str, oid: str) -> str:
        self.git("update-ref", f"refs/{name}", oid)
        return oid

    def id(self, revision: str = "main") -> str:
        return self.git("rev-parse", "--verify", revision)

    def step(self, label: str, *parents: str) -> str:
        """A commit whose file `text` is long and repetitive enough to be stored as a delta."""
        text = self.blob("".join(f"line {n}\n" for n in range(200)) + f"{label}\n")
        inner = self.tree(("100644", "empty", self.blob("")), ("100755", "run", self.blob("#!/bin/sh\n")))
        root = self.tree(("40000", "dir", inner), ("120000", "link", self.blob("dir/run")), ("100644", "text", text))
        return self.commit(root, *parents, body=f"\n{label}\n")

    def history(self) -> Self:
        """Four branches, a merge, an octopus and both kinds of tag, all loose."""
        root = self.step("root")
        a, b, c = (self.ref(f"heads/topic/{name}", self.step(name, root)) for name in "abc")
        merge = self.ref("tags/light", self.step("merge", self.step("second", root), a))
        self.tag("v1", self.ref("heads/main", self.step("octopus", merge, b, c)))
        if self.gitdir != self.path:
            self.git("reset", "--hard")
        return self

    def save(self, name: str, text: str = "content\n") -> None:
        """Commit one file through the work tree."""
        put(self.path / name, text)
        self.git("add", name)
        self.git("commit", "-m", f"write {name}")

    def pack(self, *flags: str) -> Path:
        """Add a pack of everything reachable and drop the loose copies."""
        name = self.git("pack-objects", "--all", "--threads=1", *flags, self.gitdir / "objects/pack/pack")
        self.git("prune-packed")
        return self.gitdir / f"objects/pack/pack-{name}.pack"

    def load(self, chunks: Iterable[bytes], *flags: str) -> None:
        argv = [GIT, "-C", str(self.path), "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet", *flags]
        with subprocess.Popen(argv, stdin=subprocess.PIPE) as child:
            assert child.stdin
            child.stdin.writelines(chunks)
        if child.returncode:
            raise OSError(f"fast-import: exit {child.returncode}")

    def clone(self, source: "Repo", *flags: str) -> None:
        """A bare clone that has lost its source, so git cannot fetch what it lacks."""
        source.git("config", "uploadpack.allowFilter", "true")
        run(GIT, "clone", "--template=", "--bare", "--no-local", *flags, source.path, self.path)
        shutil.rmtree(self.beside("aux"))


def file_commit(size: int) -> bytes:
    """The start of a fast-import commit on main; `size` bytes of file content must follow."""
    return f"commit refs/heads/main\ncommitter {WHO}\ndata 7\nchange\nM 100644 inline file\ndata {size}\n".encode()


def revisions(count: int, prefix: bytes = b"") -> Iterator[bytes]:
    for n in range(count):
        content = prefix + b"revision %d\n" % n
        yield file_commit(len(content)) + content


Builder = Callable[[Repo], None]
CASES: dict[str, tuple[str, Builder]] = {}


def case(kind: str, name: str = "") -> Callable[[Builder], Builder]:
    def register(build: Builder) -> Builder:
        CASES[name or build.__name__.replace("_", "-")] = (kind, build)
        return build

    return register


def folded(name: str, value: str) -> str:
    """A header of several lines."""
    return name + "".join(f" {line}\n" for line in value.splitlines())


def mixed_case(oid: str) -> str:
    first = next(at for at, digit in enumerate(oid) if digit.isalpha())
    return oid[: first + 1].upper() + oid[first + 1 :]
