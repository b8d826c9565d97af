"""`vcs checkout` beside stock git, each in its own copy of one repository."""

import os
import random
import shutil
from pathlib import Path

import pytest

from support.commands import GIT, VCS, git, needs_git, run, vcs

HISTORY = """
echo same >same; echo 1 >edited; echo 1 >gone; echo 1 >tool; echo 1 >swap; ln -s same link
mkdir -p deep/er; echo 1 >deep/er/file
$0 add -A; $0 commit -qm first; $0 checkout -qb other
rm -r gone swap link deep; echo 2 >edited; chmod +x tool; echo 2 >new; echo 2 >link; ln -s same deep
mkdir swap; echo 2 >swap/file
$0 add -A; $0 commit -qm second; $0 checkout -q main
"""
FORMATS = [
    "--object-format=sha1",
    "--object-format=sha256",
    pytest.param("--ref-format=reftable", marks=needs_git(2, 45)),
]


def work_tree(top):
    found = {}
    for path in Path(top).rglob("*"):
        name = path.relative_to(top)
        if name.parts[0] != ".git":
            data = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            found[str(name)] = (path.lstat().st_mode, data)
    return found


def state(top):
    script = """git ls-files -sv; git --no-optional-locks status --porcelain; git symbolic-ref -q HEAD
        git show-ref --head; git log -g --all --format='%gD %H %gs' | sort"""
    return work_tree(top), shell(script.replace("git ", "$0 "), top).lines


def shell(script, top, program=GIT):
    return run("sh", "-c", script, program, cwd=top)


def make_twins(option="--object-format=sha1", prepare=":"):
    git("init", "-q", option, "ours")
    shell(f"set -e; $0 config advice.detachedHead false\n{HISTORY}\n{prepare}", "ours")
    shutil.copytree("ours", "theirs", symlinks=True)
    git("update-index", "-q", "--refresh", cwd="theirs", status=None)


def both(*args):
    expected = git("checkout", *args, cwd="theirs", status=None)
    actual = vcs("checkout", *args, cwd="ours", status=min(expected.status, 1))
    assert state("ours") == state("theirs"), args
    if not expected.status:
        assert (actual.out, actual.err) == (expected.out, expected.err), args
    return actual


@pytest.mark.parametrize("option", FORMATS)
def test_moves_of_head(option):
    make_twins(option, "$0 tag -am tag v1 other")
    for args in (
        "other",
        "other",
        "-",
        "v1",
        "other~1",
        "-",
        "-b topic",
        "-b t2 v1",
        "--detach",
        "-q main",
        "HEAD",
        "",
    ):
        both(*args.split())
    for args in ("-b topic", "-b a..b", "-b topic/x", "nowhere", "main^{tree}"):
        both(*args.split())
    git("fsck", "--strict", cwd="ours")


@pytest.mark.parametrize(
    "prepare",
    [
        "echo x >same; echo y >added; $0 add added",
        "rm same edited",
        "$0 rm -q same gone",
        "echo x >edited",
        "echo x >edited; $0 add edited",
        "echo 2 >edited; $0 add edited; echo x >edited",
        "$0 rm -q edited",
        "echo x >gone",
        "echo x >new",
        "echo x >new; $0 add -N new",
        "echo x >deep/er/mine",
        "mkdir -p new/empty",
        "rm same; ln -s tool same",
        "rm .git/index; rm -r *",
    ],
)
def test_local_changes(prepare):
    make_twins(prepare=prepare)
    both("other")
    both("-f", "other")


def test_paths():
    make_twins(prepare="echo x >edited; echo x >same; rm -r deep")
    for args in ("edited", "-- deep", "other edited new", "other -- swap", "main -- s*", "-- absent", "other -- ."):
        both(*args.split())


def test_gitlinks():
    add_gitlink = "$0 update-index --add --cacheinfo 160000,$($0 rev-parse @),m/sub"
    make_twins(prepare=f"$0 checkout -qb sub; {add_gitlink}; $0 commit -qm sub")
    both("main")
    both("sub")
    assert not os.listdir("ours/m/sub")
    both("other")


def test_skip_worktree_entry_stays_absent():
    make_twins(prepare="$0 update-index --skip-worktree edited; rm edited")
    vcs("checkout", "other", cwd="ours")
    assert not Path("ours/edited").exists()
    assert git("ls-files", "-t", "edited", cwd="ours").text == "S edited"
    git("diff", "--cached", "--exit-code", cwd="ours")


def test_commits_left_behind():
    make_twins(prepare="$0 checkout -q --detach; for n in 1 2; do $0 commit -qm $n --allow-empty; done")
    tip = git("rev-parse", "HEAD", cwd="ours").text
    warning = vcs("checkout", "main", cwd="ours").err
    assert "leaving 2 commits behind" in git("checkout", "main", cwd="theirs").err
    assert "leaving 2 commits behind" in warning
    assert tip in warning


def test_unborn_branch():
    for top in ("ours", "theirs"):
        git("init", "-q", top)
    assert vcs("checkout", "-b", "first", cwd="ours").err == git("checkout", "-b", "first", cwd="theirs").err
    assert git("symbolic-ref", "HEAD", cwd="ours").text == "refs/heads/first"


@pytest.mark.parametrize("option", FORMATS)
def test_branch_of_another_work_tree(option):
    make_twins(option)
    git("worktree", "add", "../linked", "other", cwd="ours")
    assert "already checked out" in vcs("checkout", "other", cwd="ours", status=1).err
    assert "already checked out" in vcs("checkout", "main", cwd="linked", status=1).err
    vcs("checkout", "--detach", "main", cwd="linked")
    vcs("checkout", "other", cwd="ours")


def test_hook():
    make_twins(
        prepare="""printf '#!/bin/sh\\necho "$@" >>calls\\n' >hook; chmod +x hook; mv hook .git/hooks/post-checkout"""
    )
    both("other")
    both("--", "same")
    vcs("checkout", "--no-verify", "main", cwd="ours")
    assert len(Path("ours/calls").read_text().splitlines()) == 2


def test_blake2b_with_many_and_large_files():
    make_twins()
    vcs("init", "--hash=blake2b", "-b", "main", "b")
    shell(f"set -e\n{HISTORY}", "b", VCS)
    assert work_tree("b") == work_tree("theirs")
    vcs("checkout", "-b", "big", cwd="b")
    Path("b/large").write_bytes(random.Random(1).randbytes(1024) * 17000)
    for number in range(400):
        Path(f"b/deep/{number % 3}").mkdir(exist_ok=True)
        Path(f"b/deep/{number % 3}/{number}").write_text(str(number))
    shell("$0 add -A && $0 commit -qm big", "b", VCS)
    expected = work_tree("b")
    vcs("checkout", "main", cwd="b")
    assert work_tree("b") == work_tree("theirs")
    vcs("checkout", "big", cwd="b")
    assert work_tree("b") == expected
