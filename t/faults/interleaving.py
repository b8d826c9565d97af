"""Runs a command of vcs's in the middle of one of git's, or the reverse, and judges what they leave."""

import functools
import re
import shutil
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from support import GIT, VCS, git, run, vcs

from .pausing import held
from .scenarios import CONVERT, change, history, record
from .transfers import TRANSFERS

# As in a container, vcs then cannot see that git is running, and so does not refuse for that.
BLINDFOLD = ("unshare", "--map-root-user", "--pid", "--fork", "--mount-proc")
ADVICE = re.compile(r"`vcs (gc|convert [^`]*--in-place[^`]*)`")
UNREACHABLE = "No ref leads here\n"


@dataclass(frozen=True)
class Command:
    args: tuple
    adds: dict = field(default_factory=dict)  # {ref: the subject of a commit that it has after success}
    algorithm: str | None = None  # of the repository after success
    prunes: bool = False  # it may drop unreachable objects
    transfer: bool = False  # git runs it, with vcs as its helper or server


@dataclass(frozen=True)
class Ours:
    prepare: Callable
    command: Command


def live(algorithm="sha1"):
    """The pack is the one that git would make again, which gives its next one a name that vcs has seen."""
    history("repo", algorithm)
    git("-C", "repo", "repack", "-ad")
    git("-C", "repo", "hash-object", "-w", "--stdin", stdin=UNREACHABLE)


def mirror():
    history("source")
    vcs(*CONVERT, "--hash=sha256", "source", "converted")
    git("init", "--template=", "--object-format=sha256", "repo")
    git("-C", "repo", "fetch", "--update-head-ok", "../converted", "refs/*:refs/*")
    git("-C", "repo", "reset", "--hard")
    shutil.move("converted/vcs", "repo/.git/vcs")
    shutil.rmtree("converted")
    git("-C", "repo", "gc")
    git("-C", "source", "switch", "topic/old")
    record("source", 4)
    git("-C", "source", "switch", "main")


def edited():
    live("sha256")
    change("repo", 4)


def converted():
    live()
    vcs(*CONVERT, "--hash=sha256", "--in-place", "repo")


OURS = {
    "gc": Ours(live, Command(("-C", "repo", "gc", "--threads=1"))),
    "commit": Ours(edited, Command(("-C", "repo", "commit", "-am", "Change 4"), {"refs/heads/main": "Change 4"})),
    "update": Ours(mirror, Command((*CONVERT, "--update", "source", "repo"), {"refs/heads/topic/old": "Change 4"})),
    "in_place": Ours(live, Command((*CONVERT, "--hash=sha256", "--in-place", "repo"), algorithm="sha256")),
    "undo": Ours(converted, Command(("convert", "--undo", "repo"), algorithm="sha1", prunes=True)),
}


def transfer(name, adds):
    return Ours(TRANSFERS[name], Command((), adds, transfer=True))


BRIDGED = {
    "fetch": transfer("fetch", {"refs/remotes/origin/main": "Change 4"}),
    "push": transfer("push", {"refs/remotes/origin/received": "Change 4"}),
    "upload_pack": transfer("upload_pack", {}),
    "receive_pack": transfer("receive_pack", {"refs/heads/received": "Change 4"}),
}
GITS = {
    "repack": Command(("-C", "repo", "repack", "-ad"), prunes=True),
    "cruft": Command(("-C", "repo", "repack", "--cruft", "-d")),
    "geometric": Command(("-C", "repo", "repack", "--geometric=2", "-d", "--write-midx")),
    "prune": Command(("-C", "repo", "gc", "--prune=now"), prunes=True),
    "maintenance": Command(
        ("-C", "repo", "maintenance", "run", "--task=loose-objects", "--task=incremental-repack", "--task=gc")
    ),
    "pack_refs": Command(("-C", "repo", "pack-refs", "--all")),
    "commit": Command(("-C", "repo", "commit", "--allow-empty", "-m", "By git"), {"refs/heads/main": "By git"}),
    "push": Command(("-C", "clone", "push", "../repo", "HEAD:refs/heads/pushed"), {"refs/heads/pushed": "Change 9"}),
}


@functools.cache
def blindfold():
    return BLINDFOLD if shutil.which("unshare") and not run(*BLINDFOLD, "true", status=None).status else ()


