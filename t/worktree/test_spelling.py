"""core.ignoreCase and core.precomposeUnicode, which git sets on a Mac."""

import os
import shutil
from pathlib import Path

import pytest

from support import git, run, vcs


def write(*paths):
    for path in map(Path, paths):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(bytes(path) + b"\n")


def start(*paths):
    git("init", ".")
    write(*paths)
    git("add", "-A")
    git("commit", "-m", "First")
    git("config", "core.ignoreCase", "true")
    git("config", "core.precomposeUnicode", "true")


def test_status_and_add_ignore_case_as_git():
    start("README", "dir/sub/old", "dir-x", "dir.y/z")
    write("readme", "DIR/SUB/OLD", "DIR/SUB/new", "Dir/fresh/new", "other/new")

    for untracked in ["-unormal", "-uall"]:
        assert vcs("status", "-s", untracked).out == git("status", "-s", untracked).out
    vcs("add", "-A")
    assert git("diff", "--cached", "--name-only").lines == ["dir/fresh/new", "dir/sub/new", "other/new"]


@pytest.mark.parametrize("paths", [("new", "NEW"), ("dir/a", "DIR/a/b")])
def test_add_refuses_two_files_that_would_be_one(paths):
    start("dir/old")
    write(*paths)

    assert "core.ignoreCase" in vcs("add", "-A", status=1).err
    assert git("ls-files").lines == ["dir/old"]


def test_checkout_renames_by_case_and_refuses_twins():
    start("README")
    git("config", "core.ignoreCase", "false")
    git("checkout", "-b", "both")
    write("readme")
    git("add", "readme")
    git("commit", "-m", "Both")
    git("checkout", "-b", "lower")
    git("rm", "README")
    git("commit", "-m", "Lower")
    git("checkout", "main")
    git("config", "core.ignoreCase", "true")

    assert "core.ignoreCase" in vcs("checkout", "-f", "both", status=1).err
    Path("readme").write_text("the only copy")
    vcs("checkout", "lower", status=1)
    # One file under both names, as a Mac would show it.
    os.remove("readme")
    os.link("README", "readme")
    vcs("checkout", "lower")
    assert Path("readme").read_text() == "readme\n"
    assert not git("status", "-s").out


def test_refs_that_differ_only_in_case():
    start("file")
    git("branch", "topic/a")

    for name in ["Main", "MAIN/x", "Topic", "Topic/A"]:
        assert "core.ignoreCase" in vcs("update-ref", f"refs/heads/{name}", "HEAD", status=1).err
    assert "core.ignoreCase" in vcs("update-ref", "-d", "refs/heads/Main", status=1).err
    vcs("checkout", "-b", "Topic/b")
    vcs("update-ref", "refs/heads/main", "HEAD")
    assert git("branch", "--format=%(refname:short)").lines == ["Topic/b", "main", "topic/a"]


def test_conversion_in_place_and_the_bridge_keep_working():
    git("init", "--bare", "server.git")
    git("clone", "server.git", "clone")
    os.chdir("clone")
    start("Grüße")
    git("push", "origin", "main", "main:Köln", "main:fix", "main:Fix")

    vcs("convert", "--hash=sha256", "--in-place")
    git("remote", "set-url", "origin", f"vcs::{Path('../server.git').resolve()}")
    git("commit", "--allow-empty", "-m", "Second")
    git("push", "origin", "main:Köln")
    git("fetch")
    assert git("config", "--get-regexp", "ignorecase|precompose").text.split()[1::2] == ["true", "true"]
    assert git("-C", "../server.git", "rev-parse", "Köln").out == vcs("rev-parse", "--as=sha1", "origin/Köln").out
    assert not vcs("status", "-s").out


def test_names_are_precomposed(tmp_path, monkeypatch):
    """glibc lacks UTF-8-MAC, so Latin-1 stands in for it."""
    listed, composed = os.fsdecode(b"\xe4"), "ä"
    (tmp_path / "gconv-modules").write_text("alias UTF-8-MAC// ISO-8859-1//\n")
    os.mkdir("repo")
    os.chdir("repo")
    start("file")
    write(listed, f"dir/{listed}")
    assert vcs("status", "-z").out == git("status", "-z").out
    monkeypatch.setenv("GCONV_PATH", str(tmp_path))
    if not shutil.which("iconv") or run("iconv", "-fUTF-8-MAC", "-tUTF-8", stdin=listed, status=None).status:
        pytest.skip("needs glibc's iconv")

    assert vcs("status", "-z", "-uall").text.split("\0") == [f"?? dir/{composed}", f"?? {composed}", ""]
    assert vcs("status", "-z", listed).text == f"?? {composed}\0"
    vcs("update-ref", f"refs/tags/{listed}", "HEAD")
    assert git("tag").lines == [composed]
    git("tag", "-d", composed)

    # A link stands for the second name by which macOS opens a file.
    git("update-ref", "--create-reflog", f"refs/tags/{listed}", "HEAD")
    os.link(f".git/refs/tags/{listed}", f".git/refs/tags/{composed}")
    vcs("convert", "--hash=sha256", "--in-place")
    assert git("tag").lines == [composed]
    git("reflog", "exists", f"refs/tags/{composed}")

    git("config", "core.precomposeUnicode", "false")
    assert vcs("status", "-z", listed).text == f"?? {listed}\0"
