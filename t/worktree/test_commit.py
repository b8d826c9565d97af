"""`vcs commit` makes the commits, reflogs and index that stock git does."""

import os
from pathlib import Path

import pytest

from support.commands import git, needs_git, vcs
from support.record import CONFLICT, Twins, shell, state

# "a-b", "a.c" and "a0" sort on either side of the directory "a".
FILES = "mkdir -p a/b/c z; for f in a-b a.c a0 a/x a/b/c/y z/z; do echo $f >$f; done; chmod +x a0; ln -s a link"


@pytest.fixture
def twins():
    twins = Twins("--object-format=sha256")
    twins.prepare(f"{FILES}; git add .")
    return twins


def commit(twins, *args, **options):
    actual, expected = twins.both("commit", *args, **options)
    assert actual.lines == expected.lines[:1]
    return actual


def hook(name, body, directory=".git/hooks"):
    return f"mkdir -p {directory}; cat >{directory}/{name} <<'END'\n{body}\nEND\nchmod +x {directory}/{name}\n"


@pytest.mark.parametrize(
    "option",
    ["--object-format=sha1", "--object-format=sha256", pytest.param("--ref-format=reftable", marks=needs_git(2, 45))],
)
def test_history(option):
    twins = Twins(option)
    twins.both("commit", "-m", "nothing yet", status=1)
    twins.prepare(f"{FILES}; git add .; mkdir later; echo l >later/l; git add -N later")
    assert "(root-commit)" in commit(twins, "-m", "one").text
    assert "nothing to commit" in twins.both("commit", "-m", "same", status=1)[0].text
    twins.prepare("echo more >>a/x; rm z/z; echo u >untracked")
    commit(twins, "-am", "two", within="a")
    commit(twins, "-q", "--allow-empty", "-m", "three", "--author", "A U Thor <a@example.com>")
    twins.prepare("git checkout -q --detach; git rm -qr .")
    commit(twins, "-m", "four", env={"GIT_REFLOG_ACTION": "tool"})
    git("fsck", "--strict", cwd=twins.ours)


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("", "\n \n  two \t\r\nlines\n\n\n# kept\n\nend  "),
        ("commit.cleanup strip", "# gone\nsubject\n\n# gone\n\nbody"),
        ("commit.cleanup strip; git config core.commentChar ';'", "# kept\n; gone\n"),
        ("commit.cleanup verbatim", "\nas is  \n\n\nno newline"),
        ("i18n.commitEncoding ISO-8859-1", "caf\udce9"),
        ("i18n.commitEncoding utf8", "caf\udce9 é \ufffe"),
    ],
)
def test_messages(twins, config, message):
    twins.prepare(config and f"git config {config}")
    commit(twins, "-F", "-", stdin=message)
    commit(twins, "--allow-empty", "-m", message, "-m", "", "-m", "last")


@pytest.mark.parametrize("message", [" \n", "Signed-off-by: Test <test@example.com>", "a\0b"])
def test_bad_messages(twins, message):
    assert "message" in twins.both("commit", "-F", "-", stdin=message, status=1)[0].err


def test_amend(twins):
    twins.both("commit", "--amend", "-m", "no commit", status=1)
    commit(twins, "-m", "one", "--author", "First <first@example.com>")
    commit(twins, "--amend", "-m", "reworded", env={"GIT_AUTHOR_DATE": "1700000000 +0100"})
    twins.prepare("echo two >a0; git commit -qam two; echo three >a0")
    commit(twins, "-a", "--amend", "--no-edit", "--author", "Second <second@example.com>")
    twins.prepare("echo a0 >a0")
    twins.both("commit", "-a", "--amend", "-m", "empty", status=1)


def test_merge_is_concluded_once_resolved():
    twins = Twins()
    twins.prepare(CONFLICT)
    assert "both is unmerged" in twins.both("commit", "-m", "early", status=1)[0].err
    twins.prepare("echo main >both; rm gone")
    twins.both("commit", "-a", "--amend", "-m", "wrong", status=1)
    commit(twins, "-am", "merged")
    commit(twins, "--amend", "-m", "still a merge")
    assert len(git("rev-parse", "HEAD^@", cwd=twins.ours).lines) == 2
    twins.prepare("git rev-parse HEAD^2 >.git/MERGE_HEAD; echo later >both")
    commit(twins, "-am", "not merged twice")


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("git rev-parse HEAD >.git/CHERRY_PICK_HEAD", "cherry-pick"),
        ("git rev-parse HEAD >.git/REVERT_HEAD", "revert"),
        ("git rev-parse HEAD HEAD >.git/MERGE_HEAD", "exactly one commit"),
        ("git config commit.gpgSign true", "--no-gpg-sign"),
        ("git config commit.cleanup odd", "commit.cleanup"),
        (f"git update-index --add --cacheinfo 100644,{'1' * 40},lost", "lost is missing"),
        (": >.git/refs/heads/main.lock", "main.lock"),
        (hook("reference-transaction", "false"), "reference-transaction"),
        ("git config hook.lint.event pre-commit; git config hook.lint.command false", "hook.lint.command"),
    ],
)
def test_refusals_change_nothing(script, complaint):
    git("init", "--object-format=sha1", ".")
    shell(f"echo a >a; git add a; git commit -qm one; echo b >a; git add a\n{script}", ".")
    before = state(Path())
    assert complaint in vcs("commit", "-m", "two", status=1).err
    assert state(Path()) == before


