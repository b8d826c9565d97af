"""Running and timing programs."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Argv = Sequence[str | Path]


@dataclass(frozen=True)
class Setting:
    """What every suite is given."""

    vcs: Path
    git: str
    scratch: Path
    rounds: int
    threads: int
    repos: list[Path]
    objects: int  # of the generated history
    histories: Path  # where generated ones go
    repositories: int  # in the generated organisation


@dataclass(frozen=True)
class Command:
    """One contender. `before` runs, untimed, ahead of each round."""

    argv: Argv
    before: Callable[[], object] = lambda: None
    stdin: Path = Path(os.devnull)
    env: Mapping[str, str] = field(default_factory=dict)
    settle: bool = True  # first wait for the disk to finish what others left


def output(*argv: str | Path, env: Mapping[str, str] | None = None) -> str:
    done = subprocess.run(argv, capture_output=True, text=True, env=os.environ | dict(env or {}), check=False)
    if done.returncode:
        sys.exit(f"bench: {' '.join(map(str, argv))} failed:\n{done.stderr}")
    return done.stdout.strip()


def json_output(*argv: str | Path, env: Mapping[str, str] | None = None) -> Any:
    return json.loads(output(*argv, "--json", env=env))


def remove(path: Path) -> None:
    shutil.rmtree(path, ignore_errors=True)


def seconds(command: Command) -> float:
    """Wall time of one run, whose output is thrown away."""
    command.before()
    if command.settle:
        os.sync()
    with command.stdin.open("rb") as stdin, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        status = subprocess.call(
            command.argv, stdin=stdin, stdout=subprocess.DEVNULL, stderr=errors, env=os.environ | dict(command.env)
        )
        elapsed = time.perf_counter() - start
        if status:
            errors.seek(0)
            sys.exit(f"bench: {' '.join(map(str, command.argv))} failed:\n{errors.read().decode(errors='replace')}")
    return elapsed


def race(rounds: int, *commands: Command) -> list[float]:
    """The median time of each command. They take turns, so that drift hits all alike."""
    times = [[seconds(command) for command in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times, strict=True)]
