"""Converting from SHA-1 to SHA-256, against `git index-pack` reading the same pack."""

import sys
from functools import partial
from pathlib import Path

from .measure import Command, Setting, race, remove
from .report import at_most, heading, row


def only_pack(repo: Path) -> Path:
    packs = [*repo.glob("objects/pack/*.pack"), *repo.glob(".git/objects/pack/*.pack")]
    if len(packs) != 1:
        sys.exit(f"bench: {repo} must have exactly one pack; `git repack -ad` makes it so")
    return packs[0]


def run(setting: Setting) -> None:
    for repo in setting.repos:
        heading(f"Converting {repo.name}", "git")
        pack, result, index = only_pack(repo), setting.scratch / "converted", setting.scratch / "pack.idx"
        threads = f"--threads={setting.threads}"
        ours, theirs = race(
            setting.rounds,
            Command([setting.vcs, "convert", "--missing=pad", threads, repo, result], partial(remove, result)),
            Command([setting.git, "index-pack", threads, "-o", index, pack], partial(index.unlink, missing_ok=True)),
        )
        row("convert, against index-pack", ours, theirs, "s", at_most(0.5))
        row(
            "new pack, against old",
            only_pack(result).stat().st_size / 2**20,
            pack.stat().st_size / 2**20,
            "MiB",
            at_most(1.2),
        )
        remove(result)