def subjects():
    """{ref: the subjects of its history}, which are the same under every hash."""
    refs = git("-C", "repo", "for-each-ref", "--format=%(refname)").lines
    return {ref: set(git("-C", "repo", "log", "--format=%s", ref).lines) for ref in refs}


def holds_unreachable():
    oid = git("-C", "repo", "hash-object", "--stdin", stdin=UNREACHABLE).text
    return not git("-C", "repo", "cat-file", "-e", oid, status=None).status


class Interleaving:
    """Prepares the repositories in the current directory; `spare` is a place for a copy of it."""

    def __init__(self, ours, theirs, injector, spare, program=VCS):
        self.ours, self.theirs, self.injector, self.spare = ours.command, theirs, injector, spare
        prepared = ours.prepare()
        command = (GIT, *prepared.args) if self.ours.transfer else (program, *self.ours.args)
        if ours is BRIDGED["receive_pack"] and "--prune=now" in theirs.args:
            # git's own receive-pack loses objects to that just before it moves a ref, as git-gc(1) warns.
            command = ("env", "FAULT_PROGRAM=vcs", *command)
        self.argv = {"vcs": command, "git": (GIT, *theirs.args)}
        if "push" in theirs.args:
            git("clone", "--template=", "--no-local", "repo", "clone")
            record("clone", 9)
        self.before, self.had_unreachable = subjects(), holds_unreachable()
        shutil.copytree(".", spare, symlinks=True)

    def restore(self):
        for path in Path().iterdir():
            shutil.rmtree(path)
        shutil.copytree(self.spare, ".", symlinks=True, dirs_exist_ok=True)

    def count_changes(self, side):
        with held(self.injector, self.argv[side], 0) as alone:
            pass
        assert not alone.status, alone.output
        self.check([self.ours if side == "vcs" else self.theirs])
        self.restore()
        return alone.changes

    def follow_advice(self):
        if not git("-C", "repo", "fsck", "--strict", status=None).status:
            return
        verdict = vcs("-C", "repo", "fsck", status=None)
        if advice := ADVICE.search(verdict.text + verdict.err):
            mended = vcs(*advice[1].split(), cwd="repo", status=None)
            assert not mended.status, f"the advice fails: {mended.err}"
        verdict = git("-C", "repo", "fsck", "--strict", status=None)
        assert not verdict.status, f"git fsck: {verdict.err}{verdict.text}"

    def check(self, acknowledged):
        self.follow_advice()
        now = subjects()
        wanted = [(ref, subject) for ref, old in self.before.items() for subject in old]
        wanted += [pair for command in acknowledged for pair in command.adds.items()]
        # Going back also takes back the commit that re-keyed the notes.
        lost = [(ref, text) for ref, text in wanted if text not in now.get(ref, ()) and "vcs: re-key" not in text]
        assert not lost, f"lost: {lost}"
        if self.had_unreachable and not (self.ours.prunes or self.theirs.prunes):
            assert holds_unreachable(), "the unreachable object is lost"
        if self.ours.transfer:
            self.check_transfer()
        if self.ours in acknowledged and self.ours.algorithm:
            assert git("-C", "repo", "rev-parse", "--show-object-format").text == self.ours.algorithm

    def check_transfer(self):
        """Whatever became of it, the next one brings both sides level."""
        for argv in ((VCS, "-C", "repo", "map", "verify"), self.argv["vcs"], (GIT, "-C", "peer", "fsck", "--strict")):
            result = run(*argv, status=None)
            assert not result.status, f"afterwards, {argv[1:]} fails: {result.err}"

    def try_point(self, side, number):
        """Pauses `side` before that change. Returns the problem, if any, and whether both sides succeeded."""
        other = self.argv["git"] if side == "vcs" else (*blindfold(), *self.argv["vcs"])
        with held(self.injector, self.argv[side], number) as first:
            second = run(*other, status=None)
        statuses = (first.status, second.status) if side == "vcs" else (second.status, first.status)
        try:
            assert statuses[0] in (0, 1, *[128] * self.ours.transfer), f"vcs exits with {statuses[0]}"
            self.check([c for c, status in zip((self.ours, self.theirs), statuses, strict=True) if not status])
        except AssertionError as problem:
            said = " ".join(f"{first.output} | {second.err}".split())
            return f"{side} {number} {statuses}: {' '.join(str(problem).split())[:400]} [{said[:400]}]", False
        finally:
            self.restore()
        return None, statuses == (0, 0)
