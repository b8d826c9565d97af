"""A SHA-256 clone works with a forge that holds SHA-1."""

import os
import shutil
from pathlib import Path

import pytest

from support import git
from support.bridge import assert_same_refs, clone, commit, history, translated
from support.convert import object_format
from support.docs import examples, shell
from support.servers import USER


def test_clone_push_and_pull(gitea):
    remote, project = gitea.create("project", "sha1"), f"repos/{USER}/project"
    history("native", "sha1")
    git("-C", "native", "push", remote, "main", "topic", "--tags")

    clone(remote, "clone", "sha256")
    assert object_format("clone") == "sha256"
    assert_same_refs("native", "clone", "refs/heads/", "refs/remotes/origin/")

    commit("clone", "from SHA-256")
    git("-C", "clone", "tag", "-m", "version 2", "v2")
    git("-C", "clone", "push", "origin", "main", "v2", ":topic")
    assert gitea.api(f"{project}/git/commits/main")["sha"] == translated("clone", "main", "sha1")
    assert gitea.api(f"{project}/tags/v2")["id"] == translated("clone", "v2", "sha1")

    # The forge makes a commit of its own.
    gitea.api(f"{project}/contents/from-the-web", content="d2ViCg==", message="From the web")
    git("-C", "clone", "pull", "--ff-only")
    assert Path("clone/from-the-web").read_text() == "web\n"

    git("clone", "--bare", remote, "check.git")
    assert_same_refs("check.git", "clone", "refs/heads/")
    assert_same_refs("check.git", "clone", "refs/tags/")


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_large_files(gitea, monkeypatch):
    remote = gitea.create("large", "sha1")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.path.abspath(shutil.copy(Path.home() / ".gitconfig", "config")))
    git("lfs", "install", "--skip-repo")
    history("native", "sha1")
    commit("native", "*.bin filter=lfs -text", ".gitattributes")
    commit("native", "old", "large.bin")
    git("-C", "native", "remote", "add", "origin", remote)
    git("-C", "native", "push", "-u", "origin", "main")

    clone(remote, "large", "sha256")
    assert Path("large/large.bin").read_text() == "old\n"
    git("-C", "large", "config", "--unset", "remote.origin.lfsurl")
    (example,) = examples("bridge.md", "Git LFS")
    shell(example.replace("https://example.com/project.git", remote), cwd="large")
    commit("large", "new", "large.bin")
    assert "oid sha256:" in git("-C", "large", "show", "HEAD:large.bin").text
    git("-C", "large", "push")
    git("-C", "native", "pull")
    assert Path("native/large.bin").read_text() == "old\nnew\n"
