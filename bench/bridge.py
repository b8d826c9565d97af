"""Cloning, fetching and pushing across hashes, against git doing the same within SHA-1."""

import contextlib
import os
import random
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from .convert import MIB, memory_bound, pack_bytes
from .measure import Command, Setting, output, race, remove, seconds
from .report import at_most, heading, row

COMMITS = 10
FILES_PER_COMMIT = 3
FILES_IN_PLAY = 12
ALLOWED_DELAY_MS = 100
SHORT_ROUNDS = 3  # for each round of a clone
SAMPLE_SECONDS = 0.005
BRANCH = "refs/heads/bench"
PACK_HEADER = b"PACK\0\0\0\2"


def environment(setting: Setting, threads: int) -> dict[str, str]:
    """Settings in a file, since those of `git -c` do not reach the other end."""
    config = setting.scratch / f"config-{threads}"
    config.write_text(
        f"[pack]\nthreads = {threads}\n[vcs]\nmissing = pad\n[gc]\nauto = 0\n[receive]\nautogc = false\n"
        "[maintenance]\nauto = false\n"
    )
    return {"GIT_CONFIG_GLOBAL": str(config), "PATH": f"{setting.vcs.parent}{os.pathsep}{os.environ['PATH']}"}


@dataclass(frozen=True)
class Route:
    """A bare client, its server, and the way between them."""

    git: str
    env: dict[str, str]
    client: Path
    server: Path
    prefix: str = ""  # of the URL
    service: str = "git {}"

    def run(self, *words: str | Path) -> str:
        return output(self.git, *words, env=self.env)

    def clone(self) -> Command:
        upload_pack = self.service.format("upload-pack")
        argv = [self.git, "clone", "--bare", "-u", upload_pack, f"{self.prefix}file://{self.server}", str(self.client)]
        return Command(argv, partial(remove, self.client), env=self.env)

    def start_branch(self) -> None:
        self.run("-C", self.server, "update-ref", BRANCH, "HEAD")
        self.run("-C", self.client, "config", "remote.origin.fetch", "+refs/heads/*:refs/heads/*")
        self.run("-C", self.client, "config", "remote.origin.push", BRANCH)
        seconds(self.transfer("fetch", lambda _: None))

    def transfer(self, verb: str, prepare: Callable[[Path], None], tap: str = "{}") -> Command:
        """A fetch or push of what `prepare` adds to the sending side. `tap` wraps the server's command."""
        name, sender = ("upload-pack", self.server) if verb == "fetch" else ("receive-pack", self.client)
        argv = [self.git, "-C", str(self.client), verb, f"--{name}={tap.format(self.service.format(name))}", "origin"]
        return Command(argv, partial(prepare, sender), env=self.env)

    def check(self) -> None:
        ends = {self.run("-C", end, "log", "-1", "--format=%ct %s", BRANCH) for end in (self.client, self.server)}
        if len(ends) != 1:
            sys.exit(f"bench: the commits did not get between {self.client} and {self.server}")


class Author:
    """Adds loose commits that edit the project's own files, as stock git would. Equal seeds give equal commits."""

    def __init__(self, git: str, repo: Path) -> None:
        self.git, self.rng = git, random.Random(0)
        entries = [entry.split(None, 4) for entry in output(git, "-C", repo, "ls-tree", "-rl", "HEAD").splitlines()]
        self.paths = [path for mode, _, _, _, path in entries if mode == "100644" and path[0] != '"']
        self.time = int(output(git, "-C", repo, "log", "-1", "--all", "--format=%ct"))

    def commit(self, repo: Path) -> None:
        git = [self.git, "-C", str(repo)]
        paths = self.rng.sample(self.paths, min(FILES_IN_PLAY, len(self.paths)))
        files = {p: subprocess.check_output([*git, "show", f"{BRANCH}:{p}"]).splitlines(True) for p in paths}
        stream = b""
        for n in range(COMMITS):
            self.time += 60
            stream += f"commit {BRANCH}\ncommitter Test <test@example.com> {self.time} +0000\n".encode()
            stream += f"data <<END\nChange {self.time}\nEND\n".encode()
            stream += b"" if n else f"from {BRANCH}^0\n".encode()
            for path in self.rng.sample(paths, min(FILES_PER_COMMIT, len(paths))):
                lines = files[path]
                lines.insert(self.rng.randint(0, len(lines)), f"/* line {self.rng.random()} */\n".encode())
                stream += b"M 100644 inline %s\ndata %d\n%s\n" % (path.encode(), sum(map(len, lines)), b"".join(lines))
        subprocess.run(
            [*git, "-c", f"fastimport.unpackLimit={2**30}", "fast-import", "--quiet"], input=stream, check=True
        )


