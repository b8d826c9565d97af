"""`vcs log` prints what `git log` prints."""

import random
import time

import pytest

from support import git, vcs
from support.convert import convert


def assert_same(repo, *args):
    assert vcs("-C", repo, "log", *args).out == git("-C", repo, "log", "--no-notes", *args).out


@pytest.mark.parametrize("name", ["plain", "sha256", "shallow"])
@pytest.mark.parametrize(
    "args", ["", "--oneline", "-2", "-n 1 main^", "--max-count=0", "--all", "main^..", "main ^main^"]
)
def test_as_git(case, name, args):
    assert_same(case(name), *args.split())


@pytest.mark.parametrize("branch", ["no-author", "no-email", "no-blank-line", "nul", "crlf", "duplicate-parent"])
def test_odd_commits(case, branch):
    assert_same(case("odd-commits"), "-1", "--oneline", branch)
    assert_same(case("odd-commits"), "-1", branch)


def test_messages_and_dates():
    git("init", ".")
    for date, message in [("1700000000 -0330", "\n\ntwo\nlines  \n\n\tbodyé\tx\n\n\n"), ("86400 +1400", "")]:
        flags = ["--allow-empty", "--allow-empty-message", "--cleanup=verbatim", "-F-", f"--date=@{date}"]
        git("commit", *flags, stdin=message)

    assert_same(".")
    assert_same(".", "--oneline")


@pytest.mark.parametrize("zone", ["UTC", "XST3:30XDT"])
def test_date_formats(monkeypatch, zone):
    monkeypatch.setenv("TZ", zone)
    git("init", ".")
    hours = [-5, 3, 30, 50, 100, 24 * 20, 24 * 100, 24 * 366, 24 * 500, 24 * 4000]
    dates = [int(time.time()) - 3600 * n for n in hours]
    commit = "commit refs/heads/main\ncommitter T <t@example.com> {} {}\ndata 0\n"
    git("fast-import", "--quiet", stdin="".join(map(commit.format, dates, ["-0330", "+0545"] * 5)))

    names = "default relative human iso iso8601-strict rfc short raw unix local auto:iso"
    local = "human-local iso-local rfc2822-local raw-local"
    for name in [*names.split(), *local.split(), "format:%%z %-d|%s %z%Z %c", "format-local:%H %Z"]:
        git("config", "log.date", name)
        assert_same(".")
    for name in ["isoo", "format", ""]:
        git("config", "log.date", name)
        assert "log.date" in vcs("log", status=1).err


def test_encodings():
    git("init", ".")
    for encoding, message in [
        ("ISO-8859-1", "Grüße ".encode("latin-1") * 40),
        ("latin-1", b"K\xf6ln"),
        ("Shift_JIS", "日本語".encode("shift_jis")),
        ("EUC-JP", b"broken \xff\xff"),
        ("unheard-of", b"K\xf6ln"),
        ("UTF-8", "Köln".encode()),
        ("UTF-8", "not in Latin-1: €".encode()),
    ]:
        git("-c", f"i18n.commitEncoding={encoding}", "commit", "--allow-empty", "-F-", stdin=message)
    name = {"GIT_AUTHOR_NAME": "J\udcf6rg"}
    git("-c", "i18n.commitEncoding=ISO-8859-1", "commit", "--allow-empty", "-m", "Named", env=name)

    assert "Author: Jörg" in vcs("log").text
    assert_same(".")
    for key, value in [("commitEncoding", "ISO-8859-1"), ("logOutputEncoding", "EUC-JP"), ("logOutputEncoding", "")]:
        git("config", f"i18n.{key}", value)
        assert_same(".")
        assert_same(".", "--oneline")


def test_all_starts_from_every_work_tree():
    git("init", "main")
    git("-C", "main", "commit", "--allow-empty", "-m", "First")
    git("-C", "main", "worktree", "add", "--detach", "../linked")
    git("-C", "main", "checkout", "--detach")
    for tree in ["main", "linked"]:
        git("-C", tree, "commit", "--allow-empty", "-m", tree)

    for tree in ["main", "linked"]:
        assert len(vcs("-C", tree, "log", "--all", "--oneline").lines) == 3
        assert_same(tree, "--all")


def test_order_and_ranges_in_a_tangled_history():
    rng, stream = random.Random(1), ""
    for n in range(1, 120):
        parents = rng.sample(range(max(1, n - 12), n), min(n - 1, rng.choice([1, 1, 2, 3])))
        links = "".join(f"{'merge' if i else 'from'} :{parent}\n" for i, parent in enumerate(parents))
        who = f"Test <test@example.com> {1600000000 + n // 3} +0000"
        stream += f"commit refs/heads/c{n}\nmark :{n}\ncommitter {who}\ndata {len(str(n))}\n{n}\n{links}"
    git("init", ".")
    git("fast-import", "--quiet", stdin=stream)

    for _ in range(20):
        old, new, other = (f"c{rng.randrange(1, 120)}" for _ in range(3))
        assert_same(".", "--oneline", f"{old}..{new}", other)
    assert_same(".", "--oneline", "c119")


def test_old_ids_in_a_repository_that_git_cannot_open(case):
    convert("blake2b", case("plain"), "new")
    old = git("-C", case("plain"), "rev-parse", "--short", "topic/a").text

    assert vcs("-C", "new", "log", "--as=sha1", f"{old}..").out == git("-C", case("plain"), "log", f"{old}..").out


def test_unborn_branch():
    vcs("init", ".")

    assert "no commit yet" in vcs("log", status=1).err
