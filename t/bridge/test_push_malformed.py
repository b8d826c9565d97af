"""What a push makes of a remote that breaks the protocol."""

import os
from pathlib import Path

import pytest

from support import git, read_refs
from support.bridge import FLUSH, commit, history, packets
from support.servers import write_script

CAPABILITIES = "report-status report-status-v2 side-band-64k ofs-delta"
ADVERT = packets(f"{'0' * 40} capabilities^{{}}\0{CAPABILITIES}\n", FLUSH)
MAIN = "refs/heads/main"


def report(*lines):
    return packets(b"\1" + packets(*lines, FLUSH), FLUSH)


@pytest.fixture
def repo():
    path = history("repo", "sha256")
    git("-C", path, "remote", "add", "origin", f"vcs::{Path.cwd()}/mock")
    return path


def push_fails(repo, *args):
    before = read_refs(repo)
    result = git("-C", repo, "push", *args, "origin", "main", status=None)
    assert result.status
    assert read_refs(repo) == before
    assert not list(repo.glob(".git/objects/tmp_*"))
    return result.err


def push_to_mock(repo, advert, response, middle="cat >/dev/null"):
    Path("advert").write_bytes(advert)
    Path("response").write_bytes(response)
    write_script(Path("mock"), f"cd {Path.cwd()}; cat advert; {middle}; cat response")
    return push_fails(repo, f"--receive-pack={Path.cwd()}/mock")


def test_bad_advertisements(repo):
    for advert, message in [
        (b"", "check that the repository exists"),
        (b"Welcome to the server\n", "Welc"),
        (ADVERT[:20], "hung up"),
        (packets("ERR access denied"), "access denied"),
        (packets(f"xyz {MAIN}\0{CAPABILITIES}\n", FLUSH), "expected a ref"),
        (packets(f"{'1' * 32} {MAIN}\0object-format=md5\n", FLUSH), "'md5'"),
        (packets("version 2\n", FLUSH), "has no push"),
        (ADVERT[:-4] + packets(f"shallow {'1' * 40}\n", FLUSH), "git fetch --unshallow"),
    ]:
        assert message in push_to_mock(repo, advert, b"", middle=":"), advert


def test_bad_reports(repo):
    for response, message in [
        (b"", "fetch to see whether it arrived"),
        (packets("\7what"), "expected a side band"),
        (packets("\3disk full"), "disk full"),
        (report(f"ok {MAIN}\n"), "expected the status of the pack"),
        (report("unpack ok\n"), "remote failed to report status"),
        (report("unpack no room\n", f"ng {MAIN} unpacker error\n"), "remote unpack failed: no room"),
        (report("unpack ok\n", "ok refs/heads/other\n"), "'refs/heads/other', which was not pushed"),
        (report("unpack ok\n", f"ok {MAIN}\n", "option new-oid 12\n"), "expected an option"),
        (report("unpack ok\n", f"ok {MAIN}\n", "option refname ../x\n"), "no ref's name"),
    ]:
        assert message in push_to_mock(repo, ADVERT, response), response


def test_remote_that_speaks_or_hangs_up_during_a_large_pack(repo):
    (repo / "noise").write_bytes(os.urandom(300_000))
    git("-C", repo, "add", "noise")
    commit(repo)
    refusal = report("unpack too large\n", f"ng {MAIN} quota\n")
    assert "(quota)" in push_to_mock(repo, ADVERT, refusal, middle="head -c 100 >/dev/null")

    # It reads nothing until its messages are out, and they fill a pipe.
    Path("chatter").write_bytes(packets(*["\2" + "x" * 999 + "\n"] * 200))
    assert "(quota)" in push_to_mock(repo, ADVERT, refusal, middle="cat chatter; cat >/dev/null")


def test_web_servers_that_cannot_take_a_push(repo, web):
    def push_to(script):
        write_script(Path("cgi"), script)
        git("-C", repo, "remote", "set-url", "origin", f"vcs::{web.site('.', Path.cwd() / 'cgi', password=False)}/r")
        return push_fails(repo)

    head = "printf 'Content-Type: text/plain\\n\\n'\n"
    dumb = f"case $PATH_INFO in */HEAD) echo 'ref: {MAIN}' ;; *) printf '{'1' * 40}\\t{MAIN}\\n' ;; esac"
    assert "speaks dumb HTTP" in push_to(head + dumb)

    Path("advert").write_bytes(packets("# service=git-receive-pack\n", FLUSH) + ADVERT)
    smart = f"printf 'Content-Type: application/x-git-receive-pack-advertisement\\n\\n'; cat {Path.cwd()}/advert"
    assert "413" in push_to(f"if [ $REQUEST_METHOD = GET ]; then {smart}; else printf 'Status: 413\\n\\n'; fi")