def test_overrides(twins):
    twins.prepare("git config commit.gpgSign true\n" + hook("pre-commit", "false") + hook("commit-msg", "false"))
    commit(twins, "--no-gpg-sign", "--no-verify", "-m", "one")


@pytest.mark.parametrize("flags", ["-m", "-am"])
def test_hooks_see_and_change_the_commit(twins, flags):
    log = 'echo "${0##*/} ${1##*/} $2 $GIT_PREFIX $GIT_AUTHOR_DATE" $(git diff --cached --raw) >>.git/log\n'
    twins.prepare(
        "git config core.hooksPath .git/mine; echo changed >a0\n"
        + hook("pre-commit", log + "echo chatter; echo made >made; git add made", ".git/mine")
        + hook("prepare-commit-msg", log + 'echo prepared >>"$1"', ".git/mine")
        + hook("commit-msg", log + 'echo "checked  " >>"$1"', ".git/mine")
        + hook("post-commit", log + "git rev-parse HEAD >>.git/log; false", ".git/mine")
        + hook("post-rewrite", log + "cat >>.git/log", ".git/mine")
    )
    assert "chatter" in commit(twins, flags, "one", within="a").err
    commit(twins, "--amend", "--no-edit")
    assert (twins.ours / ".git/log").read_text() == (twins.theirs / ".git/log").read_text()


@pytest.mark.parametrize("name", ["pre-commit", "prepare-commit-msg", "commit-msg"])
def test_failing_hook_stops_it(twins, name):
    twins.prepare("echo changed >a0\n" + hook(name, "#!/bin/sh\nexit 7"))
    assert f"{name} exited with status 7" in twins.both("commit", "-am", "one", status=1)[0].err
    twins.prepare(f"chmod -x .git/hooks/{name}")
    commit(twins, "-am", "one")


def test_chosen_index_is_committed_past_a_hook(twins):
    twins.prepare("cp .git/index .git/other; git rm -q --cached a0\n" + hook("pre-commit", "git rm -q --cached a.c"))
    commit(twins, "-m", "one", env={"GIT_INDEX_FILE": ".git/other"})


def test_lost_blob_comes_back_as_advised(twins):
    twins.prepare("rm -rf .git/objects/??; touch a-b a.c a0 a/x a/b/c/y z/z; touch -h link")
    assert "touch the file" in vcs("commit", "-m", "one", cwd=twins.ours, status=1).err
    twins.both("add", ".")
    commit(twins, "-m", "one")


@pytest.mark.skipif(os.geteuid() != 0, reason="needs to give a directory away")
def test_hooks_of_another_user_never_run():
    git("init", ".")
    shell(hook("post-commit", ": >ran"), ".")
    os.chown(".", 4321, 4321)
    assert "safe.directory" in vcs("commit", "--allow-empty", "-m", "one", status=1).err
    vcs("commit", "--allow-empty", "--no-verify", "-m", "one")
    assert not Path("ran").exists()


@needs_git(2, 46)
@pytest.mark.skipif(os.geteuid() != 0, reason="needs to give a directory away")
@pytest.mark.parametrize(
    "listed", ["*", "@/repo", "@/*", "@", "@/rep", "@/repo/*", "@/link", "repo", ".", "*,", "*,,@/repo", "@/repo,@/x"]
)
def test_hooks_run_where_git_trusts_the_directory(listed):
    git("init", "repo")
    Path("link").symlink_to("repo")
    shell(hook("post-commit", ": >ran"), "repo")
    git("-C", "repo", "config", "safe.directory", "*")  # which counts for nothing
    os.chown("repo", 4321, 4321)
    values = listed.replace("@", os.getcwd()).split(",")
    Path("global").write_text("[safe]\n" + "".join(f"directory = {value}\n" for value in values))
    options = {"cwd": "repo", "env": {"GIT_CONFIG_GLOBAL": Path("global").resolve()}, "status": None}

    trusted = git("status", **options).status == 0
    assert vcs("commit", "--allow-empty", "-m", "one", **options).status == (0 if trusted else 1)
    assert Path("repo/ran").exists() == trusted


def test_commit_made_meanwhile_is_not_lost(twins):
    shell(hook("commit-msg", "git commit -qnm meanwhile"), twins.ours)
    vcs("commit", "-m", "late", cwd=twins.ours, status=1)
    assert git("log", "--format=%s", cwd=twins.ours).lines == ["meanwhile"]


@pytest.mark.parametrize("algorithm", ["blake2b", "highwayhash"])
def test_other_hashes_give_gits_ids_through_their_table(algorithm):
    git("init", "--object-format=sha1", "theirs")
    vcs("init", f"--hash={algorithm}", "--compat=sha1", "ours")
    for tool, repo in ((git, "theirs"), (vcs, "ours")):
        shell(f"{FILES}; mkdir $(seq 70); for n in $(seq 70); do echo $n >$n/f; done", repo)
        tool("add", "-A", cwd=repo)
        tool("commit", "-m", "one", cwd=repo)
        shell("echo more >>a/x; rm a0", repo)
        tool("commit", "-am", "two", cwd=repo)
    assert vcs("rev-parse", "--as=sha1", "HEAD", cwd="ours").out == git("rev-parse", "HEAD", cwd="theirs").out
    vcs("map", "verify", cwd="ours")
    vcs("fsck", cwd="ours")


def test_usage():
    assert "no editor" in vcs("commit", status=2).err
    vcs("commit", "-m", "a", "-F", "b", status=2)