def own_memory(group: int, programs: Path) -> int:
    """Bytes that our programs in a process group hold, apart from mapped files."""
    total = 0
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):  # it has ended
            if os.getpgid(int(process.name)) == group and (process / "exe").readlink().parent == programs:
                total += int((process / "status").read_text().split("RssAnon:")[1].split()[0]) * 1024
    return total


def peak_memory(setting: Setting, command: Command) -> float:
    command.before()
    peak, env = 0, os.environ | dict(command.env)
    with subprocess.Popen(command.argv, env=env, stderr=subprocess.DEVNULL, start_new_session=True) as process:
        while process.poll() is None:
            peak = max(peak, own_memory(process.pid, setting.vcs.parent))
            time.sleep(SAMPLE_SECONDS)
    if process.returncode or not peak:
        sys.exit(f"bench: cannot measure the memory of {' '.join(map(str, command.argv))}")
    return peak / MIB


def clones(setting: Setting, helper: Route, served: Route, plain: Route) -> None:
    by_helper, by_server, theirs = race(setting.rounds, helper.clone(), served.clone(), plain.clone())
    row("clone through the helper", by_helper, theirs, "s", at_most(0.8))
    row("clone from the converted server", by_server, theirs, "s", at_most(1.3))
    row("its pack", pack_bytes(served.client) / MIB, pack_bytes(plain.client) / MIB, "MiB", at_most(1.2))
    objects = int(plain.run("-C", plain.client, "count-objects", "-v").split("in-pack:")[1].split()[0])
    for name, route in (("helper", helper), ("server", served)):
        peak = peak_memory(setting, route.clone())
        row(f"the {name}'s peak memory, against its bound", peak, memory_bound(objects), "MiB", at_most(1))


def traffic(setting: Setting, route: Route, verb: str, author: Author) -> tuple[float, float]:
    """The KiB of the pack as it is framed, and of all that goes either way."""
    up, down = setting.scratch / "up", setting.scratch / "down"
    tap = f'tap() {{{{ tee {shlex.quote(str(up))} | {{}} "$@" | tee {shlex.quote(str(down))}; }}}}; tap'
    # With more threads, git's pack is up to three times as large, by chance.
    seconds(replace(route, env=environment(setting, 1)).transfer(verb, author.commit, tap))
    data = (down if verb == "fetch" else up).read_bytes()
    return (len(data) - data.index(PACK_HEADER)) / 1024, (up.stat().st_size + down.stat().st_size) / 1024


def ten_commits(setting: Setting, helper: Route, served: Route, plain: Route) -> None:
    routes = [(route, Author(setting.git, plain.client)) for route in (helper, served, plain)]
    for route, _ in routes:
        route.start_branch()
    for verb in ("fetch", "push"):
        transfers = [route.transfer(verb, author.commit) for route, author in routes]
        *times, theirs = (1000 * time for time in race(SHORT_ROUNDS * setting.rounds, *transfers))
        *sizes, (their_pack, their_total) = (traffic(setting, route, verb, author) for route, author in routes)
        for route, _ in routes:
            route.check()
        for side, ours, (pack, total) in zip(("the helper", "the server"), times, sizes, strict=True):
            target = at_most(round(1 + ALLOWED_DELAY_MS / theirs, 2))
            row(f"{verb} ten commits, {side}; git's time + {ALLOWED_DELAY_MS} ms", ours, theirs, "ms", target)
            row("its pack", pack, their_pack, "KiB", at_most(1.5))
            row("all its bytes", total, their_total, "KiB", at_most(1.5))


def run(setting: Setting) -> None:
    for repo in setting.repos:
        heading(f"Fetching and pushing {repo.name} across hashes", "git")
        top, env = setting.scratch / "bridge", environment(setting, setting.threads)
        helper, served, plain = (
            Route(setting.git, env, top / f"{name}-client", top / f"{name}-server", prefix, service)
            for name, prefix, service in (
                ("helper", "vcs::", "git {}"),
                ("served", "", "vcs {} --as=sha1"),
                ("plain", "", "git {}"),
            )
        )
        plain.run("clone", "--mirror", "--no-hardlinks", repo, plain.server)
        shutil.copytree(plain.server, helper.server, copy_function=os.link)
        output(setting.vcs, "convert", "--missing=pad", plain.server, served.server)
        clones(setting, helper, served, plain)
        ten_commits(setting, helper, served, plain)
        remove(top)
