"""vcs cat-file"""

import subprocess
from pathlib import Path

import pytest

from support import VCS, git, vcs

ALL = ("--batch", "--batch-all-objects")


def agree(repo, *args, **options):
    __tracebackhide__ = True
    assert vcs("-C", repo, "cat-file", *args, **options).out == git("-C", repo, "cat-file", *args, **options).out


def one_of_each_type(repo):
    lines = git("-C", repo, "cat-file", "--batch-check=%(objecttype) %(objectname)", "--batch-all-objects").lines
    return dict(map(str.split, lines))


def records(output):
    found, at = [], 0
    while at < len(output):
        start = output.index(b"\n", at) + 1
        end = start + int(output[at:start].split()[2]) + 1
        found.append(output[at:end])
        at = end
    return sorted(found)


@pytest.mark.parametrize("name", ["plain", "sha256"])
def test_single_objects(case, name):
    for kind, oid in one_of_each_type(case(name)).items():
        for mode in ("-t", "-s", "-e", "-p", kind):
            agree(case(name), mode, oid)
    agree(case(name), "tree", "HEAD")


def test_odd_trees_are_listed_as_git_does(case):
    for branch in git("-C", case("odd-trees"), "for-each-ref", "--format=%(refname)").lines:
        agree(case("odd-trees"), "-p", f"{branch}^{{tree}}")


@pytest.mark.parametrize("quote_path", ["true", "false"])
def test_names_are_quoted(quote_path):
    git("init")
    git("config", "core.quotePath", quote_path)
    for name in ("größe", "tab\t", 'say "\\"', "\x1b\x7f"):
        Path(name).touch()
    git("add", ".")
    agree(".", "-p", git("write-tree").text)


@pytest.mark.parametrize("name", ["plain", "sha256", "mixed", "alternates", "ref-delta", "empty"])
def test_all_objects(case, name):
    repo = case(name)
    agree(repo, *ALL)
    agree(repo, "--batch-check", "--batch-all-objects")
    assert records(vcs("-C", repo, "cat-file", *ALL, "--unordered").out) == records(
        git("-C", repo, "cat-file", *ALL).out
    )
    names = ("-C", repo, "cat-file", "--batch-check=%(objectname)", "--batch-all-objects")
    assert sorted(vcs(*names, "--unordered").lines) == git(*names).lines


@pytest.mark.parametrize(
    "flags",
    [
        ["--batch"],
        ["--batch-check", "--buffer"],
        ["--batch-check=%(objectname)"],
        ["--batch-check=%(objectsize) 100%% %x [%(rest)] %"],
        ["--batch=%(objecttype)"],
    ],
)
def test_batches(case, flags):
    lines = f"HEAD\nHEAD^{{tree}}\r\nnowhere\n\nHEAD \t more words\nHEAD:absent\n{'1' * 40}\nHEAD~"
    agree(case("plain"), *flags, stdin=lines)


def test_an_ambiguous_name_does_not_end_a_batch():
    git("init", "--object-format=sha1")
    for text in ("195\n", "389\n"):
        assert git("hash-object", "-w", "--stdin", stdin=text).text.startswith("6bb2f")
    agree(".", "--batch-check", stdin="6bb2f\n6bb2f9\n")


def test_a_batch_answers_before_its_input_ends(case):
    argv = [VCS, "-C", case("plain"), "cat-file", "--batch-check=%(objecttype)"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"HEAD\n")
        assert process.stdout.readline() == b"commit\n"
    assert process.returncode == 0


def test_absent_objects(case):
    assert vcs("-C", case("plain"), "cat-file", "-e", "1" * 40, status=1).err == ""
    assert "1" * 40 in vcs("-C", case("plain"), "cat-file", "-p", "1" * 40, status=1).err
    assert "blob" in vcs("-C", case("plain"), "cat-file", "blob", "HEAD", status=1).err


@pytest.mark.parametrize("flags", [[], ["--unordered"]])
def test_damage_fails_a_batch(case, flags):
    assert "pack" in vcs("-C", case("flipped-byte"), "cat-file", *ALL, *flags, status=1).err


@pytest.mark.parametrize(
    "args", ["", "HEAD", "-t", "-t -s HEAD", "note HEAD", "--batch HEAD", "--batch-all-objects", "--batch=%(colour)"]
)
def test_usage_errors(case, args):
    assert vcs("-C", case("plain"), "cat-file", *args.split(), status=2).out == b""


@pytest.mark.parametrize("algorithm", ["sha256", "blake2b"])
def test_as_gives_the_old_bytes(case, algorithm):
    old = case("plain")
    vcs("convert", f"--hash={algorithm}", old, "new")
    objects = one_of_each_type(old)
    for kind, oid in objects.items():
        for mode in ("-t", "-s", "-p", kind):
            assert vcs("-C", "new", "cat-file", "--as=sha1", mode, oid).out == git("-C", old, "cat-file", mode, oid).out
    listed = "\n".join(objects.values())
    ours = vcs("-C", "new", "cat-file", "--as=sha1", "--batch", stdin=listed)
    assert ours.out == git("-C", old, "cat-file", "--batch", stdin=listed).out
    for flags in ([], ["--unordered"]):
        ours = vcs("-C", "new", "cat-file", "--as=sha1", *ALL, *flags)
        assert records(ours.out) == records(git("-C", old, "cat-file", *ALL).out)
