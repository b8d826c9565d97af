"""What all commands share: options, help, messages and exit statuses."""

import os
import re
import signal
import subprocess

import pytest

from support import VCS, git, vcs


def command_names():
    return re.findall(r"^  (\S+(?: [a-z]\S*)?) +[A-Z]", vcs("help").text, re.MULTILINE)


def test_version():
    assert re.match(r"vcs \d+\.\d+\.\d+", vcs("--version").text)


def test_every_command_explains_itself():
    names = command_names()
    assert {"init", "cat-file", "map export"} <= set(names)
    for name in names:
        text = vcs("help", *name.split()).text
        assert text.startswith(f"usage: vcs {name}")
        assert "Examples:" in text
        assert vcs(*name.split(), "--help").text == vcs(*name.split(), "-h").text == text


def test_help_fits_a_terminal():
    lines = [line for name in ["", *command_names()] for line in vcs("help", *name.split()).lines]
    assert [line for line in lines if len(line) > 80] == []


def test_no_command_lists_them():
    assert vcs(status=2).err.strip() == vcs("--help").text


def test_a_group_lists_its_commands():
    assert "map export" in vcs("map", status=2).err
    assert "map export" in vcs("map", "-h").text
    assert vcs("help", "map").text == vcs("map", "--help").text


@pytest.mark.parametrize(
    ("args", "said"),
    [
        ("rev-prase", "did you mean 'rev-parse'?"),
        ("mpa export", "did you mean 'map'?"),
        ("map exprot", "did you mean 'export'?"),
        ("help cat", "did you mean 'cat-file'?"),
        ("init --baer", "did you mean '--bare'?"),
        ("fsck --no-danglng", "did you mean '--no-dangling'?"),
        ("init -quiet", "did you mean '--quiet'?"),
        ("init --hash=sha265", "did you mean 'sha256'?"),
        ("init --hash=crc32", "'vcs hashes' lists them"),
        ("frobnicate", "'frobnicate' is not a command\n"),
        ("init --hash", "--hash needs a value"),
        ("init -b", "-b needs a value"),
        ("init --bare=yes", "--bare takes no value"),
        ("init one two", "unexpected argument 'two'"),
        ("--bare init", "unknown option '--bare'"),
        ("-C", "-C needs a directory"),
    ],
)
def test_usage_errors(args, said):
    result = vcs(*args.split(), status=2)
    assert said in result.err
    assert result.out == b""
    assert os.listdir() == []


@pytest.mark.parametrize(
    "args",
    [
        "--hash=sha1 --initial-branch=topic --quiet repo",
        "--hash sha1 --initial-branch topic -q repo",
        "repo --object-format=SHA-1 -qbtopic",
        "-qb topic --hash=blake2b --hash=sha1 --bare --no-bare -- repo",
    ],
)
def test_spellings_of_options(args):
    assert vcs("init", *args.split()).out == b""
    assert git("-C", "repo", "rev-parse", "--show-object-format", "--is-bare-repository").lines == ["sha1", "false"]
    assert git("-C", "repo", "symbolic-ref", "HEAD").text == "refs/heads/topic"


def test_two_dashes_end_the_options():
    vcs("init", "--", "--bare")
    assert os.path.isdir("--bare/.git")


def test_directories_add_up():
    os.makedirs("a/b")
    vcs("-C", "a", "-C", "", "-Cb", "init")
    assert os.path.isdir("a/b/.git")
    assert "nowhere" in vcs("-C", "nowhere", "hashes", status=1).err


def test_messages_keep_control_characters_inert():
    name = os.fsdecode(b"\x1b[2J\xff\r" + "\u009b größe\nerror: forged".encode())
    said = vcs("hash-object", name, status=1).err
    assert r"\033[2J\377\r\302\233 größe" in said
    assert "\nerror: forged" not in said


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_reported():
    with open("/dev/full", "wb") as full:
        done = subprocess.run([VCS, "hashes"], stdout=full, stderr=subprocess.PIPE, text=True, check=False)
    assert (done.returncode, done.stderr) == (1, "error: cannot write to standard output: No space left on device\n")


def test_a_closed_pipe_ends_it_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([VCS, "hashes"], stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (-signal.SIGPIPE, b"")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_cancels_a_job_and_then_kills(case, number):
    if signal.getsignal(number) == signal.SIG_IGN:
        pytest.skip("the signal is ignored here, and vcs respects that")
    os.mkfifo("names")
    argv = [VCS, "convert", "--hash=sha256", "--map=names", case("plain"), "new"]
    with subprocess.Popen(argv, stderr=subprocess.PIPE) as job:
        # Opening returns once the job is under way and waiting for this file.
        with open("names", "w") as names:
            job.send_signal(number)
            names.write("# vcs-map 1 sha1 sha256\n")
        assert b"interrupted" in job.stderr.read()
    assert job.returncode == -number
    assert os.listdir() == ["names"]


def test_json_is_valid_whatever_a_name_holds(case):
    name = os.fsdecode(b'\xff\xed\xa0\x80"\\\n\x1b' + "größe".encode())
    result = vcs("convert", "--hash=sha256", "--json", case("plain"), name)
    assert result.json
    assert '\\ufffd\\ufffd\\ufffd\\ufffd\\"\\\\\\u000a\\u001bgröße"' in result.out.decode()
