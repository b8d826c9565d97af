"""vcs sum, against coreutils and hashlib"""

import hashlib
import os
import random
from pathlib import Path

import pytest

from support import run, vcs

TOOLS = {"sha256sum": "sha256", "sha1sum": "sha1", "md5sum": "md5", "b2sum": "blake2b-512"}
NAMES = ["plain", "two words", " lead", "*star", "back\\slash", "new\nline", "cr\r", "(a) = b", os.fsdecode(b"\xff")]
A, B = (hashlib.sha256(text).hexdigest() for text in (b"a", b"b"))


@pytest.fixture(autouse=True)
def files(start_in_tmp_path):
    for name in [*NAMES, "a", "b"]:
        Path(name).write_bytes(os.fsencode(name))


def same_as(tool, *args, stdin=b""):
    theirs = run(tool, *args, stdin=stdin, status=None)
    ours = vcs("sum", f"--hash={TOOLS[tool]}", *args, stdin=stdin, status=theirs.status)
    assert ours.out == theirs.out
    return ours


@pytest.mark.parametrize("tool", TOOLS)
@pytest.mark.parametrize("flags", ["", "-b", "-t", "--tag", "-z", "--tag -z"])
def test_lists_are_interchangeable(tool, flags):
    listing = same_as(tool, *flags.split(), *NAMES).out
    if "-z" in flags:
        checked = vcs("sum", f"--hash={TOOLS[tool]}", "-cz", "--strict", stdin=listing)
    else:
        checked = same_as(tool, "-c", "--strict", stdin=listing)
    assert checked.out.count(b": OK\n") == len(NAMES)


@pytest.mark.parametrize("flags", ["-l8", "-l256", "-l160 --tag", "-l256 --tag", "-l512 --tag", "-l0"])
def test_b2sum_lengths(flags):
    listing = same_as("b2sum", *flags.split(), "a").out
    for name in ("blake2b", "blake2b-512"):
        assert vcs("sum", f"--hash={name}", "-c", stdin=listing).text == "a: OK"


@pytest.mark.parametrize("names", [[], ["-"], ["a", "-", "b", "-"], ["a", "absent", ".", "b"]])
def test_standard_input_and_unreadable_files(names):
    same_as("sha256sum", *names, stdin=b"x" * 300_000)


@pytest.mark.parametrize("threads", [1, 3])
def test_many_files_keep_their_order(threads):
    rng = random.Random(1)
    sizes = [rng.randrange(3000) for _ in range(400)] + [0, 1 << 18] + [(1 << 17) + n for n in (0, 1, *[-1] * 12)]
    names = [f"f{i}" for i in range(len(sizes))]
    for name, size in zip(names, sizes, strict=True):
        Path(name).write_bytes(rng.randbytes(size))
    assert vcs("sum", f"--threads={threads}", *names).out == run("sha256sum", *names).out
    lists = [run(tool, "--tag", *names).lines for tool in TOOLS]
    mixed = "\n".join(rng.choice(lines) for lines in zip(*lists, strict=True))
    assert vcs("sum", "-c", f"--threads={threads}", stdin=mixed).lines == [f"{name}: OK" for name in names]


@pytest.mark.parametrize("flag", ["--warn", "--quiet", "--status", "--strict", "--ignore-missing"])
def test_verdicts_and_statuses(flag):
    good = f"{A}  a\n"
    for text in (good, f"{good}{A}  b\n", f"{good}{A}  absent\n", f"{A}  absent\n", f"{good}junk\n", "", f"{A}  -\n"):
        same_as("sha256sum", "-c", flag, stdin=text)


def test_a_bad_list_does_not_stop_the_next():
    Path("list").write_text(f"{A}  a\n{B}  -\n")
    assert same_as("sha256sum", "-c", "absent", "plain", "list", stdin="b").lines == ["a: OK", "-: OK"]


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{A}  a\r\n\ufeff{B} *b\r\n",
        f"{A}  a\r{B}  b\r",
        f"# sums\n\n  {A.upper()}\ta\n \t\n{B} b",
        f"SHA2-256(a)= {A}\nsha256\t(b)\t=\t{B} \n",
    ],
)
def test_lists_as_people_save_them(text):
    result = vcs("sum", "-c", "--strict", stdin=text.encode())
    assert (result.lines, result.err) == (["a: OK", "b: OK"], "")


