"""A remote, and a clone of it under another hash that pushes through git-remote-vcs.

pair = make_pair(request, "https-sha1")   the transport, and the hash of the clone
pair.push("origin", "main", status=1)     git push in the clone
pair.assert_pushed("refs/heads/")         the remote has the clone's refs, translated
"""

import os
from dataclasses import dataclass
from pathlib import Path

from .bridge import assert_same_refs, clone, history, url
from .commands import git
from .servers import write_script


@dataclass
class Pair:
    remote: Path
    clone: Path
    own: str
    other: str
    transport: str
    address: str

    def git(self, *args, **options):
        __tracebackhide__ = True
        return git("-C", self.clone, *args, **options)

    def push(self, *args, **options):
        __tracebackhide__ = True
        result = self.git("push", *args, **options)
        assert not list(self.clone.glob(".git/objects/tmp_*"))
        return result

    def configure(self, key, value):
        git("-C", self.remote, "config", key, value)

    def hook(self, name, script):
        write_script(self.remote / "hooks" / name, script)

    def advance(self, branch="main"):
        """Somebody else commits to the remote's branch. Returns the id."""
        new = git("-C", self.remote, "commit-tree", "-p", branch, "-m", "theirs", f"{branch}^{{tree}}").text
        git("-C", self.remote, "update-ref", f"refs/heads/{branch}", new)
        return new

    def assert_pushed(self, prefix="refs/heads/main"):
        __tracebackhide__ = True
        assert_same_refs(self.clone, self.remote, prefix)


def make_pair(request, route, same_hash=False):
    transport, own = route.split("-")
    other = own if same_hash else {"sha1": "sha256", "sha256": "sha1"}[own]
    remote = history("remote.git", other, bare=True)
    clone(url(remote), "clone", own, "-q", "--template=")
    if transport == "ssh":
        address = request.getfixturevalue("sshd").url(remote)
    elif transport == "https":
        address = request.getfixturevalue("web").site(os.getcwd()) + "/remote.git"
    else:
        address = url(remote)
    git("-C", "clone", "remote", "set-url", "origin", f"vcs::{address}")
    return Pair(remote, Path("clone").absolute(), own, other, transport, address)
