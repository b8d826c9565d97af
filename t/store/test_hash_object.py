"""vcs hash-object"""

import os
import subprocess
from pathlib import Path

import pytest

from support import VCS, git, vcs

HELLO = {
    "sha1": "ce013625030ba8dba906f756967f9e9ca394464a",
    "sha256": "2cf8d83d9ee29543b34a87727421fdecb7e3f3a183d337639025de576db9ebb4",
    "blake2b": "70db830982e4759d236ea53d04143bc41b88d118986086d2fbd189f5ef5b9b4d",
    "highwayhash": "bf07f87b9a693f9b7c2ee5c4b68c345aa3911f97df13f23973bf26800b4f918f",
}
STREAM_SIZE = 16 << 20


@pytest.fixture(params=["sha1", "sha256"])
def in_repo(request):
    git("init", f"--object-format={request.param}")


@pytest.mark.parametrize("algorithm", HELLO)
def test_hello(algorithm):
    assert vcs("hash-object", f"--hash={algorithm}", "--stdin", stdin="hello\n").text == HELLO[algorithm]
    vcs("init", f"--hash={algorithm}")
    assert vcs("hash-object", "--stdin", stdin="hello\n").text == HELLO[algorithm]
    vcs("cat-file", "-e", HELLO[algorithm], status=1)
    assert vcs("hash-object", "-w", "--stdin", stdin="hello\n").text == HELLO[algorithm]
    assert vcs("cat-file", "blob", HELLO[algorithm]).out == b"hello\n"


def test_outside_a_repository():
    assert vcs("hash-object", "--stdin", stdin="hello\n").text == HELLO["sha256"]
    assert "repository" in vcs("hash-object", "-w", "--stdin", status=1).err


@pytest.mark.usefixtures("in_repo")
def test_files_and_lists_of_them():
    names = ["empty", "with space", "größe", 'new\n"line']
    for size, name in enumerate(names):
        Path(name).write_bytes(b"\0\r\n" * size)
    args = ("hash-object", *names, "--stdin")
    assert vcs(*args, "-w", stdin="first").out == git(*args, stdin="first").out
    listed = 'empty\r\nwith space\n"gr\\303\\266\\303\\237e"\n"new\\n\\"line"'
    ids = vcs("hash-object", "--stdin-paths", stdin=listed).lines
    assert ids == git("hash-object", *names).lines
    assert [git("cat-file", "blob", oid).out for oid in ids] == [Path(name).read_bytes() for name in names]


@pytest.mark.parametrize("size", [STREAM_SIZE, STREAM_SIZE + 12345])
def test_large_files_and_pipes(size):
    git("init")
    data = (b"0123456789abc" * (size // 13 + 1))[:size]
    Path("big").write_bytes(data)
    oid = git("hash-object", "big").text
    assert vcs("hash-object", "-w", "--stdin", "big", stdin=data).lines == [oid, oid]
    assert git("cat-file", "blob", oid).out == data
    assert vcs("cat-file", "-p", oid).out == data
    with open("big", "rb", buffering=0) as file:
        file.seek(5)
        rest = subprocess.check_output([VCS, "hash-object", "--stdin"], stdin=file)
    assert rest == git("hash-object", "--stdin", stdin=data[5:]).out


@pytest.mark.parametrize("name", ["plain", "sha256"])
def test_other_types(case, name):
    for kind in ("tree", "commit"):
        body = git("-C", case(name), "cat-file", kind, "HEAD").out
        oid = git("-C", case(name), "rev-parse", f"HEAD^{{{kind}}}").text
        assert vcs("-C", case(name), "hash-object", "-t", kind, "--stdin", stdin=body).text == oid


@pytest.mark.usefixtures("in_repo")
@pytest.mark.parametrize("kind", ["tree", "commit", "tag"])
def test_bad_syntax_needs_literally(kind):
    args = ("hash-object", "-t", kind, "--stdin")
    oid = git(*args, "--literally", stdin="nonsense").text
    assert "--literally" in vcs(*args, "-w", stdin="nonsense", status=1).err
    git("cat-file", "-e", oid, status=1)
    assert vcs(*args, "--literally", stdin="nonsense").text == oid


def test_refusals():
    git("init", "--object-format=sha1")
    os.mkdir("folder")
    assert "absent" in vcs("hash-object", "absent", status=1).err
    assert "folder" in vcs("hash-object", "folder", status=1).err
    assert "quoted" in vcs("hash-object", "--stdin-paths", stdin='"open', status=1).err
    assert "stores sha1" in vcs("hash-object", "-w", "--hash=sha256", "--stdin", status=1).err
    vcs("hash-object", "-t", "note", "--stdin", status=2)
    vcs("hash-object", "--stdin", "--stdin-paths", status=2)


def test_attributes_that_convert_need_no_filters():
    git("init")
    os.mkdir("sub")
    Path(".gitattributes").write_text("/sub/*.txt text\n")
    for name in ("sub/dos.txt", "dos.txt"):
        Path(name).write_bytes(b"line\r\n")
    Path("sub/unix.txt").write_bytes(b"line\n")
    assert "sub/dos.txt" in vcs("hash-object", "-w", "dos.txt", cwd="sub", status=1).err
    vcs("hash-object", "--stdin-paths", stdin="sub/dos.txt\n", status=1)
    assert git("count-objects").text.startswith("0 objects")
    for args in (("--no-filters", "dos.txt"), ("unix.txt",), ("../dos.txt",)):
        assert vcs("hash-object", *args, cwd="sub").out == git("hash-object", *args, cwd="sub").out


def test_paths_are_answered_one_by_one():
    vcs("init", "--hash=sha256", "--compat=sha1")
    Path("file").write_text("hello\n")
    argv = [VCS, "hash-object", "-w", "--stdin-paths"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as child:
        child.stdin.write("file\n")
        assert child.stdout.readline().strip() == HELLO["sha256"]
        assert vcs("rev-parse", HELLO["sha1"]).text == HELLO["sha256"]
    assert child.returncode == 0


def test_files_before_a_failure_count():
    Path("file").write_text("hello\n")
    assert vcs("hash-object", "file", "absent", status=1).text == HELLO["sha256"]
