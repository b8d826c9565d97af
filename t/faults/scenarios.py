"""Each function prepares small repositories in the current directory and returns the command to disturb."""

from dataclasses import dataclass, replace
from pathlib import Path

from support import git, vcs
from support.organisation import bare, fork, submodules
from support.organisation import commit as add_commit

CONVERT = ("convert", "--threads=1")
MIGRATE = ("migrate", "--threads=1")
FOLDER = ("group/library.git", "fork.git", "app.git")


@dataclass(frozen=True)
class Scenario:
    args: tuple
    targets: tuple = ("repo",)  # the repositories that may change
    untouched: tuple = ()  # directories that must not
    stepwise: bool = False  # each ref, and the index, is old or new on its own
    guarded: bool = False  # git may decline the targets until the command is run again
    separate: bool = False  # each target is old or new on its own
    borrowers: tuple = ()  # targets that lack their objects while they differ in hash from their lender


def change(repo, number):
    Path(repo, "dir").mkdir(exist_ok=True)
    Path(repo, "dir/long").write_text("".join(f"line {line}\n" for line in range(50 + number)))
    Path(repo, "short").write_text(f"{repo} {number}\n")


def record(repo, number):
    change(repo, number)
    git("-C", repo, "add", ".")
    git("-C", repo, "commit", "-m", f"Change {number}")


def history(repo, algorithm="sha1"):
    """Packed and loose objects and refs, a delta, a tag and a note."""
    git("init", "--template=", f"--object-format={algorithm}", repo)
    record(repo, 1)
    record(repo, 2)
    git("-C", repo, "tag", "-m", "First", "v1")
    git("-C", repo, "branch", "topic/old")
    git("-C", repo, "gc")
    record(repo, 3)
    git("-C", repo, "notes", "add", "-m", "A note")


def copy():
    history("source")
    return Scenario((*CONVERT, "--hash=sha256", "source", "repo"), untouched=("source",))


def fill():
    """A copy into the current directory, which cannot be replaced by a rename."""
    history("source")
    Path("repo").mkdir()
    return Scenario(("-C", "repo", *CONVERT, "--hash=sha256", "../source", "."), untouched=("source",), guarded=True)


def update():
    vcs(*copy().args)
    record("source", 4)
    git("-C", "source", "notes", "add", "-m", "Another")
    git("-C", "source", "branch", "-m", "topic/old", "topic/new")
    return Scenario((*CONVERT, "--update", "source", "repo"), untouched=("source",), stepwise=True)


def in_place():
    history("repo")
    git("init", "--template=", "library")
    record("library", 1)
    git("-C", "repo", "submodule", "add", "../library", "sub", env={"GIT_TEMPLATE_DIR": ""})
    git("-C", "repo", "commit", "-m", "Add a submodule")
    return Scenario((*CONVERT, "--hash=sha256", "--in-place", "repo"), ("repo", "repo/sub"), guarded=True)


def superproject():
    """A copy, whose gitlink takes its name from the submodule."""
    in_place()
    return Scenario((*CONVERT, "--hash=sha256", "repo", "result"), ("result",), untouched=("repo",))


def undo():
    """There are two backups, so that undoing one too many shows."""
    there = in_place()
    vcs(*there.args)
    vcs(*CONVERT, "--hash=sha1", "--in-place", "repo")
    return Scenario(("convert", "--undo", "repo"), there.targets, guarded=True)


def folder():
    """A library, a fork of it and a superproject."""
    library = bare("old/group/library.git")
    tip = add_commit(library, {"library.c": "library\n"})
    add_commit(fork(library, "old/fork.git"), {"fork.c": "fork\n"})
    add_commit(bare("old/app.git"), submodules({"library": ("../group/library.git", tip)}))
    Path("old/group").chmod(0o750)


def migrate():
    folder()
    targets = tuple(f"new/{name}" for name in FOLDER)
    return Scenario((*MIGRATE, "--export-map=ids", "old", "new"), targets, untouched=("old",), separate=True)


def migrate_in_place():
    folder()
    targets = tuple(f"old/{name}" for name in FOLDER)
    return Scenario((*MIGRATE, "--in-place", "old"), targets, guarded=True, separate=True, borrowers=("old/fork.git",))


def migrate_undo():
    there = migrate_in_place()
    vcs(*there.args)
    return replace(there, args=(*MIGRATE, "--undo", "old"))


def map_build():
    history("repo")
    return Scenario(("-C", "repo", "map", "build", "--threads=1", "--compat=sha256"), untouched=("repo/.git/objects",))


def gc():
    build = map_build()
    vcs(*build.args)
    record("repo", 4)
    vcs(*build.args)
    return Scenario(("-C", "repo", "gc", "--threads=1"))


def commit():
    history("repo", "sha256")
    vcs("-C", "repo", "map", "build", "--compat=sha1")
    change("repo", 4)
    return Scenario(("-C", "repo", "commit", "-a", "-m", "Change 4"), stepwise=True)


SCENARIOS = {
    prepare.__name__: prepare for prepare in (copy, fill, superproject, update, in_place, undo, gc, commit, map_build)
} | {prepare.__name__: prepare for prepare in (migrate, migrate_in_place, migrate_undo)}
