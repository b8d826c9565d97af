"""The everyday commands and the plumbing, against git's on the same data."""

import random
import shutil
from functools import partial
from pathlib import Path

from .convert import pack_bytes
from .measure import Command, Setting, output, race, remove
from .report import at_most, heading, row

FILE_COUNT = 20_000
# vcs syncs what it stores, so git does too, in the quickest way that it has.
DURABLE = ["-c", "core.fsync=all", "-c", "core.fsyncMethod=batch"]
LOOSE_COMMITS = 1000
LOOKUPS = 200


def write_sources(top: Path) -> None:
    """Files of 6 KiB in the median, each a run of lines from our own source."""
    rng, root = random.Random(0), Path(__file__).parents[1]
    lines = [line for path in sorted(root.glob("objects/**/*.c")) for line in path.read_text().splitlines(True)]
    for n in range(FILE_COUNT):
        path, first = top / f"{n // 1000}/{n // 25}/{n}.c", rng.randrange(len(lines))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"/* {n} */\n" + "".join(lines[first : first + int(rng.lognormvariate(5.3, 1))]))


def add(setting: Setting) -> None:
    top = setting.scratch / "sources"
    write_sources(top)

    def start(algorithm: str) -> None:
        remove(top / ".git")
        output(setting.git, "init", f"--object-format={algorithm}", top)

    for algorithm in ("sha256", "sha1"):
        ours, theirs = race(
            setting.rounds,
            Command([setting.vcs, "-C", top, "add", "-A"], partial(start, algorithm)),
            Command([setting.git, *DURABLE, "-C", top, "add", "-A"], partial(start, algorithm)),
        )
        row(f"add {FILE_COUNT:,} files, {algorithm}", ours, theirs, "s", at_most(0.5))
    remove(top)


def same_command(setting: Setting, repo: Path, words: list[str], target: float) -> None:
    ours, theirs = race(
        setting.rounds, *(Command([tool, "-C", repo, *words]) for tool in (str(setting.vcs), setting.git))
    )
    row(" ".join(words), ours, theirs, "s", at_most(target))


def one_lookup(setting: Setting, repo: Path) -> None:
    converted = setting.scratch / "converted"
    output(setting.vcs, "convert", "--missing=pad", repo, converted)
    old, new = (output(setting.git, "-C", place, "rev-parse", "HEAD") for place in (repo, converted))
    by_new, by_old, theirs = race(
        LOOKUPS,
        *(Command([setting.vcs, "-C", converted, "cat-file", "-t", name], settle=False) for name in (new, old)),
        Command([setting.git, "-C", converted, "cat-file", "-t", new], settle=False),
    )
    row("one cat-file -t, new id", by_new * 1000, theirs * 1000, "ms", at_most(1.5))
    row("one cat-file -t, old id", by_old * 1000, theirs * 1000, "ms", at_most(1.5))
    remove(converted)


def gc_of_loose_history(setting: Setting, repo: Path) -> None:
    ours, theirs = setting.scratch / "ours", setting.scratch / "theirs"
    tip = output(setting.git, "-C", repo, "rev-list", "--first-parent", "--reverse", "HEAD").split()[:LOOSE_COMMITS][-1]
    output(setting.git, "init", "--bare", "--object-format=sha1", ours)
    loosely = ["-c", f"fetch.unpackLimit={2**30}", "-c", "maintenance.auto=false"]
    output(setting.git, *loosely, "-C", ours, "fetch", "--no-tags", repo, f"{tip}:refs/heads/main")
    shutil.copytree(ours, theirs)
    output(setting.vcs, "-C", ours, "gc")
    output(setting.git, "-C", theirs, "gc")
    row("pack after gc of loose history", pack_bytes(ours) / 1024, pack_bytes(theirs) / 1024, "KiB", at_most(1.1))
    remove(ours)
    remove(theirs)


def run(setting: Setting) -> None:
    heading("Adding files", "git")
    add(setting)
    for repo in setting.repos:
        heading(f"Reading and packing {repo.name}", "git")
        same_command(setting, repo, ["fsck"], 0.33)
        same_command(setting, repo, ["cat-file", "--batch", "--batch-all-objects"], 0.8)
        same_command(setting, repo, ["cat-file", "--batch", "--batch-all-objects", "--unordered"], 0.8)
        one_lookup(setting, repo)
        gc_of_loose_history(setting, repo)
