"""What vcs shell and vcs http-backend let through. Both are run as sshd and a web server would run them."""

import gzip
import os
import shlex
from pathlib import Path
from typing import NamedTuple

import pytest

from support import git, run, vcs
from support.bridge import DELIMITER, FLUSH, history, init, packets, unpack
from support.convert import rev

LS_REFS = packets("command=ls-refs", DELIMITER, "ref-prefix refs/heads/main", FLUSH)


@pytest.fixture
def main():
    """Makes root/a.git, and gives the SHA-1 id of its main branch."""
    history("root/a.git", "sha256", bare=True)
    return rev(history("twin.git", "sha1", bare=True), "main").encode()


@pytest.fixture
def escapes(main):
    """Paths that start in the root and lead to a repository outside it."""
    outside = init("root-not/secret.git", "sha256", bare=True)
    Path("root/link.git").symlink_to(outside)
    Path("root/up").symlink_to("..")
    for name in ("gitfile", "common", "nested"):
        Path("root", name).mkdir()
    Path("root/gitfile/.git").write_text(f"gitdir: {outside}\n")
    Path("root/common/HEAD").write_text("ref: refs/heads/main\n")
    Path("root/common/commondir").write_text(f"{outside}\n")
    inner = init("root/inner.git", "sha256", bare=True)
    (inner / ".git").symlink_to(outside)
    Path("root/nested/.git").write_text(f"gitdir: {inner}\n")
    return ["/../root-not/secret.git", "/link.git", "/link", "/up/root-not/secret", "/gitfile", "/common", "/nested"]


def shell(command, status=0):
    env = {} if command is None else {"SSH_ORIGINAL_COMMAND": command}
    return vcs("shell", "--as=sha1", f"--root={Path('root').absolute()}/", stdin=packets(FLUSH), env=env, status=status)


def test_the_shell_finds_a_repository_by_any_of_its_old_paths(main):
    Path("root/it's $(here)!.git").symlink_to("a.git")
    Path("root/--help").symlink_to("a.git")
    for path in ("a.git", "/a", "~/a.git", Path("root/a.git").absolute(), "it'\\''s $(here)'\\!'.git", "--help"):
        assert main in shell(f"git-upload-pack '{path}'").out
    assert b"report-status" in shell("git receive-pack '/a.git'").out


def test_the_shell_runs_nothing_else(main):
    assert "has no shell" in shell(None, status=1).err
    for command in (
        "",
        "touch ran",
        "git-upload-archive 'a.git'",
        "git-upload-pack a.git",
        "git-upload-pack 'a.git",
        "git-upload-pack 'a.git'; touch ran",
        "git-upload-pack '--strict' 'a.git'",
    ):
        assert "runs only git-upload-pack" in shell(command, status=1).err
    assert not Path("ran").exists()


def test_paths_stay_under_the_root(escapes):
    for path in (*escapes, "/missing", str(Path("root-not/secret.git").absolute()), "/a.git/../a.git"):
        result = shell(f"git-upload-pack '{path}'", status=1)
        assert result.out == b""
        assert result.err.endswith(f"no repository is served at '{path}'\n")
        assert get(path).status == 404


def test_the_directory_is_found_as_git_finds_it():
    init("work", "sha256")
    flags = ["upload-pack", "--as=sha1", "--advertise-refs"]
    vcs(*flags, "~/work", env={"HOME": Path.cwd()})
    vcs(*flags, "--strict", "work/.git")
    assert "not itself a git directory" in vcs(*flags, "--strict", "work", status=1).err


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root, to give the repository away")
def test_safe_directory_holds(main):
    run("chown", "-R", "4321", "root/a.git")
    git("config", "--file=root/a.git/config", "safe.directory", "*")
    for service in ("upload-pack", "receive-pack"):
        assert "belongs to another user" in vcs(service, "--as=sha1", "root/a.git", status=1).err
    refused = get("/a.git")
    assert (refused.status, refused.body) == (500, b"the server failed; its error log says why\n")

    advice = shell("git-upload-pack 'a.git'", status=1).err.partition("on the server: ")[2]
    own_config = {"GIT_CONFIG_GLOBAL": Path("config").absolute()}
    run(*shlex.split(advice), env=own_config)
    assert main in get("/a.git", **own_config).body


class Response(NamedTuple):
    status: int
    headers: dict
    body: bytes


def cgi(stdin=b"", **variables):
    """A variable that is None is not set."""
    env = {"GIT_PROJECT_ROOT": Path("root").absolute(), "GIT_HTTP_EXPORT_ALL": ""} | variables
    env = {name: value for name, value in env.items() if value is not None}
    head, _, body = vcs("http-backend", "--as=sha1", stdin=stdin, env=env, status=None).out.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
    return Response(int(headers.get("Status", "200")[:3]), headers, body)


def get(path, service="upload-pack", **variables):
    request = {"REQUEST_METHOD": "GET", "PATH_INFO": f"{path}/info/refs", "QUERY_STRING": f"service=git-{service}"}
    return cgi(**request | variables)


