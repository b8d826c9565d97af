"""`vcs log` prints what `git log` prints."""

import random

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
