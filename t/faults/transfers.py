"""Fetches and pushes across hashes as scenarios. `repo` has the table, and `peer` is stock git's, under SHA-1."""

import re
from dataclasses import dataclass

import pytest

from support import GIT, git, vcs
from support.bridge import clone, receive_pack, served_clone, upload_pack, url

from .scenarios import history, record
from .sweep import Sweep, on_disk, read_counts

# A tmp_objdir is git's own quarantine.
LITTER = re.compile(r"/tmp_(?!objdir)|\.keep$|\.lock$")


@dataclass(frozen=True)
class Transfer:
    args: tuple  # git's
    program: str  # the one to disturb
    foreign: bool = False  # git cannot open `repo`
    borrowers: tuple = ()  # as in a Scenario


def advance(repo):
    record(repo, 4)
    git("-C", repo, "tag", "-m", "Second", "v2")


def helper_clone():
    history("peer")
    clone(url("peer"), "repo", "sha256", "--template=")


def server_and_clone():
    history("repo", "sha256")
    served_clone("repo", "peer", "sha1", "--template=")


def fetch():
    helper_clone()
    advance("peer")
    return Transfer(("-C", "repo", "fetch"), "git-remote-vcs")


def push():
    helper_clone()
    advance("repo")
    return Transfer(("-C", "repo", "push", "origin", "main:received", "v2"), "git-remote-vcs")


def serve_fetch():
    server_and_clone()
    advance("repo")
    return Transfer(("-C", "peer", "fetch", upload_pack("sha1")), "vcs")


def serve_push():
    server_and_clone()
    advance("peer")
    return Transfer(("-C", "peer", "push", "origin", "main:received", "v2"), "vcs")


def serve_push_into_blake2b():
    history("peer")
    vcs("convert", "--hash=blake2b", "peer", "repo")
    advance("peer")
    return Transfer(("-C", "peer", "push", receive_pack("sha1"), url("repo"), "main", "v2"), "vcs", foreign=True)


TRANSFERS = {
    "fetch": fetch,
    "push": push,
    "upload_pack": serve_fetch,
    "receive_pack": serve_push,
    "receive_pack_blake2b": serve_push_into_blake2b,
}


class TransferSweep(Sweep):
    """Threads and pipes make the calls differ from run to run, so a fault may come early, late or never."""

    program = GIT

    def run(self, **settings):
        return super().run(FAULT_PROGRAM=self.scenario.program, **settings)

    def views(self):
        """Checks both repositories, and gives their refs."""
        for repo in ("peer",) if self.scenario.foreign else ("peer", "repo"):
            git("-C", repo, "fsck", "--strict")
        vcs("-C", "repo", "fsck")
        vcs("-C", "repo", "map", "verify")
        listings = (git("-C", "peer", "show-ref"), vcs("-C", "repo", "show-ref"))
        return [dict(line.split()[::-1] for line in listing.lines) for listing in listings]

    def check_recovery(self, succeeded):
        views = self.views()
        for now, old, new in zip(views, self.old, self.new, strict=True):
            odd = [name for name in now | old | new if now.get(name) not in (old.get(name), new.get(name))]
            assert not odd, f"neither old nor new: {odd}"
        assert not succeeded or views == self.new, "it claims success, but did not finish"
        again = self.run()
        assert again.returncode == 0, f"running again fails: {' '.join(again.stderr.split())}"
        assert self.views() == self.new, "running again gives other refs"

    def try_fault(self, kind, number, action):
        exits = self.spare / "exits"
        exits.write_text("")
        done = self.run(FAULT=f"{kind} {number} {action}", FAULT_COUNTS=str(exits))
        files = on_disk(".")
        try:
            assert action == "kill" or read_counts(exits), "it crashed"
            if action != "kill" and kind not in ("remove", "allocate"):
                litter = [path for path in files.keys() - self.start.keys() if LITTER.search(path)]
                assert not litter, f"it leaves {litter}"
            outcome = (done.returncode == 0, frozenset(files.items()))
            if (files != self.start or not done.returncode) and outcome not in self.judged:
                self.judged.add(outcome)
                self.check_recovery(done.returncode == 0)
        except (AssertionError, pytest.fail.Exception) as problem:
            return f"{kind} {number} {action}: {' '.join(str(problem).split())[:400]} [{done.stderr.strip()}]"
        finally:
            self.restore()
        return None
