"""Shorthands for the tests of `vcs compare`."""

import zlib
from graphlib import TopologicalSorter
from pathlib import Path

from .commands import git, vcs
from .reference import links, object_id, translate
from .state import read_objects, read_refs


def compare(old, new, *flags, status=0):
    """Returns the report."""
    __tracebackhide__ = True
    report = vcs("compare", "--json", *flags, old, new, status=status).json
    assert report["same"] == (not report["differences"]) == (status == 0)
    return report


def kinds(findings):
    return sorted(finding["kind"] for finding in findings)


def store(repo, kind, body, algorithm="sha256", oid=None):
    """Writes a loose object, which git need not approve of."""
    oid = oid or object_id(algorithm, kind, body)
    path = Path(repo, "objects", oid[:2], oid[2:])
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(zlib.compress(f"{kind} {len(body)}\0".encode() + body))
    return oid


class Forger:
    """Makes copies of a SHA-256 repository in which one object is changed, and all that is built on it is sound."""

    def __init__(self, repo):
        self.repo, self.objects, self.refs = Path(repo).resolve(), read_objects(repo), read_refs(repo)
        self.links = {oid: links(kind, body, "sha256") for oid, (kind, body) in self.objects.items()}
        self.copy = Path(f"{repo}-forged")
        git("init", "--bare", "--object-format=sha256", "--template=", self.copy)
        (self.copy / "objects/info/alternates").write_text(f"{self.repo}/objects\n")

    def forge(self, victim, body):
        """Returns the new id of `victim`. Each call starts from the original."""
        names = {victim: store(self.copy, self.objects[victim][0], body)}
        for oid in TopologicalSorter(self.links).static_order():
            if oid != victim and names.keys() & self.links.get(oid, ()):
                kind, text = self.objects[oid]
                text = translate(kind, text, "sha256", "sha256", lambda link: names.get(link, link))
                names[oid] = store(self.copy, kind, text)
        for name, value in self.refs.items():
            (self.copy / name).parent.mkdir(parents=True, exist_ok=True)
            (self.copy / name).write_text(names.get(value, value) + "\n")
        return names[victim]

    def replace(self, revision, before, after):
        oid = git("-C", self.repo, "rev-parse", revision).text
        assert before in self.objects[oid][1]
        return self.forge(oid, self.objects[oid][1].replace(before, after, 1))
