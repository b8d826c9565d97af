"""What vcs does in git's place when a push goes into a format that git cannot read."""

import re
from pathlib import Path

import pytest

from support import git, run, vcs
from support.bridge import commit, history
from support.receiving import Site


@pytest.fixture(scope="module")
def templates(tmp_path_factory):
    return tmp_path_factory.mktemp("direct")


@pytest.fixture
def site(templates):
    return Site(templates, "blake2b", "sha1")


@pytest.fixture
def checked_out(site):
    """The server is the work tree `work`, with main checked out."""
    vcs("init", "--hash=blake2b", "work")
    site.server = Path("work/.git").absolute()
    site.configure("receive.denyCurrentBranch", "updateInstead")
    site.push("main")
    return site


def test_hooks_stop_pushes_until_they_are_said_to_use_vcs(site):
    commit(site.clone)
    # Under this format git fails, so the loop would check nothing.
    site.hook("pre-receive", "read old new ref; for c in $(git rev-list $old..$new); do exit 1; done", allow=False)
    said = site.refused("main", status=128)
    assert "has a pre-receive hook" in said
    (site.server / "hooks/pre-receive").rename(site.server / "hooks/pre-receive.sample")
    site.configure("hook.check.event", "update")
    site.configure("hook.check.command", 'vcs cat-file -t "$3" #')
    assert "update hook" in site.refused("main", status=128)

    run("sh", "-c", re.search(r"`(git config .*)`", said)[1])
    assert "remote: commit" in site.push("main").err


def test_reference_transaction_hook_can_abort(site):
    commit(site.clone)
    site.hook("reference-transaction", 'read old new ref; echo "$1 $(vcs cat-file -t $new)"; test "$1" != "$STOP"')
    said = site.refused("main", env={"STOP": "prepared"})
    assert "remote: prepared commit" in said
    assert "remote: aborted" in said
    assert "remote: committed commit" in site.push("main").err


def test_names_that_clash_and_locked_refs(site):
    commit(site.clone)
    assert "cannot both exist" in site.refused("main:refs/heads/topic/x")
    assert "cannot both exist" in site.refused("--atomic", "main", "main:refs/heads/topic/x")
    assert "a branch must name a commit" in site.refused("main:file:refs/heads/blob")
    lock = site.server / "refs/heads/main.lock"
    lock.touch()
    site.configure("core.filesRefLockTimeout", "0")
    assert "main.lock" in site.refused("main")
    lock.unlink()
    site.git("branch", "-m", "topic", "topic/x")
    site.push("--mirror")
    site.assert_mirrors_clone()


def test_a_symbolic_ref_is_followed_and_no_way_round_the_rules(site):
    vcs("-C", site.server, "symbolic-ref", "refs/alias/main", "refs/heads/main")
    commit(site.clone)
    site.configure("receive.denyNonFastForwards", "true")
    assert "non-fast-forward" in site.refused("+topic:refs/alias/main")
    site.hook("update", 'test "$1" != refs/heads/main')
    assert "hook declined" in site.refused("main", "main:refs/alias/main")
    site.hook("update", "true")
    site.push("main", "main:refs/alias/main")
    assert site.refs()["refs/heads/main"] == site.own_id("main")
    assert vcs("-C", site.server, "symbolic-ref", "refs/alias/main").text == "refs/heads/main"


def test_reftable(site):
    site.server = Path("reftable.git").absolute()
    vcs("init", "--bare", "--hash=blake2b", site.server, env={"GIT_DEFAULT_REF_FORMAT": "reftable"})
    assert (site.server / "reftable").is_dir()
    site.push("--atomic", "--mirror")
    site.assert_mirrors_clone()


def test_packs_are_collected(site):
    site.configure("maintenance.auto", "true")
    site.configure("gc.auto", "1")
    site.configure("gc.autoPackLimit", "2")
    for number in range(3):
        commit(site.clone, f"change {number}")
        assert "warning" not in site.push("main").err
    assert len(list(site.server.glob("objects/pack/*.pack"))) == 2
    site.assert_mirrors_clone()


def test_deny_current_branch(checked_out):
    site, before = checked_out, Path("work/file").read_text()
    commit(site.clone)
    git("config", "--file", site.server / "config", "--unset", "receive.denyCurrentBranch")
    assert "branch is currently checked out" in site.refused("main")
    site.push("main:other")
    site.configure("receive.denyCurrentBranch", "warn")
    assert "warning: updating the current branch" in site.push("main").err
    assert Path("work/file").read_text() == before


def test_update_instead(checked_out):
    site, file = checked_out, Path("work/file")
    clean = file.read_text()
    assert clean == (site.clone / "file").read_text()
    site.git("rm", "-q", "dir/topic")
    commit(site.clone, "new", "new")

    file.write_text("edited")
    assert "unstaged changes" in site.refused("main")
    vcs("-C", "work", "add", "file")
    assert "has staged changes" in site.refused("main")
    file.write_text(clean)
    vcs("-C", "work", "add", "file")
    Path("work/new").write_text("the only copy")
    assert "Could not update working tree" in site.refused("main")
    Path("work/new").rename("work/untracked")
    site.hook("update", 'test "$1" != refs/heads/no')
    site.refused("--atomic", "main", "main:no")
    assert not Path("work/new").exists()

    site.push("main")
    assert Path("work/new").read_text() == "new\n"
    assert not Path("work/dir").exists()
    assert vcs("-C", "work", "status", "--porcelain").lines == ["?? untracked"]
    assert "deletion of the current branch prohibited" in site.refused(":main")


def test_push_to_checkout_takes_over(checked_out):
    site = checked_out
    commit(site.clone, "new", "new")
    site.hook("push-to-checkout", "exit 1")
    before = site.refs()
    assert "push-to-checkout hook declined" in site.push("main", status=1).err
    assert site.refs() == before
    site.hook("push-to-checkout", 'vcs cat-file -p "$1:new" >"$GIT_WORK_TREE/copy"')
    site.push("main")
    assert Path("work/copy").read_text() == "new\n"
    assert not Path("work/new").exists()


def test_update_instead_in_a_linked_work_tree(site):
    git("-C", site.clone, "worktree", "add", "-q", "../linked", "topic")
    vcs("convert", "-q", "--hash=blake2b", "--in-place", site.clone)
    site.server, site.clone = site.clone / ".git", history("source", "sha1")
    site.git("switch", "-q", "topic")
    commit(site.clone, "new", "new")
    assert "branch is currently checked out" in site.refused("topic")
    site.configure("receive.denyCurrentBranch", "updateInstead")
    site.push("topic")
    assert Path("linked/new").read_text() == "new\n"
    assert vcs("-C", "linked", "status", "--porcelain").lines == []
    assert not Path("clone/new").exists()