@pytest.mark.parametrize(
    ("line", "problem"),
    [
        (f"{A[2:]}  a", "wrong length"),
        (f"{A * 9}  a", "wrong length"),
        (f"{A},a", "expected"),
        (A, "no file name"),
        (f"\\{A}  a\\", "escape"),
        (f"{A}  a\0", "NUL"),
        (f"WHIRLPOOL (a) = {A}", "no algorithm"),
        (f"BLAKE2b-160 (a) = {A}", "its tag"),
        (f"SHA256 (a = {A}", "')'"),
    ],
)
def test_a_malformed_line_is_named(line, problem):
    result = vcs("sum", "-c", "--strict", stdin=f"{A}  a\n\n{line}\n", status=1)
    assert result.lines == ["a: OK"]
    assert "line 3" in result.err
    assert problem in result.err


def test_warn_names_every_line():
    text = f"{A}  a\nx\ny\n"
    assert "line 3" not in vcs("sum", "-c", stdin=text).err
    assert "line 3" in vcs("sum", "-cw", stdin=text).err


def test_utf16_is_named():
    assert "UTF-16" in vcs("sum", "-c", stdin=f"{A}  a\r\n".encode("utf-16"), status=1).err


def test_every_algorithm_reads_its_own_tag():
    keys = {"halfsiphash": 8, "siphash": 16, "siptreehash": 32, "poly1305": 32}
    for row in vcs("hashes", "--json").json["algorithms"]:
        key = [f"--key={'07' * size}" for name, size in keys.items() if row["name"].startswith(name)]
        listing = vcs("sum", f"--hash={row['name']}", "--tag", *key, "a").out
        assert vcs("sum", "-c", *key, stdin=listing).text == "a: OK"


@pytest.mark.parametrize("name", ["blake2b", "blake2s"])
def test_blake2_parameters(name):
    Path("key").write_bytes(b"k\n")
    digest = getattr(hashlib, name)(b"a", digest_size=20, key=b"k\n", salt=b"s", person=b"p").hexdigest()
    for key in ("--key=6B0a", "--key-file=key"):
        flags = [f"--hash={name}", "--length=160", key, "--salt=73", "--personal=70"]
        assert vcs("sum", *flags, "a").text == f"{digest}  a"
        assert vcs("sum", *flags, "-c", stdin=f"{digest}  a\n").text == "a: OK"


def test_poly1305_example_of_rfc_8439():
    key = "--key=85d6be7857556d337f4452fe42d506a80103808afb0db2fd4abff6af4149f51b"
    result = vcs("sum", "--hash=poly1305", key, stdin="Cryptographic Forum Research Group")
    assert result.text == "a8061dc1305136c6c22b8baf0c0127a9  -"


def test_an_unkeyed_line_cannot_pass_for_a_keyed_one():
    result = vcs("sum", "--hash=blake2b", "--key=00", "-c", stdin=f"SHA256 (a) = {A}\n", status=2)
    assert "line 1: sha256 takes no key" in result.err


@pytest.mark.parametrize(
    ("flags", "complaint"),
    [
        ("--hash=siphash", "needs a key"),
        ("--hash=poly1305 --key=00", "32 bytes"),
        ("--hash=blake2b --key=", "hexadecimal"),
        ("--hash=blake2b --salt=xy", "hexadecimal"),
        ("--hash=blake2b --key-file=/dev/null", "empty"),
        ("--hash=blake2b --key-file=-", "both"),
        ("--hash=blake2b --length=4", "multiple of 8"),
        ("--hash=blake2b --length=520", "512"),
        ("--length=128", "no --length"),
        ("--key=00", "no key"),
        ("--check --tag", "--check"),
        ("--strict", "--check"),
    ],
)
def test_usage_errors(flags, complaint):
    result = vcs("sum", *flags.split(), status=2)
    assert complaint in result.err
    assert not result.out
