"""How git-remote-vcs reaches a remote, and what it makes of one that misbehaves."""

import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import GIT, files, git, read_refs, run
from support.bridge import DELIMITER, FLUSH, assert_same_refs, clone, commit, history, packets, url
from support.commands import HANG_SECONDS
from support.convert import rev
from support.packs import blob, pack_of
from support.servers import write_script

TIP = "1" * 40
HELLO = packets("version 2\n", "ls-refs\n", "fetch=shallow\n", FLUSH)
LISTED = HELLO + packets(f"{TIP} refs/heads/main\n", FLUSH)
READY = LISTED + packets("acknowledgments\n", "ready\n", DELIMITER, "packfile\n")

# Says the first file, and then the second for ever.
MOCK = """
import os, sys
start, endless = (open(path, "rb").read() for path in sys.argv[1:3])
try:
    os.write(1, start)
    while endless:
        os.write(1, endless)
    os.close(1)
    sys.stdin.buffer.read()
except BrokenPipeError:
    pass
"""


def data(payload):
    return packets(b"\1" + payload)


MISBEHAVIOUR = [
    (b"", b"", "check that the repository exists"),
    (b"Welcome!\n", b"", "does not speak git's protocol: it sent 'Welcome!'"),
    (packets("version 2\n"), packets("again\n"), "over 1024 capabilities"),
    (packets("version 2\n", "object-format=md4\n", FLUSH), b"", "'md4'"),
    (HELLO + packets("ERR go \033[2Jaway"), b"", "go ?[2Jaway"),
    (HELLO + packets("123 refs/heads/main\n"), b"", "expected a ref"),
    (HELLO, packets(f"{TIP} refs/heads/main\n"), "each ref once"),
    (HELLO, packets(f"{TIP} {'.' * 65000}\n"), "over 512 MiB"),
    (LISTED + packets("acknowledgments\n"), packets("NAK\n"), "no more acknowledgments"),
    (LISTED + packets("acknowledgments\n", f"ACK {TIP}\n"), b"", "an answer to a have"),
    (READY + packets("\3out of order\0"), b"", "out of order\n"),
    (READY + packets("\7"), b"", "a side band"),
    (READY, data(b"junk" * 9999), "pack"),
    (READY + data(pack_of(blob(b"text"))[:-5]), b"", "hung up"),
    (READY + data(pack_of(blob(b"text"))), data(b"more" * 9999), "after the pack"),
    (READY + data(pack_of(blob(b"text"))) + packets(FLUSH), b"", TIP),
]


def contents(repo):
    return read_refs(repo), {path for name in ("objects", "vcs") for path in files(f"{repo}/.git/{name}")}


def test_a_remote_that_misbehaves_leaves_nothing(tmp_path):
    clone(url(history("remote", "sha1")), "clone", "sha256")
    Path("mock.py").write_text(MOCK)
    program = shlex.join([sys.executable, "-S", *(str(tmp_path / name) for name in ("mock.py", "start", "endless"))])
    before = contents("clone")
    for start, endless, complaint in MISBEHAVIOUR:
        Path("start").write_bytes(start)
        Path("endless").write_bytes(endless)
        result = git("-C", "clone", "fetch", f"--upload-pack=exec {program}", status=128)
        assert complaint in result.err
        assert len(result.err.splitlines()) == 1, result.err
    assert contents("clone") == before


@pytest.mark.parametrize("kill", [os.kill, os.killpg], ids=["git", "all"])
def test_a_killed_fetch_leaves_nothing(kill, tmp_path):
    remote = history("remote", "sha1")
    clone(url(remote), "clone", "sha256")
    commit(remote)
    before = contents("clone")
    go = tmp_path / "go"
    wait = f"for i in $(seq 3000); do test -e {go} || sleep 0.02; done"
    write_script(tmp_path / "hook", f'"$@" | {{ dd bs=1 count=40 2>/dev/null; echo begun >&2; {wait}; cat; }}')
    argv = [GIT, "-C", "clone", "fetch", f"--upload-pack=git -c uploadpack.packObjectsHook={tmp_path}/hook upload-pack"]
    with subprocess.Popen(argv, stderr=subprocess.PIPE, start_new_session=True) as fetch:
        assert fetch.stderr.readline() == b"remote: begun\n"
        kill(fetch.pid, signal.SIGTERM)
        fetch.wait(HANG_SECONDS)
        go.touch()
        # The helper shares git's standard error, so this waits for it.
        fetch.communicate(timeout=HANG_SECONDS)
    assert contents("clone") == before


def test_a_remotes_messages_do_not_act_on_the_terminal():
    remote = history("remote", "sha1")
    write_script(Path("hook"), r'printf "\033[2Jhello\n" >&2; exec "$@"')
    program = f"git -c uploadpack.packObjectsHook={Path('hook').absolute()} upload-pack"
    shown = clone(url(remote), "clone", "sha256", f"--upload-pack={program}").err
    assert "remote: \\033[2Jhello\n" in shown


