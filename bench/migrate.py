"""Many small repositories: one `vcs migrate` against converting each by itself, and against ten times as many."""

import random
import statistics
import subprocess
from pathlib import Path

from .measure import Command, Setting, output, race, remove, seconds
from .report import at_most, heading, row

COMMITS = 20
FILES = 8
# Each team has a library, a superproject of it and a fork of it; the rest stand alone.
TEAM_SIZE = 10
LIBRARY, SUPERPROJECT, FORK = range(3)


def name_of(number: int) -> str:
    return f"team{number // TEAM_SIZE}/repo{number % TEAM_SIZE}.git"


def data(text: str) -> str:
    return f"data {len(text)}\n{text}\n"


def fill(git: str, repo: Path, number: int, start: str, extra: str) -> str:
    """Adds a history that no other repository has, on top of `start`, and returns its tip."""
    chance = random.Random(number)
    stream = f"reset refs/heads/main\nfrom {start}\n" if start else ""
    for n in range(COMMITS):
        stream += f"commit refs/heads/main\nmark :1\ncommitter Test <test@example.com> {1600000000 + n} +0000\n"
        stream += f"{data(f'Change {n}')}{extra}M 100644 inline src/{n % FILES}.c\n{data(chance.randbytes(1000).hex())}"
    argv = [git, "-C", str(repo), "-c", "fastimport.unpackLimit=0", "fast-import", "--quiet"]
    done = subprocess.run(argv, input=f"{stream}\nget-mark :1\n", text=True, stdout=subprocess.PIPE, check=True)
    return done.stdout.strip()


def generate(setting: Setting, count: int) -> Path:
    folder = setting.histories / f"organisation-{count}"
    if folder.exists():
        return folder
    draft, library = folder.with_suffix(".draft"), ""
    remove(draft)
    for number in range(count):
        repo, role, extra = draft / name_of(number), number % TEAM_SIZE, ""
        output(setting.git, "init", "--bare", "--template=", "--object-format=sha1", "--initial-branch=main", repo)
        if role == SUPERPROJECT:
            modules = f'[submodule "lib"]\n\tpath = lib\n\turl = ../repo{LIBRARY}.git\n'
            extra = f"M 160000 {library} lib\nM 100644 inline .gitmodules\n{data(modules)}"
        if role == FORK:
            (repo / "objects/info/alternates").write_text(f"../../repo{LIBRARY}.git/objects\n")
        tip = fill(setting.git, repo, number, library if role == FORK else "", extra)
        library = tip if role == LIBRARY else library
    return draft.rename(folder)


def one_by_one(setting: Setting, old: Path, new: Path, count: int) -> float:
    """The sum of the repositories' own conversions, each on one thread with nothing beside it."""
    remove(new)
    total = 0.0
    for number in range(count):
        library = new / name_of(number - number % TEAM_SIZE + LIBRARY)
        needs = {SUPERPROJECT: [f"--submodule={library}"], FORK: [f"--reference={library}"]}.get(number % TEAM_SIZE, [])
        argv: list[str | Path] = [setting.vcs, "convert", "--threads=1", "--preserve", *needs]
        total += seconds(Command([*argv, old / name_of(number), new / name_of(number)], settle=not number))
    return total


def run(setting: Setting) -> None:
    count, new = setting.repositories, setting.scratch / "migrated"
    few, many = generate(setting, count), generate(setting, 10 * count)

    def migration(old: Path) -> list[str | Path]:
        return [setting.vcs, "migrate", f"--threads={setting.threads}", old, new]

    heading(f"{count:,} small repositories, {setting.threads} threads", "Against")
    alone = statistics.median(one_by_one(setting, few, new, count) for _ in range(setting.rounds))
    short, long = race(setting.rounds, *(Command(migration(old), lambda: remove(new)) for old in (few, many)))
    (again,) = race(setting.rounds, Command(migration(many)))
    row("against their own conversions, over the cores", short, alone / setting.threads, "s", at_most(1.2))
    row("ten times as many", long, short, "s", at_most(12))
    row("those again with nothing new, against the first run", again, long, "s")
    remove(new)
