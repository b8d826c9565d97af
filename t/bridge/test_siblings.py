"""A server names gitlinks from the other repositories under its root, and from no others."""

import os
import shutil
from pathlib import Path

import pytest

from support import git, vcs
from support.bridge import served_clone
from support.convert import rev
from support.organisation import Gitlink, bare, commit, submodules
from support.servers import write_script

NAMES = ("libs/core.git", "libs/ui.git", "app.git")


@pytest.fixture(scope="module")
def template(tmp_path_factory):
    top = tmp_path_factory.mktemp("siblings")
    core, ui, app = (bare(top / "old" / name) for name in NAMES)
    first = commit(core, {"file": "0"})
    first = commit(ui, submodules({"core": ("https://example.com/git/libs/co%72e", first)}))
    commit(app, submodules({"ui": ("../libs/ui.git", first)}))
    vcs("migrate", top / "old", top / "new")
    return top


@pytest.fixture(autouse=True)
def folders(template):
    shutil.copytree(template, ".", dirs_exist_ok=True)


def advance(folder):
    """The same three commits under either hash, so `old` shows what SHA-1 clients should see."""
    core, ui, app = (Path(folder, name) for name in NAMES)
    return commit(app, {"ui": Gitlink(commit(ui, {"core": Gitlink(commit(core, {"file": "1"}))}))})


def over_ssh():
    env = {"SSH_ORIGINAL_COMMAND": "git-upload-pack 'app.git'"}
    return vcs("shell", "--as=sha1", "--root=new", stdin="0000", env=env)


def over_http():
    env = {"REQUEST_METHOD": "GET", "PATH_INFO": "/app.git/info/refs", "QUERY_STRING": "service=git-upload-pack"}
    return vcs("http-backend", "--as=sha1", env=env | {"GIT_PROJECT_ROOT": os.path.abspath("new")})


def shows(listing, tip):
    return f"{tip} refs/heads/main" in listing.text


def test_only_exported_siblings_are_asked():
    before, after = rev("old/app.git", "main"), advance("old")
    advance("new")
    for name in ("app.git", "libs/ui.git"):
        Path("new", name, "git-daemon-export-ok").touch()
    assert shows(over_http(), before)
    Path("new/libs/core.git/git-daemon-export-ok").touch()
    git("-C", "new/libs/core.git", "config", "http.uploadPack", "false")
    assert shows(over_http(), before)
    git("-C", "new/libs/core.git", "config", "http.uploadPack", "true")
    assert shows(over_http(), after)


def test_a_sibling_out_of_reach_holds_back_only_the_branch():
    before, after = rev("old/app.git", "main"), advance("old")
    advance("new")
    ui = Path("new/libs/ui.git")
    outside = ui.rename("ui.git").absolute()
    ui.symlink_to(outside)
    listing = over_ssh()
    assert shows(listing, before) and "push it to the submodule on this server" in listing.err
    ui.unlink()
    outside.rename(ui)

    config = (ui / "config").read_text()
    (ui / "config").write_text("[broken")
    listing = over_ssh()
    assert shows(listing, before) and "passing over the submodule 'libs/ui.git'" in listing.err
    (ui / "config").write_text(config)

    if os.geteuid() == 0:
        os.chown(ui, 12345, -1)
        assert shows(over_ssh(), before)
        os.chown(ui, 0, -1)
    listing = over_ssh()
    assert shows(listing, after) and not listing.err


@pytest.mark.parametrize("submodule_is", ["converted", "unconverted"])
def test_a_translated_push_moves_a_gitlink(submodule_is):
    git("-C", "new/app.git", "config", "vcs.submoduleRoot", os.path.abspath("new"))
    served_clone("new/app.git", "clone", "sha1", "--bare")
    advance("old")
    commit("clone", {"ui": Gitlink(rev("old/libs/ui.git", "main"))})
    assert "push to the submodule first" in git("-C", "clone", "push", "origin", "main", status=1).err

    # No client has fetched these, so no table has their SHA-1 ids.
    ui = commit("new/libs/ui.git", {"core": Gitlink(commit("new/libs/core.git", {"file": "1"}))})
    if submodule_is == "unconverted":
        shutil.rmtree("new/libs")
        shutil.copytree("old/libs", "new/libs")
    git("-C", "clone", "push", "origin", "main")
    assert rev("new/app.git", "main:ui") == ui


def test_the_hook_and_a_repository_without_a_table_ask_too():
    before, after = rev("new/app.git", "main"), advance("old")
    advance("new")
    git("clone", "--bare", "--no-local", "new/app.git", "native")
    git("-C", "new/app.git", "update-ref", "refs/heads/main", before)
    git("-C", "new/app.git", "prune")
    write_script(Path("new/app.git/hooks/pre-receive"), "exec vcs pre-receive --as=sha1")
    push = ("-C", "native", "push", "origin", "main")
    assert "could not fetch refs/heads/main" in git(*push, status=1).err
    git("-C", "new/app.git", "config", "vcs.submoduleRoot", "..")
    assert "not an absolute path" in git(*push, status=1).err
    git("-C", "new/app.git", "config", "vcs.submoduleRoot", os.path.abspath("new"))
    git(*push)

    for name in NAMES:
        shutil.rmtree(Path("new", name, "vcs/map"))
    assert shows(over_ssh(), after)
