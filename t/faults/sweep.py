"""Runs a scenario with one fault at a time, and judges what each leaves behind."""

import os
import re
import shutil
import signal
import subprocess
from pathlib import Path

from support import VCS, git
from support.commands import HANG_SECONDS, SANITIZER_REPORT

CAUSES = {
    "write": "No space left on device",
    "fsync": "Input/output error",
    "rename": "Input/output error",
    "mkdir": "No space left on device",
    "remove": "Input/output error",
    "allocate": "memory",
}
PACK_NAME = re.compile("pack-[0-9a-f]+")
VIEWS = (("for-each-ref", "--format=%(refname) %(objectname)"), ("ls-files", "--format=%(path) %(objectname)"))


def preloading(library, **settings):
    env = {**os.environ, "LD_PRELOAD": str(library), **settings}
    env["ASAN_OPTIONS"] = env.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return env


def sample(points, count):
    return [points[(2 * step + 1) * len(points) // (2 * count)] for step in range(count)]


def read_counts(path):
    """The most calls of each kind that one process made."""
    lines = [line.split() for line in path.read_text().splitlines()]
    return {kind: max(int(calls) for name, calls in lines if name == kind) for kind, _ in lines}


def on_disk(top):
    """{path: contents} of files and links, and {path: None} of directories."""
    found = {}
    for entry in os.scandir(top):
        if entry.is_symlink():
            found[entry.path] = os.readlink(entry)
        elif entry.is_dir():
            found |= {entry.path: None} | on_disk(entry.path)
        else:
            with open(entry, "rb", buffering=0) as file:
                found[entry.path] = file.read()
    return found


def comparable(files):
    """An index holds inode numbers, and a reflog, as with git, also tells of an attempt that failed.

    A pack's name may be made up, so it counts as the checksum that ends it.
    """
    names = {Path(path).stem: data[-20:].hex() for path, data in files.items() if path.endswith(".pack")}

    def settle(text):
        return PACK_NAME.sub(lambda name: names.get(name[0], name[0]), text)

    def contents(path, data):
        if path.endswith("/index") or "/logs/" in path:
            return None
        return settle(data.decode()) if path.endswith("/info/packs") else data

    return {settle(path): contents(path, data) for path, data in files.items()}


def as_git_sees(repo, borrows=False):
    """{ref or staged path: id}; empty if there is no repository, and None if git declines it."""
    if not Path(repo).exists():
        return {}
    head = git("-C", repo, "rev-parse", "HEAD", status=None)
    if head.status:
        return None
    if git("-C", repo, "fsck", "--strict", status=None if borrows else 0).status:
        return None
    return {"HEAD": head.text} | dict(line.split() for view in VIEWS for line in git("-C", repo, *view).lines)


class Sweep:
    """The scenario lies in the current directory, and `spare` is a place for a copy of it."""

    program = VCS

    def __init__(self, scenario, library, spare):
        self.scenario, self.library, self.spare = scenario, library, spare
        shutil.copytree(".", spare / "start", symlinks=True)
        self.start, self.old = on_disk("."), self.views()
        done = self.run(FAULT_COUNTS=str(spare / "counts"))
        assert done.returncode == 0, done.stderr
        self.end, self.new = comparable(on_disk(".")), self.views()
        assert not self.scenario.borrowers or None not in self.new
        assert self.end != comparable(self.start)
        self.counts = read_counts(spare / "counts")
        self.judged = set()
        self.restore()

    def run(self, **settings):
        env = preloading(self.library, **settings)
        argv = [self.program, *self.scenario.args]
        done = subprocess.run(argv, env=env, capture_output=True, text=True, timeout=HANG_SECONDS, check=False)
        assert not SANITIZER_REPORT.search(done.stderr), done.stderr
        return done

    def views(self):
        return [as_git_sees(repo, repo in self.scenario.borrowers) for repo in self.scenario.targets]

    def restore(self):
        now = on_disk(".")
        for path in sorted(now, reverse=True):
            if path not in self.start or now[path] != self.start[path]:
                (os.rmdir if now.pop(path) is None else os.unlink)(path)
        for path in sorted(self.start.keys() - now.keys()):
            if self.start[path] is None:
                os.mkdir(path)
            else:
                shutil.copy2(self.spare / "start" / path, path)

    def check_untouched(self, files):
        inside = tuple(f"./{directory}/" for directory in self.scenario.untouched)
        changed = {path for path, _ in files.items() ^ self.start.items() if path.startswith(inside)}
        assert not changed, f"the source changed: {changed}"

    def check_old_or_new(self, views):
        if self.scenario.stepwise:
            for now, old, new in zip(views, self.old, self.new, strict=True):
                odd = [name for name in now | old | new if now.get(name) not in (old.get(name), new.get(name))]
                assert not odd, f"neither old nor new: {odd}"
            return
        assert self.scenario.guarded or None not in views, "git declines the repository"
        if self.scenario.separate:
            odd = [now for now, *states in zip(views, self.old, self.new, strict=True) if now not in (None, *states)]
            assert not odd, f"neither old nor new: {odd}"
            return
        assert any(
            all(now in (None, wanted) for now, wanted in zip(views, state, strict=True))
            for state in (self.old, self.new)
        ), f"neither old nor new: {views}"

    def check_finished(self, when):
        differing = {path for path, _ in comparable(on_disk(".")).items() ^ self.end.items()}
        assert not differing, f"{when}, these differ from an undisturbed run's: {sorted(differing)}"

    def check_recovery(self, succeeded):
        views = self.views()
        self.check_old_or_new(views)
        committed = "commit" in self.scenario.args and views == self.new
        if succeeded:
            assert views == self.new, "it claims success, but did not finish"
            # A second undo is a request of its own.
            if "--undo" in self.scenario.args:
                return self.check_finished("after success")
        again = self.run()
        assert again.returncode == int(committed), f"running again gives {again.returncode}: {again.stderr}"
        return self.check_finished("after running again")

    def try_fault(self, kind, number, action):
        done = self.run(FAULT=f"{kind} {number} {action}")
        files = on_disk(".")
        try:
            if action == "kill":
                assert done.returncode == -signal.SIGKILL, f"not killed: {done.returncode}"
            else:
                assert done.returncode >= 0, f"crashed with signal {-done.returncode}"
                assert not done.returncode or CAUSES[kind] in done.stderr, f"the cause is not named: {done.stderr}"
            self.check_untouched(files)
            # Many faults leave the same behind, and the starting state is known to be good.
            outcome = (done.returncode == 0, frozenset(comparable(files).items()))
            if (files != self.start or not done.returncode) and outcome not in self.judged:
                self.judged.add(outcome)
                self.check_recovery(done.returncode == 0)
        except AssertionError as problem:
            return f"{kind} {number} {action}: {str(problem).splitlines()[0]} [{done.stderr.strip()}]"
        finally:
            if files != self.start:
                self.restore()
        return None
