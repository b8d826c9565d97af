"""Seeded random sequences of everyday commands, held against stock git.

One repository is driven by git alone. In a second, vcs does the same: in turns with git where git can open it, and
otherwise alone, to be converted and compared at the end.
"""

import os
import random
import shutil
from pathlib import Path

import pytest

from support import git, needs_git, read_refs, vcs
from support.convert import convert
from support.docs import examples, shell

PATHS = ["a", "b.txt", "größe", "with space", "d", "d/x", "d/y.tmp", "d/e/z", "d.c", "f/g/h", "f/g"]
STATUS = ["status", "--porcelain", "--no-renames"]


def edit(rng):
    """Returns one change to the files of a work tree, as a function of its path."""
    name, text = rng.choice(PATHS), f"{rng.randrange(6)}\n" * rng.randrange(4)
    kind = rng.choice(["write"] * 6 + ["remove"] * 2 + ["executable", "link", "ignore"])

    def apply(top):
        path = Path(top, ".gitignore" if kind == "ignore" else name)
        for parent in reversed(path.parents):
            if parent.is_symlink() or parent.is_file():
                parent.unlink()
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        path.unlink(missing_ok=True)
        if kind == "remove":
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        if kind == "link":
            path.symlink_to(f"target-{len(text)}")
        else:
            path.write_text("*.tmp\n" if kind == "ignore" else text)
            path.chmod(0o755 if kind == "executable" else 0o644)

    return apply


def commands(rng, step, branches):
    """The next few command lines. Switches start from a clean tree, where the two tools refuse nothing."""
    save = [["add", "-f", "-A"], ["commit", "-q", "--allow-empty", "-m", f"step {step}"]]
    choice = rng.randrange(10)
    if choice == 0:
        branches.append(f"topic/{step}")
        return [["checkout", "-q", "-b", branches[-1]]]
    return [
        [*save, ["checkout", "-q", rng.choice(branches)]],
        [*save, ["checkout", "-q", rng.choice(branches), "--", "."]],
        [["add", "-A"]],
        [["add", rng.choice([".", "d", "f", "*.txt"])]],
        [["commit", "-q", "-m", f"step {step}\n\nwith a body  \n"]],
        [["commit", "-q", "-a", "-m", f"step {step}"]],
        [["update-ref", f"refs/tags/t{step % 3}", "HEAD"]],
        [["gc", "-q"]],
        save,
    ][choice - 1]


def work_tree(top):
    found = {}
    for directory, folders, names in os.walk(top):
        folders[:] = [name for name in folders if name != ".git"]
        for path in (Path(directory, name) for name in names):
            content = os.readlink(path) if path.is_symlink() else (path.read_bytes(), os.access(path, os.X_OK))
            found[path.relative_to(top)] = content
    return found


def play(seed, tools, questions, steps=30):
    rng, branches = random.Random(seed), ["main"]
    for top in ("theirs", "ours"):
        Path(top, "first").write_text("first\n")
    pending = [["add", "first"], ["commit", "-q", "-m", "first"]]
    for step in range(steps):
        for command in pending:
            expected = git("-C", "theirs", *command, status=None).status
            assert bool(rng.choice(tools)("-C", "ours", *command, status=None).status) == bool(expected), command
        assert work_tree("ours") == work_tree("theirs"), pending
        for change in [edit(rng) for _ in range(rng.randrange(4))]:
            change("theirs")
            change("ours")
        for question in (STATUS, rng.choice(questions)):
            asked = [word for word in question if word != "--as=sha1"]
            assert vcs("-C", "ours", *question).out == git("-C", "theirs", *asked).out, (pending, question)
        pending = commands(rng, step, branches)
    vcs("-C", "ours", "fsck")


@pytest.mark.parametrize(
    ("seed", "algorithm", "storage"),
    [
        (1, "sha1", "files"),
        (2, "sha256", "files"),
        (3, "sha256", "files"),
        pytest.param(4, "sha1", "reftable", marks=needs_git(2, 45)),
    ],
)
def test_taking_turns_with_git(seed, algorithm, storage):
    for top in ("theirs", "ours"):
        git("init", f"--object-format={algorithm}", top, env={"GIT_DEFAULT_REF_FORMAT": storage})
        for key in ("gc.reflogExpire", "gc.reflogExpireUnreachable"):  # the tests' fixed date is long past
            git("-C", top, "config", key, "never")

    play(seed, [vcs, vcs, git], [["log"], ["log", "--oneline"], ["show-ref", "--head"], ["ls-tree", "-rt", "HEAD"]])

    for question in (["ls-files", "--stage"], ["reflog"], STATUS):
        assert git("-C", "ours", *question).out == git("-C", "theirs", *question).out
    git("-C", "ours", "fsck", "--strict")


@pytest.mark.parametrize(("seed", "algorithm"), [(5, "blake2b"), (6, "highwayhash")])
def test_alone_under_a_hash_that_git_lacks(seed, algorithm):
    git("init", "--object-format=sha1", "theirs")
    vcs("init", f"--hash={algorithm}", "--compat=sha1", "ours")

    play(seed, [vcs], [["log", "--as=sha1"], ["show-ref", "--as=sha1"], ["ls-tree", "-r", "--as=sha1", "HEAD"]])

    shutil.rmtree("ours/.git/vcs")
    convert("sha1", "ours", "converted")
    assert read_refs("converted") == read_refs("theirs")


def test_the_example_in_the_manual():
    (script,) = examples("store.md")
    git("init", "--object-format=sha1", "theirs")
    Path("theirs/greeting").write_text("hello\n")
    git("-C", "theirs", "add", "-A")
    git("-C", "theirs", "commit", "-m", "Greet")

    assert git("-C", "theirs", "log", "--oneline").text in shell(script).lines
