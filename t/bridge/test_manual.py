"""The commands of docs/bridge.md do what it says. Servers on loopback stand in for example.com."""

import os
import shlex
import shutil
from pathlib import Path

from support import git, vcs
from support.bridge import assert_same_refs, commit, history, translated
from support.convert import object_format, rev
from support.docs import examples, shell
from support.servers import start_web_server

REMOTE = "root/project.git"


def section(heading, address="", language="sh"):
    """Its examples, with `address` for the server's and root/ for /srv/git."""
    blocks = examples("bridge.md", heading, language)
    places = {"https://example.com": address, "ssh://git@example.com": address, "/srv/git": os.path.abspath("root")}
    for old, new in places.items():
        blocks = [block.replace(old, new) for block in blocks]
    assert not any("example.com" in block for block in blocks)
    return blocks


def test_a_client(web):
    history(REMOTE, "sha1", bare=True)
    site = web.site("root")
    Path("old").mkdir()
    git("clone", f"{site}/project.git", "old/project")
    new_clone, old_clone, copy = section("A client", site)

    assert shell(new_clone).lines[-1] == rev(REMOTE, "main")
    assert object_format("project") == "sha256"
    assert git("-C", REMOTE, "log", "-1", "--format=%s").text == "Made under SHA-256"

    assert f"remote set-url origin vcs::{site}/project.git" in shell(old_clone, cwd="old").err
    assert rev("old/project", "HEAD") == rev("project", "HEAD")

    shell(copy)
    assert_same_refs(REMOTE, "project-sha256.git")


def test_submodules(web, monkeypatch):
    site = web.site("root")
    history("app", "sha1")
    links = {"relative": "../relative.git", "absolute": f"{site}/absolute.git"}
    for name, address in links.items():
        library = history(name, "sha1")
        git("-C", "app", "update-index", "--add", "--cacheinfo", f"160000,{commit(library, name)},{name}")
        commit("app", f'[submodule "{name}"]\npath = {name}\nurl = {address}', ".gitmodules")
    for name in ("app", *links):
        git("clone", "--bare", name, f"root/{name}.git")
    Path("new").mkdir()
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.path.abspath(shutil.copy(Path.home() / ".gitconfig", "config")))

    shell(*section("Submodules", site), cwd="new")
    for name in links:
        assert rev(f"new/app/{name}", "HEAD") == rev("new/app", f"HEAD:{name}") == translated(name, "HEAD", "sha256")


def test_a_server_over_ssh(sshd):
    history(REMOTE, "sha1", bare=True)
    pinned = rev(REMOTE, "main^")
    (line,) = section("A server over ssh", language="text")
    sshd.authorize("manual.localhost", line.split("ssh-ed25519")[0] + "{key}")
    convert, work = section("A server over ssh", "ssh://manual.localhost")
    git("clone", REMOTE, "old-clone")
    git("-C", "old-clone", "remote", "set-url", "origin", "ssh://manual.localhost/project.git")
    commit("old-clone")

    shell(convert)
    shell(f"PINNED={pinned}\n{work}")
    assert rev(REMOTE, "main") == translated("old-clone", "main", "sha256")
    assert git("-C", "ci", "rev-list", "FETCH_HEAD").lines == [pinned]


def test_a_server_over_https(sanitizer_options, monkeypatch):
    history(REMOTE, "sha256", bare=True)
    directory = Path("web").absolute()
    directory.mkdir()
    (config,) = section("A server over https", language="lighttpd")
    with start_web_server(directory, sanitizer_options, config.replace("/etc/lighttpd", str(directory))) as server:
        (script,) = section("A server over https")
        (directory / "www/sha1").write_text(
            script.replace("/usr/local/bin:/usr/bin:/bin", shlex.quote(os.environ["PATH"]))
        )
        (directory / "www/sha1").chmod(0o755)
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        git("clone", f"{server.address}/sha1/project.git", "clone")
        tip = commit("clone")
        git("-C", "clone", "push")
    assert tip == translated(REMOTE, "main", "sha1")


def test_the_hook_refuses_a_gitlink_without_an_id():
    history(REMOTE, "sha256", bare=True)
    hook = Path(REMOTE, "hooks/pre-receive")
    hook.parent.mkdir()
    hook.write_text(*section("Submodules on a server"))
    hook.chmod(0o755)
    git("clone", REMOTE, "native")
    commit("native")
    git("-C", "native", "push")
    git("-C", "native", "update-index", "--add", "--cacheinfo", f"160000,{'1' * 64},library")
    commit("native")
    assert "vcs.map" in git("-C", "native", "push", status=1).err


def test_other_formats():
    history("archive", "sha1")
    git("-C", "archive", "switch", "topic")
    commit("archive", "to be merged", "merged")
    git("-C", "archive", "switch", "main")
    vcs("convert", "--hash=blake2b", "--in-place", "archive")

    shell(*section("Other formats"))
    assert vcs("-C", "archive", "rev-parse", "--as=sha256", "main").text == rev("work", "main")
    assert Path("archive/merged").read_text() == "to be merged\n"
    vcs("-C", "archive", "fsck")
