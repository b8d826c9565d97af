"""A server that takes pushes under another hash, and a stock clone of it."""

import shutil
from pathlib import Path

from .bridge import history, receive_pack, url
from .commands import git, vcs
from .convert import expected, rev, table
from .state import files


class Site:
    """`server.git` under `own`, and `clone` under `other`, in the current directory. They start with one history."""

    def __init__(self, templates, own, other):
        self.own, self.other = own, other
        self.through_git = own in ("sha1", "sha256")
        template = templates / f"{own}-{other}"
        if not template.exists():
            history(template / "clone", other)
            history(template / "source.git", other, bare=True)
            vcs("convert", "-q", f"--hash={own}", template / "source.git", template / "server.git")
        self.clone = shutil.copytree(template / "clone", Path("clone").absolute())
        self.server = shutil.copytree(template / "server.git", Path("server.git").absolute())

    def git(self, *args, **options):
        __tracebackhide__ = True
        return git("-C", self.clone, *args, **options)

    def push(self, *args, **options):
        __tracebackhide__ = True
        return self.git("push", receive_pack(self.other), url(self.server), *args, **options)

    def refused(self, *args, status=1, **options):
        """Pushes, which must fail and change no file of the server. Returns the messages."""
        __tracebackhide__ = True
        before = self.contents()
        result = self.push(*args, status=status, **options)
        assert self.contents() == before
        return result.err

    def denied(self, *args, **options):
        """The same for a refusal that comes after pre-receive, where git itself keeps the objects."""
        __tracebackhide__ = True
        if not self.through_git:
            return self.refused(*args, **options)
        before = self.refs(), self.pairs()
        result = self.push(*args, status=1, **options)
        assert (self.refs(), self.pairs()) == before
        return result.err

    def serve(self, *flags, **options):
        __tracebackhide__ = True
        return vcs("receive-pack", f"--as={self.other}", *flags, self.server, **options)

    def configure(self, key, value):
        git("config", "--file", self.server / "config", key, value)

    def hook(self, name, script, allow=True):
        path = self.server / "hooks" / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)
        if allow and not self.through_git:
            self.configure("vcs.receiveHooks", "true")

    def contents(self):
        return {name: digest for name, (_, _, digest) in files(self.server).items() if digest}

    def refs(self):
        return dict(line.split()[::-1] for line in vcs("-C", self.server, "show-ref", status=None).lines)

    def pairs(self):
        return table(self.server, self.other)

    def own_id(self, revision):
        """What the reference translator makes of a revision of the clone."""
        return expected(self.clone, self.own).names[rev(self.clone, revision)]

    def assert_mirrors_clone(self):
        __tracebackhide__ = True
        names = expected(self.clone, self.own).names
        refs = dict(line.split()[::-1] for line in self.git("show-ref").lines)
        assert self.refs() == {name: names[oid] for name, oid in refs.items()}
        reached = self.git("rev-list", "--objects", "--no-object-names", "--all").lines
        assert {oid: names[oid] for oid in reached}.items() <= self.pairs().items()
        assert [name for name in files(self.server) if "tmp_" in name or name.endswith((".keep", ".lock"))] == []
        if self.through_git:
            git("-C", self.server, "fsck", "--strict")
        else:
            vcs("-C", self.server, "fsck")
