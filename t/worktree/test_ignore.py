"""Ignore rules, as vcs status and stock git see them."""

import os
import random
from pathlib import Path

import pytest

from support import git, vcs

PATHS = [
    "a", "a.o", "B.O", "keep.o", "#hash", "!bang", "space ", "[x]", "build/out", "build/keep.o", "src/a", "src/a.o",
    "src/build", "src/deep/a", "src/deep/er/a.o", "doc/src/a", "doc/x1",
]  # fmt: skip
PATTERNS = [
    "a", "/a", "*.o", "!keep.o", "build", "build/", "/build", "build/*", "!build/keep.o", "src/a", "src/*", "**/a",
    "src/**", "src/**/a", "**/deep/", "*/a", "\\#hash", "#hash", "\\!bang", "space\\ ", "space ", "a   ",
    "\\[x]", "x[0-9]", "[!a].[[:upper:]]", "?", "*", "!*/", "!*.o", "!src", "!", "/", "a\\", "[a", "deep/*", "\ufeffa",
]  # fmt: skip
CLEAN = "*.o\n!keep.o\nbuild/\n"


@pytest.fixture(autouse=True)
def work_tree():
    git("init")
    for path in map(Path, PATHS):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()


def untracked(mode="all"):
    __tracebackhide__ = True
    ours = vcs("status", "--porcelain", f"-u{mode}")
    assert ours.lines == git("status", "--porcelain", f"-u{mode}").lines
    return [line[3:] for line in ours.lines if line.startswith("??")]


def ignore(text, path=".gitignore"):
    Path(path).write_bytes(text.encode())


def test_each_pattern():
    results = set()
    for pattern in PATTERNS:
        ignore(f"# first line\n{pattern}\n")
        results.add(tuple(untracked()))
    assert len(results) > len(PATTERNS) // 3


def test_random_stacks_of_files():
    rng = random.Random(1)
    git("add", "src/deep/a")
    git("config", "core.excludesFile", os.path.abspath(".git/mine"))
    for _ in range(40):
        for path in (".git/mine", ".git/info/exclude", ".gitignore", "src/.gitignore", "src/deep/.gitignore"):
            ignore("\n".join(rng.sample(PATTERNS, 3)), path)
        untracked(rng.choice(["all", "normal"]))


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        "\ufeff" + CLEAN,
        CLEAN.replace("\n", "  \n"),
        CLEAN.replace("\n", " \r\n\r\n# comment\r\n"),
        CLEAN.rstrip(),
    ],
)
def test_as_editors_save_it(text):
    ignore(CLEAN)
    expected = untracked()
    assert {"keep.o", "a.o", "build/out"} & set(expected) == {"keep.o"}
    ignore(text)
    assert untracked() == expected


def test_utf16_is_refused():
    Path(".gitignore").write_text(CLEAN, encoding="utf-16")
    assert ".gitignore, line 1: the file is UTF-16" in vcs("status", status=1).err


def test_bare_returns_as_line_ends_are_refused():
    ignore(CLEAN.replace("\n", "\r"))
    assert "lines end in a bare carriage return" in vcs("status", status=1).err
    Path("Icon\r").touch()
    for text in ("Icon\r\r", "Icon[\r]"):
        ignore(text)
        assert not any("Icon" in path for path in untracked())


def test_default_file_of_the_user(monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", os.path.abspath(".git/xdg"))
    os.makedirs(".git/xdg/git")
    ignore("*.o\n", ".git/xdg/git/ignore")
    assert "a.o" not in untracked()


def test_ignore_case():
    ignore("*.o\n")
    assert "B.O" in untracked()
    git("config", "core.ignoreCase", "true")
    assert "B.O" not in untracked()


def test_links_are_not_followed():
    ignore("*.o\n", ".git/rules")
    os.symlink(".git/rules", ".gitignore")
    os.symlink("src", "link")
    ignore("link/\n", ".git/info/exclude")
    assert {"a.o", "link"} <= set(untracked())


def test_directory_of_ignored_files_is_not_listed():
    ignore("out\nkeep.o\n")
    assert "build/" not in untracked("normal")
