"""Converting from SHA-1 to SHA-256, checking and indexing, against `git index-pack` reading the same pack."""

import shlex
import shutil
import sys
from functools import partial
from pathlib import Path
from typing import Any

from .detection import by_cpu
from .measure import Command, Setting, json_output, output, race, remove, seconds
from .report import at_least, at_most, heading, row

MIB = 2**20
CACHES = 256 * MIB
BYTES_PER_OBJECT = 200


def only_pack(repo: Path) -> Path:
    packs = [*repo.glob("objects/pack/*.pack"), *repo.glob(".git/objects/pack/*.pack")]
    if len(packs) != 1:
        sys.exit(f"bench: {repo} must have exactly one pack; `git repack -ad` makes it so")
    return packs[0]


def pack_bytes(repo: Path) -> int:
    return sum(path.stat().st_size for path in repo.glob("objects/pack/*.pack"))


def memory_bound(objects: int) -> float:
    return (CACHES + BYTES_PER_OBJECT * objects) / MIB


def result_of(setting: Setting) -> Path:
    return setting.scratch / "converted"


def conversion(setting: Setting, repo: Path, *flags: str) -> Command:
    argv: list[str | Path] = [setting.vcs, "convert", "--missing=pad", f"--threads={setting.threads}", *flags]
    return Command([*argv, repo, result_of(setting)], partial(remove, result_of(setting)))


def side_by_side(setting: Setting, repo: Path) -> Command:
    """As many one-thread conversions as there are threads. They share nothing, so no program scales better."""
    top = result_of(setting)
    argv = [str(setting.vcs), "convert", "--missing=pad", "--threads=1", str(repo)]
    starts = "".join(f"{shlex.join([*argv, f'{top}/{n}'])} & p{n}=$!; " for n in range(setting.threads))
    waits = " && ".join(f"wait $p{n}" for n in range(setting.threads))
    return Command(["bash", "-c", starts + waits], partial(remove, top))


def reading(setting: Setting, repo: Path, tool: str | Path = "") -> Command:
    """index-pack, by default git's."""
    index = setting.scratch / "pack.idx"
    argv = [tool or setting.git, "index-pack", f"--threads={setting.threads}"]
    return Command([*argv, "-o", index, only_pack(repo)], partial(index.unlink, missing_ok=True))


def report_of(command: Command) -> Any:
    command.before()
    return json_output(*command.argv, "--stats")


def peak_memory(report: Any) -> float:
    return float(max(phase["peak_memory_bytes"] for phase in report["phases"])) / MIB


def run(setting: Setting) -> None:
    for repo in setting.repos:
        heading(f"Converting {repo.name}", "Against")
        ours, plain, checking, indexing, alone, together, theirs = race(
            setting.rounds,
            conversion(setting, repo),
            conversion(setting, repo, "--no-detect-collisions"),
            Command([setting.vcs, "-C", repo, "fsck", f"--threads={setting.threads}"]),
            reading(setting, repo, setting.vcs),
            conversion(setting, repo, "--threads=1"),
            side_by_side(setting, repo),
            reading(setting, repo),
        )
        row("convert, against git index-pack", ours, theirs, "s", at_most(by_cpu(0.30, 0.38)))
        row("with --no-detect-collisions", plain, theirs, "s", at_most(by_cpu(0.26, 0.28)))
        row("fsck, against git index-pack", checking, theirs, "s", at_most(by_cpu(0.24, 0.33)))
        row("index-pack, against git's", indexing, theirs, "s", at_most(by_cpu(0.30, 0.38)))
        row(f"one thread, against {setting.threads}", alone, ours, "s", at_least(0.9 * setting.threads))
        row("the same for separate processes", alone, together / setting.threads, "s")
        report = report_of(conversion(setting, repo))
        cpu = sum(phase["cpu_seconds"] for phase in report["phases"])
        row("CPU that only one thread can use, against all", report["serial_share"] * cpu, cpu, "s", at_most(0.04))
        row(
            "new pack, against old",
            report["pack_bytes"] / MIB,
            only_pack(repo).stat().st_size / MIB,
            "MiB",
            at_most(1.2),
        )
        allowed = memory_bound(report["objects"]["total"])
        row("peak memory, against its bound", peak_memory(report), allowed, "MiB", at_most(1))
        remove(result_of(setting))


def walking(setting: Setting) -> None:
    """Whether the new pack serves git as well as one of its own making."""
    for repo in setting.repos:
        heading(f"Walking the converted {repo.name}", "After repack -adf")
        seconds(conversion(setting, repo))
        places = (result_of(setting), setting.scratch / "repacked")
        shutil.copytree(*places)
        output(setting.git, "-C", places[1], "repack", "-adf", "--no-write-bitmap-index")
        for words in (["log", "--all"], ["rev-list", "--objects", "--all"]):
            ours, theirs = race(setting.rounds, *(Command([setting.git, "-C", place, *words]) for place in places))
            row(f"git {' '.join(words)}", ours, theirs, "s", at_most(1.2))
        for place in places:
            remove(place)


def updating(setting: Setting) -> None:
    """Ten new commits, each changing one file, against converting everything."""
    person = {f"GIT_{role}_{key}": "Test" for role in ("AUTHOR", "COMMITTER") for key in ("NAME", "EMAIL")}
    for repo in setting.repos:
        heading(f"Updating {repo.name}", "In full")
        source, work = setting.scratch / "source", setting.scratch / "work"
        output(setting.git, "clone", "--mirror", repo, source)
        output(setting.git, "-C", source, "worktree", "add", "-b", "bench-update", work, "HEAD")
        whole = seconds(conversion(setting, source))

        def commit_ten(work: Path = work) -> None:
            for _ in range(10):
                with (work / "bench-update").open("a") as file:
                    file.write("one more line\n")
                output(setting.git, "-C", work, "add", "bench-update")
                output(setting.git, "-c", "maintenance.auto=false", "-C", work, "commit", "-m", "more", env=person)

        update = Command([setting.vcs, "convert", "--update", source, result_of(setting)], commit_ten)
        row("ten new commits", race(setting.rounds, update)[0], whole, "s", at_most(0.02))
        for place in (source, work, result_of(setting)):
            remove(place)


def exporting(setting: Setting) -> None:
    """`fast-export | fast-import`, once, with gitlinks padded through marks files."""
    for repo in setting.repos:
        heading(f"Exporting and importing {repo.name}", "git")
        report, imported = report_of(conversion(setting, repo)), setting.scratch / "imported"
        flags = []
        for side, width in (("from", 40), ("to", 64)):
            marks = setting.scratch / side
            marks.write_text("".join(f":{n} {item['id']:0<{width}}\n" for n, item in enumerate(report["padded"], 1)))
            flags.append(f"--rewrite-submodules-{side}=all:{marks}")
        output(setting.git, "init", "--bare", "--object-format=sha256", imported)
        export = [setting.git, "-C", str(repo), "fast-export", "--all", "--signed-tags=verbatim", "--reencode=no"]
        pipe = f"{shlex.join(export)} | {shlex.join([setting.git, '-C', str(imported), 'fast-import', *flags])}"
        try:
            row("time", report["seconds"], seconds(Command(["bash", "-o", "pipefail", "-c", pipe])), "s")
        except SystemExit:
            print("| git fails on this history | | | | |")
        remove(imported)
        remove(result_of(setting))
