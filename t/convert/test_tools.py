"""The real git-annex and git-svn go on working in a repository that is converted in place."""

import os
import shutil
import struct
from pathlib import Path

import pytest

from support import git, run, vcs
from support.convert import rev
from support.in_place import contents, in_place, killed_at_rename, remove_discarded, undo


def annex(*args, repo="repo"):
    result = git("-C", repo, "annex", *args)
    assert "fatal" not in result.err  # git-annex goes on after a git that failed
    return result


def annex_file(name, repo="repo"):
    Path(repo, name).write_text(name)
    annex("add", name, repo=repo)
    git("-C", repo, "commit", "-m", name)


def export_to(remote, *settings):
    Path(remote).mkdir()
    directory = f"directory={Path(remote).resolve()}"
    annex("initremote", remote, "type=directory", directory, "encryption=none", "exporttree=yes", *settings)
    annex("export", "main", "--to", remote)
    return directory


def check_export(repo, remote):
    git("-C", repo, "rm", "old")
    annex_file("new", repo)
    annex("export", "main", "--to", remote, repo=repo)
    annex("fsck", "--from", remote, "new", repo=repo)
    assert os.listdir(remote) == ["new"]


@pytest.mark.skipif(not shutil.which("git-annex"), reason="needs git-annex")
def test_annex_goes_on_here_and_in_a_clone_that_follows_the_advice():
    git("init", "repo")
    annex("init")
    annex_file("old")
    export_to("usb", "importtree=yes")
    directory = export_to("site")
    annex("import", "main", "--from", "usb")
    annex("metadata", "old", "--set", "kind=a", "-c", "annex.alwayscommit=false")
    before = contents("repo")
    in_place("repo")
    undo("repo")
    remove_discarded("repo")
    assert contents("repo") == before

    [warning] = in_place("repo").json["warnings"]

    git("clone", "repo", "clone")
    assert annex("metadata", "old", "--get", "kind").text == "a"
    annex("import", "main", "--from", "usb")
    check_export("repo", "usb")
    vcs("-C", "repo", "fsck")

    run("sh", "-ec", warning.split("run:")[1], cwd="clone")
    annex("enableremote", "site", directory, repo="clone")
    check_export("clone", "site")


def test_a_kill_never_leaves_a_tool_with_files_of_the_other_hash(request):
    git("init", "start")
    git("-C", "start", "commit", "--allow-empty", "-m", "one")
    old = rev("start", "HEAD")
    rev_map, caches = "svn/refs/remotes/index/.rev_map.0", ("annex/index", "annex/index.lck", "svn/refs/x/index")
    for name in (rev_map, *caches):
        Path("start/.git", name).parent.mkdir(parents=True, exist_ok=True)
        Path("start/.git", name).write_bytes(struct.pack(">I", 7) + bytes.fromhex(old))
    before = contents("start")

    for number in range(1, 1000, 1 if request.config.getoption("--exhaustive") else 19):
        repo = shutil.copytree("start", f"repo{number}")
        if not killed_at_rename(number, "convert", "--in-place", repo):
            break
        in_place(repo)
        assert Path(repo, ".git", rev_map).read_bytes() == struct.pack(">I", 7) + bytes.fromhex(rev(repo, "HEAD"))
        assert not any(Path(repo, ".git", name).exists() for name in caches)
        undo(repo)
        remove_discarded(repo)
        assert contents(repo) == before
    assert number > 10


@pytest.fixture
def svn_url():
    if not shutil.which("svnadmin") or git("svn", "--version", status=None).status:
        pytest.skip("needs git-svn and subversion")
    run("svnadmin", "create", "svn")
    url = Path("svn").resolve().as_uri()
    svn_add(url, "one")
    return url


def svn_add(url, name):
    Path(name).write_text(name)
    run("svn", "import", "-m", f"add {name}", name, f"{url}/trunk/{name}")


def test_git_svn_goes_on_with_a_map_that_it_could_not_rebuild(svn_url):
    git("svn", "clone", "--trunk=trunk", "--no-metadata", svn_url, "repo")
    assert in_place("repo").json["warnings"] == []
    svn_add(svn_url, "two")

    git("-C", "repo", "svn", "fetch")

    assert rev("repo", "origin/trunk^") == rev("repo", "HEAD")


def test_git_svn_commits(request, svn_url):
    if not request.config.getoption("--exhaustive"):
        pytest.skip("needs --exhaustive")
    git("svn", "clone", "--trunk=trunk", svn_url, "repo")
    in_place("repo")
    svn_add(svn_url, "two")

    git("-C", "repo", "svn", "rebase")
    git("-C", "repo", "mv", "one", "three")
    git("-C", "repo", "commit", "-m", "three")
    git("-C", "repo", "svn", "dcommit")

    assert run("svn", "ls", f"{svn_url}/trunk").lines == ["three", "two"]


def test_a_damaged_rev_map_is_rebuilt_as_advised(svn_url):
    git("svn", "clone", "--trunk=trunk", svn_url, "repo")
    [rev_map] = Path("repo/.git/svn").resolve().rglob(".rev_map.*")
    rev_map.write_bytes(b"cut")

    [warning] = in_place("repo").json["warnings"]

    assert warning.startswith(f"{rev_map} is damaged")
    assert rev_map.read_bytes() == b"cut"
    rev_map.unlink()
    git("-C", "repo", "svn", "fetch")
    assert rev_map.read_bytes()[4:].hex() == rev("repo", "HEAD")
