"""Config files, seen through the length of abbreviated ids and judged by stock git."""

from pathlib import Path

import pytest

from support import git, vcs

SHORT = ("rev-parse", "--short", "HEAD")


@pytest.fixture(autouse=True)
def repo(start_in_tmp_path, monkeypatch):
    git("init", "-b", "topic/one", "Work")
    git("-C", "Work", "commit", "--allow-empty", "-m", "First")
    git("-C", "Work", "remote", "add", "origin", "https://example.com/team/project")
    monkeypatch.setenv("HOME", str(Path.cwd()))
    Path("twelve").write_text("[core]\nabbrev = 12\n")


def digits(**env):
    ours = vcs(*SHORT, cwd="Work", env=env).text
    assert ours == git(*SHORT, cwd="Work", env=env).text
    return len(ours)


@pytest.mark.parametrize(
    "text",
    [
        b"\xef\xbb\xbf[CORE]\r\n\tAbbrev = 12\r\n",
        b"[core] abbrev=12 ; comment",
        b'[core]\nabbrev = "1"\\\r\n2 # comment\n',
        b'[core]\nabbrev = 9\nabbrev = 0xc\n[core "x"]\nabbrev = 8\n[core.y]\nabbrev = 8\n',
        b"[core]\nabbrev = 9\n[include]\npath = absent\npath = ~/twelve\n",
    ],
)
def test_syntax(text):
    Path(".gitconfig").write_bytes(text)
    assert digits() == 12


@pytest.mark.parametrize("line", ["[core", "[]", "[a b]", '[a "b]', "1a = b", 'a = "b', "a = \\q", "a # c"])
def test_bad_syntax_names_the_line(line):
    Path(".gitconfig").write_text(f"# comment\n[x]\n{line}\n")
    git(*SHORT, cwd="Work", status=128)
    assert ".gitconfig, line 3" in vcs(*SHORT, cwd="Work", status=1).err


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("gitdir:Work/", True),
        ("gitdir:Work", False),
        ("gitdir:work/", False),
        ("gitdir/i:work/", True),
        ("gitdir:~/W*/.git", True),
        ("gitdir:./Work/", True),
        ("onbranch:topic/", True),
        ("onbranch:*", False),
        ("hasconfig:remote.*.url:https://example.com/**", True),
        ("hasconfig:remote.*.url:https://example.com/*", False),
        ("unknown:x", False),
    ],
)
def test_conditional_includes(condition, holds):
    Path(".gitconfig").write_text(f'[includeIf "{condition}"]\npath = twelve\n')
    assert digits() == (12 if holds else 7)


def test_an_include_cycle_is_refused():
    Path(".gitconfig").write_text("[include]\npath = .gitconfig\n")
    assert "cycle" in vcs(*SHORT, cwd="Work", status=1).err


def test_each_scope_overrides_the_one_before():
    system = {"GIT_CONFIG_SYSTEM": Path("twelve").resolve(), "GIT_CONFIG_NOSYSTEM": 0}
    assert digits(**system) == 12
    Path(".config/git").mkdir(parents=True)
    for length, file in enumerate([".config/git/config", ".gitconfig", "Work/.git/config"], 13):
        git("config", "--file", file, "core.abbrev", length)
        assert digits(**system) == length
        assert digits(**system, GIT_CONFIG_GLOBAL="/dev/null") == (15 if length == 15 else 12)
    git("config", "--file", "Work/.git/config.worktree", "core.abbrev", 16)
    assert digits() == 15
    git("-C", "Work", "config", "extensions.worktreeConfig", "true")
    assert digits() == 16
    assert digits(GIT_CONFIG_COUNT=1, GIT_CONFIG_KEY_0="Core.Abbrev", GIT_CONFIG_VALUE_0=17) == 17
