"""After `init --compat`, whatever vcs writes has both names at once."""

from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import git, vcs
from support.packs import blob_id, history

LIST = ("cat-file", "--batch-all-objects", "--batch-check=%(objectname)")


@pytest.fixture(autouse=True)
def dual(start_in_tmp_path):
    vcs("init", "--hash=sha256", "--compat=sha1", "dual")


def assert_paired(sha1_ids):
    """Old ids are looked up in the table only, so nothing here can have been derived on the spot."""
    own = vcs("-C", "dual", "rev-parse", *sha1_ids).lines
    assert sorted(own) == git("-C", "dual", *LIST).lines
    assert vcs("-C", "dual", "rev-parse", "--as=sha1", *own).lines == sha1_ids


def pack_from(repo, revisions):
    return git("-C", repo, "pack-objects", "--revs", "--stdout", "--thin", stdin=revisions).out


@pytest.mark.parametrize("count", [3, 400])
def test_add_and_commit(count):
    git("init", "--object-format=sha1", "twin")
    for tool, folder in ((vcs, "dual"), (git, "twin")):
        Path(folder, "sub").mkdir()
        for n in range(count):
            Path(folder, f"sub/{n}").write_text(f"{n}\n")
        tool("-C", folder, "add", "-A")
    assert_paired(git("-C", "twin", *LIST).lines)
    for tool, folder in ((vcs, "dual"), (git, "twin")):
        tool("-C", folder, "commit", "-m", "First")
        Path(folder, "sub/0").write_text("changed\n")
        tool("-C", folder, "commit", "-a", "-m", "Second")
    assert_paired(git("-C", "twin", *LIST).lines)
    vcs("-C", "dual", "gc")
    assert_paired(git("-C", "twin", *LIST).lines)


def test_large_blob():
    body = b"x" * ((16 << 20) + 1)
    vcs("-C", "dual", "hash-object", "-w", "--stdin", stdin=body)
    assert_paired([blob_id(body)])


@pytest.mark.parametrize("command", [("index-pack", "--stdin", "--fix-thin"), ("unpack-objects",)])
def test_packs(command):
    source, twin = history("source", "sha256"), history("twin", "sha1")
    for revisions in ("main~9\n", "v1\n^main~9\n"):
        assert vcs("-C", "dual", *command, stdin=pack_from(source, revisions)).err == ""
    assert_paired(git("-C", twin, *LIST).lines)


def test_pack_is_paired_only_within_the_store():
    pack = pack_from(history("source", "sha256"), "v1\n")
    before = vcs("-C", "dual", "map", "export").out
    for path in ("outside.pack", ".git/objects/pack/inside.pack"):
        assert vcs("-C", "dual", "map", "export").out == before
        Path("dual", path).write_bytes(pack)
        vcs("-C", "dual", "index-pack", path)
    assert_paired(git("-C", history("twin", "sha1"), *LIST).lines)


def test_unnamed_gitlink_holds_back_only_what_depends_on_it():
    source = history("source", "sha256", f"M 160000 {'1' * 64} module\n")
    twin = history("twin", "sha1", f"M 160000 {'1' * 40} module\n")
    assert "map import" in vcs("-C", "dual", "index-pack", "--stdin", stdin=pack_from(source, "v1\n")).err
    assert git("-C", "dual", *LIST).lines == git("-C", source, *LIST).lines
    folders = [f"main~{n}:dir0" for n in range(60)]
    old = git("-C", twin, "rev-parse", *folders).lines
    assert vcs("-C", "dual", "rev-parse", *old).lines == git("-C", source, "rev-parse", *folders).lines
    vcs("-C", "dual", "rev-parse", "--verify", git("-C", twin, "rev-parse", "main").text, status=1)


def test_several_writers_and_few_files():
    bodies = [b"%d" % (n // 2) for n in range(120)]

    def write(body):
        own = vcs("-C", "dual", "hash-object", "-w", "--stdin", stdin=body).text
        assert vcs("-C", "dual", "rev-parse", blob_id(body)).text == own

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write, bodies))
    write(b"last")
    assert_paired(sorted({blob_id(body) for body in [*bodies, b"last"]}))
    assert len([path for path in Path("dual/.git/vcs").rglob("*") if path.is_file()]) <= 12
    vcs("-C", "dual", "map", "verify")
