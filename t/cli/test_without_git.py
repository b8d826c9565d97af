"""In a repository that git cannot open, no message sends the user to a git command that fails there."""

import os
import re
from pathlib import Path

from support import git, vcs
from support.docs import shell


def start(name="."):
    said = vcs("init", "--hash=blake2b", name).text
    os.chdir(name)
    Path("file").write_text("one\n")
    vcs("add", "file")
    vcs("commit", "-m", "First")
    return said


def test_commands_left_to_git_point_to_the_bridge():
    assert start("it's 100%41").startswith("Initialized empty blake2b repository")
    git("status", status=128)
    said = vcs("merge", "topic", status=2).err
    commands = "\n".join(line for line in said.splitlines() if line.startswith("  "))

    shell(f"{commands}\necho two >file\ngit diff --quiet && exit 1\ngit commit -am Second\ngit push")
    assert Path("file").read_text() == "two\n"
    vcs("commit", "--allow-empty", "-m", "Third")
    assert "Third" in shell("cd ../*-sha256 && git pull && git log -1").text
    for command in ["diff", "branch", "push"]:
        assert commands in vcs(command, status=2).err


def test_commands_left_to_git_where_git_works():
    assert "Git repository" in vcs("init", ".").text
    assert "Use `git diff`" in vcs("diff", status=2).err


def test_refusals_do_not_name_git():
    start()
    Path("file").write_text("two\r\n")

    def setting(key):
        return {"GIT_CONFIG_COUNT": 1, "GIT_CONFIG_KEY_0": key, "GIT_CONFIG_VALUE_0": "true"}

    for env, args in [
        (setting("core.autocrlf"), "add file"),
        (setting("commit.gpgSign"), "commit -am Second"),
        (setting("notes.rewriteRef"), "commit --amend -m Second"),
        (setting("i18n.commitEncoding"), "commit --amend -m Second"),
        ({"GIT_ICASE_PATHSPECS": 1}, "add file"),
        ({"GIT_OBJECT_DIRECTORY": ".git/objects"}, "gc"),
    ]:
        assert not re.search(r"\bgit\b", vcs(*args.split(), env=env, status=1).err)


def test_advice_for_a_damaged_index():
    start()
    Path(".git/index").write_bytes(Path(".git/index").read_bytes()[:-1])

    assert "move it aside and run `vcs add -A`" in vcs("status", status=1).err
    os.rename(".git/index", ".git/aside")
    vcs("add", "-A")
    assert not vcs("status", "-s").out


def test_advice_for_an_unknown_author(tmp_path, monkeypatch):
    start("repo")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    (tmp_path / "config").write_text("[user]\nuseConfigOnly\n")
    for name in [name for name in os.environ if re.match("GIT_(AUTHOR|COMMITTER)", name)]:
        monkeypatch.delenv(name)

    shell("\n".join(re.findall("`(.*?)`", vcs("commit", "--allow-empty", "-m", "Second", status=1).err)))
    vcs("commit", "--allow-empty", "-m", "Second")


def test_advice_for_a_merge_that_a_conversion_carried_over():
    git("init", ".")
    git("commit", "--allow-empty", "-m", "First")
    git("checkout", "-b", "topic")
    git("commit", "--allow-empty", "-m", "Second")
    git("checkout", "main")
    git("merge", "--no-ff", "--no-commit", "topic")
    vcs("convert", "--in-place", "--hash=blake2b")

    shell("\n".join(re.findall("`(.*?)`", vcs("checkout", "topic", status=1).err)))
    vcs("checkout", "topic")
