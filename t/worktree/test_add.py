"""`vcs add` leaves the index as stock git does."""

import os
from pathlib import Path

import pytest

from support.commands import git, vcs
from support.record import CONFLICT, Twins, shell

FILES = """
mkdir -p dir/deep empty build
echo a >a.c; echo b >dir/b.c; echo c >dir/deep/c.h; echo d >dir.c; : >nothing; echo s >'sp ace é'
echo x >run; chmod +x run; ln -s dir link; ln -s nowhere dangling
printf '*.o\\n!keep.o\\nbuild/\\n' >.gitignore; echo o >a.o; echo o >keep.o; echo o >build/out
"""
CHANGES = """
git add .; git commit -qm first
echo more >>a.c; rm dir/b.c; chmod -x run; echo new >dir/new.c; touch dir.c
rm link; echo file >link; rm nothing; ln -s a.c nothing
"""
NESTED = "git init -q --object-format=$(git rev-parse --show-object-format) sub; echo s >sub/s"
NESTED_COMMIT = "git -C sub add .; git -C sub commit -q --allow-empty -m sub"


@pytest.fixture
def twins():
    twins = Twins("--object-format=sha256")
    twins.prepare(FILES)
    return twins


def add(twins, *args, **options):
    actual, expected = twins.both("add", "-v", *args, **options)
    assert actual.out == expected.out
    return actual


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_everything(algorithm):
    twins = Twins(f"--object-format={algorithm}")
    twins.prepare(FILES)
    assert "add 'dir/deep/c.h'" in add(twins, "-A").lines
    twins.prepare(CHANGES)
    assert "remove 'dir/b.c'" in add(twins, "-A").lines
    git("fsck", "--strict", cwd=twins.ours)


@pytest.mark.parametrize(
    ("within", "args"),
    [
        (".", ["-u"]),
        (".", ["-n", "."]),
        (".", ["*.c", ":!dir.c"]),
        (".", ["dir/b.c", "empty"]),
        (".", ["-f", "."]),
        ("dir", ["."]),
        ("dir", ["-A"]),
        ("dir", ["../a.c", "new.c"]),
    ],
)
def test_selection(twins, within, args):
    twins.prepare(CHANGES)
    assert add(twins, *args, within=within).out


def test_dry_run_stores_nothing(twins):
    add(twins, "-n", ".")
    assert git("cat-file", "--batch-check", "--batch-all-objects", cwd=twins.ours).out == b""


def test_named_ignored_paths_are_refused_and_the_rest_added(twins):
    result = add(twins, "a.o", "build/out", "a.c", status=1)
    assert "a.o is ignored" in result.err
    assert "build/ is ignored" in result.err
    add(twins, "-f", "build/out")


@pytest.mark.parametrize(
    ("script", "path", "complaint"),
    [
        ("", "absent", "did not match"),
        ("", "link/b.c", "beyond the symbolic link"),
        ("", "../outside", "outside"),
        ("mkdir .GIT; echo x >.GIT/x", ".", "invalid path '.GIT/x'"),
        ("echo x >'git~1'", ".", "invalid path"),
        ("ln -s a.c .gitmodules", ".", "invalid path"),
        (NESTED, ".", "does not have a commit"),
        (f"{NESTED}; {NESTED_COMMIT}; git add sub", "sub/s", "in the submodule"),
        ("git add a.c; rm a.c; mkfifo a.c", "a.c", "only files"),
        (": >.git/index.lock", "a.c", "index.lock"),
    ],
)
def test_refusals_stage_nothing(twins, script, path, complaint):
    twins.prepare(script)
    assert complaint in twins.both("add", "run", path, status=1)[0].err


@pytest.mark.parametrize("path", [".", "a.c/in", "*r"])
def test_files_and_directories_swap(twins, path):
    twins.prepare("git add .; rm -r a.c dir; mkdir a.c; echo in >a.c/in; echo file >dir")
    twins.both("add", path)


def test_conflicts_are_resolved_and_remembered():
    twins = Twins()
    twins.prepare(CONFLICT + "echo merged >both; rm gone")
    add(twins, "both")
    add(twins, "-u")
    git("checkout", "--merge", "both", cwd=twins.ours)
    assert "<<<<<<<" in (twins.ours / "both").read_text()


def test_nested_repository_becomes_a_gitlink(twins):
    twins.prepare(f"{NESTED}; {NESTED_COMMIT}")
    assert "embedded repository" in twins.both("add", ".")[0].err
    twins.prepare(NESTED_COMMIT)
    assert add(twins, "-u").lines == ["add 'sub'"]


def test_index_flags_and_untrusted_modes(twins):
    twins.prepare("""
        git add run dir.c; git add -N a.c nothing; git update-index --skip-worktree dir.c; rm dir.c
        git config core.fileMode false; chmod -x run; echo y >>run; chmod +x keep.o""")
    twins.both("add", "-A")
    assert "skip-worktree" in twins.both("add", "dir.c", status=1)[0].err


def test_conversion_stops_it(twins):
    shell("echo '*.txt text' >.gitattributes; printf 'a\\r\\n' >dos.txt", twins.ours)
    assert "dos.txt" in vcs("add", ".", cwd=twins.ours, status=1).err
    assert git("ls-files", cwd=twins.ours).out == b""


@pytest.mark.parametrize("algorithm", ["sha1", "sha256"])
def test_many_files_make_one_pack_and_a_large_one_streams(algorithm):
    git("init", f"--object-format={algorithm}", ".")
    names = sorted(f"file{number}" for number in range(300))
    for number, name in enumerate(names):
        Path(name).write_text(f"{number % 200}\n" * (number % 200) * 50)
    os.truncate(names[0], (16 << 20) + 1)
    vcs("add", "--threads=3", ".")
    assert git("ls-files", "--format=%(objectname)").lines == git("hash-object", *names).lines
    assert len(list(Path(".git/objects/pack").glob("*.pack"))) == 1
    assert len(list(Path(".git/objects").glob("??/*"))) <= 1
    git("fsck", "--strict")


def test_usage():
    assert "nothing specified" in vcs("add", status=2).err
    vcs("add", "-A", "-u", status=2)
    git("init", "--bare", ".")
    assert "work tree" in vcs("add", "-A", status=1).err
