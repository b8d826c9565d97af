"""Files as editors and spreadsheets save them give the clean file's result, or a message that names the line.

test_config.py, test_ignore.py, test_sum.py and unit/map/test_text.c have the syntax of each kind.
"""

import hashlib
from pathlib import Path

import pytest

from support import git, vcs
from support.convert import ABSENT, convert, object_format, rev

NAME = "c0ffee" * 10 + "abcd"
OTHER_OLD, OTHER_NEW = "1a" * 20, "2b" * 32
DIGEST = hashlib.sha256(b"a").hexdigest()
CONFIG = "# mine\n[user]\n\tname = Jörg\n[core]\n\tabbrev = 12\n"


@pytest.mark.parametrize(
    "data",
    [
        f"\ufeffsha1,sha256\r\n{ABSENT.upper()},{NAME.upper()}\r\n,\r\n".encode(),
        f'Submodule ids\n\n"new";"old"\n"{OTHER_NEW}";"{OTHER_OLD}"\n"{NAME}";"{ABSENT}"'.encode(),
        f"# from the server\r\n\r\n{ABSENT}\t{NAME}\t# lib\r\n".encode("utf-16"),
        f"\ufeff# 表 \U0001f600 \udc00\n{ABSENT}\u00a0{NAME} # \ud83d".encode("utf-16-be", "surrogatepass"),
    ],
    ids=["spreadsheet", "titled-and-swapped", "powershell", "utf-16-beyond-ascii"],
)
def test_map(case, data):
    Path("names").write_bytes(data)
    convert("sha256", case("absent-gitlink"), "new", "--map=names")
    assert f"commit {NAME}" in git("-C", "new", "ls-tree", "-r", "HEAD").text


@pytest.mark.parametrize(
    "line",
    [ABSENT, f"{ABSENT},{NAME[:12]}", f"{ABSENT},{NAME},lib", f"{ABSENT},1.23457E+63", f"{OTHER_OLD},{NAME}"],
    ids=["missing-column", "abbreviated", "extra-column", "taken-for-a-number", "contradiction"],
)
def test_map_with_a_spoilt_line(case, line):
    Path("names").write_text(f"old,new\r\n{OTHER_OLD},{OTHER_NEW}\r\n\r\n{line}\r\n")
    assert "names, line 4" in vcs("convert", "--map=names", case("absent-gitlink"), "new", status=1).err
    assert not Path("new").exists()


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (CONFIG.replace("\n", "\r").encode(), "line 1: lines end in a bare carriage return"),
        (CONFIG.replace("\n", "\r").encode() + b"\n", "line 1: lines end in a bare carriage return"),
        (CONFIG.encode("utf-16"), "line 1: the file is UTF-16"),
        (CONFIG.encode() + "[a]\r\n".encode("utf-16-le"), "line 6"),
        (f"{CONFIG}\ufeff[a]\n".encode(), "line 6"),
        (CONFIG.replace(" = 12", "\t12").encode(), "line 5"),
    ],
    ids=["returns", "returns-and-newline", "utf-16", "utf-16-appended", "joined", "tab"],
)
def test_config_that_cannot_be_read(case, data, message):
    Path("mine").write_bytes(data)
    env = {"GIT_CONFIG_GLOBAL": Path("mine").resolve()}
    assert f"mine, {message}" in vcs("-C", case("plain"), "rev-parse", "--short", "HEAD", env=env, status=1).err


def test_config_from_windows_is_edited_as_it_is_read():
    git("init", "repo")
    git("-C", "repo", "commit", "--allow-empty", "-m", "first")
    old = rev("repo", "HEAD")
    config = Path("repo/.git/config")
    text = f"\ufeff{config.read_text()}\n{CONFIG}".replace("\n", " \r\n").rstrip()
    config.write_bytes(text.encode())
    vcs("convert", "--in-place", "repo")
    assert object_format("repo") == "sha256"
    assert git("-C", "repo", "config", "user.name").text == "Jörg"
    assert vcs("-C", "repo", "rev-parse", "--short", old).text == rev("repo", "HEAD")[:12]


@pytest.mark.parametrize(
    "line",
    ["sha256\tfile", "checksum  name", f"a  {DIGEST}", f"notes.txt\t{DIGEST}", f'"{DIGEST}","a"'],
    ids=["header", "spaced-header", "swapped-hexadecimal-name", "swapped", "quoted"],
)
def test_checksum_list_as_a_table(line):
    Path("a").write_text("a")
    Path("list").write_text(f"# sums\r\n{line}\r\n{DIGEST}  a\r\n")
    result = vcs("sum", "-c", "list")
    assert result.lines == ["a: OK"]
    assert "list: line 2" in result.err
    Path("list").write_text(f"{line}\r\n")
    assert "list: line 1" in vcs("sum", "-c", "list", status=1).err


@pytest.mark.parametrize("path", [".git/info/exclude", ".git/mine", "dir/.gitignore"])
def test_every_ignore_file_is_read_alike(path):
    git("init")
    git("config", "core.excludesFile", ".git/mine")
    Path("dir").mkdir()
    for name in ("a.o", "größe", "kept"):
        Path("dir", name).touch()
    text = "größe\r\n\r\n# kept\r\n*.o \r\n.gitignore"
    Path(path).write_text(text, encoding="utf-8-sig")
    assert vcs("add", "--dry-run", ".").lines == ["add 'dir/kept'"]
    Path(path).write_text(text, encoding="utf-16")
    assert f"{path}, line 1" in vcs("add", ".", status=1).err
    Path(path).write_bytes(b"*.o\n" + text.encode("utf-16-le"))
    assert f"{path}, line 2" in vcs("add", ".", status=1).err
    assert not git("ls-files").out
