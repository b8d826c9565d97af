"""Kills `convert --preserve` and `--two-way` at their renames; with --exhaustive, at every change on disk."""

import re
from dataclasses import replace
from pathlib import Path

import pytest

from faults.scenarios import CONVERT, Scenario, fill, history
from faults.sweep import Sweep, comparable, on_disk, sample
from support import git, vcs

STORE = re.compile("/objects/pack|/objects/info/packs|/vcs/map")


class CarryingSweep(Sweep):
    def check_finished(self, when):
        """Which unreachable objects cross depends on how far the other direction had come."""

        def outside_stores(files):
            return {item for item in files.items() if not STORE.search(item[0])}

        assert self.views() == self.new, f"{when}, the refs differ from an undisturbed run's"
        differing = outside_stores(comparable(on_disk("."))) ^ outside_stores(self.end)
        assert not differing, f"{when}, these differ: {sorted(path for path, _ in differing)}"


def furnish(git_dir, text):
    for name in ("hooks/update", "description", f"lfs/objects/ab/{text}"):
        Path(git_dir, name).parent.mkdir(parents=True, exist_ok=True)
        Path(git_dir, name).write_text(text)
    git("-C", git_dir, "config", "site.name", text)


def preserve_into_the_current_directory():
    scenario = fill()
    furnish("source/.git", "first")
    return replace(scenario, args=(*scenario.args, "--preserve"))


def two_way():
    history("work")
    git("clone", "--mirror", "--template=", "work", "source")
    furnish("source", "first")
    vcs("convert", "--preserve", "source", "repo")
    furnish("source", "second")
    for repo, branch in (("source", "main"), ("repo", "topic/old")):
        commit = git("-C", repo, "commit-tree", "-p", branch, "-m", repo, "main:").text
        git("-C", repo, "update-ref", "refs/heads/" + branch, commit)
    git("-C", "repo", "tag", "-d", "v1")
    args = (*CONVERT, "--update", "--two-way", "--preserve", "source", "repo")
    return Scenario(args, targets=("source", "repo"), stepwise=True)


@pytest.mark.parametrize("prepare", [preserve_into_the_current_directory, two_way])
def test_running_again_finishes_a_killed_run(prepare, injector, tmp_path, monkeypatch, request):
    if not request.config.getoption("--exhaustive") and b"__asan_init" in Path(Sweep.program).read_bytes():
        pytest.skip("slow under AddressSanitizer")
    Path("work").mkdir()
    monkeypatch.chdir("work")
    sweep = CarryingSweep(prepare(), injector, tmp_path)
    every = request.config.getoption("--exhaustive")
    kinds = ("rename", "fsync", "write") if every else ("rename",)
    points = [(kind, number + 1, "kill") for kind in kinds for number in range(sweep.counts[kind])]
    problems = [problem for point in (points if every else sample(points, 4)) if (problem := sweep.try_fault(*point))]
    assert not problems, "\n".join(problems)