def post(body, service="upload-pack", **variables):
    request = {
        "REQUEST_METHOD": "POST",
        "PATH_INFO": f"/a.git/git-{service}",
        "CONTENT_TYPE": f"application/x-git-{service}-request",
        "CONTENT_LENGTH": len(body),
        "HTTP_GIT_PROTOCOL": "version=2",
    }
    return cgi(body, **request | variables)


def test_http_advertises(main):
    response = get("/a")
    assert response.headers["Content-Type"] == "application/x-git-upload-pack-advertisement"
    assert "no-cache" in response.headers["Cache-Control"]
    assert unpack(response.body)[:2] == [b"# service=git-upload-pack\n", FLUSH]
    assert main in response.body
    assert get("/a", REQUEST_METHOD="HEAD") == response._replace(body=b"")
    assert get("/a", GIT_PROJECT_ROOT=None, PATH_TRANSLATED=Path("root/a/info/refs").absolute()) == response
    assert unpack(get("/a", HTTP_GIT_PROTOCOL="version=2").body)[0] == b"version 2\n"
    for_push = get("/a", "receive-pack", REMOTE_USER="alice", HTTP_GIT_PROTOCOL="version=2")
    assert unpack(for_push.body)[0] == b"# service=git-receive-pack\n"


@pytest.mark.parametrize("own", ["sha256", "sha1"], ids=["translated", "by git"])
def test_http_serves_only_what_is_allowed(own):
    repo = history("root/a.git", own, bare=True)
    assert get("/a.git", GIT_HTTP_EXPORT_ALL=None).status == 404
    (repo / "git-daemon-export-ok").touch()
    assert b"refs/heads/main" in get("/a.git", GIT_HTTP_EXPORT_ALL=None).body
    assert b"refs/heads/main" in post(LS_REFS).body

    for path in (
        "/a.git/HEAD",
        "/a.git/config",
        "/a.git/objects/info/packs",
        "//a.git/info/refs",
        "/./a/info/refs",
        "",
    ):
        assert get("", PATH_INFO=path).status == 404
    assert get("/a.git", QUERY_STRING="").status == 403
    assert get("/a.git", "upload-archive").status == 403
    assert get("/a.git", REQUEST_METHOD="POST").headers["Allow"] == "GET, HEAD"
    assert post(LS_REFS, REQUEST_METHOD="GET").status == 405
    assert post(LS_REFS, CONTENT_TYPE="text/plain").status == 415

    git("-C", repo, "config", "http.receivepack", "true")
    deletion = packets(
        f"{get('/a').body.split(b' refs/heads/topic')[0][-40:].decode()} {'0' * 40} refs/heads/topic", FLUSH
    )
    assert get("/a.git", "receive-pack").status == 403
    assert post(deletion, "receive-pack", REMOTE_USER="").status == 403
    git("-C", repo, "config", "http.receivepack", "false")
    assert post(deletion, "receive-pack", REMOTE_USER="alice").status == 403
    assert git("-C", repo, "branch", "--list", "topic").text
    git("-C", repo, "config", "--unset", "http.receivepack")
    assert post(deletion, "receive-pack", REMOTE_USER="alice").status == 200
    assert not git("-C", repo, "branch", "--list", "topic").text

    git("-C", repo, "config", "http.uploadpack", "false")
    assert (get("/a.git").status, post(LS_REFS).status) == (403, 403)


def test_http_bodies(main):
    answer = packets(main + b" refs/heads/main\n", FLUSH)
    zipped = gzip.compress(LS_REFS)
    long = LS_REFS[:-4] + packets(*[f"ref-prefix {os.urandom(100).hex()}" for _ in range(2000)], FLUSH)
    assert post(LS_REFS + b"the next request", CONTENT_LENGTH=len(LS_REFS)).body == answer
    assert post(long, CONTENT_LENGTH=None).body == answer
    assert post(zipped, HTTP_CONTENT_ENCODING="gzip").body == answer
    assert post(gzip.compress(long), HTTP_CONTENT_ENCODING="x-gzip", CONTENT_LENGTH="").body == answer

    empty_blocks = zipped[:10] + b"\0\0\0\xff\xff" * 300000
    for body, said in ((zipped[:20], b"cut short"), (LS_REFS, b"damaged"), (empty_blocks, b"inflates to nothing")):
        assert said in post(body, HTTP_CONTENT_ENCODING="gzip").body
    assert post(LS_REFS, HTTP_CONTENT_ENCODING="br").status == 415
    assert post(LS_REFS, CONTENT_LENGTH="-1").status == 400
    assert post(LS_REFS, CONTENT_LENGTH=len(LS_REFS) + 1).status == 400
    assert post(b"", CONTENT_LENGTH=10 * 2**20 + 1).status == 413
    git("-C", "root/a.git", "config", "http.maxRequestBuffer", "100k")
    assert post(long, CONTENT_LENGTH=None).status == 413
    assert post(long, GIT_HTTP_MAX_REQUEST_BUFFER="1m").body == answer
