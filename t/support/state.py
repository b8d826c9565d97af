"""What a repository holds, read without vcs."""

import hashlib
import io
import os
from pathlib import Path
from typing import NamedTuple

from .commands import git


class Snapshot(NamedTuple):
    objects: dict  # id: (type, size); the id vouches for the contents
    refs: dict  # name: id, or "ref: TARGET"


def read_objects(repo):
    """Every stored object, those of alternates included, as {id: (type, bytes)}."""
    listing = git("-C", repo, "--no-replace-objects", "cat-file", "--batch-all-objects", "--unordered", "--batch")
    stream, objects = io.BytesIO(listing.out), {}
    while header := stream.readline():
        oid, kind, size = header.decode().split()
        objects[oid] = (kind, stream.read(int(size)))
        stream.read(1)
    return objects


def read_refs(repo):
    """HEAD and all refs, dangling symrefs included, as {name: id or "ref: TARGET"}."""
    listing = git("-C", repo, "for-each-ref", "--format=%(refname) %(objectname) %(symref)")
    refs = {}
    for line in listing.lines:
        name, oid, target = line.split(" ")
        refs[name] = f"ref: {target}" if target else oid
    head = git("-C", repo, "symbolic-ref", "--quiet", "HEAD", status=None).text
    refs["HEAD"] = f"ref: {head}" if head else git("-C", repo, "rev-parse", "HEAD").text
    # git has no command that lists dangling symrefs.
    common = Path(git("-C", repo, "rev-parse", "--path-format=absolute", "--git-common-dir").text)
    for path in (common / "refs").rglob("*"):
        if path.is_file() and (data := path.read_bytes()).startswith(b"ref: "):
            refs[str(path.relative_to(common))] = os.fsdecode(data).strip()
    return refs


def snapshot(repo):
    """Also checks that each object hashes to its id, which `git cat-file` does not."""
    algorithm = git("-C", repo, "rev-parse", "--show-object-format").text
    objects = {}
    for oid, (kind, body) in read_objects(repo).items():
        digest = hashlib.new(algorithm, f"{kind} {len(body)}\0".encode())
        digest.update(body)
        assert digest.hexdigest() == oid, f"{repo}: {kind} {oid} has the contents of another"
        objects[oid] = (kind, len(body))
    return Snapshot(objects, read_refs(repo))


def files(directory):
    """Everything at and under `directory` as {path: (mode, time of the last change, digest of a file)}."""
    found = {}
    for path in (Path(directory), *Path(directory).rglob("*")):
        info = path.lstat()
        digest = hashlib.sha1(path.read_bytes()).hexdigest() if path.is_file() else None
        found[str(path.relative_to(directory))] = (info.st_mode, info.st_mtime_ns, digest)
    return found


def flip(path, bit):
    data = bytearray(path.read_bytes())
    data[bit // 8] ^= 1 << bit % 8
    path.chmod(0o644)
    path.write_bytes(data)
