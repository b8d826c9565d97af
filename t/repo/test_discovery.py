"""Finding a repository and reading its format, judged by stock git."""

from pathlib import Path

import pytest

from support import git, vcs

QUESTIONS = ["--git-dir", "--git-common-dir", "--show-toplevel", "--is-bare-repository", "--show-object-format"]


@pytest.fixture(autouse=True)
def repo(start_in_tmp_path):
    git("init", "work")
    Path("work/a/b").mkdir(parents=True)


def assert_agrees(cwd, **env):
    for question in QUESTIONS:
        ours, theirs = (tool("rev-parse", question, cwd=cwd, env=env, status=None) for tool in (vcs, git))
        assert bool(ours.status) == bool(theirs.status), (cwd, env, question, ours.err)
        assert Path(cwd, ours.text).resolve() == Path(cwd, theirs.text).resolve(), (cwd, env, question)


def test_layouts():
    git("-C", "work", "commit", "--allow-empty", "-m", "First")
    git("clone", "--bare", "work", "bare.git")
    git("-C", "bare.git", "worktree", "add", "../linked")
    git("init", "--object-format=sha256", "--separate-git-dir=apart.git", "apart")
    Path("link").symlink_to("work/a")
    for cwd in [".", "work", "work/a/b", "work/.git/refs", "bare.git/objects", "linked", "apart", "link"]:
        assert_agrees(cwd)


def test_environment():
    top = Path.cwd()
    assert_agrees(".", GIT_DIR="work/.git")
    assert_agrees(".", GIT_DIR="work/.git", GIT_WORK_TREE="work/a")
    assert_agrees("work/a/b", GIT_WORK_TREE="..")
    assert_agrees("work", GIT_DIR="absent")
    Path("own").mkdir()
    Path("own/HEAD").write_text("ref: refs/heads/other\n")
    assert_agrees(".", GIT_DIR="own", GIT_COMMON_DIR=top / "work/.git")
    for ceiling in [top / "work", f":{top}/work/a/", top / "work/a/b", top / "wo", "work"]:
        assert_agrees("work/a/b", GIT_CEILING_DIRECTORIES=ceiling)


@pytest.mark.parametrize("settings", ["bare = true", "worktree = ../a", None])
def test_config(settings):
    config = Path("work/.git/config")
    config.unlink()
    if settings:
        config.write_text(f"[core]\nrepositoryformatversion = 0\n{settings}\n")
    assert_agrees("work/a/b")


@pytest.mark.parametrize("text", ["", "nonsense\n", "gitdir: absent\n", "gitdir: b\n"])
def test_a_broken_git_file_stops_the_search(text):
    Path("work/a/.git").write_text(text)
    git("rev-parse", "--git-dir", cwd="work/a", status=128)
    assert "work/a/.git" in vcs("rev-parse", "--git-dir", cwd="work/a", status=1).err


@pytest.mark.parametrize(
    ("version", "extension", "culprit"),
    [
        (0, "future = 1", None),
        (0, "preciousObjects", None),
        (1, "noop-v1", None),
        (0, "objectFormat = sha256", "objectformat"),
        (1, "future = 1", "extensions.future"),
        (1, "objectFormat = md5", "md5"),
        (1, "refStorage = cloud", "cloud"),
        (2, "", "version '2'"),
    ],
)
def test_formats(version, extension, culprit):
    Path("work/.git/config").write_text(f"[core]\nrepositoryformatversion = {version}\n[extensions]\n{extension}\n")
    assert_agrees("work")
    result = vcs("rev-parse", "--git-dir", cwd="work", status=1 if culprit else 0)
    assert culprit in result.err if culprit else not result.err
