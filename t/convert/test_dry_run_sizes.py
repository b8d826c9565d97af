"""The sizes that a dry run gives, against the files that the real one makes."""

from pathlib import Path

import pytest

from support import git, vcs
from support.update import commit, make_source


def sizes():
    """By inode, since a conversion in place renames the old files."""
    found = {path: path.stat() for path in Path().rglob("*") if path.is_file()}
    return {(info.st_ino, info.st_mtime_ns): (path, info.st_size) for path, info in found.items()}


def assert_foretold(*args):
    before = sizes()
    report = vcs("convert", "--dry-run", "--json", *args).json
    assert sizes() == before
    vcs("convert", *args)
    new = [file for key, file in sizes().items() if key not in before]
    assert report["pack_bytes"] == sum(size for path, size in new if path.suffix == ".pack")
    assert report["disk_bytes"] == pytest.approx(sum(size for _, size in new), rel=0.1)


def test_copies_updates_and_conversions_in_place():
    def grow(word):
        for n in range(200):
            Path(f"src/{word}{n}").write_text(f"{word} {n}\n" * n)
        git("-C", "src", "add", ".")
        commit("src", word)

    make_source()
    grow("first")
    git("-C", "src", "repack", "-ad")
    assert_foretold("src", "dst")
    grow("second")
    assert_foretold("--update", "src", "dst")
    Path("src/.git/lfs/objects").mkdir(parents=True)
    Path("src/.git/lfs/objects/large").write_bytes(bytes(100_000))
    assert_foretold("--preserve", "src", "server")
    assert_foretold("--in-place", "src")
