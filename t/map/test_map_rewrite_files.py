"""vcs map rewrite --map and --in-place"""

import os
from pathlib import Path

import pytest

from support import VCS, files, run, vcs

OLD, NEW = "1a2b3c4d" * 5, "5e6f7a8b" * 8
OTHER_OLD, OTHER_NEW = "1a2b3c4e" * 5, "9c" * 32


@pytest.fixture(autouse=True)
def maps():
    Path("a.map").write_text(f"# vcs-map 1 sha1 sha256\n{OLD} {NEW}\n")
    Path("b.map").write_text(f"{OTHER_OLD},{OTHER_NEW}\r\n{OLD},{NEW}\r\n")


def rewrite(*args, **options):
    return vcs("map", "rewrite", "--map=a.map", *args, **options)


def test_map_files_stand_in_for_a_repository():
    text = f"'{OLD}' {OLD[:7]} {OTHER_OLD} {'f' * 40}"
    assert rewrite(stdin=text).text == f"'{NEW}' {NEW[:7]} {OTHER_OLD} {'f' * 40}"
    both = rewrite("--map=b.map", stdin=text)
    assert both.text == f"'{NEW}' {OLD[:7]} {OTHER_NEW} {'f' * 40}"
    assert "1 ambiguous" in both.err
    assert rewrite("--reverse", stdin=NEW).text == OLD
    assert vcs("map", "rewrite", "--map=b.map", stdin=OLD).text == NEW
    vcs("map", "rewrite", "--map=-", status=2)

    Path("c.map").write_text(f"{OLD} {OTHER_NEW}\n")
    assert OLD in rewrite("--map=c.map", stdin=text, status=1).err
    Path("c.map").write_text("# vcs-map 1 sha1 sha256\n")
    assert vcs("map", "rewrite", "--map=c.map", stdin=text).text == text


def test_in_place_keeps_modes_and_links():
    Path("dump").write_text(f"{OLD}\r\n" * 5000)
    Path("dump").chmod(0o640)
    Path("link").symlink_to("dump")
    Path("plain").write_text("no ids\n")
    untouched = Path("plain").stat().st_ino

    assert rewrite("--in-place", "link", "plain").out == b""

    assert Path("dump").read_bytes() == f"{NEW}\r\n".encode() * 5000
    assert Path("dump").stat().st_mode & 0o777 == 0o640
    assert Path("link").is_symlink()
    assert Path("plain").stat().st_ino == untouched
    assert not list(Path().glob(".vcs-*"))


def test_in_place_leaves_what_it_cannot_edit_whole():
    Path("d").mkdir()
    Path("d/text").write_text(f"{OLD}\n" * 5000)
    Path("d/binary").write_text(f"{OLD}\n" * 5000 + "\0")
    Path("d/linked").write_text(OLD)
    os.link("d/linked", "d/twin")
    before = files("d")

    assert "zero byte" in rewrite("-i", "d/binary", status=1).err
    for path, cause in (("d/linked", "hard links"), ("d", "no regular file"), ("d/absent", "d/absent")):
        assert cause in rewrite("-i", "d/text", path, status=1).err
    rewrite("-i", status=2)
    full_disk = 'trap "" XFSZ; ulimit -f 64; exec "$0" map rewrite --map=a.map -i d/text'
    assert "too large" in run("bash", "-c", full_disk, VCS, status=1).err

    assert files("d") | {".": None} == before | {".": None}
