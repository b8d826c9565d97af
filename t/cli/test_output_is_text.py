"""Names, paths and messages cannot act on a terminal or break JSON, while a program still gets their bytes."""

import contextlib
import json
import os
import pty
import re
import shutil
import subprocess
import tty
from pathlib import Path
from xml.etree import ElementTree

import pytest

from support import VCS, git, vcs
from support.commands import SANITIZER_REPORT
from support.convert import ABSENT

# A ref name may hold these: the one-character CSI, a right-to-left override, and a byte that is not UTF-8.
REF = "größe\u009b2J\u202e\udcff"
TEXT = REF + "\x1b]0;title\a\r\b<&"
SHOWN = r"\302\2332J\342\200\256\377"
ACTIVE = re.compile("[\x01-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def on_terminal(*args, cwd=None, stdin=""):
    """Standard output, which is a terminal, and standard error."""
    ours, theirs = pty.openpty()
    tty.setraw(theirs)
    pipe, out = subprocess.PIPE, b""
    with subprocess.Popen([VCS, *args], cwd=cwd, stdin=pipe, stdout=theirs, stderr=pipe) as child:
        os.close(theirs)
        child.stdin.write(os.fsencode(stdin))
        child.stdin.close()
        with contextlib.suppress(OSError):  # how Linux says that the other end is closed
            while chunk := os.read(ours, 4096):
                out += chunk
        err = child.stderr.read()
    os.close(ours)
    assert child.returncode in (0, 1, 3), err
    assert not SANITIZER_REPORT.search(err.decode(errors="replace"))
    return out, err


def assert_inert(data):
    text = data.decode()
    assert not ACTIVE.search(text)
    assert SHOWN in text


def write_object(repo, kind, body):
    return git("-C", repo, "hash-object", "--literally", "-w", "--stdin", "-t", kind, stdin=body).text


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    repo = tmp_path_factory.mktemp("odd") / "repo"
    git("init", "-b", REF, repo)
    git("-C", repo, "config", "core.quotePath", "false")
    (repo / TEXT).write_text(TEXT, errors="surrogateescape")
    git("-C", repo, "add", ".")
    git("-C", repo, "update-index", "--add", "--cacheinfo", "160000", ABSENT, "lib" + TEXT)
    (repo / ("lib" + TEXT)).mkdir()
    person = f"{REF}\x1b[2J <{REF}@example.com> 1600000000 +0000"
    signature = "-----BEGIN SSH SIGNATURE-----\n-----END SSH SIGNATURE-----\n"
    folded = signature.replace("\n", "\n ", 1)
    headers = f"tree {git('-C', repo, 'write-tree').text}\nauthor {person}\ncommitter {person}\n"
    commit = write_object(repo, "commit", f"{headers}{TEXT} value\ngpgsig {folded}\n{TEXT}\n\n{TEXT}\n")
    tag = write_object(repo, "tag", f"object {commit}\ntype commit\ntag {REF}\ntagger {person}\n\n{TEXT}\n{signature}")
    git("-C", repo, "update-ref", "HEAD", commit)
    git("-C", repo, "update-ref", f"refs/tags/tag{REF}", tag)
    git("-C", repo, "branch", "other" + REF)
    git("-C", repo, "branch", "--set-upstream-to", "other" + REF)
    git("-C", repo, "config", "gpg.ssh.allowedSignersFile", os.devnull)
    (repo / TEXT).write_text("changed")
    (repo / ("new" + TEXT)).touch()
    return repo


@pytest.fixture
def repo(original):
    return shutil.copytree(original, Path("in" + TEXT).resolve())


@pytest.mark.parametrize(
    "args",
    [
        ("add", "--verbose", "."),
        ("cat-file", "-p", "HEAD:"),
        ("checkout", "other" + REF),
        ("commit", "-a", "-m", TEXT),
        ("convert", "--missing=pad", ".", "../to" + TEXT),
        ("convert", "--missing=pad", "--in-place", "."),
        ("init", TEXT + "new"),
        ("log",),
        ("log", "--oneline"),
        ("ls-tree", "HEAD"),
        ("ls-tree", "-z", "HEAD"),
        ("rev-parse", "--abbrev-ref", "HEAD"),
        ("rev-parse", "--show-toplevel"),
        ("rev-parse", "HEAD", "--", TEXT),
        ("show-ref", "--dereference"),
        ("status",),
        ("status", "--short", "--branch"),
        ("status", "-z"),
        ("sum", TEXT),
        ("sum", "--tag", TEXT),
        ("symbolic-ref", "HEAD"),
        ("verify-commit", "--verbose", "HEAD"),
        ("verify-tag", "--verbose", "tag" + REF),
    ],
    ids=lambda args: " ".join(arg for arg in args if REF not in arg),
)
def test_results(repo, args):
    out, err = on_terminal(*args, cwd=repo)
    assert_inert(out)
    assert not ACTIVE.search(err.decode())


def test_results_about_input(repo):
    assert_inert(on_terminal("cat-file", "--batch-check", cwd=repo, stdin=f"{TEXT}\n")[0])
    assert_inert(on_terminal("cat-file", "--batch-check=%(rest)", cwd=repo, stdin=f"HEAD {TEXT}\n")[0])
    assert_inert(on_terminal("sum", "--check", cwd=repo, stdin=vcs("sum", TEXT, cwd=repo).out)[0])


def test_results_about_other_repositories(repo):
    vcs("convert", "--missing=pad", repo, "new")
    assert_inert(on_terminal("map", "export", "--format=notes", "--ref=refs/notes/" + REF, cwd="new")[0])
    assert_inert(on_terminal("rev-parse", "--git-dir", cwd=repo / ".git/refs")[0])


def test_messages(repo):
    assert_inert(on_terminal("convert", ".", "../new", cwd=repo)[1])
    assert_inert(on_terminal("checkout", "absent" + TEXT, cwd=repo)[1])
    (repo / ".git/refs/heads" / ("broken" + REF)).write_text(ABSENT + "\n")
    assert_inert(b"".join(on_terminal("fsck", cwd=repo)))


def test_a_name_cannot_add_a_line():
    git("init")
    Path("a'\nadd 'b").touch()
    assert on_terminal("add", "--dry-run", ".")[0] == b"add 'a'\\nadd 'b'\n"


@pytest.mark.parametrize(
    "args", [("cat-file", "commit", "HEAD"), ("cat-file", "-p", "HEAD:" + TEXT)], ids=["commit", "blob"]
)
def test_objects_stay_raw(repo, args):
    assert on_terminal(*args, cwd=repo)[0] == git(*args, cwd=repo).out


def test_a_program_gets_the_bytes(repo):
    for args in (
        ("add", "--dry-run", "."),
        ("ls-tree", "-z", "HEAD"),
        ("rev-parse", "--show-toplevel", "--abbrev-ref", "HEAD"),
        ("show-ref", "--dereference"),
        ("status", "-z"),
        ("symbolic-ref", "HEAD"),
    ):
        assert vcs(*args, cwd=repo).out == git(*args, cwd=repo).out


@pytest.mark.parametrize(
    "args",
    [
        ("convert", ".", "../new"),
        ("convert", "--missing=pad", ".", "../to" + TEXT),
        ("verify-tag", "tag" + REF),
    ],
    ids=["refused", "converted", "verify-tag"],
)
def test_json(repo, args):
    text = on_terminal(*args, "--json", cwd=repo)[0].decode()
    assert not ACTIVE.search(text)
    assert REF.replace("\udcff", "\ufffd") in json.dumps(json.loads(text), ensure_ascii=False)


def test_csv_and_charts_hold_nothing_from_the_repository(repo):
    rows = vcs("bench", "repo", "--hash=sha256", "--seconds=0", "--csv", "--svg=chart.svg", repo).out.decode()
    assert "sha256" in rows
    for text in (rows, "".join(ElementTree.parse("chart.svg").getroot().itertext())):
        assert "größe" not in text
        assert not ACTIVE.search(text)
