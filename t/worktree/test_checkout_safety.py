"""What `vcs checkout` refuses, on trees made by hand. A refusal changes nothing, in or around the work tree."""

import hashlib
import os
import zlib
from pathlib import Path

import pytest

from support.commands import git, vcs
from support.state import files

FILE, LINK, TREE = "100644", "120000", "40000"


def store(kind, body):
    return git("-C", "work", "hash-object", "-w", "--literally", "-t", kind, "--stdin", stdin=body).text


def tree(*entries):
    """An entry is (mode, name, text), or for a directory (TREE, name, entry, ...)."""
    body = b""
    for mode, name, *content in entries:
        oid = tree(*content) if mode == TREE else store("blob", content[0])
        body += f"{mode} {name}\0".encode() + bytes.fromhex(oid)
    return store("tree", body)


def commit(*entries):
    return git("-C", "work", "commit-tree", "-m", "made", tree(*entries)).text


def checkout(*args, **options):
    return vcs("-C", "work", "checkout", *args, **options)


def write(name, text="mine"):
    path = Path("work", name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def refused(*args):
    def contents():
        return {name: (mode, digest) for name, (mode, _, digest) in files(".").items()}

    before = contents()
    result = checkout(*args, status=1)
    assert contents() == before
    return result.err


def loose(text):
    oid = store("blob", text)
    return Path("work/.git/objects", oid[:2], oid[2:])


@pytest.fixture(autouse=True)
def repository(start_in_tmp_path):
    git("init", "-q", "work")
    os.mkdir("outside")
    write("kept", "kept")
    git("-C", "work", "add", ".")
    git("-C", "work", "commit", "-qm", "first")


@pytest.mark.parametrize(
    "name",
    [
        "..",
        ".",
        "",
        "../outside",
        "a/b",
        ".git",
        ".GiT",
        ".git. ",
        "git~1",
        ".git::$X",
        ".g\u200cit",
        "a\\.git",
        "n" * 256,
    ],
)
def test_bad_names(name):
    bad = commit((TREE, name, (FILE, "file", "x")))
    for args in ([bad], ["-f", bad], ["-f", bad, "--", "."]):
        error = refused(*args)
        assert "invalid path" in error or "vcs fsck" in error


@pytest.mark.parametrize(
    ("entries", "cause"),
    [
        (
            [(LINK, "a", "../outside"), (FILE, "a.b", ""), (TREE, "a", (FILE, "file", "x"))],
            "both a file and a directory",
        ),
        ([(LINK, "a", "../outside/file"), (FILE, "a", "x")], "twice"),
        ([(LINK, ".gitmodules", "kept")], "symbolic link"),
        ([(LINK, "a", "x\0y")], "NUL"),
        ([(FILE, ".gitattributes", "*.txt eol=crlf"), (FILE, "a.txt", "x\n")], "line-end"),
    ],
)
def test_bad_trees(entries, cause):
    assert cause in refused("-f", commit(*entries))


@pytest.mark.parametrize("path", [b"../outside/x", b".git/hooks/x"])
def test_bad_index(path):
    write("placeholders")
    git("-C", "work", "add", "placeholders")
    git("-C", "work", "rm", "-q", "kept")
    index = Path("work/.git/index")
    body = index.read_bytes()[:-20].replace(b"placeholders", path)
    index.write_bytes(body + hashlib.sha1(body).digest())
    assert "invalid path" in refused("--", ".")
    assert "invalid path" in refused("-f", "main")


def test_link_and_directory_that_differ_in_case():
    checkout(commit((LINK, "A", "../outside"), (TREE, "a", (FILE, "file", "x"))), status=None)
    assert not os.listdir("outside")


def test_links_in_the_work_tree_are_not_followed():
    target = commit((TREE, "dir", (FILE, "file", "x")))
    Path("outside/file").write_text("mine")
    os.symlink("../outside", "work/dir")
    assert "dir\n" in refused(target)
    checkout("-f", target)
    assert Path("work/dir/file").read_text() == "x"
    os.rename("work/dir", "moved")
    os.symlink("../outside", "work/dir")
    refused("--", "dir")
    checkout("main")
    assert Path("outside/file").read_text() == "mine"


def test_git_directory_under_another_name():
    os.mkdir("work/in")
    git("-C", "work", "init", "-q", "--separate-git-dir", "in/meta")
    for entry in (
        (TREE, "in", (TREE, "meta", (FILE, "config", ""))),
        (TREE, "in", (FILE, "meta", "")),
        (FILE, "in", ""),
    ):
        assert "git directory" in refused("-f", commit(entry))


def test_everything_in_the_way_is_listed():
    target = commit((FILE, "dir", ""), (FILE, "ignored", ""), (FILE, "kept", "new"), (TREE, "staged", (FILE, "x", "")))
    write(".git/info/exclude", "ignored")
    for name in ("dir/a", "dir/b/c", "ignored", "kept", "staged"):
        write(name)
    git("-C", "work", "add", "staged")
    listed = [line.strip() for line in refused("-b", "new", target).splitlines() if line.startswith(" ")]
    assert listed == ["kept", "staged", "dir/a", "dir/b/c", "ignored"]
    for name in ("dir", "ignored"):
        assert "untracked" in refused(target, "--", name)
    assert "local changes" in refused(target, "--", "staged/x")
    checkout("-f", target)
    assert git("-C", "work", "status", "--porcelain").text == ""


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_edits_hidden_from_status(flag):
    git("-C", "work", "update-index", flag, "kept")
    write("kept")
    assert "kept\n" in refused(commit((FILE, "kept", "new")))


def test_nested_repository_survives_force():
    git("init", "-q", "work/dir/nested")
    assert "repository in dir/nested" in refused("-f", commit((FILE, "dir", "")))


def test_missing_blob():
    target = commit((FILE, "a", "there"), (FILE, "b", "lost"))
    loose("lost").unlink()
    assert "cannot check out b" in refused(target)


def test_damaged_blob_replaces_nothing_and_the_switch_resumes():
    target = commit((FILE, "a", "fine"), (FILE, "kept", "good"))
    path = loose("good")
    path.unlink()
    path.write_bytes(zlib.compress(b"blob 4\0evil"))
    assert "damaged" in checkout(target, status=1).err
    assert Path("work/kept").read_text() == "kept"
    path.unlink()
    store("blob", "good")
    checkout(target)
    assert git("-C", "work", "status", "--porcelain").text == ""


def test_merge_in_progress():
    write(".git/MERGE_HEAD", commit() + "\n")
    assert "merge is in progress" in refused("-b", "new")
