"""vcs map rewrite"""

import random
import subprocess
from pathlib import Path

import pytest

from support import VCS, git, vcs
from support.convert import ABSENT, convert, expected, rev

# Made-up pairs, for the prefixes that chance would not supply.
PAIRS = {
    old.ljust(40, "e"): new.ljust(64, "d")
    for old, new in {
        "abc1234f": "fed4321c",
        "12345678": "aa11bb22",
        "5555aaa0": "01",
        "5555aaa1": "02",
        "c0ffee1": "77777777a",
        "c0ffee2": "77777777b",
        "77aa77a1": "03",
        "04": "77aa77a2",
    }.items()
}
OLD, NEW = next(iter(PAIRS.items()))


@pytest.fixture(scope="module")
def repo(tmp_path_factory):
    path = tmp_path_factory.mktemp("pairs")
    git("init", "--object-format=sha256", path)
    text = "".join(f"{old} {new}\n" for old, new in PAIRS.items())
    vcs("-C", path, "map", "import", "--compat=sha1", "-", stdin=text)
    return path


def rewrite(repo, text, *flags):
    return vcs("-C", repo, "map", "rewrite", *flags, stdin=text).out.decode(errors="surrogateescape")


def test_every_id_of_a_conversion_there_and_back(case):
    names = expected(case("plain"), "sha256").names
    convert("sha256", case("plain"), "new")
    old, new = ("".join(f"{oid} ({oid[:9]})\n" for oid in ids) for ids in (names, names.values()))
    assert rewrite("new", old) == new
    assert rewrite("new", new) == new
    assert rewrite("new", new, "--reverse") == old


@pytest.mark.parametrize(
    "around",
    [
        "{}",
        "a/commit/{}.patch",
        "{0}..{0}^",
        "\0\udcff{}\r\n",
        "“{}”",
        '"x\\n{}"',
        "\\u003e{}",
        "pick-{}-1",
        "x.git#{}",
    ],
)
def test_ids_are_found_between_any_other_bytes(repo, around):
    for old, new in ((OLD, NEW), (OLD[:7], NEW[:7]), (OLD[:12].upper(), NEW[:12].upper())):
        assert rewrite(repo, around.format(old)) == around.format(new)


def test_all_else_stays(repo):
    words = [OLD[:6], f"{OLD}0", f"0{OLD}", OLD * 9, f"x{OLD}", f"{OLD}_", NEW, NEW[:7], "deadbeef", "7654321"]
    words += ["abc1234f-0000-4000-8000-abc1234feeee", "#abc1234f", "#1234567", "0.1234567", "1234567.5"]
    text = " ".join([*words, '{"id":1234567,"size": 12345678}'])
    assert rewrite(repo, text) == text


def test_an_abbreviation_may_be_all_digits(repo):
    assert rewrite(repo, 'see 1234567. "12345678"') == 'see aa11bb2. "aa11bb22"'


def test_ambiguous_prefixes_stay_and_are_counted(repo):
    result = vcs("-C", repo, "map", "rewrite", stdin="5555aaa 5555aaa1 77aa77a 77aa77a1")
    assert result.text == "5555aaa 02dddddd 77aa77a 03dddddd"
    assert "2 ambiguous" in result.err


def test_an_abbreviation_grows_to_stay_unique(repo):
    assert rewrite(repo, "c0ffee1 c0ffee2") == "77777777a 77777777b"


@pytest.mark.parametrize("packed", [False, True])
def test_objects_without_an_entry_are_rivals_too(packed):
    git("init", "--object-format=sha256")
    git("commit", "--allow-empty", "-m", "one")
    if packed:
        git("repack", "-ad")
    tip = rev(".", "main")
    vcs("map", "import", "--compat=sha1", "-", stdin=f"{tip[:8].ljust(40, '0')} {NEW}")
    assert rewrite(".", tip[:8]) == tip[:8]


def test_min_digits(repo):
    assert rewrite(repo, f"abc1 #abc123 {OLD}", "--min-digits=4") == f"fed4 #abc123 {NEW}"
    assert rewrite(repo, f"abc1234 {OLD}", "--min-digits=40") == f"abc1234 {NEW}"
    vcs("-C", repo, "map", "rewrite", "--min-digits=3", status=2)


def test_padded_ids(case):
    convert("sha256", case("absent-gitlink"), "new", "--missing=pad")
    old, new = f"{ABSENT} {ABSENT[:7]}", f"{ABSENT.ljust(64, '0')} {ABSENT[:7]}"
    assert (rewrite("new", old), rewrite("new", new), rewrite("new", new, "--reverse")) == (new, new, old)


def test_ids_from_two_conversions_ago(case):
    convert("sha256", case("plain"), "first")
    convert("blake2b", "first", "second")
    oldest, old = rev(case("plain"), "main"), rev("first", "main")
    new = expected(case("plain"), "blake2b").names[oldest]
    assert rewrite("second", f"{oldest} {old}") == f"{new} {new}"
    assert rewrite("second", f"{oldest} {old}", "--compat=sha256") == f"{oldest} {new}"
    assert rewrite("second", new, "--reverse", "--compat=sha1") == oldest
    vcs("-C", "second", "map", "rewrite", "--reverse", status=3)


def test_words_that_straddle_the_chunks_of_one_long_line(repo):
    uuid = "abc1234f-0000-4000-8000-abc1234feeee"
    kinds = [(OLD, NEW), (OLD[:7], NEW[:7]), (uuid, uuid), (OLD * 5, OLD * 5), (f"x{OLD}", f"x{OLD}"), ("", "")]
    words = random.Random(1).choices(kinds, k=100_000)
    Path("text").write_text(" ".join(old for old, _ in words))
    assert rewrite(repo, "", Path("text").resolve()).split(" ") == [new for _, new in words]


def test_files_are_separate_texts(repo):
    path = Path("text").resolve()
    path.write_text(OLD)
    assert rewrite(repo, OLD[:7], path, "-", path) == NEW + NEW[:7] + NEW
    assert "nowhere" in vcs("-C", repo, "map", "rewrite", "nowhere", status=1).err


def test_each_line_comes_out_as_it_arrives(repo):
    with subprocess.Popen([VCS, "-C", repo, "map", "rewrite"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
        child.stdin.write(f"{OLD}\n".encode())
        child.stdin.flush()
        assert child.stdout.readline() == f"{NEW}\n".encode()
