"""Repositories that borrow from one under another hash, and other advice about packs."""

import re
import shutil
from pathlib import Path

import pytest

from support import git, vcs

ALTERNATES = Path("fork/.git/objects/info/alternates")


def make_fork(parent):
    git("clone", "--shared", parent, "fork")
    git("-C", "fork", "commit", "--allow-empty", "-m", "mine")


@pytest.fixture
def parent():
    git("init", "parent")
    Path("parent/file").write_text("text\n")
    git("-C", "parent", "add", ".")
    git("-C", "parent", "commit", "-m", "first")


def follow_advice():
    said = vcs("-C", "fork", "log", status=1).err
    ALTERNATES.write_text(re.search(r"objects are in (\S+);", said)[1] + "\n")
    git("-C", "fork", "repack", "-a", "-d")
    ALTERNATES.unlink()
    git("-C", "fork", "fsck", "--strict")


@pytest.mark.parametrize("algorithm", ["sha256", "blake3"])
def test_every_command_says_where_the_old_objects_are(parent, algorithm):
    make_fork("parent")
    vcs("convert", f"--hash={algorithm}", "--in-place", "parent")
    for command in (["log"], ["fsck"], ["gc"], ["status"], ["convert", "--in-place"], ["convert", ".", "../new"]):
        result = vcs("-C", "fork", *command, status=1)
        said = result.err + result.text
        assert f"/parent/.git/objects uses {algorithm}, not sha1" in said, command
        assert "remove" not in said
    follow_advice()


def test_a_hash_of_the_same_width(parent):
    vcs("convert", "--in-place", "parent")
    make_fork("parent")
    vcs("convert", "--hash=blake3", "--in-place", "parent")
    follow_advice()


def test_a_fork_of_a_submodule(parent):
    git("init", "top")
    git("-C", "top", "submodule", "add", "../parent", "sub")
    git("-C", "top", "commit", "-m", "top")
    make_fork("top/.git/modules/sub")
    vcs("convert", "--in-place", "top")
    follow_advice()


def test_without_a_backup_the_parent_is_converted_back(parent):
    make_fork("parent")
    vcs("convert", "--in-place", "parent")
    shutil.rmtree("parent/.git/vcs/backups")
    advice = re.search(r"`vcs (convert .*) DIR`", vcs("-C", "fork", "log", status=1).err)
    vcs(*advice[1].split(), "old")
    ALTERNATES.write_text(f"{Path('old/objects').resolve()}\n")
    git("-C", "fork", "fsck", "--strict")


def test_a_damaged_index_is_rebuilt_as_advised(parent):
    git("-C", "parent", "gc")
    index = next(Path("parent/.git/objects/pack").glob("*.idx"))
    index.chmod(0o644)
    index.write_bytes(index.read_bytes()[:-8])
    advice = re.search(r"move it aside.*`vcs (index-pack \S+)`", vcs("convert", "parent", "new", status=1).err)
    index.rename("aside")
    vcs("-C", "parent", *advice[1].split())
    vcs("convert", "parent", "new")


def test_a_pack_under_another_hash_is_not_called_damaged(parent):
    vcs("convert", "parent", "new")
    for path in Path("new/objects/pack").iterdir():
        shutil.copy(path, "parent/.git/objects/pack")
    said = vcs("convert", "parent", "again", status=1).err
    assert "another hash than sha1" in said
    assert "index-pack" not in said
