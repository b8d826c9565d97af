"""`vcs compare` against a `vcs fsck` of each of the two repositories."""

from pathlib import Path

from .measure import Command, Setting, output, race, remove
from .report import at_most, heading, row


def run(setting: Setting) -> None:
    vcs, threads, converted = setting.vcs, f"--threads={setting.threads}", setting.scratch / "converted"

    def measure(what: str, repo: Path) -> None:
        checks = (Command([vcs, "-C", place, "fsck", threads]) for place in (repo, converted))
        ours, *theirs = race(setting.rounds, Command([vcs, "compare", threads, repo, converted]), *checks)
        row(f"{repo.name}, {what}", ours, sum(theirs), "s", at_most(1))

    heading("Comparing a repository with its conversion", "fsck of both")
    for repo in setting.repos:
        output(vcs, "convert", "--missing=pad", repo, converted)
        measure("as converted", repo)
        output(setting.git, "-C", converted, "repack", "-adf")
        measure("with new deltas", repo)
        remove(converted)
