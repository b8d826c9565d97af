"""vcs sum, against coreutils and hashlib"""

import hashlib
import os
import random
import subprocess
from pathlib import Path

import pytest

from support import run, vcs
from support.commands import VCS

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


def test_recursion_lists_what_find_and_sort_do():
    for folder in ("d/a/deep", "d/a.b", "d/.hidden", "d/empty"):
        Path(folder).mkdir(parents=True)
    for name in [*NAMES, "-", "a/deep/z", "a/x", "a.b/x", "a0", "B", ".hidden/x"]:
        Path("d", name).write_bytes(os.fsencode(name))
    Path("d/loop").symlink_to(".")
    Path("d/link").symlink_to("plain")
    Path("alias").symlink_to("d")
    os.mkfifo("d/fifo")

    for top in ("d", "d/", "alias"):
        files = sorted(run("find", "-H", top, "-type", "f", "-print0").out.split(b"\0")[:-1])
        listing = vcs("sum", "-r", "b", top, "-", "a", stdin="x").out
        assert listing == run("sha256sum", "b", *map(os.fsdecode, files), "-", "a", stdin="x").out
    assert vcs("sum", "-r", "d/empty").out == b""
    assert "-r hashes the files in it" in vcs("sum", "d", status=1).err


def test_a_list_written_into_its_own_directory_checks():
    Path("d").mkdir()
    Path("d/c").write_text("c")
    with open("SUMS", "wb") as out:
        subprocess.run([VCS, "sum", "-r"], stdout=out, check=True)
    assert {"./a: OK", "./d/c: OK"} < set(
        same_as("sha256sum", "-c", "--strict", "SUMS").out.decode("latin-1").split("\n")
    )
    Path("d/c").write_text("changed")
    assert vcs("sum", "-cq", "SUMS", status=1).lines == ["./d/c: FAILED"]


def test_recursion_reports_what_it_cannot_reach_and_goes_on():
    Path("d").mkdir()
    Path("d/z").write_text("a")
    # Deeper than PATH_MAX, which stops root too.
    run("mkdir", "-p", "d/" + "/".join(["n" * 250] * 17))
    result = vcs("sum", "-r", "d", status=1)
    assert result.lines == [f"{A}  d/z"]
    assert "d/nnn" in result.err


def test_a_sha512_list_with_one_space_and_crlf():
    listing = run("sha512sum", "a").out.replace(b"  ", b" ").replace(b"\n", b"\r\n")
    assert run("sha512sum", "-c", stdin=listing).text == "a: OK"
    assert "--hash" in vcs("sum", "-c", stdin=listing, status=1).err
    assert vcs("sum", "--hash=sha512", "-c", stdin=listing).text == "a: OK"
    assert vcs("sum", "-c", stdin=run("sha512sum", "--tag", "a").out).text == "a: OK"


@pytest.mark.parametrize(
    ("command", "guesses"),
    [
        ("sum", {"sha2": "sha256", "SHA-2": "sha256", "sha": "sha256", "sha3": "sha3-256", "sha12": "sha512"}),
        ("sum", {"sha521": "sha512", "blake2": "blake2b", "blakeb": "blake2b", "sah1": "sha1", "siphsh": "siphash"}),
        ("sum", dict.fromkeys(["md6", "sha0", "sha1dc", "shake256", "siphash48", "highwayhash512", "x" * 99, "-"])),
        ("init", {"sha2": "sha256", "SHA-265": "sha256", "sha521": None, "sha3-512": None, "blake2b-521": None}),
        ("bench hash", {"sha2": "sha256", "md6": None}),
    ],
)
def test_no_weaker_algorithm_is_suggested(command, guesses):
    for typed, meant in guesses.items():
        advice = f"did you mean '{meant}'?" if meant else "'vcs hashes' lists them"
        assert advice in vcs(*command.split(), f"--hash={typed}", status=2).err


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
        ("--check -r", "--recursive"),
    ],
)
def test_usage_errors(flags, complaint):
    result = vcs("sum", *flags.split(), status=2)
    assert complaint in result.err
    assert not result.out