@pytest.fixture
def ssh_arguments(tmp_path, monkeypatch):
    """Returns what an ssh that connects nowhere was given for a URL, or None if it was not run."""
    log = tmp_path / "arguments"
    write_script(tmp_path / "ssh", f'printf "%s\\n" "$@" >{log}; exit 1')
    monkeypatch.setenv("GIT_SSH_COMMAND", str(tmp_path / "ssh"))

    def ask(*args, **options):
        log.unlink(missing_ok=True)
        result = git(*args, status=128, **options)
        return log.read_text() if log.exists() else None, result.err

    return ask


def test_ssh_is_run_as_git_runs_it(ssh_arguments):
    for address, variant in [
        ("me@host.invalid:a b/it's $(x)!.git", "ssh"),
        ("ssh://me@host.invalid:2222/~me/a%20b", "ssh"),
        ("ssh://[::1]:2222/path", "plink"),
        ("[host.invalid:2222]:path", "tortoiseplink"),
        ("git+ssh://host.invalid/path", "simple"),
    ]:
        ours, gits = (
            ssh_arguments("-c", f"ssh.variant={variant}", "ls-remote", prefix + address)[0] for prefix in ("vcs::", "")
        )
        assert gits
        assert ours == gits


def test_a_url_never_becomes_an_option_or_a_command(ssh_arguments):
    for address, complaint in [
        ("ssh://-V/path", "its host looks like an option"),
        ("ssh://%2DV/path", "its host looks like an option"),
        ("[-V]:path", "its host looks like an option"),
        ("host.invalid:--help", "its path looks like an option"),
        ("--help", "its path looks like an option"),
        ("ext::true", "the remote helper 'ext'"),
        ("ftp://me:secret@host.invalid/path", "'ftp://host.invalid/path'"),
    ]:
        arguments, said = ssh_arguments("ls-remote", f"vcs::{address}")
        assert arguments is None
        assert complaint in said
    remote = history("r", "sha1", bare=True)
    odd = remote.rename("-it's $(touch made)")
    clone(f"./{odd}", "clone", "sha256", "--upload-pack=git upload-pack")
    assert not Path("made").exists()


def test_protocol_policy_and_rewriting_apply_to_the_inner_url():
    remote = history("remote", "sha1", bare=True)
    allowed = ("-c", "protocol.vcs.allow=always")
    for settings, env in [
        (["-c", "protocol.file.allow=never"], {}),
        (["-c", "protocol.file.allow=user"], {"GIT_PROTOCOL_FROM_USER": 0}),
        ([], {"GIT_ALLOW_PROTOCOL": "vcs:https"}),
    ]:
        refused = git(*allowed, *settings, "ls-remote", f"vcs::{remote}", env=env, status=128)
        assert "transport 'file' not allowed" in refused.err
    git("-c", "protocol.file.allow=user", "ls-remote", f"vcs::{remote}")
    git("ls-remote", f"vcs::{remote}", env={"GIT_ALLOW_PROTOCOL": "vcs:file"})
    rewritten = git("-c", f"url.{remote.parent}/.insteadOf=/short/", "ls-remote", "vcs::/short/remote", "main")
    assert rewritten.text.startswith(rev(remote, "main"))

    clone(url(remote), "clone", "sha256")
    other = history("other", "sha1", bare=True)
    redirected = ("-C", "clone", "-c", f"url.{url(other)}.pushInsteadOf={url(remote)}")
    git(*redirected, "push", "origin", "main:first")
    git(*redirected, "-c", f"remote.origin.pushurl=vcs::{url(remote)}", "push", "origin", "main:second")
    assert set(read_refs(other)) - set(read_refs(remote)) == {"refs/heads/first"}
    assert set(read_refs(remote)) - set(read_refs(other)) == {"refs/heads/second"}


def test_http_needs_version_2(web):
    remote = history("remote", "sha1")
    old = web.site(".", "env -u HTTP_GIT_PROTOCOL -u GIT_PROTOCOL git http-backend")
    git("-C", remote, "update-server-info")
    dumb = web.site(".", """sh -c 'printf "Content-Type: text/plain\\n\\n"; cat "$GIT_PROJECT_ROOT$PATH_INFO"'""")
    for site in (old, dumb):
        assert git("ls-remote", f"{site}/remote/.git").lines
        assert "dumb HTTP or protocol version 0" in clone(f"{site}/remote/.git", "clone", "sha256", status=128).err

    # Here each round of a negotiation is a request of its own.
    clone(f"{web.site('.')}/remote", "clone", "sha256")
    stream = [
        f"commit refs/heads/work\ncommitter T <t@example.com> {1700000000 + n} +0000\ndata 0\n" for n in range(40)
    ]
    git("-C", "clone", "fast-import", "--quiet", stdin="".join(stream))
    git("-C", remote, "checkout", "-q", "-b", "new")
    commit(remote)
    assert "remote: Total 3 " in git("-C", "clone", "fetch", "--progress").err
    assert_same_refs(remote, "clone", "refs/heads/", "refs/remotes/origin/")


def test_run_by_hand():
    assert "git clone vcs::URL" in run("git-remote-vcs", status=2).err
    assert "unknown command 'list'" in run("git-remote-vcs", "origin", "remote", stdin="list\n", status=1).err
    remote = history("remote", "sha1")
    assert "leave vcs:: out" in git("archive", f"--remote=vcs::{remote}", "main", status=128).err
    git("archive", f"--remote={remote}", "main")
