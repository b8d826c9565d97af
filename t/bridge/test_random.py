"""Seeded random work among clones under both hashes, which must end with the reference translator's ids.

A twin of each clone, and of the remote, does the same work under one hash with stock git alone. So every command
must also succeed or fail as git's own does.
"""

import random

from support import GIT_VERSION, git, read_refs, vcs
from support.bridge import assert_same_refs, clone, commit, history, served_clone, url

BRANCHES = ("main", "topic", "next")
DIRECTIONS = [("sha1", "sha256"), ("sha256", "sha1")]
STEPS, SEEDS = 30, 25


def random_command(dice, step):
    branch, other = dice.choice(BRANCHES), dice.choice(BRANCHES)
    choices = {
        ("commit", f"step {step}", dice.choice(["file", "dir/topic", f"new/{step}"])): 6,
        ("merge", "-q", "--no-edit", "-Xours", f"origin/{other}"): 3,
        # git's own message would name the URL, in which twins differ.
        ("-c", "core.editor=echo Pulled >", "pull", "-q", "--no-rebase", "--edit", "-Xtheirs", "origin", branch): 2,
        ("reset", "-q", "--hard", dice.choice(["HEAD^", f"origin/{other}"])): 1,
        ("tag", "-m", "tagged", f"step-{step}"): 1,
        ("fetch", "-q", "--prune"): 3,
        ("push", "-q", "--follow-tags", "origin", f"HEAD:refs/heads/{branch}"): 3,
        ("push", "-q", "origin", f"+HEAD:refs/heads/{branch}"): 3,
        ("push", "-q", "--force-with-lease", "origin", f"HEAD:refs/heads/{branch}"): 1,
        ("push", "-q", "origin", ":refs/heads/next"): 1,
        ("gc", "-q", "--prune=now"): 1,
    }
    return dice.choices(list(choices), list(choices.values()))[0]


def perform(repo, command):
    """Whether it succeeded."""
    if command[0] == "commit":
        return bool(commit(repo, *command[1:]))
    return not git("-C", repo, *command, status=None).status


def pytest_generate_tests(metafunc):
    """By default one sequence runs. An older and a newer git take opposite directions."""
    cases = [(*direction, seed) for seed in range(SEEDS) for direction in DIRECTIONS]
    sampled = [cases[GIT_VERSION < (2, 45)]]
    metafunc.parametrize(("stored", "seen", "seed"), cases if metafunc.config.getoption("exhaustive") else sampled)


def test_random_work_ends_level(stored, seen, seed):
    dice = random.Random(f"{stored} {seed}")
    for remote in ("remote.git", "twin-remote.git"):
        history(remote, stored, bare=True)
    git("clone", url("remote.git"), "native")
    clone(url("remote.git"), "helped", seen)
    served_clone("remote.git", "served", seen)
    clones = ("native", "helped", "served")
    for name in clones:
        git("clone", url("twin-remote.git"), f"twin-{name}")

    for step in range(STEPS):
        command = random_command(dice, step)
        name = dice.choice([*clones, "remote.git"] if command[0] == "gc" else clones)
        print(name, *command)
        assert perform(name, command) == perform(f"twin-{name}", command)

    for name in clones:
        for repo in (name, f"twin-{name}"):
            git("-C", repo, "push", "-q", "--tags", "origin", f"HEAD:refs/heads/{name}")
            git("-C", repo, "fetch", "-q", "--prune", "--tags")
        assert_same_refs(f"twin-{name}", name)
    assert read_refs("remote.git") == read_refs("twin-remote.git")
    git("-C", "remote.git", "fsck", "--strict")
    for holder in ("remote.git", "helped"):
        vcs("-C", holder, "map", "verify")
